/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Charges each operation that has no user stack to one that was sampled.
 *
 * The module samples in proportion to time. So if each sample stands in for an equal part of what
 * follows it at the same instruction, it carries the sampling interval as its weight, on average.
 * Totals by caller then add up exactly under any filter or grouping.
 *
 * The latest few samples share it evenly. Were it the latest alone, one taken just before the
 * program leaves the instruction for a while would carry less than the others, in every round of a
 * loop.
 *
 * Sections of different names keep their samples apart, so that none is charged to a caller that
 * never ran in it.
 */
#ifndef FL_MODEL_STAND_INS_H
#define FL_MODEL_STAND_INS_H

#include "model/tasks.h"

/* All zeros is empty. */
struct fl_stand_ins {
	struct fl_map sites; /* by program, instruction and section */
	struct fl_map section_keys; /* by name */
	const char *latest_section;
	u64 latest_section_key;
	struct fl_arena arena;
};

/* Set the operation's site and charged stack. Every operation must come, whatever the filter. */
void fl_charge_stack(struct fl_stand_ins *stand_ins, struct fl_thread *thread,
		     struct fl_operation *op);
void fl_stand_ins_end_thread(struct fl_thread *thread);
void fl_stand_ins_deinit(struct fl_stand_ins *stand_ins);

#endif
