// SPDX-License-Identifier: GPL-2.0
/*
 * With kernel.ftrace_enabled=0, direct calls and kprobes attach without complaint and see
 * nothing. A permanent ftrace_ops cannot be registered then, and while it is registered the
 * sysctl cannot be cleared. Ours is on a function that a recording will never see called.
 */
#include <linux/ftrace.h>
#include <linux/reboot.h>

#include "hooks.h"

static struct ftrace_ops guard;

static void do_nothing(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		       struct ftrace_regs *regs)
{
}

static int attach(const struct fl_hook_setup *setup)
{
	int err;

	guard = (struct ftrace_ops){ .func = do_nothing, .flags = FTRACE_OPS_FL_PERMANENT };
	err = ftrace_set_filter_ip(&guard, (unsigned long)kernel_halt, 0, 0);
	if (!err)
		err = register_ftrace_function(&guard);
	if (err)
		ftrace_free_filter(&guard);
	return err == -EBUSY ? -ENODEV : err;
}

static void detach(void)
{
	unregister_ftrace_function(&guard);
	ftrace_free_filter(&guard);
}

const struct fl_hook_ops fl_ftrace_guard_hook = { .attach = attach, .detach = detach };
