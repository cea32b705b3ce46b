/* SPDX-License-Identifier: GPL-2.0 */
/* Tables that are put together from lists of columns and of fields. */
#ifndef FL_OUTPUT_TABLE_ROWS_H
#define FL_OUTPUT_TABLE_ROWS_H

#include "analysis/latency/slowest.h"
#include "output/table/table.h"

/* Where a table goes. */
struct fl_destination {
	FILE *out;
	enum fl_table_format format;
	struct fl_json *json; /* if not NULL, the table is its member @key */
	const char *key;
	bool show_hosts; /* in text; CSV and JSON always have them */
	u64 limit; /* on the rows of a table of groups; 0 for none */
	const char *only; /* in text, the keys of the fields to show, with commas; or NULL */
};

static inline bool fl_is_for_people(const struct fl_destination *to)
{
	return !to->json && to->format == FL_FORMAT_TEXT;
}

/* All zeros is empty. Add the columns, begin, add the rows, and finish. */
struct fl_rows {
	struct fl_table *table;
	FL_VEC(struct fl_column) columns;
	FL_VEC(struct fl_field) fields; /* those that have been given a column */
	struct fl_subject subject;
	u64 count; /* of rows ended */
	bool text; /* it is for people */
};

/* @columns ends with {}. */
void fl_rows_add_columns(struct fl_rows *rows, const struct fl_column *columns);
/* A column for each field that @to has a place for. @tables ends in NULL. */
void fl_rows_add_fields(struct fl_rows *rows, const struct fl_destination *to,
			const struct fl_field *const *tables);
void fl_rows_begin(struct fl_rows *rows, const struct fl_destination *to);
void fl_rows_end_row(struct fl_rows *rows);
void fl_rows_finish(struct fl_rows *rows);

/* How text lays out a column of @field's values. */
u32 fl_column_flags_of(const struct fl_field *field);

/* The cells of the fields, read from @rows->subject. */
void fl_rows_field_cells(struct fl_rows *rows);
/* The names of the functions, leaf first, as one cell. */
void fl_rows_stack_cell(struct fl_rows *rows, const struct fl_stack *stack);

/* A list: @entity's fields follow any columns that were added before. */
void fl_rows_begin_list(struct fl_rows *rows, const struct fl_destination *to,
			const struct fl_entity *entity);
/* Each writes the fields' cells, and ends the row. */
void fl_rows_add_op(struct fl_rows *rows, const struct fl_operation *op);
void fl_rows_add_wait(struct fl_rows *rows, const struct fl_wait *wait);
void fl_rows_add_item(struct fl_rows *rows, const void *item);

/* A list of @slowest, which is sorted, numbered as `explain` numbers them. */
void fl_write_slowest(const struct fl_destination *to, const struct fl_entity *entity,
		      const struct fl_slowest *slowest);

#endif
