// SPDX-License-Identifier: GPL-2.0
/* Kernel stacks from a timer on each CPU, which needs no PMU. */
#include <linux/cpuhotplug.h>
#include <linux/hrtimer.h>
#include <asm/irq_regs.h>

#include "../clock.h"
#include "../stack.h"
#include "../writer.h"
#include "hooks.h"

static DEFINE_PER_CPU(struct hrtimer, timers);
static ktime_t period;
static int hotplug_state;

static void take_sample(struct fl_slot *slot, struct pt_regs *regs)
{
	u8 flags = is_idle_task(current) ? FL_SAMPLE_IDLE : 0;
	struct fl_rec_sample *record;
	s32 frames[FL_MAX_STACK];
	u64 now = fl_now();
	u16 depth = 0;

	if (user_mode(regs)) {
		flags |= FL_SAMPLE_USER;
	} else {
		flags |= fl_slot_context(slot);
		depth = fl_stack_save(frames, regs);
	}
	record = fl_write_begin(slot, FL_REC_SAMPLE, flags, sizeof(*record) + depth * sizeof(s32),
				now);
	if (!record)
		return;
	record->depth = depth;
	record->reserved = 0;
	memcpy((void *)record + sizeof(*record), frames, depth * sizeof(s32));
	fl_write_end();
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct fl_slot *slot = fl_current_slot();
	struct pt_regs *regs = get_irq_regs();

	if (slot && regs)
		take_sample(slot, regs);
	hrtimer_forward_now(timer, period);
	return HRTIMER_RESTART;
}

static int start_on_cpu(unsigned int cpu)
{
	struct hrtimer *timer = per_cpu_ptr(&timers, cpu);

	hrtimer_setup(timer, on_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(timer, period, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static int stop_on_cpu(unsigned int cpu)
{
	hrtimer_cancel(per_cpu_ptr(&timers, cpu));
	return 0;
}

static int attach(const struct fl_hook_setup *setup)
{
	if (!setup->config->sample_hz)
		return 0;
	period = NSEC_PER_SEC / setup->config->sample_hz;
	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "faultline/sampler:online",
					  start_on_cpu, stop_on_cpu);
	return min(hotplug_state, 0);
}

static void detach(void)
{
	if (hotplug_state > 0)
		cpuhp_remove_state(hotplug_state);
	hotplug_state = 0;
}

const struct fl_hook_ops fl_sampler_hook = { .attach = attach, .detach = detach };
