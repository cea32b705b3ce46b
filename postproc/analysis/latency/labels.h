/* SPDX-License-Identifier: GPL-2.0 */
/* The names that faults, execs and waits are grouped under. All are interned, and never NULL. */
#ifndef FL_ANALYSIS_LATENCY_LABELS_H
#define FL_ANALYSIS_LATENCY_LABELS_H

#include "model/model.h"

const char *fl_kind_label(enum fl_kind kind);
/* "[heap]", "[stack]", "[anon]", "[special]", "[file]" if it has no name, or "[unknown]". */
const char *fl_region_label(enum fl_region region);

/* The file behind the fault's address, or else its region's label. */
static inline const char *fl_place_label(const struct fl_op_event *fault)
{
	return fault->fault.file && fault->fault.file->path ? fault->fault.file->path :
							      fl_region_label(fault->fault.region);
}

/* The executable's path, or else the task's name. */
static inline const char *fl_program_label(const struct fl_task *task)
{
	if (task->exe && task->exe->path)
		return task->exe->path;
	return task->comm ?: fl_region_label(FL_REGION_UNKNOWN);
}

/* Where most of a fault's time went: "on CPU", "runnable", or its longest wait's reason. */
const char *fl_main_cost_label(const struct fl_operation *fault);

const char *fl_exec_label(const struct fl_op_event *exec);
/* The waker's name, "[interrupt]" or "[unknown]". */
const char *fl_waker_label(const struct fl_wait_event *wait);

/* "fault" or "exec", whichever is innermost; NULL for neither. Not interned. */
static inline const char *fl_inside_name(u8 inside)
{
	return inside & FL_IN_FAULT ? "fault" : inside & FL_IN_EXEC ? "exec" : NULL;
}

#endif
