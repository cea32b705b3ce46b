// SPDX-License-Identifier: GPL-2.0
/* The scheduler: which slot is running, waits and their wakers, and exits. */
#include <linux/cpu.h>
#include <linux/sched/signal.h>
#include <linux/smp.h>
#include <trace/events/sched.h>

#include "../fault.h"
#include "../slots.h"
#include "../wait.h"
#include "../writer.h"
#include "hooks.h"
#include "probes.h"

static bool tracing __read_mostly;
static bool all_waits __read_mostly;

static void retire(struct fl_slot *slot)
{
	const struct signal_struct *signal = current->signal;
	int status = signal->flags & SIGNAL_GROUP_EXIT ? signal->group_exit_code :
							 current->exit_code;

	fl_faults_abandon(slot);
	fl_write_instant(slot, FL_REC_EXIT, atomic_read(&signal->live) ? 0 : FL_EXIT_LAST, status,
			 fl_now());
	__this_cpu_write(fl_running_slot, NULL);
	fl_slot_remove(slot);
}

static void leave_cpu(struct fl_slot *slot, bool preempt, unsigned int state)
{
	/* Not @state: that stays "sleeping" when a signal has called the sleep off. */
	bool blocked = !preempt && !task_is_running(current);

	if (unlikely(slot->any_atomic))
		fl_atomic_faults_abandon(slot);
	if (unlikely(state & TASK_DEAD))
		retire(slot);
	else if (fl_slot_context(slot) || (all_waits && blocked && !is_idle_task(current)))
		fl_wait_begin(slot, blocked);
	else if (blocked)
		slot->next_cause = FL_CAUSE_NONE; /* it was for this sleep, which is not recorded */
}

static void enter_cpu(struct task_struct *task)
{
	struct fl_slot *slot = fl_slot_for_running(task);

	/* An NMI must never find one task's slot with another's record in the page. */
	__this_cpu_write(fl_running_slot, NULL);
	if (!slot)
		return;
	barrier();
	slot->cpu = smp_processor_id();
	fl_writer_forget_task(slot);
	barrier();
	__this_cpu_write(fl_running_slot, slot);
	if (slot->wait.start)
		fl_wait_end(slot);
	slot->wake.time = 0;
}

static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	struct fl_slot *slot = fl_current_slot();

	if (unlikely(!READ_ONCE(tracing))) {
		__this_cpu_write(fl_running_slot, NULL);
		return;
	}
	if (slot)
		leave_cpu(slot, preempt, prev_state);
	enter_cpu(next);
}

/* Unlike sched_wakeup, this always runs in the waker. */
static void on_waking(void *data, struct task_struct *task)
{
	struct fl_slot *slot = READ_ONCE(tracing) ? fl_slot_find(task) : NULL;

	if (slot)
		fl_wait_note_waker(slot);
}

/* A wake-up that is complete while the task is still on its CPU has ended no wait. */
static void on_woken(void *data, struct task_struct *task)
{
	struct fl_slot *slot = task->on_cpu && READ_ONCE(tracing) ? fl_slot_find(task) : NULL;

	if (slot)
		WRITE_ONCE(slot->wake.time, 0);
}

/* A switch keeps interrupts off, so this comes wholly before or after one. */
static void update_this_cpu(void *unused)
{
	if (!READ_ONCE(tracing))
		__this_cpu_write(fl_running_slot, NULL);
	else if (!fl_current_slot())
		enter_cpu(current);
}

void fl_tracing_set(bool on)
{
	int cpu;

	cpus_read_lock();
	WRITE_ONCE(tracing, on);
	on_each_cpu(update_this_cpu, NULL, true);
	for_each_possible_cpu(cpu)
		if (!cpu_online(cpu))
			per_cpu(fl_running_slot, cpu) = NULL;
	cpus_read_unlock();
}

static struct fl_tracepoint tracepoints[] = { FL_TRACEPOINT(sched_switch, on_switch),
					      FL_TRACEPOINT(sched_waking, on_waking),
					      FL_TRACEPOINT(sched_wakeup, on_woken),
					      {} };

static int attach(const struct fl_hook_setup *setup)
{
	all_waits = setup->config->flags & FL_RECORD_ALL_WAITS;
	return fl_tracepoints_attach(tracepoints);
}

static void detach(void)
{
	fl_tracepoints_detach(tracepoints);
}

const struct fl_hook_ops fl_sched_hook = { .attach = attach, .detach = detach };
