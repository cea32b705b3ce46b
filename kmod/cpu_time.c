// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/tick.h>

#include "cpu_time.h"
#include "writer.h"

u64 fl_cpu_time_at(const struct fl_slot *slot, u64 now)
{
	const struct fl_cpu_time *time = &slot->cpu_time;
	u64 estimate, counted;

	if (!time->running_since || time->running_since > now)
		return time->total_ns;
	estimate = time->total_ns + mul_u64_u32_div(now - time->running_since, NSEC_PER_MSEC,
						    fl_recording.info.ticks_per_ms);
	if (slot->task != current || tick_nohz_full_enabled())
		return estimate;
	/* Our clock also runs while the hypervisor has the CPU, which the scheduler leaves out. */
	counted = current->se.sum_exec_runtime;
	return min(estimate, counted + TICK_NSEC);
}

void fl_cpu_time_fill(struct fl_rec_cpu_time *record, const struct fl_slot *slot,
		      enum fl_cpu_time_moment moment)
{
	record->moment = moment;
	record->cpu_time_ns = fl_cpu_time_at(slot, record->time);
	record->io_wait = slot->cpu_time.io_wait;
}

void fl_cpu_time_write(struct fl_slot *slot, enum fl_cpu_time_moment moment, u64 now)
{
	struct fl_rec_cpu_time *record;

	if (!fl_wants(FL_RECORD_OPERATIONS) || !slot->identity.global_tid)
		return;
	record = fl_write_begin(slot, FL_REC_CPU_TIME, 0, sizeof(*record), now);
	if (record) {
		fl_cpu_time_fill(record, slot, moment);
		fl_write_end();
	}
}
