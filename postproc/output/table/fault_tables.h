/* SPDX-License-Identifier: GPL-2.0 */
/* Temporary: use rows.h. */
#ifndef FL_OUTPUT_TABLE_FAULT_TABLES_H
#define FL_OUTPUT_TABLE_FAULT_TABLES_H

#include "output/table/rows.h"

#define fl_fault_rows_begin(rows, to) fl_rows_begin_list(rows, to, &fl_fault_entity)
#define fl_fault_row(rows, op, site) ((void)(site), fl_rows_add_op(rows, op))

#endif
