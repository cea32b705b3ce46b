// SPDX-License-Identifier: GPL-2.0
#include <linux/workqueue.h>

#include "buffers.h"
#include "clock.h"
#include "slots.h"
#include "trigger.h"
#include "wakeup.h"

#define WATCHDOG_PERIOD (HZ / 4)
/* A stall that ends sooner than this makes one dump, which has its end. */
#define WATCHDOG_PATIENCE_MS 1000

u64 fl_trigger_threshold __read_mostly = U64_MAX;

static u64 watchdog_threshold;
static pid_t reader_pid;
static u64 started_ns;
static atomic64_t fired;
static u64 saved;
static atomic_t shielded;

static struct {
	atomic_t in_use; /* a try-lock, since an NMI may fire */
	enum fl_trigger_cause cause;
	s32 tid;
	u64 duration;
} latest;

static void shield(void)
{
	if (!atomic_xchg(&shielded, true))
		fl_buffers_shield();
}

/* The command that it records is its child too, but was born before the recording. */
static bool is_reader(const struct fl_slot *slot)
{
	return slot->pid == reader_pid || (slot->ppid == reader_pid && slot->birth > started_ns);
}

void fl_trigger_fire(enum fl_trigger_cause cause, const struct fl_slot *slot, u64 duration)
{
	if (is_reader(slot))
		return;
	if (!atomic_xchg(&latest.in_use, true)) {
		latest.cause = cause;
		latest.tid = slot->tid;
		latest.duration = duration;
		atomic_set_release(&latest.in_use, false);
	}
	atomic64_inc(&fired);
	shield();
	fl_wake_reader();
}

void fl_trigger_rearm(u64 count)
{
	WRITE_ONCE(saved, count);
	fl_buffers_shield_unflushed();
	if (fl_trigger_pending())
		return;
	fl_buffers_unshield();
	/* Fully ordered: a trigger that still found the shield up is seen below. */
	atomic_xchg(&shielded, false);
	if (fl_trigger_pending())
		shield();
}

bool fl_trigger_pending(void)
{
	return atomic64_read(&fired) != READ_ONCE(saved);
}

void fl_trigger_totals(struct fl_totals *totals)
{
	totals->triggers = atomic64_read(&fired);
	totals->trigger_cause = READ_ONCE(latest.cause);
	totals->trigger_tid = READ_ONCE(latest.tid);
	totals->trigger_duration = READ_ONCE(latest.duration);
}

static void scan_slots(u64 now, u64 threshold)
{
	struct fl_slot *slot;
	u32 index = 0;

	while ((slot = fl_slot_next(&index))) {
		enum fl_trigger_cause cause = FL_TRIGGER_EXEC;
		u64 start = READ_ONCE(slot->exec.start);

		if (!start && fl_in_fault(slot)) {
			/* Pairs with fl_fault_begin(). */
			smp_rmb();
			cause = FL_TRIGGER_FAULT;
			start = READ_ONCE(slot->faults[0].start);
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
	scan_slots(fl_now(), watchdog_threshold);
	queue_delayed_work(system_highpri_wq, to_delayed_work(work), WATCHDOG_PERIOD);
}
static DECLARE_DELAYED_WORK(watchdog, watch);

void fl_trigger_start(u64 threshold, u64 ticks_per_ms)
{
	atomic64_set(&fired, 0);
	atomic_set(&shielded, false);
	saved = 0;
	latest = (typeof(latest)){};
	reader_pid = current->tgid;
	started_ns = ktime_get_ns();
	fl_trigger_threshold = threshold;
	watchdog_threshold = max(threshold, WATCHDOG_PATIENCE_MS * ticks_per_ms);
	if (threshold != U64_MAX)
		queue_delayed_work(system_highpri_wq, &watchdog, WATCHDOG_PERIOD);
}

void fl_trigger_stop(u64 now)
{
	cancel_delayed_work_sync(&watchdog);
	scan_slots(now, fl_trigger_threshold);
}
