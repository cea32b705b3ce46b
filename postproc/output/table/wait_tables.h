/* SPDX-License-Identifier: GPL-2.0 */
/* Waits as tables: one row a wait, or one a group. */
#ifndef FL_OUTPUT_TABLE_WAIT_TABLES_H
#define FL_OUTPUT_TABLE_WAIT_TABLES_H

#include "analysis/latency/wait_groups.h"
#include "output/table/rows.h"

void fl_wait_rows_begin(struct fl_rows *rows, const struct fl_destination *to);
void fl_wait_row(struct fl_rows *rows, const struct fl_wait *wait);

/* By stack and waker, the groups must be struct fl_wait_group. */
const struct fl_group_layout *fl_wait_layout(enum fl_wait_key key);

#endif
