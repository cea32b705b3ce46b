// SPDX-License-Identifier: GPL-2.0
#include "pt/flow.h"

#include "pt/opcodes.h"
#include "pt/packets.h"

#define SHORT_CONDITIONAL 2
#define LONGEST_CONDITIONAL 15
#define DIRECT_CALL_SIZE 5

static inline struct fl_pt_step *add_step(struct fl_pt_flow *flow, enum fl_pt_step_type type)
{
	struct fl_pt_step *step;

	fl_vec_reserve(flow->steps, flow->steps->count + 1);
	step = &flow->steps->items[flow->steps->count++];
	step->tsc = flow->trace->timed ? flow->tsc : flow->instructions;
	step->type = type;
	return step;
}

static inline void add_branch(struct fl_pt_flow *flow, enum fl_branch_kind kind, u8 flags, u64 from,
			      u64 to)
{
	struct fl_pt_step *step = add_step(flow, FL_PT_STEP_BRANCH);

	step->kind = kind;
	step->flags = flags | (flow->in_transaction ? FL_IN_TX : 0);
	step->from = from;
	step->to = to;
}

static const struct fl_pt_space *space_of(const struct fl_pt_flow *flow, size_t turn, u64 tsc)
{
	return fl_pt_space_at(&flow->trace->sideband, flow->schedule->turns.items[turn].pid, tsc);
}

static void show_space(struct fl_pt_flow *flow, const struct fl_pt_space *space)
{
	const struct fl_pt_schedule *schedule = flow->schedule;

	fl_pt_memory_select(&flow->memory, space, flow->tsc);
	pt_blk_set_image(flow->blocks, flow->memory.image);
	flow->next_change = flow->memory.valid_until;
	if (!flow->memory.code->switch_address && flow->turn + 1 < schedule->turns.count)
		flow->next_change = FL_MIN(flow->next_change,
					   schedule->turns.items[flow->turn + 1].by);
}

static void take_turn(struct fl_pt_flow *flow, size_t turn, bool sure)
{
	const struct fl_pt_space *space = space_of(flow, turn, flow->tsc);

	if (!flow->turn_is_sure || turn != flow->turn || space != flow->space) {
		struct fl_pt_step *step = add_step(flow,
						   sure ? FL_PT_STEP_TURN : FL_PT_STEP_LIKELY_TURN);

		step->turn = turn;
		step->space = space;
	}
	flow->turn = turn;
	flow->turn_is_sure = sure;
	flow->space = space;
	show_space(flow, space);
}

/* Right wherever no switch is under way: in user mode, and where tracing starts. */
static size_t turn_by_clock(const struct fl_pt_flow *flow)
{
	size_t turn = fl_pt_turn_at(flow->schedule, flow->tsc);

	return flow->turn_is_sure ? FL_MAX(turn, flow->turn) : turn;
}

/* The trace is at __switch_to. Its clock lags, so the sideband's switch may seem yet to come. */
static void switch_task(struct fl_pt_flow *flow)
{
	const struct fl_pt_schedule *schedule = flow->schedule;
	size_t turn = fl_pt_turn_at(schedule, flow->tsc);

	if (flow->turn_is_sure)
		turn = FL_MAX(turn, flow->turn + 1);
	else if (schedule->turns.items[turn].by < flow->tsc)
		turn++;
	take_turn(flow, FL_MIN(turn, schedule->turns.count - 1), true);
}

void fl_pt_flow_begin(struct fl_pt_flow *flow, u64 ip)
{
	flow->tracing = ip;
	flow->last_ip = ip;
	flow->waiting = FL_BRANCH_NONE;
	flow->in_transaction = flow->aborting = flow->straying = flow->turn_is_sure = false;
	take_turn(flow, turn_by_clock(flow), ip && !fl_pt_is_kernel(ip));
}

static bool was_taken(struct fl_pt_flow *flow, u64 to)
{
	u64 distance = to - flow->last_ip;
	const u8 *code;
	size_t size;

	if (distance == SHORT_CONDITIONAL)
		return false;
	if (distance > LONGEST_CONDITIONAL)
		return true;
	code = fl_pt_memory_read(&flow->memory, flow->last_ip, &size);
	return !code || fl_pt_conditional_size(code, size, flow->long_mode) != distance;
}

static bool in_filter(const struct fl_pt_flow *flow, u64 address)
{
	struct fl_pt_mapping mapping;
	const char *path = NULL;

	if (!fl_pt_is_kernel(address)) {
		if (!fl_pt_space_find(flow->space, address, &mapping))
			return false;
		path = mapping.file->file.path;
		address = fl_pt_mapping_offset(&mapping, address);
	}
	fl_vec_for_each(filter, &flow->trace->filters) {
		if (filter->path == path && address - filter->start < filter->size)
			return true;
	}
	return false;
}

/*
 * Erratum SKL014: a direct branch out of a filter's range ends the trace without giving its
 * target, so libipt walks on. Its own remedy needs one address for all processes, and in 2.0
 * mistakes any call for the way out.
 */
static bool leaves_filter(const struct fl_pt_flow *flow, enum fl_branch_kind kind, u64 to)
{
	return (kind == FL_BRANCH_CALL || kind == FL_BRANCH_JUMP) && !in_filter(flow, to) &&
	       in_filter(flow, flow->last_ip);
}

void fl_pt_flow_arrive(struct fl_pt_flow *flow, u64 ip)
{
	enum fl_branch_kind kind = flow->waiting;
	u64 from = flow->last_ip;

	if (!kind)
		return;
	flow->waiting = FL_BRANCH_NONE;
	if (flow->conditional && !was_taken(flow, ip))
		return;
	/* A call of the next instruction only fetches its address, and never returns. */
	if (kind == FL_BRANCH_CALL && ip == from + DIRECT_CALL_SIZE)
		kind = FL_BRANCH_JUMP;
	if (unlikely(fl_pt_is_kernel(from) && !fl_pt_is_kernel(ip)))
		take_turn(flow, turn_by_clock(flow), true);
	if (unlikely(flow->trace->filters.count))
		flow->straying = leaves_filter(flow, kind, ip);
	add_branch(flow, kind, flow->straying ? FL_TRACE_END : 0, from, ip);
	if (unlikely(ip == flow->memory.code->switch_address && ip))
		switch_task(flow);
}

static enum fl_branch_kind far_kind(struct fl_pt_flow *flow, const struct pt_block *block)
{
	size_t size = block->size;
	const u8 *code = block->truncated ? block->raw :
					    fl_pt_memory_read(&flow->memory, block->end_ip, &size);
	enum fl_branch_kind kind = code ? fl_pt_far_branch_kind(code, size, flow->long_mode) :
					  FL_BRANCH_NONE;

	/* The next block may be user code, and is decoded before we hear where it lies. */
	if (kind == FL_BRANCH_SYSRET || kind == FL_BRANCH_IRET)
		show_space(flow, space_of(flow, turn_by_clock(flow), flow->tsc));
	return kind;
}

void fl_pt_flow_block(struct fl_pt_flow *flow, const struct pt_block *block)
{
	if (unlikely(!block->ninsn || !flow->tracing || flow->straying))
		return;
	flow->instructions += block->ninsn;
	flow->last_ip = block->end_ip;
	flow->long_mode = block->mode == ptem_64bit;
	flow->conditional = block->iclass == ptic_cond_jump;
	switch (block->iclass) {
	case ptic_cond_jump:
	case ptic_jump:
		flow->waiting = FL_BRANCH_JUMP;
		break;
	case ptic_call:
		flow->waiting = FL_BRANCH_CALL;
		break;
	case ptic_return:
		flow->waiting = FL_BRANCH_RETURN;
		break;
	case ptic_other:
	case ptic_ptwrite:
		break;
	default: /* libipt's cache does not keep the class of an indirect jump or far transfer */
		flow->waiting = far_kind(flow, block);
	}
}

static void set_time(struct fl_pt_flow *flow, const struct pt_event *event)
{
	if (!event->has_tsc || !flow->trace->timed)
		return;
	flow->tsc = fl_pt_widen_tsc(event->tsc, flow->tsc);
	if (flow->waiting == FL_BRANCH_SYSRET || flow->waiting == FL_BRANCH_IRET) {
		show_space(flow, space_of(flow, turn_by_clock(flow), flow->tsc));
	} else if (unlikely(flow->tsc >= flow->next_change)) {
		if (flow->memory.code->switch_address || !fl_pt_is_kernel(flow->last_ip))
			show_space(flow, flow->space);
		else
			take_turn(flow, turn_by_clock(flow), true);
	}
}

static void start_tracing(struct fl_pt_flow *flow, u64 ip)
{
	flow->tracing = true;
	flow->last_ip = ip;
	take_turn(flow, turn_by_clock(flow), true);
	add_branch(flow, FL_BRANCH_NONE, FL_TRACE_START, 0, ip);
}

static void end_tracing(struct fl_pt_flow *flow, enum fl_branch_kind kind, u64 from, u64 to)
{
	if (!flow->straying)
		add_branch(flow, kind, FL_TRACE_END, from, to);
	flow->waiting = FL_BRANCH_NONE;
	flow->tracing = flow->straying = flow->aborting = false;
}

static void overflow(struct fl_pt_flow *flow, const struct pt_event *event)
{
	fl_pt_flow_gap(flow, FL_PT_GAP_OVERFLOW, 0);
	set_time(flow, event);
	fl_pt_flow_begin(flow, event->ip_suppressed ? 0 : event->variant.overflow.ip);
}

/* Where the decoder stands when it reports @event, if the event says; or else 0. */
static u64 event_ip(const struct pt_event *event)
{
	switch (event->type) {
	case ptev_async_branch:
		return event->variant.async_branch.from;
	case ptev_async_disabled:
		return event->variant.async_disabled.at;
	case ptev_tsx:
		return event->ip_suppressed ? 0 : event->variant.tsx.ip;
	case ptev_exec_mode:
		return event->ip_suppressed || !event->status_update ? 0 :
								       event->variant.exec_mode.ip;
	default:
		return 0;
	}
}

void fl_pt_flow_event(struct fl_pt_flow *flow, const struct pt_event *event)
{
	u64 ip = event_ip(event);

	if (event->type == ptev_overflow) {
		overflow(flow, event);
		return;
	}
	if (ip)
		fl_pt_flow_arrive(flow, ip);
	set_time(flow, event);
	switch (event->type) {
	case ptev_enabled:
		start_tracing(flow, event->variant.enabled.ip);
		break;
	case ptev_disabled:
		end_tracing(flow, flow->waiting, flow->last_ip,
			    event->ip_suppressed ? 0 : event->variant.disabled.ip);
		break;
	case ptev_async_disabled:
		end_tracing(flow, flow->aborting ? FL_BRANCH_TX_ABORT : FL_BRANCH_ASYNC, ip,
			    event->ip_suppressed ? 0 : event->variant.async_disabled.ip);
		break;
	case ptev_async_branch:
		flow->last_ip = event->variant.async_branch.to;
		add_branch(flow, flow->aborting ? FL_BRANCH_TX_ABORT : FL_BRANCH_INTERRUPT, 0, ip,
			   flow->last_ip);
		flow->aborting = false;
		break;
	case ptev_tsx:
		flow->in_transaction = event->variant.tsx.speculative;
		flow->aborting = event->variant.tsx.aborted && !event->status_update;
		break;
	default:
		break;
	}
}

void fl_pt_flow_gap(struct fl_pt_flow *flow, enum fl_pt_gap why, u64 position)
{
	struct fl_pt_step *step = add_step(flow, FL_PT_STEP_GAP);

	step->kind = why;
	step->address = flow->memory.missed;
	step->position = position;
	flow->waiting = FL_BRANCH_NONE;
}

bool fl_pt_flow_has_code(const struct fl_pt_flow *flow, u64 ip, u64 tsc)
{
	const struct fl_pt_space *space =
		fl_pt_is_kernel(ip) ? NULL :
				      space_of(flow, fl_pt_turn_at(flow->schedule, tsc), tsc);
	struct fl_pt_mapping mapping;

	return fl_pt_code_find(flow->memory.code, space, ip, &mapping) && mapping.file->found;
}
