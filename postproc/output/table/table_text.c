// SPDX-License-Identifier: GPL-2.0
#include "output/table/table_text.h"

#include "base/text.h"

#define HELD_ROWS 1000
#define GAP 2
/* How far long names are cut before minor columns go, before optional ones go, and at most. */
#define AMPLE_WIDTH 40
#define COMFORTABLE_WIDTH 25
#define LEAST_WIDTH 12
/* One very long name should not push every row's later cells out of sight. */
#define MAX_PADDED_WIDTH 100

struct column {
	size_t width;
	u32 flags;
	bool numeric;
	bool has_content; /* a cell that is neither null nor 0 */
	bool dropped;
};

struct fl_text_table {
	FILE *out;
	size_t terminal_width;
	FL_VEC(struct column) columns;
	size_t next_column;
	bool laid_out;
	struct fl_buf cells; /* of the rows held, each cell ending in a NUL */
	FL_VEC(enum fl_style) rows;
	struct fl_buf line;
};

struct fl_text_table *fl_text_table_create(FILE *out, const struct fl_column *columns, size_t count)
{
	struct fl_text_table *table = fl_calloc(1, sizeof(*table));

	table->out = out;
	table->terminal_width = fl_terminal_width(out);
	for (size_t i = 0; i < count; i++) {
		if (!columns[i].heading)
			continue;
		*fl_vec_push(&table->columns) = (struct column){
			.width = fl_text_width(columns[i].heading),
			.flags = columns[i].flags,
			.numeric = columns[i].flags & FL_COLUMN_RIGHT,
		};
		fl_buf_add(&table->cells, columns[i].heading, strlen(columns[i].heading) + 1);
	}
	*fl_vec_push(&table->rows) = FL_BOLD;
	return table;
}

void fl_text_table_cell(struct fl_text_table *table, const struct fl_buf *text,
			enum fl_cell_sort sort)
{
	struct column *column = &table->columns.items[table->next_column++];
	size_t start = table->cells.size;
	size_t width;

	if (text->size)
		fl_text_visible(&table->cells, (const char *)text->data, text->size);
	fl_buf_add_byte(&table->cells, '\0');
	column->numeric |= sort == FL_CELL_ZERO || sort == FL_CELL_NUMBER;
	column->has_content |= sort == FL_CELL_NUMBER || sort == FL_CELL_TEXT;
	if (table->laid_out && table->terminal_width && (column->flags & FL_COLUMN_SHRINK))
		return;
	width = fl_text_width((const char *)table->cells.data + start);
	if (table->terminal_width || width <= MAX_PADDED_WIDTH)
		column->width = FL_MAX(column->width, width);
}

static size_t cut_width(const struct column *column, size_t limit)
{
	if (!(column->flags & FL_COLUMN_SHRINK))
		return column->width;
	return FL_MIN(column->width, column->flags & FL_COLUMN_WIDE ? limit * 3 / 2 : limit);
}

/* The width of a row, were every long name cut to @limit. */
static size_t row_width(const struct fl_text_table *table, size_t limit)
{
	size_t total = 0;

	fl_vec_for_each(column, &table->columns) {
		if (column->dropped)
			continue;
		total += (total ? GAP : 0) + cut_width(column, limit);
	}
	return total;
}

static void drop_columns(struct fl_text_table *table, u32 flag, size_t name_width)
{
	size_t i = table->columns.count;

	while (i-- && row_width(table, name_width) > table->terminal_width)
		table->columns.items[i].dropped |= table->columns.items[i].flags & flag;
}

static void fit_terminal(struct fl_text_table *table)
{
	size_t room = table->terminal_width;
	size_t limit = room;

	drop_columns(table, FL_COLUMN_MINOR, AMPLE_WIDTH);
	drop_columns(table, FL_COLUMN_OPTIONAL, COMFORTABLE_WIDTH);
	while (limit > LEAST_WIDTH && row_width(table, limit) > room)
		limit--;
	fl_vec_for_each(column, &table->columns)
		column->width = cut_width(column, limit);
}

static void pad(struct fl_buf *line, size_t count)
{
	memset(fl_buf_reserve(line, count), ' ', count);
	line->size += count;
}

static void add_cell(struct fl_text_table *table, const struct column *column, const char *text)
{
	size_t width = fl_text_width(text);

	if (column->numeric && width < column->width) {
		pad(&table->line, column->width - width);
		width = column->width;
	}
	if (!table->terminal_width || !(column->flags & FL_COLUMN_SHRINK))
		fl_buf_add_string(&table->line, text);
	else
		width = fl_text_fit(&table->line, text, column->width);
	pad(&table->line, GAP + (width < column->width ? column->width - width : 0));
}

/* Returns the next row's first cell. */
static const char *write_row(struct fl_text_table *table, const char *cell, enum fl_style style)
{
	struct fl_buf *line = &table->line;
	bool styled = style != FL_PLAIN && table->terminal_width;

	line->size = 0;
	if (styled)
		fl_buf_add_string(line, fl_style(table->out, style));
	fl_vec_for_each(column, &table->columns) {
		if (!column->dropped)
			add_cell(table, column, cell);
		cell += strlen(cell) + 1;
	}
	while (line->size && line->data[line->size - 1] == ' ')
		line->size--;
	if (styled)
		fl_buf_add_string(line, fl_style(table->out, FL_PLAIN));
	fl_buf_add_byte(line, '\n');
	fwrite(line->data, 1, line->size, table->out);
	return cell;
}

static void write_held_rows(struct fl_text_table *table)
{
	const char *cell = (const char *)table->cells.data;

	if (table->terminal_width && !table->laid_out)
		fit_terminal(table);
	table->laid_out = true;
	fl_vec_for_each(style, &table->rows)
		cell = write_row(table, cell, *style);
	table->cells.size = 0;
	table->rows.count = 0;
}

void fl_text_table_end_row(struct fl_text_table *table, enum fl_style style)
{
	*fl_vec_push(&table->rows) = style;
	table->next_column = 0;
	if (table->laid_out || table->rows.count > HELD_ROWS)
		write_held_rows(table);
}

void fl_text_table_finish(struct fl_text_table *table)
{
	/* Only a table that is still held whole is known to have nothing in a column. */
	fl_vec_for_each(column, &table->columns)
		if (!table->laid_out && (column->flags & FL_COLUMN_SPARSE) && !column->has_content)
			column->dropped = true;
	write_held_rows(table);
	fl_vec_deinit(&table->columns);
	fl_vec_deinit(&table->rows);
	fl_buf_deinit(&table->cells);
	fl_buf_deinit(&table->line);
	free(table);
}
