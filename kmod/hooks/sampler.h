/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel stacks from a timer, which needs no PMU. It runs only on CPUs that traced tasks are using.
 */
#ifndef FL_SAMPLER_H
#define FL_SAMPLER_H

#include <linux/hrtimer.h>
#include <linux/percpu.h>

struct fl_sampler {
	struct hrtimer timer;
	bool enabled; /* there is a rate, and the CPU is online */
	bool asleep; /* enabled, and the timer is not set */
};

DECLARE_PER_CPU(struct fl_sampler, fl_sampler);

void fl_sampler_start(void);

/* A traced task is about to run here. Interrupts must be off. */
static inline void fl_sampler_wake(void)
{
	if (unlikely(__this_cpu_read(fl_sampler.asleep)))
		fl_sampler_start();
}

#endif
