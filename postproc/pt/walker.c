// SPDX-License-Identifier: GPL-2.0
#include "pt/walker.h"

/* No code makes this many direct branches in a row, unless it loops for ever. */
#define MAX_DIRECT_BRANCHES 1024

static inline void go_to(struct fl_pt_walker *walker, u64 ip)
{
	walker->at = fl_pt_graph_find(&walker->graph, ip);
}

static void restart(struct fl_pt_walker *walker, u64 ip)
{
	fl_pt_flow_begin(walker->flow, ip);
	walker->at.node = NULL;
	if (ip)
		go_to(walker, ip);
	walker->lost = false;
	walker->depth = 0;
}

static inline u64 last_of(struct fl_pt_place place)
{
	return place.node->last + place.bias;
}

static inline u64 target_of(struct fl_pt_place place)
{
	return place.node->successors[1] + place.bias;
}

bool fl_pt_walker_begin(struct fl_pt_walker *walker, const struct fl_pt_segment *segment)
{
	const struct fl_pt_trace *trace = walker->flow->trace;

	if (!fl_pt_read_items(segment, &trace->config, walker->flow->tsc, &walker->items))
		return false;
	fl_pt_graph_trim(&walker->graph);
	walker->segment = segment;
	walker->next = walker->items.items;
	walker->had_gap = false;
	restart(walker, segment->start.tracing ? segment->start.ip : 0);
	return true;
}

void fl_pt_walker_deinit(struct fl_pt_walker *walker)
{
	fl_pt_graph_deinit(&walker->graph);
	fl_vec_deinit(&walker->items);
}

/*
 * After missing code, the next branch that spells out its target is a place to go on from. After
 * an error nothing can be trusted until the next sync point.
 */
static void give_up(struct fl_pt_walker *walker, enum fl_pt_gap why, u64 offset)
{
	fl_pt_flow_gap(walker->flow, why, walker->at.node ? last_of(walker->at) : 0,
		       walker->segment->position + offset);
	walker->at.node = NULL;
	walker->had_gap = true;
	walker->lost = why == FL_PT_GAP_NO_CODE || why == FL_PT_GAP_NO_CALLER;
	if (!walker->lost)
		walker->next = NULL;
}

/* The trace cannot be made to fit the block that is running. */
static void stuck(struct fl_pt_walker *walker)
{
	bool no_code = walker->at.node && walker->at.node->exit == FL_PT_EXIT_NO_CODE;

	give_up(walker, no_code ? FL_PT_GAP_NO_CODE : FL_PT_GAP_MISMATCH, 0);
}

static inline void set_time(struct fl_pt_walker *walker, u64 tsc)
{
	struct fl_pt_flow *flow = walker->flow;

	flow->tsc = flow->trace->timed ? tsc : 0;
	if (unlikely(flow->tsc >= flow->next_change) && walker->at.node) {
		u64 start = walker->at.node->start + walker->at.bias;

		fl_pt_flow_catch_up(flow, start);
		/* Its links may lead into code that has just changed. */
		go_to(walker, start);
	}
}

/*
 * Account for running the block to its end. Every return takes a call off the processor's stack,
 * even one that goes elsewhere, as a retpoline's does.
 */
static inline void leave(struct fl_pt_walker *walker, struct fl_pt_place place)
{
	walker->flow->instructions += place.node->instructions;
	if (place.node->is_near_call) {
		walker->calls[++walker->top % FL_PT_RETURN_STACK] = (struct fl_pt_call){
			place, fl_pt_view_of(&walker->flow->memory, last_of(place))
		};
		walker->depth += walker->depth < FL_PT_RETURN_STACK;
	} else if (place.node->exit == FL_PT_EXIT_RETURN && walker->depth) {
		walker->top--;
		walker->depth--;
	}
}

static inline void take_direct(struct fl_pt_walker *walker)
{
	struct fl_pt_flow *flow = walker->flow;
	struct fl_pt_place at = walker->at;

	leave(walker, at);
	if (unlikely(target_of(at) == flow->memory.code->switch_address))
		fl_pt_flow_branch(flow, at.node->kind, last_of(at), target_of(at));
	else
		fl_pt_flow_add(flow, at.node->kind, 0, last_of(at), target_of(at), true);
	walker->at = fl_pt_graph_follow(&walker->graph, at, true);
}

static inline bool can_run_on(const struct fl_pt_walker *walker, int branches)
{
	return walker->at.node->exit == FL_PT_EXIT_DIRECT && branches < MAX_DIRECT_BRANCHES;
}

/* Run to the first block whose way out the trace has to tell. */
static inline void run_direct(struct fl_pt_walker *walker)
{
	for (int count = 0; can_run_on(walker, count); count++)
		take_direct(walker);
}

static bool holds(struct fl_pt_place place, u64 ip)
{
	return ip - place.bias - place.node->start <= place.node->last - place.node->start;
}

/* Run, with no help from the trace, until the instruction at @ip is next. */
static bool run_to(struct fl_pt_walker *walker, u64 ip)
{
	for (int count = 0; !holds(walker->at, ip); count++) {
		if (!can_run_on(walker, count)) {
			stuck(walker);
			return false;
		}
		take_direct(walker);
	}
	if (!walker->flow->trace->timed) {
		u32 rest = fl_pt_graph_find(&walker->graph, ip).node->instructions;

		walker->flow->instructions += FL_MAX(walker->at.node->instructions, rest) - rest;
	}
	return true;
}

/* The running block leaves by an indirect branch, or by a return that is not compressed. */
static inline void jump_to(struct fl_pt_walker *walker, u64 target, u64 tsc)
{
	struct fl_pt_place at = walker->at;

	if (unlikely((at.node->exit != FL_PT_EXIT_INDIRECT && at.node->exit != FL_PT_EXIT_RETURN) ||
		     !target)) {
		stuck(walker);
		return;
	}
	leave(walker, at);
	set_time(walker, tsc);
	fl_pt_flow_branch(walker->flow, at.node->kind, last_of(at), target);
	go_to(walker, target);
}

static inline void return_to_caller(struct fl_pt_walker *walker)
{
	const struct fl_pt_call *call = &walker->calls[walker->top % FL_PT_RETURN_STACK];
	u64 to;

	if (unlikely(!walker->depth)) {
		give_up(walker, walker->had_gap ? FL_PT_GAP_NO_CALLER : FL_PT_GAP_MISMATCH, 0);
		return;
	}
	to = call->place.node->successors[0] + call->place.bias;
	leave(walker, walker->at);
	fl_pt_flow_add(walker->flow, FL_BRANCH_RETURN, 0, last_of(walker->at), to, true);
	if (likely(call->view == fl_pt_view_of(&walker->flow->memory, to)))
		walker->at = fl_pt_graph_follow(&walker->graph, call->place, false);
	else
		go_to(walker, to);
}

/* Take conditional jumps while the bits last. Returns the next bit, or 0. This is the hot loop. */
static inline u64 take_conditionals(struct fl_pt_walker *walker, u64 bits, u64 bit)
{
	struct fl_pt_flow *flow = walker->flow;
	struct fl_pt_place at = walker->at;
	struct fl_pt_step *step;
	const bool timed = flow->trace->timed;
	u64 instructions = flow->instructions, tsc = flow->tsc;

	fl_vec_reserve(flow->steps, flow->steps->count + 8 * sizeof(bits));
	step = flow->steps->items + flow->steps->count;
	for (; bit && at.node->exit == FL_PT_EXIT_CONDITIONAL; bit >>= 1) {
		bool taken = bits & bit;

		instructions += at.node->instructions;
		*step = (struct fl_pt_step){ .tsc = timed ? tsc : instructions,
					     .from = last_of(at),
					     .to = target_of(at),
					     .kind = FL_BRANCH_JUMP };
		step += taken;
		at = fl_pt_graph_follow(&walker->graph, at, taken);
	}
	flow->steps->count = step - flow->steps->items;
	flow->instructions = instructions;
	walker->at = at;
	return bit;
}

static void take_bits(struct fl_pt_walker *walker, const struct fl_pt_item *item)
{
	u64 bit = 1ULL << (item->bits - 1);

	run_direct(walker);
	set_time(walker, item->tsc);
	while (walker->at.node && (bit = take_conditionals(walker, item->value, bit))) {
		enum fl_pt_exit way_out;

		run_direct(walker);
		way_out = walker->at.node->exit;
		if (way_out == FL_PT_EXIT_RETURN && (item->value & bit)) {
			return_to_caller(walker);
			bit >>= 1;
		} else if (way_out == FL_PT_EXIT_INDIRECT &&
			   walker->next->type == FL_PT_ITEM_TARGET) {
			/* A processor may hold a target back until its packet of bits is full. */
			jump_to(walker, walker->next++->value, walker->flow->tsc);
		} else if (way_out != FL_PT_EXIT_CONDITIONAL) {
			stuck(walker);
		}
	}
}

static void take_interrupt(struct fl_pt_walker *walker, const struct fl_pt_item *source)
{
	const struct fl_pt_item *target = walker->next;
	struct fl_pt_flow *flow = walker->flow;

	if (!run_to(walker, source->value))
		return;
	set_time(walker, source->tsc);
	if (target->type == FL_PT_ITEM_STOP) {
		fl_pt_flow_add(flow, FL_BRANCH_ASYNC, FL_TRACE_END, source->value, target->value,
			       true);
		walker->at.node = NULL;
	} else if (target->type == FL_PT_ITEM_TARGET && target->value) {
		fl_pt_flow_add(flow, FL_BRANCH_INTERRUPT, 0, source->value, target->value, true);
		go_to(walker, target->value);
	} else {
		if (target->type == FL_PT_ITEM_END)
			walker->next = NULL;
		else if (target->type < FL_PT_ITEM_OVERFLOW)
			give_up(walker, FL_PT_GAP_MISMATCH, 0);
		return;
	}
	walker->next++;
}

/* Tracing stops at a direct branch to the item's address, or at the first that needs the trace. */
static void take_stop(struct fl_pt_walker *walker, const struct fl_pt_item *stop)
{
	struct fl_pt_place at;

	for (int count = 0; can_run_on(walker, count) && target_of(walker->at) != stop->value;
	     count++)
		take_direct(walker);
	at = walker->at;
	if (at.node->exit > FL_PT_EXIT_INDIRECT) {
		stuck(walker);
		return;
	}
	leave(walker, at);
	walker->at.node = NULL;
	set_time(walker, stop->tsc);
	fl_pt_flow_add(walker->flow, at.node->kind, FL_TRACE_END, last_of(at), stop->value, true);
}

static void start_tracing(struct fl_pt_walker *walker, const struct fl_pt_item *start)
{
	set_time(walker, start->tsc);
	fl_pt_flow_start_tracing(walker->flow, start->value);
	go_to(walker, start->value);
}

static void take_while_off(struct fl_pt_walker *walker, const struct fl_pt_item *item)
{
	bool starts = item->type == FL_PT_ITEM_START;

	if (walker->lost) {
		if ((!starts && item->type != FL_PT_ITEM_TARGET) ||
		    !fl_pt_flow_has_code(walker->flow, item->value, item->tsc))
			return;
		set_time(walker, item->tsc);
		restart(walker, starts ? 0 : item->value);
	} else if (!starts || !item->value) {
		stuck(walker);
		return;
	}
	if (starts)
		start_tracing(walker, item);
}

static void take_break(struct fl_pt_walker *walker, const struct fl_pt_item *item)
{
	if (item->type == FL_PT_ITEM_OVERFLOW) {
		fl_pt_flow_gap(walker->flow, FL_PT_GAP_OVERFLOW, 0, 0);
		walker->at.node = NULL;
		walker->had_gap = true;
		set_time(walker, item->tsc);
		restart(walker, item->value);
		return;
	}
	if (item->type == FL_PT_ITEM_BAD)
		give_up(walker, FL_PT_GAP_BAD_PACKET, item->value);
	else if (walker->at.node && walker->segment->end.tracing)
		run_to(walker, walker->segment->end.ip);
	walker->next = NULL;
}

bool fl_pt_walker_run(struct fl_pt_walker *walker, size_t limit)
{
	while (walker->next && walker->flow->steps->count < limit) {
		const struct fl_pt_item *item = walker->next++;

		if (unlikely(item->type >= FL_PT_ITEM_OVERFLOW)) {
			take_break(walker, item);
		} else if (unlikely(!walker->at.node)) {
			take_while_off(walker, item);
		} else if (item->type == FL_PT_ITEM_BITS) {
			take_bits(walker, item);
		} else if (item->type == FL_PT_ITEM_TARGET) {
			run_direct(walker);
			jump_to(walker, item->value, item->tsc);
		} else if (item->type == FL_PT_ITEM_SOURCE) {
			take_interrupt(walker, item);
		} else if (item->type == FL_PT_ITEM_STOP) {
			take_stop(walker, item);
		} else {
			give_up(walker, FL_PT_GAP_MISMATCH, 0);
		}
		/* The way out of missing code may be this very item. */
		if (unlikely(walker->lost) && item->type == FL_PT_ITEM_TARGET)
			take_while_off(walker, item);
	}
	return !walker->next;
}
