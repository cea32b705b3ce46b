/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The alignment of a text table, for table.c. The first rows are held back to choose the columns'
 * widths; the rest are written as they come.
 */
#ifndef FL_OUTPUT_TABLE_TABLE_TEXT_H
#define FL_OUTPUT_TABLE_TABLE_TEXT_H

#include "output/table/table.h"

struct fl_text_table;

enum fl_cell_sort { FL_CELL_NULL, FL_CELL_ZERO, FL_CELL_NUMBER, FL_CELL_TEXT };

struct fl_text_table *fl_text_table_create(FILE *out, const struct fl_column *columns,
					   size_t count);
/* Only for columns that have a heading. A column with any number in it is aligned right. */
void fl_text_table_cell(struct fl_text_table *table, const struct fl_buf *text,
			enum fl_cell_sort sort);
void fl_text_table_end_row(struct fl_text_table *table, enum fl_style style);
void fl_text_table_finish(struct fl_text_table *table);

#endif
