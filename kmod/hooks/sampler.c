// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <asm/irq_regs.h>

#include "../kernel_stack.h"
#include "../running.h"
#include "../user_stack.h"
#include "../writer.h"
#include "hooks.h"
#include "sampler.h"

DEFINE_PER_CPU(struct fl_sampler, fl_sampler);

static int hotplug_state;

static u32 period_ns(void)
{
	return NSEC_PER_SEC / fl_recording.info.sample_hz;
}

static void take_sample(struct fl_slot *slot, struct pt_regs *regs)
{
	u8 flags = is_idle_task(current) ? FL_SAMPLE_IDLE : 0;
	struct fl_stack_choice choice;
	struct fl_rec_sample *record;
	s32 frames[FL_MAX_STACK];
	u64 now = fl_now();
	u16 depth = 0;

	if (user_mode(regs)) {
		flags |= FL_SAMPLE_USER;
	} else {
		flags |= fl_slot_context(slot);
		depth = fl_kernel_stack_save(frames, FL_MAX_STACK, regs);
	}
	if (fl_wants(FL_RECORD_ALL_STACKS) &&
	    fl_stack_choose_for(&choice, slot, FL_SUBJECT_SAMPLE, now, FL_TAKEN_ALL))
		fl_user_stack_write(slot, &choice, now);
	record = fl_write_begin(slot, FL_REC_SAMPLE, flags, sizeof(*record) + depth * sizeof(s32),
				now);
	if (!record)
		return;
	record->depth = depth;
	record->reserved = fl_slot_operation(slot);
	memcpy((void *)record + sizeof(*record), frames, depth * sizeof(s32));
	fl_write_end();
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct fl_sampler *sampler = container_of(timer, struct fl_sampler, timer);
	struct fl_slot *slot = fl_current_slot();
	struct pt_regs *regs = get_irq_regs();

	if (!slot || !sampler->enabled) {
		sampler->asleep = sampler->enabled;
		return HRTIMER_NORESTART;
	}
	if (regs)
		take_sample(slot, regs);
	hrtimer_forward_now(timer, period_ns());
	return HRTIMER_RESTART;
}

/* On a fixed grid, so that a task which runs for less than a period has its fair chance. */
void fl_sampler_start(void)
{
	struct fl_sampler *sampler = this_cpu_ptr(&fl_sampler);
	u64 now = ktime_get_ns();

	sampler->asleep = false;
	hrtimer_start(&sampler->timer, now - now % period_ns() + period_ns(),
		      HRTIMER_MODE_ABS_PINNED_HARD);
}

static int enable_on_cpu(unsigned int cpu)
{
	struct fl_sampler *sampler = per_cpu_ptr(&fl_sampler, cpu);

	hrtimer_setup(&sampler->timer, on_timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	sampler->enabled = true;
	/* The timer is ready before a context switch can start it. */
	smp_store_release(&sampler->asleep, true);
	return 0;
}

/* This runs on @cpu, or else while no task is traced, so nothing starts the timer meanwhile. */
static int disable_on_cpu(unsigned int cpu)
{
	struct fl_sampler *sampler = per_cpu_ptr(&fl_sampler, cpu);

	WRITE_ONCE(sampler->enabled, false);
	WRITE_ONCE(sampler->asleep, false);
	hrtimer_cancel(&sampler->timer);
	WRITE_ONCE(sampler->asleep, false);
	return 0;
}

/* Without the hotplug code's own calls, which would wake a thread on every CPU. */
static int attach(const struct fl_request *request)
{
	int cpu;

	if (!fl_recording.info.sample_hz)
		return 0;
	cpus_read_lock();
	hotplug_state = cpuhp_setup_state_nocalls_cpuslocked(
		CPUHP_AP_ONLINE_DYN, "faultline/sampler:online", enable_on_cpu, disable_on_cpu);
	for_each_online_cpu(cpu)
		if (hotplug_state > 0)
			enable_on_cpu(cpu);
	cpus_read_unlock();
	return min(hotplug_state, 0);
}

static void detach(void)
{
	int cpu;

	if (!fl_recording.info.sample_hz)
		return;
	cpus_read_lock();
	cpuhp_remove_state_nocalls_cpuslocked(hotplug_state);
	for_each_online_cpu(cpu)
		disable_on_cpu(cpu);
	cpus_read_unlock();
}

const struct fl_hooks fl_sampler_hooks = { .attach = attach, .detach = detach };
