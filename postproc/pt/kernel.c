// SPDX-License-Identifier: GPL-2.0
#include "pt/kernel.h"

#include <glob.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/context.h"
#include "symbols/kernel_text.h"

/* How far the trace's kernel lies from where @symbols has it; 0 if that cannot be told. */
static u64 displacement(const struct fl_pt_trace *trace, const struct fl_kallsyms *symbols)
{
	const struct fl_kernel_symbol *anchor =
		trace->kernel_anchor ? fl_kallsyms_find_name(symbols, trace->kernel_anchor) : NULL;

	return anchor ? trace->kernel_anchor_address - anchor->address : 0;
}

static void map_text(struct fl_pt_code *code, u64 shift)
{
	struct fl_pt_file *file = &code->kernel_file;
	size_t count;
	const struct fl_segment *segments = fl_binary_segments(file->binary, &count);

	for (const struct fl_segment *segment = segments; segment < segments + count; segment++) {
		u64 start = segment->address + shift;

		if (fl_pt_is_kernel(segment->address) && start + segment->size > start)
			*fl_vec_push(&code->kernel.mappings) = (struct fl_pt_mapping){
				start, start + segment->size, segment->offset, file
			};
	}
}

static void offer_symbols(struct fl_pt_code *code, struct fl_kallsyms *symbols)
{
	if (code->kallsyms)
		fl_kallsyms_destroy(symbols);
	else
		code->kallsyms = symbols;
}

static bool try_saved(struct fl_pt_code *code)
{
	const struct fl_pt_saved *saved = &code->trace->saved;
	struct fl_kallsyms *symbols;
	struct fl_error ignored;

	if (saved->kallsyms.size &&
	    !fl_kallsyms_parse(FL_GLOBAL, saved->kallsyms.data, saved->kallsyms.size,
			       saved->kallsyms.name, &symbols, &ignored))
		offer_symbols(code, symbols);
	return fl_pt_code_use_bytes(code, &code->kernel_file, saved->kcore.data, saved->kcore.size);
}

/* A directory with kcore and kallsyms, as `perf record --kcore` and `perf buildid-cache` make. */
static bool try_directory(struct fl_pt_code *code, const char *root, const char *below)
{
	struct fl_kallsyms *symbols = NULL;
	char *kallsyms, *kcore;
	struct fl_error why;

	if (!root)
		return false;
	kallsyms = fl_asprintf("%s%s/kallsyms", root, below);
	kcore = fl_asprintf("%s%s/kcore", root, below);
	if (!access(kallsyms, F_OK) && fl_kallsyms_load(FL_GLOBAL, kallsyms, &symbols, &why))
		symbols = NULL;
	if (displacement(code->trace, symbols)) {
		fl_fail(&why, FL_E_UNSUPPORTED, "%s: is from another boot", kallsyms);
		code->kernel_file.problem = fl_intern(FL_GLOBAL, why.text);
		fl_kallsyms_destroy(symbols);
	} else {
		offer_symbols(code, symbols);
		fl_pt_code_use_path(code, &code->kernel_file, kcore);
	}
	free(kallsyms);
	free(kcore);
	return code->kernel_file.found;
}

/* perf's cache has a directory for each time that the text was copied. The newest sorts last. */
static bool try_perf_cache(struct fl_pt_code *code)
{
	const struct fl_file *kernel = &code->kernel_file.file;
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
		for (size_t i = copies.gl_pathc; i && !code->kernel_file.found; i--)
			try_directory(code, copies.gl_pathv[i - 1], "");
	}
	globfree(&copies);
	fl_buf_deinit(&pattern);
	return code->kernel_file.found;
}

static bool made_here(const struct fl_pt_trace *trace)
{
	const struct fl_recording *recording = trace->recording;
	struct utsname here;

	return recording->host && recording->kernel && !uname(&here) &&
	       !strcmp(recording->host, here.nodename) && !strcmp(recording->kernel, here.release);
}

/* Only if the trace is from this very boot, as far as the kernel's address can show. */
static bool try_running_kernel(struct fl_pt_code *code)
{
	const struct fl_pt_trace *trace = code->trace;
	struct fl_kallsyms *symbols;
	struct fl_buf text = {};
	struct fl_error why;

	if (trace->options->symfs || !trace->kernel_anchor || !trace->traces_kernel ||
	    !made_here(trace) || fl_kallsyms_load(FL_GLOBAL, "/proc/kallsyms", &symbols, &why))
		return false;
	if (displacement(trace, symbols)) {
		fl_kallsyms_destroy(symbols);
		return false;
	}
	if (fl_copy_kernel_text("/proc/kcore", symbols, &text, &why))
		code->kernel_file.problem = fl_intern(FL_GLOBAL, why.text);
	else
		fl_pt_code_use_bytes(code, &code->kernel_file, text.data, text.size);
	offer_symbols(code, symbols);
	fl_buf_deinit(&text);
	return code->kernel_file.found;
}

static bool try_copied_text(struct fl_pt_code *code)
{
	const char *symfs = code->trace->options->symfs;

	return try_saved(code) ||
	       try_directory(code, code->trace->source->directory, "/kcore_dir") ||
	       try_directory(code, symfs, "/proc") || try_directory(code, symfs, "/kcore_dir") ||
	       try_directory(code, symfs, "") || try_perf_cache(code) || try_running_kernel(code);
}

static bool try_vmlinux(struct fl_pt_code *code)
{
	static const char *const places[][2] = {
		{ "/vmlinux", NULL },
		{ "/boot/vmlinux", NULL },
		{ "/boot/vmlinux-", "" },
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
	};
	const char *symfs = code->trace->options->symfs, *release = code->trace->recording->kernel;
	struct fl_pt_file *file = &code->kernel_file;

	/* Outside --symfs, only a build id shows that a file is the right one. */
	if (!code->trace->traces_kernel || (!symfs && !file->file.build_id_size))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(places) && !file->found; i++) {
		const char *after = places[i][1];
		char *path = fl_asprintf("%s%s%s%s", symfs ?: "", places[i][0],
					 after && release ? release : "", after ?: "");

		fl_pt_code_use_path(code, file, path);
		free(path);
	}
	return file->found;
}

/* vmlinux begins with _text, wherever that was moved to at boot. */
static u64 vmlinux_displacement(const struct fl_pt_code *code)
{
	size_t count;
	const struct fl_segment *first = fl_binary_segments(code->kernel_file.binary, &count);

	return count && code->trace->kernel_anchor ?
		       code->trace->kernel_anchor_address - first->address :
		       0;
}

static u64 address_of(const struct fl_pt_code *code, const char *name)
{
	const struct fl_kernel_symbol *symbol = fl_kallsyms_find_name(code->kallsyms, name);

	return symbol ? symbol->address - code->kallsyms_shift : 0;
}

enum fl_status fl_pt_find_kernel(struct fl_pt_code *code, struct fl_error *err)
{
	struct fl_pt_trace *trace = code->trace;
	struct fl_pt_file *file = &code->kernel_file;

	if (trace->options->kallsyms) {
		enum fl_status status = fl_kallsyms_load(FL_GLOBAL, trace->options->kallsyms,
							 &code->kallsyms, err);

		if (status)
			return status;
	}
	if (trace->kernel_file)
		file->file = trace->kernel_file->file;
	file->file.path = fl_intern(FL_GLOBAL, "kernel");
	file->problem = "";
	if (try_copied_text(code)) {
		map_text(code, 0);
		file->binary = NULL; /* a core has no symbols */
	} else if (try_vmlinux(code)) {
		map_text(code, vmlinux_displacement(code));
		fl_warn(FL_GLOBAL,
			"%s: lacks the changes that a kernel makes to itself at boot, so expect "
			"gaps; `perf record --kcore` saves the real text",
			file->found);
	}
	code->kallsyms_shift = -displacement(trace, code->kallsyms);
	code->switch_address = address_of(code, "__switch_to");
	/* On x86-64, _stext is _text. */
	trace->recording->stext = address_of(code, "_stext") ?: trace->kernel_anchor_address;
	return FL_OK;
}
