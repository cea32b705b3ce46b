// SPDX-License-Identifier: GPL-2.0
#include "output/table/table.h"

#include <assert.h>
#include <math.h>

#include "base/text.h"
#include "output/digits.h"
#include "output/table/table_text.h"

struct fl_table {
	FILE *out;
	enum fl_table_format format;
	const struct fl_column *columns;
	size_t column_count;
	size_t next_column;
	const char *key; /* of the cell being written */
	enum fl_style style;
	struct fl_buf cell; /* text and CSV: the cell being written, not yet escaped */
	struct fl_text_table *text;
	struct fl_buf csv_line;
	struct fl_buf csv_field;
	struct fl_json *json;
	struct fl_json own_json;
};

static struct fl_table *allocate(FILE *out, enum fl_table_format format,
				 const struct fl_column *columns, size_t count)
{
	struct fl_table *table = fl_calloc(1, sizeof(*table));

	table->out = out;
	table->format = format;
	table->columns = columns;
	table->column_count = count;
	return table;
}

/* Each field has been followed by a comma. */
static void write_csv_line(struct fl_table *table)
{
	if (!table->csv_line.size)
		return;
	table->csv_line.data[table->csv_line.size - 1] = '\n';
	fwrite(table->csv_line.data, 1, table->csv_line.size, table->out);
	table->csv_line.size = 0;
}

struct fl_table *fl_table_create(FILE *out, enum fl_table_format format,
				 const struct fl_column *columns, size_t count)
{
	struct fl_table *table = allocate(out, format, columns, count);

	switch (format) {
	case FL_FORMAT_TEXT:
		table->text = fl_text_table_create(out, columns, count);
		break;
	case FL_FORMAT_CSV:
		for (size_t i = 0; i < count; i++)
			if (columns[i].key)
				fl_buf_printf(&table->csv_line, "%s,", columns[i].key);
		write_csv_line(table);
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
	struct fl_table *table = allocate(json->out, FL_FORMAT_JSON, columns, count);

	table->json = json;
	fl_json_begin_array(json, key);
	return table;
}

void fl_table_finish(struct fl_table *table)
{
	if (table->text)
		fl_text_table_finish(table->text);
	if (table->json)
		fl_json_end_array(table->json);
	fl_buf_deinit(&table->cell);
	fl_buf_deinit(&table->csv_line);
	fl_buf_deinit(&table->csv_field);
	free(table);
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
	else if (table->json)
		fl_json_end_object(table->json);
	else
		write_csv_line(table);
	table->next_column = 0;
	table->style = FL_PLAIN;
}

/* Move to the next column. False if this format leaves it out. */
static bool begin_cell(struct fl_table *table)
{
	const struct fl_column *column = &table->columns[table->next_column];

	assert(table->next_column < table->column_count);
	if (!table->next_column++ && table->json)
		fl_json_begin_object(table->json, NULL);
	table->key = column->key;
	table->cell.size = 0;
	return table->text ? column->heading : column->key;
}

static void add_csv_text(struct fl_table *table)
{
	struct fl_buf *line = &table->csv_line;
	const char *text = fl_buf_string(&table->cell);
	char first;
	bool quoted;

	table->csv_field.size = 0;
	fl_text_visible(&table->csv_field, text, table->cell.size);
	text = fl_buf_string(&table->csv_field);
	first = text[strspn(text, " ")];
	/* Spreadsheets in many locales split at a semicolon. */
	quoted = !*text || strpbrk(text, ",;\"");
	if (quoted)
		fl_buf_add_byte(line, '"');
	/* They would also run these as formulas. */
	if (first && strchr("=+-@", first))
		fl_buf_add_byte(line, '\'');
	for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
		fl_buf_add(line, text, quote - text);
		fl_buf_add_string(line, "\"\"");
	}
	fl_buf_add_string(line, text);
	fl_buf_add_string(line, quoted ? "\"," : ",");
}

/* These two hand on what is in @table->cell. */
static void end_text_cell(struct fl_table *table)
{
	if (table->text)
		fl_text_table_cell(table->text, &table->cell, false);
	else
		add_csv_text(table);
}

static void end_number_cell(struct fl_table *table)
{
	if (table->text) {
		fl_text_table_cell(table->text, &table->cell, true);
	} else if (table->json) {
		fl_json_literal(table->json, table->key, fl_buf_string(&table->cell));
	} else {
		fl_buf_add(&table->csv_line, table->cell.data, table->cell.size);
		fl_buf_add_byte(&table->csv_line, ',');
	}
}

/* As begin_cell(), but an unknown value is written here, as null. */
static bool begin_value(struct fl_table *table, bool known)
{
	if (!begin_cell(table))
		return false;
	if (known)
		return true;
	if (table->text) {
		fl_buf_add_byte(&table->cell, '-');
		end_text_cell(table);
	} else {
		fl_buf_add_string(&table->cell, table->json ? "null" : "");
		end_number_cell(table);
	}
	return false;
}

void fl_table_null(struct fl_table *table)
{
	begin_value(table, false);
}

void fl_table_text(struct fl_table *table, const char *text)
{
	if (!begin_value(table, text))
		return;
	if (table->json) {
		fl_json_string(table->json, table->key, text);
	} else {
		fl_buf_add_string(&table->cell, text);
		end_text_cell(table);
	}
}

void fl_table_bool(struct fl_table *table, bool value)
{
	if (table->text) {
		fl_table_text(table, value ? "yes" : "no");
	} else if (begin_cell(table)) {
		fl_buf_add_string(&table->cell, value ? "true" : "false");
		end_number_cell(table);
	}
}

void fl_table_int(struct fl_table *table, s64 value)
{
	if (!begin_cell(table))
		return;
	fl_add_signed(&table->cell, value);
	end_number_cell(table);
}

void fl_table_id(struct fl_table *table, s32 id)
{
	if (id < 0)
		fl_table_null(table);
	else
		fl_table_int(table, id);
}

void fl_table_address(struct fl_table *table, u64 address)
{
	if (!begin_value(table, address != FL_UNKNOWN))
		return;
	if (table->json) {
		fl_json_address(table->json, table->key, address);
	} else {
		fl_add_hex(&table->cell, address);
		end_number_cell(table);
	}
}

static void add_quantity(struct fl_table *table, u64 value,
			 struct fl_short_text (*for_people)(u64 value))
{
	if (!begin_value(table, value != FL_UNKNOWN))
		return;
	if (table->text)
		fl_buf_add_string(&table->cell, for_people(value).text);
	else
		fl_add_digits(&table->cell, value, 10);
	end_number_cell(table);
}

static struct fl_short_text format_time(u64 ns)
{
	struct fl_short_text out;

	snprintf(out.text, sizeof(out.text), "%llu.%06llu", ns / FL_NS_PER_SEC,
		 ns % FL_NS_PER_SEC / 1000);
	return out;
}

static struct fl_short_text format_offset(u64 bytes)
{
	struct fl_short_text out;

	snprintf(out.text, sizeof(out.text), "0x%llx", bytes);
	return out;
}

void fl_table_count(struct fl_table *table, u64 count)
{
	add_quantity(table, count, fl_format_count);
}

void fl_table_duration(struct fl_table *table, u64 ns)
{
	add_quantity(table, ns, fl_format_duration);
}

void fl_table_time(struct fl_table *table, u64 ns)
{
	add_quantity(table, ns, format_time);
}

void fl_table_offset(struct fl_table *table, u64 bytes)
{
	add_quantity(table, bytes, format_offset);
}

void fl_table_decimal(struct fl_table *table, const char *digits)
{
	if (!begin_cell(table))
		return;
	fl_buf_add_string(&table->cell, digits);
	end_number_cell(table);
}

void fl_table_percent(struct fl_table *table, double percent)
{
	if (!begin_value(table, isfinite(percent)))
		return;
	fl_buf_printf(&table->cell, table->text ? "%.1f%%" : "%.6g", percent);
	end_number_cell(table);
}

void fl_table_list(struct fl_table *table, const char *const *items, size_t count)
{
	if (!begin_cell(table))
		return;
	if (table->json) {
		fl_json_begin_array(table->json, table->key);
		for (size_t i = 0; i < count; i++)
			fl_json_string(table->json, NULL, items[i]);
		fl_json_end_array(table->json);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		if (i)
			fl_buf_add_byte(&table->cell, ';');
		fl_buf_add_string(&table->cell, items[i]);
	}
	end_text_cell(table);
}

void fl_table_durations(struct fl_table *table, const char *const *names, const u64 *ns,
			size_t count)
{
	if (!begin_cell(table))
		return;
	if (table->json) {
		fl_json_begin_object(table->json, table->key);
		for (size_t i = 0; i < count; i++)
			fl_json_uint(table->json, names[i], ns[i]);
		fl_json_end_object(table->json);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		fl_buf_printf(&table->cell, "%s%s=", i ? " " : "", names[i]);
		if (table->text)
			fl_buf_add_string(&table->cell, fl_format_duration(ns[i]).text);
		else if (ns[i] != FL_UNKNOWN)
			fl_add_digits(&table->cell, ns[i], 10);
	}
	end_text_cell(table);
}
