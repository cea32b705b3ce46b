// SPDX-License-Identifier: GPL-2.0
#include "output/table/wait_tables.h"

#include "analysis/latency/labels.h"

void fl_wait_rows_begin(struct fl_rows *rows, const struct fl_destination *to)
{
	static const struct fl_column columns[] = {
		{ "reason", "REASON", 0 }, { "inside", "INSIDE", FL_COLUMN_OPTIONAL },
		{ "waker_pid", NULL, 0 },  { "waker_tid", NULL, 0 },
		{ "waker_comm", NULL, 0 }, { "woken_by_interrupt", NULL, 0 },
		{ NULL, "WAKER", 0 },	   { "iowait", NULL, 0 },
		{ "kind", NULL, 0 },	   { "file", "FILE", FL_COLUMN_SHRINK },
		{ "stack", NULL, 0 },	   {},
	};

	fl_rows_begin_list(rows, to, columns);
}

void fl_wait_row(struct fl_rows *rows, const struct fl_wait *wait)
{
	const struct fl_wait_event *event = wait->event;
	const struct fl_op_event *fault = wait->op;
	struct fl_table *table = rows->table;

	fl_rows_list_cells(rows, &wait->origin, &event->time);
	fl_table_text(table, wait->reason);
	fl_table_text(table, fl_inside_name(event->inside));
	fl_table_id(table, event->waker_pid);
	fl_table_id(table, event->waker_tid);
	fl_table_text(table, event->waker_comm);
	fl_table_bool(table, event->woken_by_interrupt);
	fl_table_text(table, fl_waker_label(event));
	fl_table_bool(table, event->iowait);
	fl_table_text(table, fault ? fl_kind_name(fault->fault.kind) : NULL);
	fl_table_text(table, fault && fault->fault.file ? fault->fault.file->path : NULL);
	fl_rows_stack_cell(rows, &event->stack);
	fl_rows_end_row(rows);
}

static const struct fl_wait_group *wait_group_of(const struct fl_group *group)
{
	return container_of(group, struct fl_wait_group, group);
}

static void waker_cell(struct fl_rows *rows, const struct fl_group *group)
{
	fl_table_id(rows->table, wait_group_of(group)->waker_tid);
}

static void stack_cell(struct fl_rows *rows, const struct fl_group *group)
{
	fl_rows_stack_cell(rows, &wait_group_of(group)->stack);
}

/* The reason, and under it a line for each frame. */
static void stack_lines(struct fl_rows *rows, const struct fl_group *group)
{
	const struct fl_stack *stack = &wait_group_of(group)->stack;

	fl_table_text(rows->table, group->name);
	for (u32 i = 0; i < stack->depth; i++) {
		char *line = fl_asprintf("  %s", stack->frames[i].function->name);

		fl_table_end_row(rows->table);
		for (size_t column = 1; column < rows->column_count; column++)
			fl_table_text(rows->table, "");
		fl_table_text(rows->table, line);
		free(line);
	}
}

const struct fl_group_layout *fl_wait_layout(enum fl_wait_key key)
{
	static const struct fl_column stack[] = { { "stack", NULL, 0 }, {} };
	static const struct fl_column waker[] = { { "waker_tid", "TID", 0 }, {} };
	static const struct fl_group_layout layouts[] = {
		[FL_WAITS_BY_REASON] = { .name_key = "reason", .name_heading = "WAIT" },
		[FL_WAITS_BY_STACK] = { "reason", "WAIT AND STACK", stack, stack_cell,
					stack_lines },
		[FL_WAITS_BY_WAKER] = { "waker", "WAKER", waker, waker_cell, NULL },
		[FL_WAITS_BY_FILE] = { .name_key = "file", .name_heading = "FILE" },
		[FL_WAITS_BY_COMM] = { .name_key = "comm", .name_heading = "COMM" },
		[FL_WAITS_BY_HOST] = { .name_key = "host", .name_heading = "HOST" },
	};

	return &layouts[key];
}
