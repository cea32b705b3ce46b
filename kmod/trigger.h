/* SPDX-License-Identifier: GPL-2.0 */
/* The flight recorder's test: has a fault or an exec lasted too long? */
#ifndef FL_TRIGGER_H
#define FL_TRIGGER_H

#include <faultline/dump.h>

#include "slot.h"

/* In ticks; U64_MAX for never. */
extern u64 fl_trigger_threshold;

/* The caller, and children that it forks later, never trigger: one dump would cause the next. */
void fl_trigger_start(u64 threshold, u64 ticks_per_ms);
/* Once the slots are still: what is open and already too long triggers now. */
void fl_trigger_stop(u64 now);

/* Safe in any context. */
void fl_trigger_fire(enum fl_trigger_cause cause, const struct fl_slot *slot, u64 duration);

static inline void fl_trigger_check(enum fl_trigger_cause cause, const struct fl_slot *slot,
				    u64 start, u64 end)
{
	if (unlikely(end - start >= fl_trigger_threshold) && end > start)
		fl_trigger_fire(cause, slot, end - start);
}

/* The reader has saved the first @count triggers. */
void fl_trigger_rearm(u64 count);
bool fl_trigger_pending(void);
void fl_trigger_totals(struct fl_totals *totals);

#endif
