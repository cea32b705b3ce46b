// SPDX-License-Identifier: GPL-2.0
#include "output/table/table.h"

#include <assert.h>

#include "output/table/csv.h"
#include "output/table/table_text.h"

/* One of @text, @csv and @json is set. */
struct fl_table {
	const struct fl_column *columns;
	size_t column_count;
	size_t next_column;
	enum fl_style style;
	struct fl_buf cell; /* of text: the one being written, not yet escaped */
	struct fl_text_table *text;
	struct fl_csv *csv;
	struct fl_json *json;
	struct fl_json own_json;
};

static struct fl_table *allocate(const struct fl_column *columns, size_t count)
{
	struct fl_table *table = fl_calloc(1, sizeof(*table));

	table->columns = columns;
	table->column_count = count;
	return table;
}

struct fl_table *fl_table_create(FILE *out, enum fl_table_format format,
				 const struct fl_column *columns, size_t count)
{
	struct fl_table *table = allocate(columns, count);

	switch (format) {
	case FL_FORMAT_TEXT:
		table->text = fl_text_table_create(out, columns, count);
		break;
	case FL_FORMAT_CSV:
		table->csv = fl_csv_create(out);
		for (size_t i = 0; i < count; i++)
			if (columns[i].key)
				fl_csv_literal(table->csv, columns[i].key);
		fl_csv_end_row(table->csv);
		break;
	case FL_FORMAT_JSON:
		table->own_json = (struct fl_json){ .out = out, .wrap_depth = 1 };
		table->json = &table->own_json;
		fl_json_begin_array(table->json, NULL);
		break;
	}
	return table;
}

struct fl_table *fl_table_create_nested(struct fl_json *json, const char *key,
					const struct fl_column *columns, size_t count)
{
	struct fl_table *table = allocate(columns, count);

	table->json = json;
	fl_json_begin_array(json, key);
	return table;
}

void fl_table_finish(struct fl_table *table)
{
	if (table->text)
		fl_text_table_finish(table->text);
	else if (table->csv)
		fl_csv_finish(table->csv);
	else
		fl_json_end_array(table->json);
	fl_buf_deinit(&table->cell);
	free(table);
}

struct fl_json *fl_table_json(struct fl_table *table)
{
	return table->json;
}

void fl_table_style(struct fl_table *table, enum fl_style style)
{
	table->style = style;
}

void fl_table_end_row(struct fl_table *table)
{
	assert(table->next_column == table->column_count);
	if (table->text)
		fl_text_table_end_row(table->text, table->style);
	else if (table->csv)
		fl_csv_end_row(table->csv);
	else
		fl_json_end_object(table->json);
	table->next_column = 0;
	table->style = FL_PLAIN;
}

/* Move to the next column, and give it; or NULL if this format leaves it out. */
static const struct fl_column *begin_cell(struct fl_table *table)
{
	const struct fl_column *column = &table->columns[table->next_column];

	assert(table->next_column < table->column_count);
	if (!table->next_column++ && table->json)
		fl_json_begin_object(table->json, NULL);
	table->cell.size = 0;
	return (table->text ? column->heading : column->key) ? column : NULL;
}

static enum fl_cell_sort sort_of(enum fl_type type, struct fl_value value, size_t size)
{
	if (!value.known || !size)
		return FL_CELL_NULL;
	if (!fl_type_is_number(type))
		return FL_CELL_TEXT;
	return value.number ? FL_CELL_NUMBER : FL_CELL_ZERO;
}

void fl_table_value(struct fl_table *table, enum fl_type type, struct fl_value value)
{
	const struct fl_column *column = begin_cell(table);

	if (!column)
		return;
	if (table->text) {
		fl_add_value(&table->cell, type, value);
		fl_text_table_cell(table->text, &table->cell,
				   sort_of(type, value, table->cell.size));
	} else if (table->csv) {
		fl_csv_value(table->csv, type, value);
	} else {
		fl_json_value(table->json, column->key, type, value);
	}
}

void fl_table_fields(struct fl_table *table, const struct fl_field *fields, size_t count,
		     struct fl_subject *subject)
{
	if (table->csv) {
		fl_csv_fields(table->csv, fields, count, subject);
		table->next_column += count;
		return;
	}
	for (size_t i = 0; i < count; i++)
		fl_table_value(table, fields[i].type, fields[i].get(subject));
}

void fl_table_decimal(struct fl_table *table, const char *digits)
{
	const struct fl_column *column = begin_cell(table);

	if (!column)
		return;
	if (table->text) {
		fl_buf_add_string(&table->cell, digits);
		fl_text_table_cell(table->text, &table->cell, FL_CELL_NUMBER);
	} else if (table->csv) {
		fl_csv_literal(table->csv, digits);
	} else {
		fl_json_literal(table->json, column->key, digits);
	}
}

void fl_table_null(struct fl_table *table)
{
	fl_table_value(table, FL_TYPE_TEXT, FL_NO_VALUE);
}

void fl_table_text(struct fl_table *table, const char *text)
{
	fl_table_value(table, FL_TYPE_TEXT, fl_text_value(text));
}

void fl_table_bool(struct fl_table *table, bool value)
{
	fl_table_value(table, FL_TYPE_BOOL, fl_number_value(value));
}

void fl_table_int(struct fl_table *table, s64 value)
{
	fl_table_value(table, FL_TYPE_INTEGER, fl_integer_value(value));
}

void fl_table_id(struct fl_table *table, s32 id)
{
	fl_table_value(table, FL_TYPE_INTEGER, fl_id_value(id));
}

void fl_table_address(struct fl_table *table, u64 address)
{
	fl_table_value(table, FL_TYPE_ADDRESS, fl_number_value(address));
}

void fl_table_count(struct fl_table *table, u64 count)
{
	fl_table_value(table, FL_TYPE_COUNT, fl_number_value(count));
}

void fl_table_size(struct fl_table *table, u64 bytes)
{
	fl_table_value(table, FL_TYPE_SIZE, fl_number_value(bytes));
}

void fl_table_duration(struct fl_table *table, u64 ns)
{
	fl_table_value(table, FL_TYPE_DURATION, fl_number_value(ns));
}

void fl_table_time(struct fl_table *table, u64 ns)
{
	fl_table_value(table, FL_TYPE_TIME, fl_number_value(ns));
}

void fl_table_offset(struct fl_table *table, u64 bytes)
{
	fl_table_value(table, FL_TYPE_OFFSET, fl_number_value(bytes));
}

void fl_table_percent(struct fl_table *table, double percent)
{
	fl_table_value(table, FL_TYPE_PERCENT, fl_real_value(percent));
}

void fl_table_list(struct fl_table *table, const char *const *items, size_t count)
{
	fl_table_value(table, FL_TYPE_STACK, fl_names_value(items, count));
}
