// SPDX-License-Identifier: GPL-2.0
#include "output/pages/pages.h"

#include "analysis/fields/value.h"
#include "output/prose.h"

/* A dump that does not record what was read must not pass for one in which nothing was. */
static void read_cell(struct fl_table *table, const struct fl_page_set *set, u64 bytes)
{
	fl_table_size(table, set->knows_reads ? bytes : FL_UNKNOWN);
}

static void file_row(struct fl_table *table, const struct fl_page_set *set,
		     const struct fl_file_pages *pages)
{
	const struct fl_page_totals *totals = &pages->totals;

	fl_table_size(table, totals->touched_bytes);
	read_cell(table, set, totals->read_bytes);
	read_cell(table, set, totals->unseen_bytes);
	read_cell(table, set, totals->unused_bytes);
	fl_table_size(table, totals->prefetch_bytes);
	fl_table_size(table, pages->file->size);
	fl_table_time(table, pages->first_ns);
	fl_table_count(table, pages->dumps);
	fl_table_size(table, totals->common_bytes);
	fl_table_percent(table, fl_percent_of(totals->common_bytes, totals->touched_bytes));
	fl_table_text(table, pages->file->path);
	fl_table_end_row(table);
}

static void write_totals(FILE *out, const struct fl_page_set *set)
{
	const struct fl_page_totals *totals = &set->totals;

	fputc('\n', out);
	fl_print_line(out, FL_BOLD, "%s touched in %s file%s; a prefetch would read %s.",
		      fl_format_size(totals->touched_bytes).text,
		      fl_format_count(set->files.count).text, fl_plural(set->files.count),
		      fl_format_size(totals->prefetch_bytes).text);
	if (totals->read_bytes)
		fl_print_line(out, FL_BOLD, "%s read from disk, of which %s to %s was not used.",
			      fl_format_size(totals->read_bytes).text,
			      fl_format_size(totals->unused_bytes).text,
			      fl_format_size(totals->unseen_bytes).text);
	if (set->dumps > 1 && totals->touched_bytes)
		fl_print_line(out, FL_BOLD, "All %u dumps touched %s of it (%.1f%%).", set->dumps,
			      fl_format_size(totals->common_bytes).text,
			      fl_percent_of(totals->common_bytes, totals->touched_bytes));
	fl_print_line(out, FL_DIM,
		      "Fault-around maps up to %llu KiB for one fault, and hides their use.",
		      FL_FAULT_AROUND_BYTES >> 10);
	if (totals->read_bytes)
		fl_print_line(
			out, FL_DIM,
			"UNSEEN was read and not touched; UNUSED lay outside those windows too.");
}

void fl_write_file_pages(FILE *out, enum fl_table_format format, const struct fl_page_set *set,
			 u64 top)
{
	bool compare = set->dumps > 1;
	const struct fl_column columns[] = {
		{ "touched_bytes", "TOUCHED" },
		{ "read_bytes", "READ" },
		{ "unseen_bytes", "UNSEEN" },
		{ "unused_bytes", "UNUSED" },
		{ "prefetch_bytes", "PREFETCH", FL_COLUMN_MINOR },
		{ "size", "SIZE", FL_COLUMN_OPTIONAL },
		{ "first_ns" },
		{ "dumps", compare ? "DUMPS" : NULL, FL_COLUMN_OPTIONAL },
		{ "common_bytes" },
		{ "common_percent", compare ? "IN ALL" : NULL },
		{ "file", "FILE", FL_COLUMN_SHRINK },
	};
	struct fl_table *table = fl_table_create(out, format, columns, ARRAY_SIZE(columns));

	for (size_t i = 0; i < set->largest.count && (!top || i < top); i++)
		file_row(table, set, set->largest.items[i]);
	fl_table_finish(table);
	if (format == FL_FORMAT_TEXT && set->files.count)
		write_totals(out, set);
}

void fl_write_page_ranges(FILE *out, enum fl_table_format format, const struct fl_page_set *set,
			  u64 top)
{
	static const struct fl_column columns[] = {
		{ "first_ns", "FIRST USE" }, { "offset", "OFFSET" },
		{ "length", "LENGTH" },	     { "touched_bytes", "TOUCHED" },
		{ "read_bytes", "READ" },    { "file", "FILE", FL_COLUMN_SHRINK },
	};
	struct fl_table *table = fl_table_create(out, format, columns, ARRAY_SIZE(columns));

	for (size_t i = 0; i < set->ranges.count && (!top || i < top); i++) {
		const struct fl_page_range *range = &set->ranges.items[i];

		fl_table_time(table, range->extent.first_ns);
		fl_table_offset(table, range->extent.start);
		fl_table_size(table, range->extent.end - range->extent.start);
		fl_table_size(table, range->touched_bytes);
		read_cell(table, set, range->read_bytes);
		fl_table_text(table, range->pages->file->path);
		fl_table_end_row(table);
	}
	fl_table_finish(table);
}
