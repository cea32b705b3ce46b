/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rows as aligned text, CSV or JSON, in constant memory. Give one cell for each column, in order,
 * and then end the row. Text from a trace can be passed as it is.
 */
#ifndef FL_OUTPUT_TABLE_TABLE_H
#define FL_OUTPUT_TABLE_TABLE_H

#include "output/terminal.h"
#include "output/value.h"

enum fl_table_format { FL_FORMAT_TEXT, FL_FORMAT_CSV, FL_FORMAT_JSON };

enum fl_column_flags {
	FL_COLUMN_OPTIONAL = BIT(0), /* left out, last first, if the terminal is too narrow */
	FL_COLUMN_SHRINK = BIT(1), /* a long name, whose middle can be cut to fit the terminal */
	FL_COLUMN_MINOR = BIT(2), /* left out before any that is optional */
	FL_COLUMN_RIGHT = BIT(3), /* aligned as numbers are, though its cells are text */
	FL_COLUMN_SPARSE = BIT(4), /* left out of text if every cell is null or 0 */
	FL_COLUMN_WIDE = BIT(5), /* with FL_COLUMN_SHRINK: other columns go before it is cut far */
};

struct fl_column {
	const char *key; /* in CSV and JSON; NULL for a column that only text has */
	const char *heading; /* in text; NULL for a column that text leaves out */
	u32 flags;
};

struct fl_table;

/* @columns must outlive the table. */
struct fl_table *fl_table_create(FILE *out, enum fl_table_format format,
				 const struct fl_column *columns, size_t count);
/* A table that is an array, under @key, in a larger JSON document. */
struct fl_table *fl_table_create_nested(struct fl_json *json, const char *key,
					const struct fl_column *columns, size_t count);
/* Write what is still held, and free the table. */
void fl_table_finish(struct fl_table *table);

/* What is unknown is null in JSON, empty in CSV and "-" in text. */
void fl_table_value(struct fl_table *table, enum fl_type type, struct fl_value value);
/* The next @count cells, whose columns must all be ones that the table's format has. */
void fl_table_fields(struct fl_table *table, const struct fl_field *fields, size_t count,
		     struct fl_subject *subject);
/* An exact number that the caller has formatted. It must be valid in JSON. */
void fl_table_decimal(struct fl_table *table, const char *digits);

/* Short for fl_table_value(). NULL, FL_UNKNOWN, NAN and a negative id are unknown. */
void fl_table_null(struct fl_table *table);
void fl_table_text(struct fl_table *table, const char *text);
void fl_table_bool(struct fl_table *table, bool value);
void fl_table_int(struct fl_table *table, s64 value);
void fl_table_id(struct fl_table *table, s32 id);
void fl_table_address(struct fl_table *table, u64 address);
void fl_table_count(struct fl_table *table, u64 count);
void fl_table_size(struct fl_table *table, u64 bytes);
void fl_table_duration(struct fl_table *table, u64 ns);
void fl_table_time(struct fl_table *table, u64 ns);
void fl_table_offset(struct fl_table *table, u64 bytes);
void fl_table_percent(struct fl_table *table, double percent);
void fl_table_list(struct fl_table *table, const char *const *items, size_t count);

/* Colour the current row, on a terminal. */
void fl_table_style(struct fl_table *table, enum fl_style style);
void fl_table_end_row(struct fl_table *table);

/* For more members of the current row than its columns have. NULL unless the format is JSON. */
struct fl_json *fl_table_json(struct fl_table *table);

#endif
