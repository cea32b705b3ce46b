// SPDX-License-Identifier: GPL-2.0
#include "perfdata/kernel_symbols.h"

#include <sys/utsname.h>

#include "perfdata/binaries.h"

u64 fl_perf_kernel_displacement(const struct fl_perf_data *data, const struct fl_kallsyms *symbols)
{
	const struct fl_kernel_symbol *anchor =
		data->kernel_anchor ? fl_kallsyms_find_name(symbols, data->kernel_anchor) : NULL;

	return anchor ? data->kernel_anchor_address - anchor->address : 0;
}

/* A developer's kernels often share one release. True if either build id is not known. */
static bool has_running_build_id(const struct fl_perf_data *data)
{
	FILE *file = data->kernel_file ? fopen("/sys/kernel/notes", "re") : NULL;
	u8 notes[4096];
	size_t size;

	if (!file)
		return true;
	size = fread(notes, 1, sizeof(notes), file);
	fclose(file);
	return memmem(notes, size, data->kernel_file->file.build_id,
		      data->kernel_file->file.build_id_size);
}

bool fl_perf_recorded_here(const struct fl_perf_data *data)
{
	const struct fl_recording *recording = &data->recording;
	struct utsname here;

	return recording->host && recording->kernel && !uname(&here) &&
	       !strcmp(recording->host, here.nodename) &&
	       !strcmp(recording->kernel, here.release) && has_running_build_id(data);
}

/* Frees @path, which may be NULL. */
static struct fl_kallsyms *load(const struct fl_perf_data *data, char *path)
{
	struct fl_kallsyms *symbols;
	struct fl_error ignored;

	if (!path || fl_kallsyms_load(data->source->context, path, &symbols, &ignored))
		symbols = NULL;
	free(path);
	return symbols;
}

static struct fl_kallsyms *load_under(const struct fl_perf_data *data, const char *root,
				      const char *below)
{
	return root ? load(data, fl_asprintf("%s%s/kallsyms", root, below)) : NULL;
}

struct fl_kallsyms *fl_perf_find_kernel_symbols(const struct fl_perf_data *data, const char *symfs)
{
	struct fl_kallsyms *symbols = load_under(data, data->source->directory, "/kcore_dir");

	symbols = symbols ?: load_under(data, symfs, "/proc");
	symbols = symbols ?: load_under(data, symfs, "");
	if (!symbols && fl_perf_recorded_here(data))
		symbols = load_under(data, "/proc", "");
	if (!symbols && data->kernel_file)
		symbols = load(data, fl_perf_cache_path(&data->kernel_file->file, "kallsyms"));
	return symbols;
}
