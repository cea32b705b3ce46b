/* SPDX-License-Identifier: GPL-2.0 */
/* What the tables of faults, execs and waits have in common. */
#ifndef FL_OUTPUT_TABLE_ROWS_H
#define FL_OUTPUT_TABLE_ROWS_H

#include "analysis/latency/groups.h"
#include "base/text.h"
#include "output/table/table.h"

#define FL_MAX_COLUMNS 40

/* Where a table goes. */
struct fl_destination {
	FILE *out;
	enum fl_table_format format;
	struct fl_json *json; /* if not NULL, the table is its member @key */
	const char *key;
	bool show_hosts; /* in text; CSV and JSON always have them */
	u64 limit; /* on the rows of a table of groups; 0 for none */
};

/* A table that is put together from several lists of columns. All zeros is empty. */
struct fl_rows {
	struct fl_table *table;
	struct fl_column columns[FL_MAX_COLUMNS];
	size_t column_count;
	u64 count; /* of rows ended */
	bool text; /* it is for people */
	FL_VEC(const char *) names;
};

/* Put before a list's columns, it numbers the rows as `explain` does. */
extern const struct fl_column fl_rank_column[];

/* @columns ends with {}. */
void fl_rows_add_columns(struct fl_rows *rows, const struct fl_column *columns);
/* Starts the table, with the columns added so far. */
void fl_rows_begin(struct fl_rows *rows, const struct fl_destination *to);
void fl_rows_end_row(struct fl_rows *rows);
void fl_rows_finish(struct fl_rows *rows);

/* For a list: each row starts with its origin and its time, and @columns follow. */
void fl_rows_begin_list(struct fl_rows *rows, const struct fl_destination *to,
			const struct fl_column *columns);
void fl_rows_list_cells(struct fl_rows *rows, const struct fl_origin *origin,
			const struct fl_interval *time);

/* The names of the functions, leaf first, as one cell. */
void fl_rows_stack_cell(struct fl_rows *rows, const struct fl_stack *stack);

/* A group's count, total, share of @whole_ns, percentiles and time off the CPU. */
extern const struct fl_column fl_figure_columns[];
void fl_rows_figure_cells(struct fl_rows *rows, const struct fl_group *group, u64 whole_ns);

/* One sort of table of groups. Their figures come first, so that long names don't hide them. */
struct fl_group_layout {
	const char *name_key; /* for the group's name; NULL if it has none */
	const char *name_heading;
	const struct fl_column *extra_columns; /* ends with {}; or NULL */
	void (*extra_cells)(struct fl_rows *rows, const struct fl_group *group);
	/* For text, in place of the bare name; or NULL. It may go on over further rows. */
	void (*name_cell)(struct fl_rows *rows, const struct fl_group *group);
};

/* @groups have been sorted. */
void fl_write_groups(const struct fl_destination *to, const struct fl_group_layout *layout,
		     const struct fl_groups *groups);

/* "ok", "ENOENT" and the like, or "open". */
struct fl_short_text fl_format_result(s32 result, bool open);

#endif
