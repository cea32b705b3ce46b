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

/* @op has all but its parts, which it is given here. True if it passed the filter. Not for faults.
 */
bool fl_join_operation(struct fl_join *join, struct fl_thread *thread, struct fl_operation *op);

/* Forget what is pending. Waits whose operation never came are handed on by themselves. */
void fl_join_flush(struct fl_join *join, struct fl_thread *thread);
/* The loader has handed over to the program, at @entry_ns if that is not FL_UNKNOWN. */
void fl_join_entry(struct fl_live_process *process, u64 entry_ns);
/* End the process's start-up, if it is in one. */
void fl_join_settle(struct fl_join *join, struct fl_live_process *process);
void fl_join_deinit(struct fl_join *join);

/* The rest is the way of a fault, which is inline for the common one. */

/* Count a fault towards the exec whose start-up it is part of, if there is one. */
static FL_ALWAYS_INLINE void fl_join_startup(struct fl_join *join, struct fl_thread *thread,
					     struct fl_operation *op, bool counts)
{
	struct fl_live_process *process = thread->process;
	const struct fl_interval *time = &op->event->time;

	if (time->start_ns >= process->startup_until_ns) {
		if (unlikely(process->startup_until_ns))
			fl_join_settle(join, process);
		return;
	}
	if (process->unstarted && op->event->fault.ip.file == process->unstarted) {
		process->unstarted = NULL;
		process->startup_until_ns = time->start_ns + FL_STARTUP_NS;
	}
	if (thread->task.tid == process->main.tid && time->duration_ns != FL_UNKNOWN)
		process->startup_until_ns += time->duration_ns;
	if (counts && process->settling)
		fl_fault_total_add(&process->settling->faults_after, time->duration_ns);
	op->startup = true;
}

static FL_ALWAYS_INLINE void fl_join_deliver_fault(struct fl_join *join, struct fl_thread *thread,
						   const struct fl_operation *op)
{
	struct fl_sink *sink = join->sink;

	if (sink->process)
		fl_fault_total_add(&thread->process->record.faults, op->event->time.duration_ns);
	if (!(sink->ops & BIT(FL_OP_FAULT)))
		return;
	if (sink->operation)
		sink->operation(sink, op);
	if (sink->settled)
		sink->settled(sink, op);
}

bool fl_join_any_fault(struct fl_join *join, struct fl_thread *thread, struct fl_operation *op);

/* As fl_join_operation(). */
static FL_ALWAYS_INLINE bool fl_join_fault(struct fl_join *join, struct fl_thread *thread,
					   struct fl_operation *op)
{
	const struct fl_pending *pending = &thread->pending;

	if (unlikely(!join->unfiltered || op->event->inside || thread->in_exec ||
		     (pending->attempts.count | pending->waits.count | pending->faults.count)))
		return fl_join_any_fault(join, thread, op);
	fl_join_startup(join, thread, op, true);
	fl_join_deliver_fault(join, thread, op);
	return true;
}

#endif
