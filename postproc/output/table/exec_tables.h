/* SPDX-License-Identifier: GPL-2.0 */
/* Temporary: use rows.h. */
#ifndef FL_OUTPUT_TABLE_EXEC_TABLES_H
#define FL_OUTPUT_TABLE_EXEC_TABLES_H

#include "output/table/rows.h"

#define fl_exec_rows_begin(rows, to) fl_rows_begin_list(rows, to, &fl_exec_entity)
#define fl_exec_row fl_rows_add_op

#endif
