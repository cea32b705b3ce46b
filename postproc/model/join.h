/* SPDX-License-Identifier: GPL-2.0 */
/* Joins a thread's operations to their parts, and hands on those that pass the filter. */
#ifndef FL_MODEL_JOIN_H
#define FL_MODEL_JOIN_H

#include "model/filter.h"
#include "model/tasks.h"

/* The caller sets @filter, @unfiltered and @sink. Other fields start as zero. */
struct fl_join {
	const struct fl_filter *filter;
	bool unfiltered; /* the filter passes everything */
	struct fl_sink *sink;
	FL_VEC(struct fl_wait) waits; /* of the operation being handed on */
};

/* Each takes one part of an operation that is still to come. */
void fl_join_attempt(struct fl_thread *thread, const struct fl_attempt_event *event);
void fl_join_wait(struct fl_join *join, struct fl_thread *thread, const struct fl_origin *origin,
		  const struct fl_wait_event *event);

/* @op has all but its parts, which it is given here. Each says whether it passed the filter. */
bool fl_join_fault(struct fl_join *join, struct fl_thread *thread, struct fl_operation *op);
/* For any other type. */
bool fl_join_operation(struct fl_join *join, struct fl_thread *thread, struct fl_operation *op);

/* Forget what is pending. Waits whose operation never came are handed on by themselves. */
void fl_join_flush(struct fl_join *join, struct fl_thread *thread);
/* The loader has handed over to the program, at @entry_ns if that is not FL_UNKNOWN. */
void fl_join_entry(struct fl_live_process *process, u64 entry_ns);
/* End the process's start-up, if it is in one. */
void fl_join_settle(struct fl_join *join, struct fl_live_process *process);
void fl_join_deinit(struct fl_join *join);

#endif
