/* SPDX-License-Identifier: GPL-2.0 */
/* Execs as tables: one row an exec, a group or a process. */
#ifndef FL_OUTPUT_TABLE_EXEC_TABLES_H
#define FL_OUTPUT_TABLE_EXEC_TABLES_H

#include "analysis/latency/exec_groups.h"
#include "analysis/latency/process_tree.h"
#include "analysis/latency/slowest.h"
#include "output/table/rows.h"

void fl_exec_rows_begin(struct fl_rows *rows, const struct fl_destination *to);
/* @exec comes from the exec_settled callback. */
void fl_exec_row(struct fl_rows *rows, const struct fl_operation *exec);

/* The same rows, numbered as `explain --exec` numbers them. */
void fl_write_slowest_execs(const struct fl_destination *to, const struct fl_slowest *slowest);

/* For groups that are struct fl_exec_group. */
const struct fl_group_layout *fl_exec_layout(enum fl_exec_key key);

void fl_write_process_tree(const struct fl_destination *to, const struct fl_process_tree *tree);

/* Append the phases that took the most time, as in "teardown 52%, map 30%". */
void fl_add_main_phases(struct fl_buf *out, const u64 ns[FL_EXEC_PHASE_COUNT], int how_many);

#endif
