/* SPDX-License-Identifier: GPL-2.0 */
/* A recording's time, cut into a bounded number of equal slots. */
#ifndef FL_ANALYSIS_OVERVIEW_SLOTS_H
#define FL_ANALYSIS_OVERVIEW_SLOTS_H

#include "base/types.h"

#define FL_MAX_SLOTS 200

struct fl_slots {
	u64 start_ns;
	u64 width_ns;
	u32 count;
};

/* Slots of a round width, at round times, that cover @first_ns to @last_ns. */
struct fl_slots fl_slots_covering(u64 first_ns, u64 last_ns);

/* A time outside them goes to the nearest. */
static inline u32 fl_slot_of(const struct fl_slots *slots, u64 ns)
{
	u64 slot = ns > slots->start_ns ? (ns - slots->start_ns) / slots->width_ns : 0;

	return FL_MIN(slot, slots->count - 1);
}

#endif
