// SPDX-License-Identifier: GPL-2.0
#include "model/join.h"

#include "model/copy.h"
#include "model/reason.h"

static void deliver_wait(struct fl_join *join, const struct fl_wait *wait)
{
	if (join->sink->wait && !wait->event->preempted)
		join->sink->wait(join->sink, wait);
}

/* Whether a wait passes the filter without a fault or an exec to speak for it. */
static bool passes_alone(const struct fl_filter *filter, const struct fl_wait *wait)
{
	const struct fl_interval *time = &wait->event->time;

	return !filter->kinds && !filter->file && fl_filter_duration(filter, time->duration_ns) &&
	       fl_filter_time(filter, time->start_ns) && fl_filter_task(filter, wait->origin.task);
}

void fl_join_flush(struct fl_join *join, struct fl_thread *thread)
{
	fl_vec_for_each(held, &thread->pending.waits)
		if (!held->delivered && passes_alone(join->filter, held->wait))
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
	const struct fl_wait wait = { *origin, event, fl_wait_reason(FL_GLOBAL, event), NULL };

	if (!event->inside) {
		if (passes_alone(join->filter, &wait))
			deliver_wait(join, &wait);
		return;
	}
	if (thread->pending.waits.count >= FL_MAX_PENDING)
		fl_join_flush(join, thread);
	fl_vec_push(&thread->pending.waits)->wait = fl_wait_copy(&wait);
}

/* Put the waits inside @time in join->waits, and hand on those that have not been yet. */
static void claim_waits(struct fl_join *join, struct fl_pending *pending,
			const struct fl_interval *time, const struct fl_op_event *fault)
{
	/* An exec does not speak for its waits where the filter describes a sort of fault. */
	bool deliver = fault || (!join->filter->kinds && !join->filter->file);

	join->waits.count = 0;
	for (size_t i = fl_pending_first_wait(pending, time); i < pending->waits.count; i++) {
		struct fl_held_wait *held = &pending->waits.items[i];
		struct fl_wait *wait = fl_vec_push(&join->waits);

		*wait = *held->wait;
		wait->op = fault;
		if (deliver && !held->delivered) {
			held->delivered = true;
			deliver_wait(join, wait);
		}
	}
}

static void settle(struct fl_sink *sink, const struct fl_operation *exec)
{
	if (sink->exec_settled)
		sink->exec_settled(sink, exec);
	if (sink->settled && sink->ops & BIT(FL_OP_EXEC))
		sink->settled(sink, exec);
}

void fl_join_settle(struct fl_join *join, struct fl_live_process *process)
{
	process->startup_until_ns = 0;
	if (!process->settling)
		return;
	settle(join->sink, process->settling);
	free(process->settling);
	process->settling = NULL;
}

/* Count the fault towards the exec that it lies in or follows. True if it follows one. */
static bool charge_exec(struct fl_join *join, struct fl_thread *thread,
			const struct fl_op_event *event)
{
	struct fl_live_process *process = thread->process;
	const struct fl_interval *time = &event->time;
	bool counts = join->unfiltered || fl_filter_kind(join->filter, event->fault.kind);

	if (event->inside & FL_IN_EXEC) {
		if (counts && thread->pending.faults.count < FL_MAX_PENDING)
			*fl_vec_push(&thread->pending.faults) =
				(struct fl_inner_fault){ time->start_ns, time->duration_ns };
		return false;
	}
	if (time->start_ns >= process->startup_until_ns) {
		if (unlikely(process->startup_until_ns))
			fl_join_settle(join, process);
		return false;
	}
	if (unlikely(process->loading) && event->fault.ip.file == process->loading) {
		process->loading = NULL;
		process->startup_until_ns = time->start_ns + FL_STARTUP_NS;
	}
	if (thread->task.tid == process->main.tid && time->duration_ns != FL_UNKNOWN)
		process->startup_until_ns += time->duration_ns;
	if (counts && process->settling)
		fl_fault_total_add(&process->settling->faults_after, time->duration_ns);
	return true;
}

void fl_join_fault(struct fl_join *join, struct fl_thread *thread, struct fl_operation *fault)
{
	const struct fl_op_event *event = fault->event;
	struct fl_pending *pending = &thread->pending;

	fault->startup = charge_exec(join, thread, event);
	if (unlikely(pending->attempts.count)) {
		size_t first = fl_pending_first_attempt(pending, &event->time);

		fault->attempts = pending->attempts.items + first;
		fault->attempt_count = pending->attempts.count - first;
		pending->attempts.count = event->inside & FL_IN_FAULT ? first : 0;
	}
	if (join->unfiltered || (thread->selected && fl_filter_fault(join->filter, event))) {
		if (unlikely(pending->waits.count)) {
			claim_waits(join, pending, &event->time, event);
			fault->waits = join->waits.items;
			fault->wait_count = join->waits.count;
		}
		fl_fault_total_add(&thread->process->record.faults, event->time.duration_ns);
		if (join->sink->ops & BIT(FL_OP_FAULT)) {
			if (join->sink->operation)
				join->sink->operation(join->sink, fault);
			if (join->sink->settled)
				join->sink->settled(join->sink, fault);
		}
		if (join->sink->fault)
			join->sink->fault(join->sink, fault);
	}
	if (!event->inside) {
		thread->in_exec = false;
		if (unlikely(pending->waits.count || pending->faults.count))
			fl_join_flush(join, thread);
	}
}

void fl_join_exec(struct fl_join *join, struct fl_thread *thread, const struct fl_origin *origin,
		  const struct fl_op_event *event)
{
	struct fl_live_process *process = thread->process;
	struct fl_operation exec = { .origin = *origin, .event = event, .loader_ns = FL_UNKNOWN };
	const struct fl_interval *time = &event->time;
	bool succeeded = !time->open && !event->result;
	struct fl_sink *sink = join->sink;

	if (succeeded) {
		fl_join_settle(join, process);
		process->main.exe = origin->task->exe;
		process->loading = origin->task->exe;
		process->startup_until_ns = time->start_ns + time->duration_ns +
					    (process->loading ? FL_MAX_LOADING_NS : FL_STARTUP_NS);
	}
	if (thread->selected && fl_filter_exec(join->filter, event)) {
		claim_waits(join, &thread->pending, time, NULL);
		exec.waits = join->waits.items;
		exec.wait_count = join->waits.count;
		exec.faults_inside = fl_pending_faults(&thread->pending, time);
		if (sink->exec)
			sink->exec(sink, &exec);
		if (sink->operation && sink->ops & BIT(FL_OP_EXEC))
			sink->operation(sink, &exec);
		if ((sink->exec_settled || sink->settled) && succeeded)
			process->settling = fl_operation_copy(&exec);
		else
			settle(sink, &exec);
	}
	thread->in_exec = false;
	fl_join_flush(join, thread);
}

void fl_join_deinit(struct fl_join *join)
{
	fl_vec_deinit(&join->waits);
}
