// SPDX-License-Identifier: GPL-2.0
/*
 * Writing 0 to debugfs kprobes/enabled disarms every kprobe, and tells nobody. So we keep one on a
 * function of our own, and call that to see whether it fires.
 */
#include "hooks.h"

static noinline void canary(bool *heard)
{
	asm volatile("nop" : : "D"(heard) : "memory");
}

static int on_canary(struct kprobe *kprobe, struct pt_regs *regs)
{
	*(bool *)regs_get_kernel_argument(regs, 0) = true;
	return 0;
}

/* Having one keeps the kprobe from being optimised, which would make removing it slow. */
static void after_canary(struct kprobe *kprobe, struct pt_regs *regs, unsigned long flags)
{
}

static struct kprobe guard;

static bool kprobes_work(void)
{
	void (*call)(bool *heard) = canary;
	bool heard = false;

	/* The call must go to the function that has the probe, and not to a copy of it. */
	OPTIMIZER_HIDE_VAR(call);
	call(&heard);
	return heard;
}

static u64 inspect(void)
{
	if (!kprobes_work())
		atomic_or(FL_TOTALS_KPROBES_OFF, &fl_recording.troubles);
	return 0;
}

/* However briefly they are off, they still are when the write that turns them on begins. */
static bool on_switch_written(const struct fl_site *site, unsigned long first, unsigned long second)
{
	if (READ_ONCE(fl_recording.tracing))
		inspect();
	return false;
}

static int attach(const struct fl_request *request)
{
	int err;

	guard = (struct kprobe){
		.addr = (kprobe_opcode_t *)canary,
		.pre_handler = on_canary,
		.post_handler = after_canary,
	};
	err = register_kprobe(&guard);
	if (err || kprobes_work())
		return err;
	unregister_kprobe(&guard);
	return -ENOEXEC;
}

static void detach(void)
{
	unregister_kprobe(&guard);
}

static const struct fl_site sites[] = {
	{ "write_enabled_file_bool", on_switch_written,
	  .flags = FL_SITE_ANY_TASK | FL_SITE_MAY_LACK },
	{},
};

const struct fl_hooks fl_kprobe_guard_hooks = { NULL, sites, attach, detach, inspect };
