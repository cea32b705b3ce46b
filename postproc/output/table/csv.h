/* SPDX-License-Identifier: GPL-2.0 */
/* The cells of a CSV table, for table.c. Lists run to millions of rows, so it is built for speed.
 */
#ifndef FL_OUTPUT_TABLE_CSV_H
#define FL_OUTPUT_TABLE_CSV_H

#include <stdio.h>

#include "analysis/fields/field.h"

struct fl_csv;

struct fl_csv *fl_csv_create(FILE *out);
void fl_csv_value(struct fl_csv *csv, enum fl_type type, struct fl_value value);
/* @text is written as it is, and must need no quotes. */
void fl_csv_literal(struct fl_csv *csv, const char *text);
void fl_csv_fields(struct fl_csv *csv, const struct fl_field *fields, size_t count,
		   struct fl_subject *subject);
void fl_csv_end_row(struct fl_csv *csv);
/* Write what is still held, and free it. */
void fl_csv_finish(struct fl_csv *csv);

#endif
