/* SPDX-License-Identifier: GPL-2.0 */
/* The recording's clock: the TSC where the kernel trusts it, else CLOCK_MONOTONIC. */
#ifndef FL_CLOCK_H
#define FL_CLOCK_H

#include <linux/jump_label.h>
#include <linux/timekeeping.h>
#include <asm/msr.h>
#include <asm/tsc.h>
#include <faultline/dump.h>

DECLARE_STATIC_KEY_TRUE(fl_clock_is_tsc);

static __always_inline bool fl_tsc_in_use(void)
{
	return static_branch_likely(&fl_clock_is_tsc);
}

/* Safe in any context. */
static __always_inline u64 fl_now(void)
{
	return fl_tsc_in_use() ? rdtsc() : ktime_get_mono_fast_ns();
}

/* As "*time = rdtsc()", without first joining the two halves. */
static __always_inline void fl_store_tsc(u64 *time)
{
	u32 *halves = (u32 *)time;

	asm volatile("rdtsc" : "=a"(halves[0]), "=d"(halves[1]) : : "memory");
}

/* Choose the clock, before any hook is on. */
void fl_clock_select(struct fl_info *info);
/* Note the recording's start in ticks, and in the clocks that users know. */
void fl_clock_stamp_start(struct fl_info *info);
/* Whether the kernel has given up on the TSC since it was chosen. */
bool fl_clock_failed(void);

#endif
