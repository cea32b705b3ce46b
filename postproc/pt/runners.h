/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that a pass has met, each as it is at the time that the pass has reached. */
#ifndef FL_PT_RUNNERS_H
#define FL_PT_RUNNERS_H

#include "pt/trace.h"

struct fl_pt_runner {
	struct fl_task task;
	const struct fl_perf_thread *history; /* or NULL */
	size_t next_name;
	u64 next_change; /* the TSC of that name, or UINT64_MAX */
	bool seen; /* it has had an event */
	bool stale; /* since then, it has run where nothing was decoded */
	bool after_exec;
};

/* The caller sets @trace. Other fields start as zero. */
struct fl_pt_runners {
	const struct fl_pt_trace *trace;
	struct fl_map by_tid;
	struct fl_arena arena;
};

/* Every CPU's idle task has the tid 0. Each gets one of its own here, and so its own stack. */
struct fl_pt_runner *fl_pt_runner_get(struct fl_pt_runners *runners,
				      const struct fl_perf_turn *turn, s32 cpu);
/* Apply the forks, execs and renames up to @tsc. */
void fl_pt_runner_advance(struct fl_pt_runner *runner, u64 tsc);
void fl_pt_runners_deinit(struct fl_pt_runners *runners);

#endif
