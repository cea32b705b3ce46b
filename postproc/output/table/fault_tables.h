/* SPDX-License-Identifier: GPL-2.0 */
/* Faults as tables: one row a fault, or one a group. */
#ifndef FL_OUTPUT_TABLE_FAULT_TABLES_H
#define FL_OUTPUT_TABLE_FAULT_TABLES_H

#include "analysis/latency/fault_groups.h"
#include "analysis/latency/slowest.h"
#include "output/table/rows.h"

void fl_fault_rows_begin(struct fl_rows *rows, const struct fl_destination *to);
void fl_fault_row(struct fl_rows *rows, const struct fl_operation *fault,
		  const struct fl_site *site);

/* The same rows, numbered as `explain` numbers them. */
void fl_write_slowest_faults(const struct fl_destination *to, const struct fl_slowest *slowest);

/* By pid, ip and CPU, the groups must be struct fl_fault_group. */
const struct fl_group_layout *fl_fault_layout(enum fl_fault_key key);

#endif
