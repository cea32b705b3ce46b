// SPDX-License-Identifier: GPL-2.0
#include "pt/walker.h"

/* No code makes this many direct branches in a row, unless it loops for ever. */
#define MAX_DIRECT_BRANCHES 1024

static void restart(struct fl_pt_walker *walker, u64 ip)
{
	fl_pt_flow_begin(walker->flow, ip);
	walker->node = ip ? fl_pt_graph_find(&walker->graph, ip) : NULL;
	walker->lost = false;
	walker->depth = 0;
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
	fl_pt_flow_gap(walker->flow, why, walker->node ? walker->node->last : 0,
		       walker->segment->position + offset);
	walker->node = NULL;
	walker->had_gap = true;
	walker->lost = why == FL_PT_GAP_NO_CODE || why == FL_PT_GAP_NO_CALLER;
	if (!walker->lost)
		walker->next = NULL;
}

/* The trace cannot be made to fit the block that is running. */
static void stuck(struct fl_pt_walker *walker)
{
	bool no_code = walker->node && walker->node->exit == FL_PT_EXIT_NO_CODE;

	give_up(walker, no_code ? FL_PT_GAP_NO_CODE : FL_PT_GAP_MISMATCH, 0);
}

static inline void set_time(struct fl_pt_walker *walker, u64 tsc)
{
	struct fl_pt_flow *flow = walker->flow;

	flow->tsc = flow->trace->timed ? tsc : 0;
	if (unlikely(flow->tsc >= flow->next_change) && walker->node) {
		fl_pt_flow_catch_up(flow, walker->node->start);
		/* Its links may lead into code that has just changed. */
		walker->node = fl_pt_graph_find(&walker->graph, walker->node->start);
	}
}

static inline void push_call(struct fl_pt_walker *walker, struct fl_pt_node *node)
{
	walker->calls[++walker->top % FL_PT_RETURN_STACK] = node;
	walker->depth += walker->depth < FL_PT_RETURN_STACK;
}

/* Every return takes a call off the processor's stack, even one that goes elsewhere. */
static inline struct fl_pt_node *pop_call(struct fl_pt_walker *walker)
{
	if (!walker->depth)
		return NULL;
	walker->depth--;
	return walker->calls[walker->top-- % FL_PT_RETURN_STACK];
}

static inline void leave(struct fl_pt_walker *walker, struct fl_pt_node *node)
{
	walker->flow->instructions += node->instructions;
	if (node->is_near_call)
		push_call(walker, node);
}

static inline bool holds(const struct fl_pt_node *node, u64 ip)
{
	return ip - node->start <= node->last - node->start;
}

static inline struct fl_pt_node *take_direct(struct fl_pt_walker *walker, struct fl_pt_node *node)
{
	struct fl_pt_flow *flow = walker->flow;

	leave(walker, node);
	if (unlikely(node->successors[1] == flow->memory.code->switch_address))
		fl_pt_flow_branch(flow, node->kind, node->last, node->successors[1]);
	else
		fl_pt_flow_add(flow, node->kind, 0, node->last, node->successors[1], true);
	return fl_pt_graph_follow(&walker->graph, node, true);
}

/* Run to the first block whose way out the trace has to tell. */
static inline struct fl_pt_node *run_direct(struct fl_pt_walker *walker, struct fl_pt_node *node)
{
	for (int count = 0; node->exit == FL_PT_EXIT_DIRECT && count < MAX_DIRECT_BRANCHES; count++)
		node = take_direct(walker, node);
	return node;
}

/* Run, with no help from the trace, until the instruction at @ip is next. */
static bool run_to(struct fl_pt_walker *walker, u64 ip)
{
	struct fl_pt_node *node = walker->node;

	for (int count = 0; !holds(node, ip); count++) {
		if (node->exit != FL_PT_EXIT_DIRECT || count == MAX_DIRECT_BRANCHES) {
			stuck(walker);
			return false;
		}
		walker->node = node = take_direct(walker, node);
	}
	if (!walker->flow->trace->timed)
		walker->flow->instructions += node->instructions -
					      fl_pt_graph_find(&walker->graph, ip)->instructions;
	return true;
}

/* The running block leaves by an indirect branch, or by a return that is not compressed. */
static inline void jump_to(struct fl_pt_walker *walker, const struct fl_pt_item *target)
{
	struct fl_pt_node *node = walker->node;

	if (unlikely((node->exit != FL_PT_EXIT_INDIRECT && node->exit != FL_PT_EXIT_RETURN) ||
		     !target->value)) {
		stuck(walker);
		return;
	}
	if (node->exit == FL_PT_EXIT_RETURN)
		pop_call(walker);
	leave(walker, node);
	set_time(walker, target->tsc);
	fl_pt_flow_branch(walker->flow, node->kind, node->last, target->value);
	walker->node = fl_pt_graph_find(&walker->graph, target->value);
}

static inline bool return_to_caller(struct fl_pt_walker *walker, struct fl_pt_node *node)
{
	struct fl_pt_node *call = pop_call(walker);
	u64 to;

	if (unlikely(!call)) {
		give_up(walker, walker->had_gap ? FL_PT_GAP_NO_CALLER : FL_PT_GAP_MISMATCH, 0);
		return false;
	}
	to = call->successors[0];
	leave(walker, node);
	fl_pt_flow_add(walker->flow, FL_BRANCH_RETURN, 0, node->last, to, true);
	walker->node = likely(call->view == node->view) ?
			       fl_pt_graph_follow(&walker->graph, call, false) :
			       fl_pt_graph_find(&walker->graph, to);
	return true;
}

/* The processor may hold an indirect branch's target back until its packet of bits is full. */
static bool take_deferred_target(struct fl_pt_walker *walker)
{
	if (walker->node->exit == FL_PT_EXIT_INDIRECT && walker->next->type == FL_PT_ITEM_TARGET) {
		struct fl_pt_item target = *walker->next++;

		target.tsc = walker->flow->tsc;
		jump_to(walker, &target);
	} else {
		stuck(walker);
	}
	return walker->node;
}

static void take_bits(struct fl_pt_walker *walker, const struct fl_pt_item *item)
{
	struct fl_pt_flow *flow = walker->flow;
	struct fl_pt_node *node;

	walker->node = run_direct(walker, walker->node);
	set_time(walker, item->tsc);
	node = walker->node;
	for (u64 bit = 1ULL << (item->bits - 1); bit;) {
		bool taken = item->value & bit;

		if (likely(node->exit == FL_PT_EXIT_CONDITIONAL)) {
			flow->instructions += node->instructions;
			fl_pt_flow_add(flow, FL_BRANCH_JUMP, 0, node->last, node->successors[1],
				       taken);
			node = fl_pt_graph_follow(&walker->graph, node, taken);
			bit >>= 1;
			continue;
		}
		walker->node = node = run_direct(walker, node);
		if (node->exit == FL_PT_EXIT_RETURN && taken) {
			if (!return_to_caller(walker, node))
				return;
			bit >>= 1;
		} else if (node->exit != FL_PT_EXIT_CONDITIONAL && !take_deferred_target(walker)) {
			return;
		}
		node = walker->node;
	}
	walker->node = node;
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
		walker->node = NULL;
	} else if (target->type == FL_PT_ITEM_TARGET && target->value) {
		fl_pt_flow_add(flow, FL_BRANCH_INTERRUPT, 0, source->value, target->value, true);
		walker->node = fl_pt_graph_find(&walker->graph, target->value);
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
	struct fl_pt_node *node = walker->node;

	for (int count = 0; node->exit == FL_PT_EXIT_DIRECT && node->successors[1] != stop->value &&
			    count < MAX_DIRECT_BRANCHES;
	     count++)
		walker->node = node = take_direct(walker, node);
	if (node->exit > FL_PT_EXIT_INDIRECT) {
		stuck(walker);
		return;
	}
	if (node->exit == FL_PT_EXIT_RETURN)
		pop_call(walker);
	leave(walker, node);
	walker->node = NULL;
	set_time(walker, stop->tsc);
	fl_pt_flow_add(walker->flow, node->kind, FL_TRACE_END, node->last, stop->value, true);
}

static void start_tracing(struct fl_pt_walker *walker, const struct fl_pt_item *start)
{
	set_time(walker, start->tsc);
	fl_pt_flow_start_tracing(walker->flow, start->value);
	walker->node = fl_pt_graph_find(&walker->graph, start->value);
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
		walker->node = NULL;
		walker->had_gap = true;
		set_time(walker, item->tsc);
		restart(walker, item->value);
		return;
	}
	if (item->type == FL_PT_ITEM_BAD)
		give_up(walker, FL_PT_GAP_BAD_PACKET, item->value);
	else if (walker->node && walker->segment->end.tracing)
		run_to(walker, walker->segment->end.ip);
	walker->next = NULL;
}

bool fl_pt_walker_run(struct fl_pt_walker *walker, size_t limit)
{
	while (walker->next && walker->flow->steps->count < limit) {
		const struct fl_pt_item *item = walker->next++;

		if (unlikely(item->type >= FL_PT_ITEM_OVERFLOW)) {
			take_break(walker, item);
		} else if (unlikely(!walker->node)) {
			take_while_off(walker, item);
		} else if (item->type == FL_PT_ITEM_BITS) {
			take_bits(walker, item);
		} else if (item->type == FL_PT_ITEM_TARGET) {
			walker->node = run_direct(walker, walker->node);
			jump_to(walker, item);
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
