/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread's time on a CPU, as the scheduler counts it. The scheduler brings its count up to date
 * only at ticks and switches, so what has passed since the last switch is added from our clock.
 */
#ifndef FL_CPU_TIME_H
#define FL_CPU_TIME_H

#include "clock.h"
#include "recording.h"

/* These three need interrupts off. */

static inline void fl_cpu_time_resume(struct fl_slot *slot, const struct task_struct *task)
{
	struct fl_cpu_time *time = &slot->cpu_time;

	time->total_ns = task->se.sum_exec_runtime;
	time->running_since = fl_now();
	if (unlikely(time->io_wait_since)) {
		u64 woken = min(slot->wait.wake.time ?: U64_MAX, time->running_since);

		time->io_wait += max(woken, time->io_wait_since) - time->io_wait_since;
		time->io_wait_since = 0;
	}
}

static inline void fl_cpu_time_pause(struct fl_slot *slot, const struct task_struct *task,
				     bool blocked)
{
	struct fl_cpu_time *time = &slot->cpu_time;

	time->running_since = 0;
	time->total_ns = task->se.sum_exec_runtime;
	time->switches = task->nvcsw + task->nivcsw;
	if (unlikely(task->in_iowait) && blocked && !fl_is_busy(slot))
		time->io_wait_since = fl_now();
}

/* Writes nothing without FL_RECORD_OPERATIONS. */
void fl_cpu_time_write(struct fl_slot *slot, enum fl_cpu_time_moment moment, u64 now);

/* @slot may be a copy. */
u64 fl_cpu_time_at(const struct fl_slot *slot, u64 now);
void fl_cpu_time_fill(struct fl_rec_cpu_time *record, const struct fl_slot *slot,
		      enum fl_cpu_time_moment moment);

#endif
