// SPDX-License-Identifier: GPL-2.0
/* The scheduler: which slot is running, waits and their wakers, and moves between cgroups. */
#include <linux/cpu.h>
#include <linux/sched/signal.h>
#include <linux/smp.h>
#include <trace/events/sched.h>
#ifdef CONFIG_CGROUPS
#include <trace/events/cgroup.h>
#endif

#include "../running.h"
#include "../tasks.h"
#include "../wait.h"
#include "hooks.h"
#include "sampler.h"

static bool is_tracing(void)
{
	return likely(READ_ONCE(fl_recording.tracing));
}

static void enter_cpu(struct task_struct *task)
{
	fl_task_enter_cpu(task);
	if (fl_current_slot())
		fl_sampler_wake();
}

static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	struct fl_slot *slot = fl_current_slot();

	if (!is_tracing()) {
		__this_cpu_write(fl_running_slot, NULL);
		return;
	}
	if (unlikely(prev_state & TASK_DEAD))
		fl_task_retire(slot);
	else if (slot)
		/* Not @prev_state: that stays "sleeping" when a signal has called the sleep off. */
		fl_task_leave_cpu(slot, !preempt && !task_is_running(prev));
	enter_cpu(next);
}

/* Unlike sched_wakeup, this always runs in the waker. */
static void on_waking(void *data, struct task_struct *task)
{
	struct fl_slot *slot = is_tracing() ? fl_slot_find(&fl_recording.slots, task) : NULL;

	if (slot)
		fl_wait_note_waker(slot);
}

/* A wake-up that is complete while the task is still on its CPU has ended no wait. */
static void on_woken(void *data, struct task_struct *task)
{
	struct fl_slot *slot = task->on_cpu && is_tracing() ?
				       fl_slot_find(&fl_recording.slots, task) :
				       NULL;

	if (slot)
		WRITE_ONCE(slot->wait.wake.time, 0);
}

/* A switch keeps interrupts off, so this comes wholly before or after one. */
static void update_this_cpu(void *unused)
{
	const struct fl_slot *slot = fl_current_slot();

	if (!is_tracing())
		__this_cpu_write(fl_running_slot, NULL);
	else if (!slot || READ_ONCE(slot->moved))
		enter_cpu(current);
}

void fl_tracing_set(bool on)
{
	int cpu;

	cpus_read_lock();
	WRITE_ONCE(fl_recording.tracing, on);
	on_each_cpu(update_this_cpu, NULL, true);
	for_each_possible_cpu(cpu)
		if (!cpu_online(cpu))
			per_cpu(fl_running_slot, cpu) = NULL;
	cpus_read_unlock();
}

/* CPUs whose running task has been moved to another cgroup, and may not switch for a long time. */
static struct cpumask moved_on;

static void update_cpus(struct work_struct *work)
{
	int cpu;

	for_each_cpu(cpu, &moved_on)
		if (cpumask_test_and_clear_cpu(cpu, &moved_on))
			smp_call_function_single(cpu, update_this_cpu, NULL, true);
}
static DECLARE_WORK(update_work, update_cpus);

static __maybe_unused void note_move(struct task_struct *task)
{
	struct fl_slot *slot = fl_slot_find(&fl_recording.slots, task);
	unsigned long flags;

	if (!slot && !(fl_recording.target.cgroup && fl_target_has(&fl_recording.target, task)))
		return;
	if (slot)
		WRITE_ONCE(slot->moved, true);
	/* Either its next switch sees the move, or we see that it is on a CPU. */
	smp_mb();
	if (task == current) {
		local_irq_save(flags);
		update_this_cpu(NULL);
		local_irq_restore(flags);
	} else if (READ_ONCE(task->on_cpu)) {
		cpumask_set_cpu(task_cpu(task), &moved_on);
		schedule_work(&update_work);
	}
}

#ifdef CONFIG_CGROUPS
static void on_cgroup_move(void *data, struct cgroup *cgroup, const char *path,
			   struct task_struct *task, bool whole_process)
{
	struct task_struct *thread;

	if (!is_tracing() || (!fl_recording.target.cgroup && !fl_wants(FL_RECORD_IDENTITY)))
		return;
	rcu_read_lock();
	if (whole_process)
		for_each_thread(task, thread)
			note_move(thread);
	else
		note_move(task);
	rcu_read_unlock();
}
#endif

static struct fl_tracepoint tracepoints[] = {
	FL_TRACEPOINT(sched_switch, on_switch),
	FL_TRACEPOINT(sched_waking, on_waking),
	FL_TRACEPOINT(sched_wakeup, on_woken),
#ifdef CONFIG_CGROUPS
	FL_TRACEPOINT(cgroup_attach_task, on_cgroup_move),
#endif
	{},
};

/* Tracing is off, so once the probes that saw it on have returned, nothing queues the work. */
static void detach(void)
{
	if (fl_recording.target.cgroup || fl_wants(FL_RECORD_IDENTITY))
		tracepoint_synchronize_unregister();
	flush_work(&update_work);
}

const struct fl_hooks fl_sched_hooks = { tracepoints, .detach = detach };
