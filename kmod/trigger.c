// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>

#include "buffers.h"
#include "clock.h"
#include "recording.h"
#include "wakeup.h"

#define WATCHDOG_PERIOD (HZ / 4)
/* A stall that ends sooner than this makes one dump, which has its end. */
#define WATCHDOG_PATIENCE_MS 1000

static struct fl_trigger *const trigger = &fl_recording.trigger;

static void shield(void)
{
	if (!atomic_xchg(&trigger->shielded, true))
		fl_buffers_shield();
}

/* The command that it records is its child too, but was born before the recording. */
static bool is_reader(const struct fl_identity *task)
{
	return task->pid == trigger->reader_pid ||
	       (task->ppid == trigger->reader_pid && task->birth > trigger->started_ns);
}

void fl_trigger_fire(enum fl_trigger_cause cause, const struct fl_slot *slot, u64 duration)
{
	if (is_reader(&slot->identity))
		return;
	if (!atomic_xchg(&trigger->latest.in_use, true)) {
		trigger->latest.cause = cause;
		trigger->latest.tid = slot->identity.tid;
		trigger->latest.duration = duration;
		atomic_set_release(&trigger->latest.in_use, false);
	}
	atomic64_inc(&trigger->fired);
	shield();
	fl_wake_reader();
}

void fl_trigger_check_mark(const struct fl_slot *slot, const char *name, size_t size)
{
	if (size == strlen(trigger->mark) && !memcmp(name, trigger->mark, size))
		fl_trigger_fire(FL_TRIGGER_MARK, slot, 0);
}

int fl_trigger_rearm(u64 count)
{
	if (trigger->threshold == U64_MAX && !trigger->mark[0])
		return -EINVAL;
	WRITE_ONCE(trigger->saved, count);
	fl_buffers_shield_unflushed();
	if (fl_trigger_pending())
		return 0;
	fl_buffers_unshield();
	/* Fully ordered: a trigger that still found the shield up is seen below. */
	atomic_xchg(&trigger->shielded, false);
	if (fl_trigger_pending())
		shield();
	return 0;
}

bool fl_trigger_pending(void)
{
	return atomic64_read(&trigger->fired) != READ_ONCE(trigger->saved);
}

void fl_trigger_totals(struct fl_totals *totals)
{
	totals->triggers = atomic64_read(&trigger->fired);
	totals->trigger_cause = READ_ONCE(trigger->latest.cause);
	totals->trigger_tid = READ_ONCE(trigger->latest.tid);
	totals->trigger_duration = READ_ONCE(trigger->latest.duration);
}

static void scan_slots(u64 now, u64 threshold)
{
	struct fl_slot *slot;
	u32 index = 0;

	while ((slot = fl_slot_next(&fl_recording.slots, &index))) {
		/* Pairs with fl_operation_start(). */
		u64 start = smp_load_acquire(&slot->operation.start);
		enum fl_trigger_cause cause = fl_trigger_cause_of(&slot->operation);

		if (!start && fl_in_fault(slot)) {
			/* Pairs with fl_fault_open(). */
			smp_rmb();
			cause = FL_TRIGGER_FAULT;
			start = READ_ONCE(slot->faults.open[0].start);
		}
		if (!start || start > now || now - start < threshold ||
		    slot->stall_reported == start)
			continue;
		slot->stall_reported = start;
		fl_trigger_fire(cause, slot, now - start);
	}
}

static void watch(struct work_struct *work)
{
	scan_slots(fl_now(),
		   max(trigger->threshold, WATCHDOG_PATIENCE_MS * fl_recording.info.ticks_per_ms));
	queue_delayed_work(system_highpri_wq, to_delayed_work(work), WATCHDOG_PERIOD);
}

void fl_trigger_init(struct fl_trigger *new, const struct fl_setup *setup, u64 ticks_per_ms)
{
	u64 ns = setup->config.trigger_ns;

	new->threshold = ns ? mul_u64_u32_div(ns, ticks_per_ms, NSEC_PER_MSEC) : U64_MAX;
	memcpy(new->mark, setup->trigger_mark, FL_MARK_SIZE);
	INIT_DELAYED_WORK(&new->watchdog, watch);
}

void fl_trigger_start(void)
{
	trigger->reader_pid = fl_target_pid(&fl_recording.target, current);
	trigger->started_ns = ktime_get_ns();
	if (trigger->threshold != U64_MAX)
		queue_delayed_work(system_highpri_wq, &trigger->watchdog, WATCHDOG_PERIOD);
}

void fl_trigger_stop(u64 now)
{
	cancel_delayed_work_sync(&trigger->watchdog);
	scan_slots(now, trigger->threshold);
}
