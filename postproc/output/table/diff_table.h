/* SPDX-License-Identifier: GPL-2.0 */
/* A comparison of two recordings, as a table and as a verdict. */
#ifndef FL_OUTPUT_TABLE_DIFF_TABLE_H
#define FL_OUTPUT_TABLE_DIFF_TABLE_H

#include "analysis/latency/diff.h"
#include "output/table/table.h"

/*
 * At most @top rows of each of @groupings, which is BIT(enum fl_diff_by) or 0 for all, and any
 * other row there that is a regression. With 0 for @top, the format decides.
 */
void fl_print_diff(FILE *out, enum fl_table_format format, const struct fl_diff *diff,
		   u32 groupings, u64 top);

/* A line for each regression, or one to say that there is none. */
void fl_print_verdict(FILE *out, const struct fl_diff *diff, const struct fl_diff_limits *limits);

#endif
