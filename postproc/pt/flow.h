/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns libipt's blocks and events into steps, and follows which task runs. A block does not say
 * where its last instruction went, so each branch waits for whatever comes next.
 */
#ifndef FL_PT_FLOW_H
#define FL_PT_FLOW_H

#include "pt/memory.h"
#include "pt/step.h"

struct fl_pt_flow {
	const struct fl_pt_trace *trace;
	const struct fl_pt_schedule *schedule;
	struct fl_pt_memory memory;
	struct pt_block_decoder *blocks;
	struct fl_pt_steps *steps;

	u64 tsc;
	u64 instructions;
	u64 last_ip;
	enum fl_branch_kind waiting; /* the branch at @last_ip, or FL_BRANCH_NONE */
	bool conditional;
	bool long_mode;
	bool tracing;
	bool in_transaction;
	bool aborting;
	bool straying; /* libipt is walking code that an address filter kept out of the trace */

	size_t turn;
	bool turn_is_sure;
	const struct fl_pt_space *space;
	u64 next_change; /* the TSC at which the code or the task changes with no branch to show it
			  */
};

/* Begin at a sync point, at @flow->tsc. @ip is where the trace stands, or 0 if it is off. */
void fl_pt_flow_begin(struct fl_pt_flow *flow, u64 ip);
/* The decoder stands at @ip. */
void fl_pt_flow_arrive(struct fl_pt_flow *flow, u64 ip);
/* Call fl_pt_flow_arrive() for its start first. */
void fl_pt_flow_block(struct fl_pt_flow *flow, const struct pt_block *block);
void fl_pt_flow_event(struct fl_pt_flow *flow, const struct pt_event *event);
void fl_pt_flow_gap(struct fl_pt_flow *flow, enum fl_pt_gap why, u64 position);
/* Could code at @ip be decoded, if it ran at @tsc? */
bool fl_pt_flow_has_code(const struct fl_pt_flow *flow, u64 ip, u64 tsc);

#endif
