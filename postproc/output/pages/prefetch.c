// SPDX-License-Identifier: GPL-2.0
#include "output/pages/pages.h"
#include "output/prose.h"

static const struct {
	const char *name;
	const char *problem;
} outcomes[] = {
	[FL_PREFETCH_READ] = { "read" },
	[FL_PREFETCH_GONE] = { "gone", "it is gone" },
	[FL_PREFETCH_CHANGED] = { "changed", "it has changed since the recording" },
	[FL_PREFETCH_NOT_REGULAR] = { "not-regular", "it is not a regular file" },
	[FL_PREFETCH_NOT_STORED] = { "not-stored", "it has nothing on a disk" },
	[FL_PREFETCH_FAILED] = { "failed" },
};

const char *fl_prefetch_problem(const struct fl_prefetched_file *file)
{
	if (file->outcome == FL_PREFETCH_FAILED)
		return strerror(file->error);
	return outcomes[file->outcome].problem;
}

static void write_rows(FILE *out, enum fl_table_format format, const struct fl_prefetch *prefetch)
{
	static const struct fl_column columns[] = {
		{ "file" }, { "outcome" }, { "bytes" }, { "problem" }
	};
	struct fl_table *table = fl_table_create(out, format, columns, ARRAY_SIZE(columns));

	fl_vec_for_each(file, &prefetch->files) {
		fl_table_text(table, file->pages->file->path);
		fl_table_text(table, outcomes[file->outcome].name);
		fl_table_size(table, file->bytes);
		fl_table_text(table, fl_prefetch_problem(file));
		fl_table_end_row(table);
	}
	fl_table_finish(table);
}

void fl_write_prefetch(FILE *out, enum fl_table_format format, const struct fl_prefetch *prefetch)
{
	size_t skipped = prefetch->files.count - prefetch->files_read;

	if (format != FL_FORMAT_TEXT) {
		write_rows(out, format, prefetch);
		return;
	}
	fprintf(out, "Prefetched %s of %s file%s in %s", fl_format_size(prefetch->bytes).text,
		fl_format_count(prefetch->files_read).text, fl_plural(prefetch->files_read),
		fl_format_duration(prefetch->duration_ns).text);
	if (skipped)
		fprintf(out, ", and skipped %s", fl_format_count(skipped).text);
	fputs(".\n", out);
}
