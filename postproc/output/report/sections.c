// SPDX-License-Identifier: GPL-2.0
#include "analysis/fields/totals.h"
#include "output/report/report.h"

/* @times is NULL for what came before the first mark. */
static void add_section(struct fl_rows *rows, const struct fl_summary *summary,
			const struct fl_group *faults, const struct fl_group *times)
{
	struct fl_figures totals = fl_figures_of(faults, summary->faults.latency.total_ns);

	fl_subject_set_item(&rows->subject, NULL, &totals);
	fl_rows_field_cells(rows);
	fl_table_count(rows->table, times ? times->count : FL_UNKNOWN);
	fl_table_duration(rows->table, times ? times->latency.total_ns : FL_UNKNOWN);
	fl_table_text(rows->table, times ? times->name : rows->text ? FL_NO_SECTION_LABEL : NULL);
	fl_rows_end_row(rows);
}

void fl_write_sections(const struct fl_destination *to, const struct fl_summary *summary)
{
	static const struct fl_column columns[] = {
		{ "marks", "MARKS", FL_COLUMN_MINOR },
		{ "duration_ns", "LASTED" },
		{ "section", "SECTION", FL_COLUMN_SHRINK },
		{},
	};
	static const struct fl_group no_faults;
	struct fl_map left = {};
	struct fl_rows rows = {};

	fl_rows_add_fields(&rows, to, (const struct fl_field *const[]){ fl_figure_fields, NULL });
	fl_rows_add_columns(&rows, columns);
	fl_rows_begin(&rows, to);
	fl_vec_for_each(times, &summary->section_times.all)
		fl_map_put(&left, (uintptr_t)(*times)->name, 0, *times);
	fl_vec_for_each(faults, &summary->sections.all)
		if (summary->section_times.all.count && rows.count < to->limit)
			add_section(&rows, summary, *faults,
				    fl_map_remove(&left, (uintptr_t)(*faults)->name, 0));
	fl_vec_for_each(times, &summary->section_times.all)
		if (rows.count < to->limit && fl_map_get(&left, (uintptr_t)(*times)->name, 0))
			add_section(&rows, summary, &no_faults, *times);
	fl_rows_finish(&rows);
	fl_map_deinit(&left);
}
