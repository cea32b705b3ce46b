// SPDX-License-Identifier: GPL-2.0
#include <linux/irqflags.h>

#include "clock.h"

DEFINE_STATIC_KEY_TRUE(fl_clock_is_tsc);

void fl_clock_select(struct fl_info *info)
{
	if (tsc_khz && !check_tsc_unstable()) {
		static_branch_enable(&fl_clock_is_tsc);
		info->clock = FL_CLOCK_TSC;
		info->ticks_per_ms = tsc_khz;
	} else {
		static_branch_disable(&fl_clock_is_tsc);
		info->clock = FL_CLOCK_MONOTONIC;
		info->ticks_per_ms = NSEC_PER_MSEC;
	}
}

void fl_clock_stamp_start(struct fl_info *info)
{
	local_irq_disable();
	info->start_time = fl_now();
	info->start_monotonic_ns = fl_tsc_in_use() ? ktime_get_ns() : info->start_time;
	info->start_realtime_ns = ktime_get_real_ns();
	local_irq_enable();
}

bool fl_clock_failed(void)
{
	return fl_tsc_in_use() && check_tsc_unstable();
}
