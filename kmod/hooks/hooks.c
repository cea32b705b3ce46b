// SPDX-License-Identifier: GPL-2.0
#include <linux/tracepoint.h>

#include "../missed.h"
#include "hooks.h"

atomic64_t fl_missed;

static const struct fl_hook_ops *const hooks[] = {
	&fl_ftrace_guard_hook, &fl_fault_exit_hook, &fl_fault_entry_hook,
	&fl_causes_hook,       &fl_exec_hook,	    &fl_tasks_hook,
	&fl_sched_hook,	       &fl_calls_hook,	    &fl_sampler_hook,
};

static int attached;

int fl_hooks_attach(const struct fl_hook_setup *setup)
{
	atomic64_set(&fl_missed, 0);
	for (; attached < ARRAY_SIZE(hooks); attached++) {
		int err = hooks[attached]->attach(setup);

		if (err) {
			fl_hooks_detach();
			return err;
		}
	}
	return 0;
}

void fl_hooks_detach(void)
{
	while (attached)
		hooks[--attached]->detach();
	tracepoint_synchronize_unregister();
	/* Newer kernels protect tracepoints by other means, and our own readers use this. */
	synchronize_rcu();
}

u64 fl_hooks_missed(void)
{
	u64 missed = atomic64_read(&fl_missed);
	int i;

	for (i = 0; i < attached; i++)
		if (hooks[i]->missed)
			missed += hooks[i]->missed();
	return missed;
}
