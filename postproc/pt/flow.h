/* SPDX-License-Identifier: GPL-2.0 */
/* Where the walker writes what it finds. It follows the time, and which task and code run. */
#ifndef FL_PT_FLOW_H
#define FL_PT_FLOW_H

#include "pt/memory.h"
#include "pt/step.h"

struct fl_pt_flow {
	const struct fl_pt_trace *trace;
	const struct fl_perf_schedule *schedule;
	struct fl_pt_memory memory; /* shows the running task's code */
	struct fl_pt_steps *steps;

	u64 tsc;
	u64 instructions;
	u8 flags; /* FL_IN_TX, or 0 */
	size_t turn;
	bool turn_is_sure;
	const struct fl_perf_space *space;
	u64 next_change; /* the TSC at which code or task changes, with no branch to show it */
};

/* At a sync point, or after a gap. @ip is where the trace stands, or 0 if it is off. */
void fl_pt_flow_begin(struct fl_pt_flow *flow, u64 ip);
void fl_pt_flow_start_tracing(struct fl_pt_flow *flow, u64 ip);
/* A branch within the trace. It may change the task, and the code that @flow->memory shows. */
void fl_pt_flow_branch(struct fl_pt_flow *flow, enum fl_branch_kind kind, u64 from, u64 to);
void fl_pt_flow_gap(struct fl_pt_flow *flow, enum fl_pt_gap why, u64 address, u64 position);
/* Call when @flow->tsc has reached @flow->next_change, with the trace at @ip. */
void fl_pt_flow_catch_up(struct fl_pt_flow *flow, u64 ip);
/* Does a branch go from inside the ranges of the address filters to outside them all? */
bool fl_pt_flow_leaves_filter(const struct fl_pt_flow *flow, u64 from, u64 to);
/* Could code at @ip be decoded, if it ran at @tsc? */
bool fl_pt_flow_has_code(const struct fl_pt_flow *flow, u64 ip, u64 tsc);

static inline s32 fl_pt_flow_tid(const struct fl_pt_flow *flow)
{
	return flow->schedule->turns.items[flow->turn].tid;
}

/* The step is not yet counted. */
static inline struct fl_pt_step *fl_pt_flow_next_step(struct fl_pt_flow *flow,
						      enum fl_pt_step_type type)
{
	struct fl_pt_step *step;

	fl_vec_reserve(flow->steps, flow->steps->count + 1);
	step = &flow->steps->items[flow->steps->count];
	step->tsc = flow->trace->timed ? flow->tsc : flow->instructions;
	step->type = type;
	return step;
}

/* For a branch that cannot change the task. */
static inline void fl_pt_flow_add(struct fl_pt_flow *flow, enum fl_branch_kind kind, u8 flags,
				  u64 from, u64 to)
{
	struct fl_pt_step *step = fl_pt_flow_next_step(flow, FL_PT_STEP_BRANCH);

	step->kind = kind;
	step->flags = flags | flow->flags;
	step->from = from;
	step->to = to;
	flow->steps->count++;
}

#endif
