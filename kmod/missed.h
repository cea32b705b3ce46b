/* SPDX-License-Identifier: GPL-2.0 */
/* The count of what never became an event, because a probe or a slot had no room for it. */
#ifndef FL_MISSED_H
#define FL_MISSED_H

#include <linux/atomic.h>

extern atomic64_t fl_missed;

static inline void fl_missed_add(u64 count)
{
	atomic64_add(count, &fl_missed);
}

#endif
