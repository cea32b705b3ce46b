// SPDX-License-Identifier: GPL-2.0
#include "output/table/event_table.h"

#include "analysis/fields/events.h"
#include "output/digits.h"

void fl_event_table_begin(struct fl_event_table *table, const struct fl_destination *to)
{
	const struct fl_column columns[] = {
		{ "host", to->show_hosts ? "HOST" : NULL, 0 },
		{ "time_ns", "TIME", 0 },
		{ "cpu", "CPU", 0 },
		{ "pid", "PID", 0 },
		{ "tid", "TID", 0 },
		{ "comm", "COMM", 0 },
		{ "type", "TYPE", 0 },
		{ "duration_ns", "DURATION", 0 },
		{ "detail", "DETAIL", 0 },
		{ "cgroup", NULL, 0 },
		{ "ns_pid", NULL, 0 },
		{ "section", NULL, 0 },
		{},
	};

	*table = (struct fl_event_table){};
	for (int type = 0; type < FL_EVENT_TYPE_COUNT; type++)
		table->fields[type] = fl_event_fields(type);
	fl_rows_add_columns(&table->rows, columns);
	fl_rows_begin(&table->rows, to);
}

/* " name=value", or " name" for a flag that is set. Numbers are exact. */
static void add_to_detail(struct fl_buf *out, const struct fl_field *field, struct fl_value value)
{
	if (!value.known || (field->type == FL_TYPE_BOOL && !value.number) ||
	    (field->type == FL_TYPE_STACK && !value.count))
		return;
	fl_buf_add_byte(out, ' ');
	fl_buf_add_string(out, field->heading);
	if (field->type == FL_TYPE_BOOL)
		return;
	fl_buf_add_byte(out, '=');
	if (field->type == FL_TYPE_COUNT || field->type == FL_TYPE_SIZE ||
	    field->type == FL_TYPE_DURATION)
		fl_add_decimal(out, value.number);
	else
		fl_add_value(out, field->type, value);
}

static const char *describe(struct fl_event_table *table, const struct fl_field *fields)
{
	table->detail.size = 0;
	for (const struct fl_field *field = fields; field->key; field++)
		if (field->heading)
			add_to_detail(&table->detail, field, field->get(&table->rows.subject));
	return table->detail.size ? fl_buf_string(&table->detail) + 1 : "";
}

void fl_event_table_add(struct fl_event_table *table, const struct fl_event *event)
{
	const struct fl_field *const fields[] = { table->fields[event->type], NULL };
	struct fl_table *cells = table->rows.table;
	struct fl_event_subject room;

	fl_subject_set_event(&table->rows.subject, &room, event);
	fl_table_text(cells, event->recording->host);
	fl_table_time(cells, event->time_ns);
	fl_table_id(cells, event->cpu);
	fl_table_id(cells, event->task->pid);
	fl_table_id(cells, event->task->tid);
	fl_table_text(cells, event->task->comm);
	fl_table_text(cells, fl_event_type_name(event->type));
	fl_table_duration(cells, fl_event_duration(event));
	fl_table_text(cells, describe(table, *fields));
	fl_table_text(cells, event->task->cgroup);
	fl_table_id(cells, event->task->ns_pid ?: FL_NO_ID);
	fl_table_text(cells, event->section);
	if (fl_table_json(cells))
		fl_json_fields(fl_table_json(cells), fields, &table->rows.subject);
	fl_rows_end_row(&table->rows);
}

void fl_event_table_finish(struct fl_event_table *table)
{
	fl_rows_finish(&table->rows);
	for (int type = 0; type < FL_EVENT_TYPE_COUNT; type++)
		free(table->fields[type]);
	fl_buf_deinit(&table->detail);
}
