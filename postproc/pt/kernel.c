// SPDX-License-Identifier: GPL-2.0
#include "pt/kernel.h"

#include <glob.h>
#include <unistd.h>

#include "perfdata/kernel_symbols.h"
#include "symbols/kernel_text.h"

struct search {
	struct fl_context *context;
	const struct fl_pt_trace *trace;
	const struct fl_perf_saved *saved;
	struct fl_perf_binaries *binaries;
	struct fl_pt_kernel *kernel;
};

static void map_text(struct search *search, u64 shift)
{
	struct fl_perf_file *file = &search->kernel->file;
	size_t count;
	const struct fl_segment *segments = fl_binary_segments(file->binary, &count);

	for (const struct fl_segment *segment = segments; segment < segments + count; segment++) {
		u64 start = segment->address + shift;

		if (fl_perf_is_kernel(segment->address) && start + segment->size > start)
			*fl_vec_push(&search->kernel->space.mappings) = (struct fl_perf_mapping){
				start, start + segment->size, segment->offset, file
			};
	}
}

static void offer_symbols(struct search *search, struct fl_kallsyms *symbols)
{
	if (search->kernel->kallsyms)
		fl_kallsyms_destroy(symbols);
	else
		search->kernel->kallsyms = symbols;
}

static bool try_saved(struct search *search)
{
	const struct fl_perf_saved *saved = search->saved;
	struct fl_kallsyms *symbols;
	struct fl_error ignored;

	if (saved->kallsyms.size &&
	    !fl_kallsyms_parse(search->context, saved->kallsyms.data, saved->kallsyms.size,
			       saved->kallsyms.name, &symbols, &ignored))
		offer_symbols(search, symbols);
	return fl_perf_use_bytes(search->binaries, &search->kernel->file, saved->kcore.data,
				 saved->kcore.size);
}

/* A directory with kcore and kallsyms, as `perf record --kcore` and `perf buildid-cache` make. */
static bool try_directory(struct search *search, const char *root, const char *below)
{
	struct fl_kallsyms *symbols = NULL;
	char *kallsyms, *kcore;
	struct fl_error why;

	if (!root)
		return false;
	kallsyms = fl_asprintf("%s%s/kallsyms", root, below);
	kcore = fl_asprintf("%s%s/kcore", root, below);
	if (!access(kallsyms, F_OK) && fl_kallsyms_load(search->context, kallsyms, &symbols, &why))
		symbols = NULL;
	if (fl_perf_kernel_displacement(search->trace->data, symbols)) {
		fl_fail(&why, FL_E_UNSUPPORTED, "%s: is from another boot", kallsyms);
		search->kernel->file.problem = fl_intern(search->context, why.text);
		fl_kallsyms_destroy(symbols);
	} else {
		offer_symbols(search, symbols);
		fl_perf_use_path(search->binaries, &search->kernel->file, kcore);
	}
	free(kallsyms);
	free(kcore);
	return search->kernel->file.found;
}

/* perf's cache has a directory for each time that the text was copied. The newest sorts last. */
static bool try_perf_cache(struct search *search)
{
	const struct fl_file *kernel = &search->kernel->file.file;
	const char *home = getenv("HOME");
	struct fl_buf pattern = {};
	glob_t copies = {};

	if (!home || !kernel->build_id_size)
		return false;
	fl_buf_printf(&pattern, "%s/.debug/\\[kernel.kcore\\]/", home);
	for (int i = 0; i < kernel->build_id_size; i++)
		fl_buf_printf(&pattern, "%02x", kernel->build_id[i]);
	fl_buf_add_string(&pattern, "/*");
	if (!glob(fl_buf_string(&pattern), 0, NULL, &copies)) {
		for (size_t i = copies.gl_pathc; i && !search->kernel->file.found; i--)
			try_directory(search, copies.gl_pathv[i - 1], "");
	}
	globfree(&copies);
	fl_buf_deinit(&pattern);
	return search->kernel->file.found;
}

/* Only if the trace is from this very boot, as far as the kernel's address can show. */
static bool try_running_kernel(struct search *search)
{
	const struct fl_pt_trace *trace = search->trace;
	struct fl_kallsyms *symbols;
	struct fl_buf text = {};
	struct fl_error why;

	if (trace->options->symfs || !trace->data->kernel_anchor || !trace->traces_kernel ||
	    !fl_perf_recorded_here(trace->data) ||
	    fl_kallsyms_load(search->context, "/proc/kallsyms", &symbols, &why))
		return false;
	if (fl_perf_kernel_displacement(trace->data, symbols)) {
		fl_kallsyms_destroy(symbols);
		return false;
	}
	if (fl_copy_kernel_text("/proc/kcore", symbols, &text, &why))
		search->kernel->file.problem = fl_intern(search->context, why.text);
	else
		fl_perf_use_bytes(search->binaries, &search->kernel->file, text.data, text.size);
	offer_symbols(search, symbols);
	fl_buf_deinit(&text);
	return search->kernel->file.found;
}

static bool try_copied_text(struct search *search)
{
	const char *symfs = search->trace->options->symfs;

	return try_saved(search) ||
	       try_directory(search, search->trace->data->source->directory, "/kcore_dir") ||
	       try_directory(search, symfs, "/proc") ||
	       try_directory(search, symfs, "/kcore_dir") || try_directory(search, symfs, "") ||
	       try_perf_cache(search) || try_running_kernel(search);
}

static bool try_vmlinux(struct search *search)
{
	static const char *const places[][2] = {
		{ "/vmlinux", NULL },
		{ "/boot/vmlinux", NULL },
		{ "/boot/vmlinux-", "" },
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
	};
	const char *symfs = search->trace->options->symfs,
		   *release = search->trace->recording->kernel;
	struct fl_perf_file *file = &search->kernel->file;

	/* Outside --symfs, only a build id shows that a file is the right one. */
	if (!search->trace->traces_kernel || (!symfs && !file->file.build_id_size))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(places) && !file->found; i++) {
		const char *after = places[i][1];
		char *path = fl_asprintf("%s%s%s%s", symfs ?: "", places[i][0],
					 after && release ? release : "", after ?: "");

		fl_perf_use_path(search->binaries, file, path);
		free(path);
	}
	return file->found;
}

/* vmlinux begins with _text, wherever that was moved to at boot. */
static u64 vmlinux_displacement(const struct search *search)
{
	size_t count;
	const struct fl_segment *first = fl_binary_segments(search->kernel->file.binary, &count);

	return count && search->trace->data->kernel_anchor ?
		       search->trace->data->kernel_anchor_address - first->address :
		       0;
}

static u64 address_of(const struct fl_pt_kernel *kernel, const char *name)
{
	const struct fl_kernel_symbol *symbol = fl_kallsyms_find_name(kernel->kallsyms, name);

	return symbol ? symbol->address - kernel->kallsyms_shift : 0;
}

enum fl_status fl_pt_kernel_find(struct fl_pt_kernel *kernel, const struct fl_pt_trace *trace,
				 const struct fl_perf_saved *saved,
				 struct fl_perf_binaries *binaries, struct fl_error *err)
{
	struct search search = { trace->recording->context, trace, saved, binaries, kernel };
	const struct fl_perf_data *data = trace->data;
	struct fl_perf_file *file = &kernel->file;

	if (trace->options->kallsyms) {
		enum fl_status status = fl_kallsyms_load(search.context, trace->options->kallsyms,
							 &kernel->kallsyms, err);

		if (status)
			return status;
	}
	if (data->kernel_file)
		file->file = data->kernel_file->file;
	file->file.path = fl_intern(search.context, "kernel");
	file->problem = "";
	if (try_copied_text(&search)) {
		map_text(&search, 0);
		file->binary = NULL; /* a core has no symbols */
	} else if (try_vmlinux(&search)) {
		map_text(&search, vmlinux_displacement(&search));
		fl_warn(search.context,
			"%s: lacks the changes that a kernel makes to itself at boot, so expect "
			"gaps; `perf record --kcore` saves the real text",
			file->found);
	}
	kernel->kallsyms_shift = -fl_perf_kernel_displacement(data, kernel->kallsyms);
	kernel->switch_address = address_of(kernel, "__switch_to");
	/* On x86-64, _stext is _text. */
	trace->recording->stext = address_of(kernel, "_stext") ?: data->kernel_anchor_address;
	return FL_OK;
}

void fl_pt_kernel_deinit(struct fl_pt_kernel *kernel)
{
	fl_vec_deinit(&kernel->space.mappings);
	fl_kallsyms_destroy(kernel->kallsyms);
}
