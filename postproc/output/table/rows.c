// SPDX-License-Identifier: GPL-2.0
#include "output/table/rows.h"

void fl_rows_add_columns(struct fl_rows *rows, const struct fl_column *columns)
{
	for (; columns->key || columns->heading; columns++)
		*fl_vec_push(&rows->columns) = *columns;
}

u32 fl_column_flags_of(const struct fl_field *field)
{
	return (field->flags & FL_SHOWN_IF_ROOM ? FL_COLUMN_OPTIONAL : 0) |
	       (field->flags & FL_SHOWN_IF_AMPLE_ROOM ? FL_COLUMN_MINOR : 0) |
	       (field->flags & FL_LONG ? FL_COLUMN_SHRINK : 0) |
	       (field->flags & FL_COMMAND_LINE ? FL_COLUMN_SHRINK | FL_COLUMN_WIDE : 0) |
	       (field->flags & FL_SPARSE ? FL_COLUMN_SPARSE : 0) |
	       (fl_type_is_number(field->type) ? FL_COLUMN_RIGHT : 0);
}

static bool is_among(const char *key, const char *keys)
{
	for (size_t length = strlen(key); keys; keys = strchr(keys, ',')) {
		keys += *keys == ',';
		if (!strncmp(keys, key, length) && (!keys[length] || keys[length] == ','))
			return true;
	}
	return false;
}

static bool has_place(const struct fl_destination *to, const struct fl_field *field)
{
	if (!fl_is_for_people(to))
		return !(field->flags & FL_FOR_PEOPLE);
	if (!strcmp(field->key, "host"))
		return to->show_hosts;
	return to->only ? is_among(field->key, to->only) : field->flags & FL_IN_TEXT;
}

void fl_rows_add_fields(struct fl_rows *rows, const struct fl_destination *to,
			const struct fl_field *const *tables)
{
	fl_for_each_field(field, tables) {
		if (!has_place(to, field))
			continue;
		*fl_vec_push(&rows->fields) = *field;
		*fl_vec_push(&rows->columns) = (struct fl_column){ field->key, field->heading,
								   fl_column_flags_of(field) };
	}
}

void fl_rows_begin(struct fl_rows *rows, const struct fl_destination *to)
{
	rows->text = fl_is_for_people(to);
	if (to->json)
		rows->table = fl_table_create_nested(to->json, to->key, rows->columns.items,
						     rows->columns.count);
	else
		rows->table = fl_table_create(to->out, to->format, rows->columns.items,
					      rows->columns.count);
}

void fl_rows_end_row(struct fl_rows *rows)
{
	fl_table_end_row(rows->table);
	rows->count++;
}

void fl_rows_finish(struct fl_rows *rows)
{
	fl_table_finish(rows->table);
	fl_vec_deinit(&rows->columns);
	fl_vec_deinit(&rows->fields);
	fl_subject_deinit(&rows->subject);
}

/* Text has no column for "open", and says it beside the duration. */
static void open_subject_cells(struct fl_rows *rows)
{
	struct fl_subject *subject = &rows->subject;
	struct fl_short_text duration = fl_format_duration(subject->time->duration_ns);

	fl_table_style(rows->table, FL_YELLOW);
	fl_vec_for_each(field, &rows->fields) {
		if (!strcmp(field->key, "duration_ns"))
			fl_table_value(rows->table, FL_TYPE_TEXT,
				       fl_printed_value(subject, "%s open", duration.text));
		else
			fl_table_fields(rows->table, field, 1, subject);
	}
}

void fl_rows_field_cells(struct fl_rows *rows)
{
	if (rows->text && rows->subject.time && rows->subject.time->open)
		open_subject_cells(rows);
	else
		fl_table_fields(rows->table, rows->fields.items, rows->fields.count,
				&rows->subject);
}

void fl_rows_stack_cell(struct fl_rows *rows, const struct fl_stack *stack)
{
	fl_table_value(rows->table, FL_TYPE_STACK, fl_stack_value(&rows->subject, stack));
}

void fl_rows_begin_list(struct fl_rows *rows, const struct fl_destination *to,
			const struct fl_entity *entity)
{
	fl_rows_add_fields(rows, to, entity->fields);
	fl_rows_begin(rows, to);
}

void fl_rows_add_op(struct fl_rows *rows, const struct fl_operation *op)
{
	fl_subject_set_op(&rows->subject, op);
	fl_rows_field_cells(rows);
	fl_rows_end_row(rows);
}

void fl_rows_add_wait(struct fl_rows *rows, const struct fl_wait *wait)
{
	fl_subject_set_wait(&rows->subject, wait);
	fl_rows_field_cells(rows);
	fl_rows_end_row(rows);
}

void fl_rows_add_item(struct fl_rows *rows, const void *item)
{
	fl_subject_set_item(&rows->subject, NULL, item);
	fl_rows_field_cells(rows);
	fl_rows_end_row(rows);
}

void fl_write_slowest(const struct fl_destination *to, const struct fl_entity *entity,
		      const struct fl_slowest *slowest)
{
	struct fl_rows rows = {};

	fl_rows_add_columns(&rows, (const struct fl_column[]){ { "rank", "N" }, {} });
	fl_rows_begin_list(&rows, to, entity);
	for (size_t i = 0; i < fl_slowest_count(slowest); i++) {
		fl_table_int(rows.table, (s64)i + 1);
		fl_rows_add_op(&rows, fl_slowest_at(slowest, i));
	}
	fl_rows_finish(&rows);
}
