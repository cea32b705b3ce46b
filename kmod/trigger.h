/* SPDX-License-Identifier: GPL-2.0 */
/* The flight recorder's test: has something lasted too long, or has the awaited mark come? */
#ifndef FL_TRIGGER_H
#define FL_TRIGGER_H

#include <linux/workqueue.h>
#include <faultline/control.h>

#include "slot.h"

struct fl_trigger {
	u64 threshold; /* in ticks; U64_MAX for never */
	char mark[FL_MARK_SIZE];
	s32 reader_pid;
	u64 started_ns;

	atomic64_t fired ____cacheline_aligned;
	u64 saved;
	atomic_t shielded;
	struct {
		atomic_t in_use; /* a try-lock, since an NMI may fire */
		enum fl_trigger_cause cause;
		s32 tid;
		u64 duration;
	} latest;
	struct delayed_work watchdog;
};

void fl_trigger_init(struct fl_trigger *trigger, const struct fl_setup *setup, u64 ticks_per_ms);
/* The caller, and children that it forks later, never trigger: one dump would cause the next. */
void fl_trigger_start(void);
/* Once the slots are still: what is open and already too long triggers now. */
void fl_trigger_stop(u64 now);

/* Both are safe in any context. */
void fl_trigger_fire(enum fl_trigger_cause cause, const struct fl_slot *slot, u64 duration);
void fl_trigger_check_mark(const struct fl_slot *slot, const char *name, size_t size);

static inline enum fl_trigger_cause fl_trigger_cause_of(const struct fl_operation *operation)
{
	u8 type = READ_ONCE(operation->type);

	return type == FL_OPERATION_EXEC ? FL_TRIGGER_EXEC : FL_TRIGGER_OPERATION + type;
}

/* The reader has saved the first @count triggers. -EINVAL if nothing can trigger. */
int fl_trigger_rearm(u64 count);
bool fl_trigger_pending(void);
void fl_trigger_totals(struct fl_totals *totals);

#endif
