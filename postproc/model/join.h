/* SPDX-License-Identifier: GPL-2.0 */
/* Joins a thread's attempts, waits, faults and execs, and hands on those that pass the filter. */
#ifndef FL_MODEL_JOIN_H
#define FL_MODEL_JOIN_H

#include "model/filter.h"
#include "model/tasks.h"

/* Set the first three, and zero the rest. */
struct fl_join {
	const struct fl_filter *filter;
	bool unfiltered; /* it passes everything */
	struct fl_sink *sink;
	FL_VEC(struct fl_wait) waits; /* of the fault or exec being handed on */
};

/* @fault has its origin and its event, and is given the rest. */
void fl_join_fault(struct fl_join *join, struct fl_thread *thread, struct fl_operation *fault);
/* Each takes one event of its type. @origin says whose it is. */
void fl_join_attempt(struct fl_thread *thread, const struct fl_attempt_event *event);
void fl_join_wait(struct fl_join *join, struct fl_thread *thread, const struct fl_origin *origin,
		  const struct fl_wait_event *event);
void fl_join_exec(struct fl_join *join, struct fl_thread *thread, const struct fl_origin *origin,
		  const struct fl_op_event *event);

/* Forget what is pending. Waits whose fault or exec never came are handed on by themselves. */
void fl_join_flush(struct fl_join *join, struct fl_thread *thread);
/* End the process's start-up, if it is in one. */
void fl_join_settle(struct fl_join *join, struct fl_live_process *process);
void fl_join_deinit(struct fl_join *join);

#endif
