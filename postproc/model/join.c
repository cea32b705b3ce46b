// SPDX-License-Identifier: GPL-2.0
#include "model/join.h"

#include "model/copy.h"
#include "model/reason.h"

static void deliver_wait(struct fl_join *join, const struct fl_wait *wait)
{
	if (join->sink->wait && !wait->event->preempted)
		join->sink->wait(join->sink, wait);
}

void fl_join_flush(struct fl_join *join, struct fl_thread *thread)
{
	fl_vec_for_each(held, &thread->pending.waits)
		if (!held->delivered && fl_filter_lone_wait(join->filter, held->wait))
			deliver_wait(join, held->wait);
	fl_pending_clear(&thread->pending);
}

void fl_join_attempt(struct fl_thread *thread, const struct fl_attempt_event *event)
{
	if (thread->pending.attempts.count == FL_MAX_PENDING)
		thread->pending.attempts.count = 0;
	*fl_vec_push(&thread->pending.attempts) = *event;
}

void fl_join_wait(struct fl_join *join, struct fl_thread *thread, const struct fl_origin *origin,
		  const struct fl_wait_event *event)
{
	const struct fl_wait wait = { *origin, event,
				      fl_wait_reason(origin->recording->context, event), NULL };

	if (!event->inside) {
		if (fl_filter_lone_wait(join->filter, &wait))
			deliver_wait(join, &wait);
		return;
	}
	if (thread->pending.waits.count >= FL_MAX_PENDING)
		fl_join_flush(join, thread);
	fl_vec_push(&thread->pending.waits)->wait = fl_wait_copy(&wait);
}

/* Give @op the waits inside it, and hand on those that have not been yet. */
static void claim_waits(struct fl_join *join, struct fl_pending *pending, struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;
	/* Where the filter describes a sort of fault, only faults speak for their waits. */
	bool deliver = event->type == FL_OP_FAULT || !fl_filter_describes_faults(join->filter);

	join->waits.count = 0;
	for (size_t i = fl_pending_first_wait(pending, &event->time); i < pending->waits.count;
	     i++) {
		struct fl_held_wait *held = &pending->waits.items[i];
		struct fl_wait *wait = fl_vec_push(&join->waits);

		*wait = *held->wait;
		wait->op = event;
		/* The event is part of our own copy. */
		if (!wait->event->user_stack)
			((struct fl_wait_event *)wait->event)->user_stack = event->user_stack;
		if (deliver && !held->delivered) {
			held->delivered = true;
			deliver_wait(join, wait);
		}
	}
	op->waits = join->waits.items;
	op->wait_count = join->waits.count;
}

static void deliver_settled(struct fl_sink *sink, const struct fl_operation *op)
{
	if (sink->settled && sink->ops & BIT(op->event->type))
		sink->settled(sink, op);
}

void fl_join_settle(struct fl_join *join, struct fl_live_process *process)
{
	process->startup_until_ns = 0;
	if (!process->settling)
		return;
	deliver_settled(join->sink, process->settling);
	free(process->settling);
	process->settling = NULL;
}

void fl_join_entry(struct fl_live_process *process, u64 entry_ns)
{
	struct fl_operation *exec = process->settling;

	if (exec && process->in_loader && entry_ns != FL_UNKNOWN) {
		u64 return_ns = exec->event->time.start_ns + exec->event->time.duration_ns;

		exec->loader_ns = FL_MAX(entry_ns, return_ns) - return_ns;
	}
	process->in_loader = false;
}

bool fl_join_any_fault(struct fl_join *join, struct fl_thread *thread, struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;
	const bool counts = fl_filter_sort_of_fault(join->filter, op);
	const bool passes = join->unfiltered ||
			    (thread->selected && fl_filter_operation(join->filter, op));
	struct fl_pending *pending = &thread->pending;

	if (counts && event->inside & (FL_IN_EXEC | FL_IN_CALL))
		fl_pending_add_fault(pending, &event->time);
	if (!(event->inside & FL_IN_EXEC))
		fl_join_startup(join, thread, op, counts);
	if (pending->attempts.count) {
		size_t first = fl_pending_first_attempt(pending, &event->time);

		op->attempts = pending->attempts.items + first;
		op->attempt_count = pending->attempts.count - first;
		pending->attempts.count = event->inside & FL_IN_FAULT ? first : 0;
	}
	if (passes) {
		if (pending->waits.count)
			claim_waits(join, pending, op);
		fl_join_deliver_fault(join, thread, op);
	}
	if (!event->inside) {
		thread->in_exec = false;
		if (pending->waits.count || pending->faults.count)
			fl_join_flush(join, thread);
	}
	return passes;
}

static void begin_startup(struct fl_join *join, struct fl_live_process *process,
			  const struct fl_operation *exec)
{
	const struct fl_interval *time = &exec->event->time;

	fl_join_settle(join, process);
	process->main.exe = exec->origin.task->exe;
	process->unstarted = exec->origin.task->exe;
	process->in_loader = exec->event->exec.has_loader;
	process->startup_until_ns = time->start_ns + time->duration_ns +
				    (process->unstarted ? FL_MAX_LOADING_NS : FL_STARTUP_NS);
}

bool fl_join_operation(struct fl_join *join, struct fl_thread *thread, struct fl_operation *op)
{
	struct fl_live_process *process = thread->process;
	const struct fl_op_event *event = op->event;
	const bool is_exec = event->type == FL_OP_EXEC;
	const bool starts_program = is_exec && !event->time.open && !event->result;
	const bool passes = thread->selected && fl_filter_operation(join->filter, op);
	struct fl_sink *sink = join->sink;

	if (starts_program)
		begin_startup(join, process, op);
	op->startup = !is_exec && event->time.start_ns < process->startup_until_ns;
	if (passes) {
		claim_waits(join, &thread->pending, op);
		if (sink->operation && sink->ops & BIT(event->type))
			sink->operation(sink, op);
		if (starts_program && sink->settled && sink->ops & BIT(FL_OP_EXEC))
			process->settling = fl_operation_copy(op);
		else
			deliver_settled(sink, op);
	}
	if (is_exec)
		thread->in_exec = false;
	/* The old leader exits under the tid of the thread that execs, whose parts these are. */
	if (!thread->in_exec)
		fl_join_flush(join, thread);
	return passes;
}

void fl_join_deinit(struct fl_join *join)
{
	fl_vec_deinit(&join->waits);
}
