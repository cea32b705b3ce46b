// SPDX-License-Identifier: GPL-2.0
#include "output/table/rows.h"

#include <assert.h>

const struct fl_column fl_rank_column[] = { { "rank", "N", 0 }, {} };

/* The headings are padded so that the tables of a report line up. */
const struct fl_column fl_figure_columns[] = {
	{ "total_ns", "  TOTAL", 0 },
	{ "percent", " SHARE", FL_COLUMN_OPTIONAL },
	{ "count", "    COUNT", 0 },
	{ "p50_ns", "    P50", 0 },
	{ "p90_ns", "    P90", FL_COLUMN_MINOR },
	{ "p99_ns", "    P99", FL_COLUMN_OPTIONAL },
	{ "max_ns", "    MAX", 0 },
	{ "cpu_ns", NULL, 0 },
	{ "blocked_ns", "BLOCKED", FL_COLUMN_OPTIONAL },
	{ "runnable_ns", NULL, 0 },
	{},
};

static void add_column(struct fl_rows *rows, const char *key, const char *heading, u32 flags)
{
	assert(rows->column_count < FL_MAX_COLUMNS);
	rows->columns[rows->column_count++] = (struct fl_column){ key, heading, flags };
}

void fl_rows_add_columns(struct fl_rows *rows, const struct fl_column *columns)
{
	for (; columns && (columns->key || columns->heading); columns++)
		add_column(rows, columns->key, columns->heading, columns->flags);
}

void fl_rows_begin(struct fl_rows *rows, const struct fl_destination *to)
{
	rows->text = !to->json && to->format == FL_FORMAT_TEXT;
	if (to->json)
		rows->table = fl_table_create_nested(to->json, to->key, rows->columns,
						     rows->column_count);
	else
		rows->table = fl_table_create(to->out, to->format, rows->columns,
					      rows->column_count);
}

void fl_rows_end_row(struct fl_rows *rows)
{
	fl_table_end_row(rows->table);
	rows->count++;
}

void fl_rows_finish(struct fl_rows *rows)
{
	fl_table_finish(rows->table);
	fl_vec_deinit(&rows->names);
}

void fl_rows_begin_list(struct fl_rows *rows, const struct fl_destination *to,
			const struct fl_column *columns)
{
	static const struct fl_column shared[] = {
		{ "input", NULL, 0 },
		{ "start_ns", "START", 0 },
		{ "duration_ns", "DURATION", 0 },
		{ "open", NULL, 0 },
		{ "cpu_ns", NULL, 0 },
		{ "blocked_ns", "BLOCKED", FL_COLUMN_OPTIONAL },
		{ "runnable_ns", NULL, 0 },
		{ "pid", NULL, 0 },
		{ "tid", "TID", FL_COLUMN_OPTIONAL },
		{ "comm", "COMM", 0 },
		{ "cpu", NULL, 0 },
		{},
	};

	add_column(rows, "host", to->show_hosts ? "HOST" : NULL, 0);
	fl_rows_add_columns(rows, shared);
	fl_rows_add_columns(rows, columns);
	fl_rows_begin(rows, to);
}

void fl_rows_list_cells(struct fl_rows *rows, const struct fl_origin *origin,
			const struct fl_interval *time)
{
	struct fl_table *table = rows->table;

	fl_table_text(table, origin->recording->host);
	fl_table_text(table, origin->recording->name);
	fl_table_time(table, time->start_ns);
	if (time->open && rows->text) {
		char still_open[48];

		snprintf(still_open, sizeof(still_open), "%s open",
			 fl_format_duration(time->duration_ns).text);
		fl_table_text(table, still_open);
		fl_table_style(table, FL_YELLOW);
	} else {
		fl_table_duration(table, time->duration_ns);
	}
	fl_table_bool(table, time->open);
	fl_table_duration(table, time->cpu_ns);
	fl_table_duration(table, time->blocked_ns);
	fl_table_duration(table, time->runnable_ns);
	fl_table_id(table, origin->task->pid);
	fl_table_id(table, origin->task->tid);
	fl_table_text(table, origin->task->comm);
	fl_table_id(table, origin->cpu);
}

void fl_rows_stack_cell(struct fl_rows *rows, const struct fl_stack *stack)
{
	rows->names.count = 0;
	for (u32 i = 0; i < stack->depth; i++)
		*fl_vec_push(&rows->names) = stack->frames[i].function->name;
	fl_table_list(rows->table, rows->names.items, rows->names.count);
}

static bool is_named_by_host(const struct fl_group_layout *layout)
{
	return layout->name_key && !strcmp(layout->name_key, "host");
}

static void begin_groups(struct fl_rows *rows, const struct fl_destination *to,
			 const struct fl_group_layout *layout)
{
	add_column(rows, layout->name_key, NULL, 0);
	add_column(rows, is_named_by_host(layout) ? NULL : "host",
		   to->show_hosts && !is_named_by_host(layout) ? "HOST" : NULL, 0);
	fl_rows_add_columns(rows, fl_figure_columns);
	fl_rows_add_columns(rows, layout->extra_columns);
	add_column(rows, NULL, layout->name_heading, FL_COLUMN_SHRINK);
	fl_rows_begin(rows, to);
}

void fl_rows_figure_cells(struct fl_rows *rows, const struct fl_group *group, u64 whole_ns)
{
	struct fl_percentiles usual = fl_histogram_percentiles(&group->latency);
	struct fl_table *table = rows->table;

	fl_table_duration(table, group->latency.total_ns);
	fl_table_percent(table, fl_percent_of(group->latency.total_ns, whole_ns));
	fl_table_count(table, group->count);
	fl_table_duration(table, usual.p50_ns);
	fl_table_duration(table, usual.p90_ns);
	fl_table_duration(table, usual.p99_ns);
	fl_table_duration(table, usual.max_ns);
	fl_table_duration(table, fl_group_cpu_ns(group));
	fl_table_duration(table, group->blocked_ns);
	fl_table_duration(table, group->runnable_ns);
}

void fl_write_groups(const struct fl_destination *to, const struct fl_group_layout *layout,
		     const struct fl_groups *groups)
{
	u64 whole_ns = fl_groups_total_ns(groups);
	struct fl_rows rows = {};

	begin_groups(&rows, to, layout);
	for (size_t i = 0; i < groups->all.count && (!to->limit || i < to->limit); i++) {
		const struct fl_group *group = groups->all.items[i];

		fl_table_text(rows.table, group->name);
		fl_table_text(rows.table, group->host);
		fl_rows_figure_cells(&rows, group, whole_ns);
		if (layout->extra_cells)
			layout->extra_cells(&rows, group);
		if (layout->name_cell && rows.text)
			layout->name_cell(&rows, group);
		else
			fl_table_text(rows.table, group->name);
		fl_rows_end_row(&rows);
	}
	fl_rows_finish(&rows);
}

struct fl_short_text fl_format_result(s32 result, bool open)
{
	const char *name = open ? "open" : !result ? "ok" : strerrorname_np(-(u32)result);
	struct fl_short_text out;

	if (name)
		snprintf(out.text, sizeof(out.text), "%s", name);
	else
		snprintf(out.text, sizeof(out.text), "%d", result);
	return out;
}
