/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything that the module attaches to the kernel. A hook does nothing for a task without a
 * running slot, so all can be attached at leisure and then switched on at one moment.
 */
#ifndef FL_HOOKS_H
#define FL_HOOKS_H

#include "../recording.h"
#include "probes.h"
#include "sites.h"

/* One subject's hooks. Any field may be NULL. */
struct fl_hooks {
	struct fl_tracepoint *tracepoints;
	const struct fl_site *sites;
	/* For what is neither of those. A failed attach() leaves nothing behind. */
	int (*attach)(const struct fl_request *request);
	void (*detach)(void);
	u64 (*inspect)(void); /* as fl_hooks_inspect() */
};

extern const struct fl_hooks fl_kprobe_guard_hooks;
extern const struct fl_hooks fl_fault_exit_hooks;
extern const struct fl_hooks fl_fault_entry_hooks;
extern const struct fl_hooks fl_cause_hooks;
extern const struct fl_hooks fl_exec_hooks;
extern const struct fl_hooks fl_lifetime_hooks;
extern const struct fl_hooks fl_mapping_call_hooks;
extern const struct fl_hooks fl_read_hooks;
extern const struct fl_hooks fl_sched_hooks;
extern const struct fl_hooks fl_call_hooks;
extern const struct fl_hooks fl_sampler_hooks;

int fl_hooks_attach(const struct fl_request *request);
/* On return no hook is using a slot, a ring or the file table. */
void fl_hooks_detach(void);
/* Note any trouble in the recording, and give what the attached probes have missed so far. */
u64 fl_hooks_inspect(void);

/* Give running tasks their slots, or take them away, on every CPU. */
void fl_tracing_set(bool on);

#endif
