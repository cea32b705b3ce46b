// SPDX-License-Identifier: GPL-2.0
#include "pt/flow.h"

static const struct fl_perf_space *space_of(const struct fl_pt_flow *flow, size_t turn, u64 tsc)
{
	return fl_perf_space_at(&flow->trace->data->sideband, flow->schedule->turns.items[turn].pid,
				tsc);
}

static void show_space(struct fl_pt_flow *flow, const struct fl_perf_space *space)
{
	const struct fl_perf_schedule *schedule = flow->schedule;

	fl_pt_memory_select(&flow->memory, space, flow->tsc);
	flow->next_change = flow->memory.valid_until;
	if (!flow->memory.code->kernel.switch_address && flow->turn + 1 < schedule->turns.count)
		flow->next_change = FL_MIN(flow->next_change,
					   schedule->turns.items[flow->turn + 1].by);
}

static void take_turn(struct fl_pt_flow *flow, size_t turn, bool sure)
{
	const struct fl_perf_space *space = space_of(flow, turn, flow->tsc);

	if (!flow->turn_is_sure || turn != flow->turn || space != flow->space) {
		struct fl_pt_step *step = fl_pt_flow_next_step(flow, sure ? FL_PT_STEP_TURN :
									    FL_PT_STEP_LIKELY_TURN);

		step->turn = turn;
		step->space = space;
		flow->steps->count++;
	}
	flow->turn = turn;
	flow->turn_is_sure = sure;
	flow->space = space;
	show_space(flow, space);
}

/* Right wherever no switch is under way: in user mode, and where tracing starts. */
static size_t turn_by_clock(const struct fl_pt_flow *flow)
{
	size_t turn = fl_perf_turn_at(flow->schedule, flow->tsc);

	return flow->turn_is_sure ? FL_MAX(turn, flow->turn) : turn;
}

/* The trace is at __switch_to. Its clock lags, so the sideband's switch may seem yet to come. */
static void switch_task(struct fl_pt_flow *flow)
{
	const struct fl_perf_schedule *schedule = flow->schedule;
	size_t turn = fl_perf_turn_at(schedule, flow->tsc);

	if (flow->turn_is_sure)
		turn = FL_MAX(turn, flow->turn + 1);
	else if (schedule->turns.items[turn].by < flow->tsc)
		turn++;
	take_turn(flow, FL_MIN(turn, schedule->turns.count - 1), true);
}

/*
 * A guess, for a trace that is picked up in the midst of a switch. If only some tasks were traced,
 * they are the ones whose code we know.
 */
static bool seems_before_switch(const struct fl_pt_flow *flow, size_t turn)
{
	const struct fl_perf_turn *next = &flow->schedule->turns.items[turn];
	bool knows_last = space_of(flow, turn - 1, flow->tsc);
	bool knows_next = space_of(flow, turn, flow->tsc);

	if (flow->tsc >= next->by)
		return false;
	return knows_last != knows_next ? knows_last :
					  flow->tsc < next->from + (next->by - next->from) / 2;
}

void fl_pt_flow_begin(struct fl_pt_flow *flow, u64 ip)
{
	size_t turn = fl_perf_turn_at(flow->schedule, flow->tsc);

	if (turn && fl_perf_is_kernel(ip) && seems_before_switch(flow, turn))
		turn--;
	flow->turn_is_sure = false;
	take_turn(flow, turn, ip && !fl_perf_is_kernel(ip));
}

void fl_pt_flow_start_tracing(struct fl_pt_flow *flow, u64 ip)
{
	take_turn(flow, turn_by_clock(flow), true);
	fl_pt_flow_add(flow, FL_BRANCH_NONE, FL_TRACE_START, 0, ip);
}

void fl_pt_flow_branch(struct fl_pt_flow *flow, enum fl_branch_kind kind, u64 from, u64 to)
{
	if (unlikely(fl_perf_is_kernel(from) && !fl_perf_is_kernel(to)))
		take_turn(flow, turn_by_clock(flow), true);
	fl_pt_flow_add(flow, kind, 0, from, to);
	if (unlikely(to == flow->memory.code->kernel.switch_address && to))
		switch_task(flow);
}

void fl_pt_flow_gap(struct fl_pt_flow *flow, enum fl_pt_gap why, u64 address, u64 position)
{
	struct fl_pt_step *step = fl_pt_flow_next_step(flow, FL_PT_STEP_GAP);

	step->kind = why;
	step->address = address;
	step->position = position;
	flow->steps->count++;
}

/* Without the address of __switch_to, only the clock shows a switch within the kernel. */
void fl_pt_flow_catch_up(struct fl_pt_flow *flow, u64 ip)
{
	if (flow->memory.code->kernel.switch_address || !fl_perf_is_kernel(ip))
		show_space(flow, flow->space);
	else
		take_turn(flow, turn_by_clock(flow), true);
}

static bool in_filter(const struct fl_pt_flow *flow, u64 address)
{
	struct fl_perf_mapping mapping;
	const char *path = NULL;

	if (!fl_perf_is_kernel(address)) {
		if (!fl_perf_space_find(flow->space, address, &mapping))
			return false;
		path = mapping.file->file.path;
		address = fl_perf_mapping_offset(&mapping, address);
	}
	fl_vec_for_each(filter, &flow->trace->filters) {
		if (filter->path == path && address - filter->start < filter->size)
			return true;
	}
	return false;
}

bool fl_pt_flow_leaves_filter(const struct fl_pt_flow *flow, u64 from, u64 to)
{
	return flow->trace->filters.count && !in_filter(flow, to) && in_filter(flow, from);
}

bool fl_pt_flow_has_code(const struct fl_pt_flow *flow, u64 ip, u64 tsc)
{
	const struct fl_perf_space *space =
		fl_perf_is_kernel(ip) ? NULL :
					space_of(flow, fl_perf_turn_at(flow->schedule, tsc), tsc);
	struct fl_perf_mapping mapping;

	return fl_pt_code_find(flow->memory.code, space, ip, &mapping) && mapping.file->found;
}
