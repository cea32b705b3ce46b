/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything that the module attaches to the kernel. A hook does nothing for a task without a
 * running slot, so all can be attached at leisure and then switched on at one moment.
 */
#ifndef FL_HOOKS_H
#define FL_HOOKS_H

#include <faultline/control.h>

struct fl_hook_setup {
	const struct fl_config *config;
	const char *functions; /* the names that config->functions points at, in kernel memory */
	struct fl_info *info; /* for hooks to say what they attached */
};

/* A failed attach() leaves nothing behind. */
struct fl_hook_ops {
	int (*attach)(const struct fl_hook_setup *setup);
	void (*detach)(void);
	u64 (*missed)(void); /* while attached; may be NULL */
};

extern const struct fl_hook_ops fl_ftrace_guard_hook;
extern const struct fl_hook_ops fl_fault_exit_hook;
extern const struct fl_hook_ops fl_fault_entry_hook;
extern const struct fl_hook_ops fl_causes_hook;
extern const struct fl_hook_ops fl_exec_hook;
extern const struct fl_hook_ops fl_tasks_hook;
extern const struct fl_hook_ops fl_sched_hook;
extern const struct fl_hook_ops fl_calls_hook;
extern const struct fl_hook_ops fl_sampler_hook;

int fl_hooks_attach(const struct fl_hook_setup *setup);
/* On return no hook is using a slot, a ring or the file table. */
void fl_hooks_detach(void);
u64 fl_hooks_missed(void);

/* Give running tasks their slots, or take them away, on every CPU. */
void fl_tracing_set(bool on);

#endif
