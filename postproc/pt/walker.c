// SPDX-License-Identifier: GPL-2.0
#include "pt/walker.h"

/* No code makes this many direct branches in a row, unless it loops for ever. */
#define MAX_DIRECT_BRANCHES 1024
#define BATCH_ITEMS 4096
/* One item can use up those after it: at most a target for each of its bits. */
#define LOOKAHEAD_ITEMS (FL_PT_MAX_ITEM_BITS + 2)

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
	walker->lost = walker->aborting = false;
}

/* The processor has forgotten its calls too, at a sync point or an overflow. */
static void start_afresh(struct fl_pt_walker *walker, u64 ip)
{
	walker->flow->flags = 0;
	walker->depth = 0;
	restart(walker, ip);
}

static inline u64 last_of(struct fl_pt_place place)
{
	return place.node->last + place.bias;
}

static inline u64 target_of(struct fl_pt_place place)
{
	return place.node->successors[1] + place.bias;
}

/* Read more items, after the @left that have not been taken yet. */
static void refill(struct fl_pt_walker *walker, size_t left)
{
	struct fl_pt_items *items = &walker->items;
	bool finished;

	if (left)
		memmove(items->items, walker->next, left * sizeof(*walker->next));
	items->count = left;
	finished = fl_pt_queries_read(&walker->queries, items, BATCH_ITEMS);
	walker->next = items->items;
	walker->refill_at = items->items + items->count - (finished ? 0 : LOOKAHEAD_ITEMS);
}

void fl_pt_walker_begin(struct fl_pt_walker *walker, const struct fl_pt_segment *segment)
{
	struct fl_pt_flow *flow = walker->flow;
	const struct pt_config *config = &flow->trace->config;

	if (!flow->trace->options->libipt_only &&
	    fl_pt_read_items(segment, config, flow->tsc, &walker->items)) {
		walker->next = walker->items.items;
		walker->refill_at = walker->next + walker->items.count;
	} else {
		fl_pt_queries_begin(&walker->queries, segment, config, flow->tsc);
		refill(walker, 0);
		flow->steps->libipt_bytes += segment->size;
	}
	fl_pt_graph_trim(&walker->graph);
	fl_pt_graph_set_mode(&walker->graph, ptem_64bit);
	walker->segment = segment;
	walker->had_gap = false;
	start_afresh(walker, segment->start.tracing ? segment->start.ip : 0);
}

void fl_pt_walker_deinit(struct fl_pt_walker *walker)
{
	fl_pt_graph_deinit(&walker->graph);
	fl_pt_queries_deinit(&walker->queries);
	fl_vec_deinit(&walker->items);
}

/*
 * After missing code, the next packet that gives an address in known code is a place to go on from.
 * After an error nothing can be trusted until the next sync point.
 */
static void give_up(struct fl_pt_walker *walker, enum fl_pt_gap why, u64 offset)
{
	u64 address = walker->at.node ? last_of(walker->at) : 0;

	fl_pt_flow_gap(walker->flow, why, address, walker->segment->position + offset);
	walker->at.node = NULL;
	walker->had_gap = true;
	walker->lost = why != FL_PT_GAP_BAD_PACKET && why != FL_PT_GAP_MISMATCH;
	walker->lost_in_kernel = fl_perf_is_kernel(address);
	walker->lost_tid = fl_pt_flow_tid(walker->flow);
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

/* Where the newest call returns to. There must be one. */
static inline u64 return_address(const struct fl_pt_walker *walker)
{
	struct fl_pt_place call = walker->calls[walker->top % FL_PT_RETURN_STACK].place;

	return call.node->successors[0] + call.bias;
}

static inline void forget_call(struct fl_pt_walker *walker)
{
	walker->top--;
	walker->depth--;
}

/*
 * Account for running the block to its end. Every return takes a call off the processor's stack,
 * even one that goes elsewhere, as a retpoline's does.
 */
static inline void leave(struct fl_pt_walker *walker, struct fl_pt_place place)
{
	walker->flow->instructions += place.node->instructions;
	if (place.node->is_near_call) {
		walker->calls[++walker->top % FL_PT_RETURN_STACK] =
			(struct fl_pt_call){ place, fl_pt_view_of(&walker->graph, last_of(place)) };
		walker->depth += walker->depth < FL_PT_RETURN_STACK;
	} else if (place.node->exit == FL_PT_EXIT_RETURN && walker->depth) {
		forget_call(walker);
	}
}

static inline void take_direct(struct fl_pt_walker *walker)
{
	struct fl_pt_flow *flow = walker->flow;
	struct fl_pt_place at = walker->at;

	leave(walker, at);
	if (unlikely(target_of(at) == flow->memory.code->kernel.switch_address))
		fl_pt_flow_branch(flow, at.node->kind, last_of(at), target_of(at));
	else
		fl_pt_flow_add(flow, at.node->kind, 0, last_of(at), target_of(at));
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
	return true;
}

/* The same, for a block that is then left unfinished. */
static bool stop_at(struct fl_pt_walker *walker, u64 ip)
{
	if (!run_to(walker, ip))
		return false;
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
	to = return_address(walker);
	leave(walker, walker->at);
	fl_pt_flow_add(walker->flow, FL_BRANCH_RETURN, 0, last_of(walker->at), to);
	if (likely(call->view == fl_pt_view_of(&walker->graph, to)))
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
	const u8 flags = flow->flags;
	u64 instructions = flow->instructions, tsc = flow->tsc;

	fl_vec_reserve(flow->steps, flow->steps->count + 8 * sizeof(bits));
	step = flow->steps->items + flow->steps->count;
	for (; bit && at.node->exit == FL_PT_EXIT_CONDITIONAL; bit >>= 1) {
		bool taken = bits & bit;

		instructions += at.node->instructions;
		*step = (struct fl_pt_step){ .tsc = timed ? tsc : instructions,
					     .from = last_of(at),
					     .to = target_of(at),
					     .kind = FL_BRANCH_JUMP,
					     .flags = flags };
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
	bool aborts = walker->aborting;

	walker->aborting = false;
	if (!stop_at(walker, source->value))
		return;
	set_time(walker, source->tsc);
	if (target->type == FL_PT_ITEM_STOP) {
		fl_pt_flow_add(flow, aborts ? FL_BRANCH_TX_ABORT : FL_BRANCH_ASYNC, FL_TRACE_END,
			       source->value, target->value);
		walker->at.node = NULL;
	} else if (target->type == FL_PT_ITEM_TARGET && target->value) {
		fl_pt_flow_add(flow, aborts ? FL_BRANCH_TX_ABORT : FL_BRANCH_INTERRUPT, 0,
			       source->value, target->value);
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

/*
 * Where the running block's direct branch goes, if that is what stopped the trace; or else 0.
 * Under erratum SKL014, a direct branch out of a filter's range does not give its target.
 */
static u64 direct_stop(const struct fl_pt_walker *walker, const struct fl_pt_item *stop)
{
	u64 to = target_of(walker->at);

	if (walker->at.node->exit != FL_PT_EXIT_DIRECT)
		return 0;
	if (stop->value)
		return to == stop->value ? to : 0;
	return fl_pt_flow_leaves_filter(walker->flow, last_of(walker->at), to) ? to : 0;
}

/* Tracing stops at a direct branch, or else at the first branch that needs the trace. */
static void take_stop(struct fl_pt_walker *walker, const struct fl_pt_item *stop)
{
	struct fl_pt_place at;
	u64 to;

	for (int count = 0; !(to = direct_stop(walker, stop)) && can_run_on(walker, count); count++)
		take_direct(walker);
	at = walker->at;
	if (at.node->exit > FL_PT_EXIT_INDIRECT) {
		stuck(walker);
		return;
	}
	leave(walker, at);
	walker->at.node = NULL;
	set_time(walker, stop->tsc);
	fl_pt_flow_add(walker->flow, at.node->kind, FL_TRACE_END, last_of(at), to ?: stop->value);
}

static void start_tracing(struct fl_pt_walker *walker, const struct fl_pt_item *start)
{
	set_time(walker, start->tsc);
	fl_pt_flow_start_tracing(walker->flow, start->value);
	go_to(walker, start->value);
}

/*
 * Later returns may be compressed against calls from before the missing code. Those calls still
 * stand if that code has finished: it was the kernel, or it has returned to its caller at @ip.
 */
static void keep_standing_calls(struct fl_pt_walker *walker, u64 ip)
{
	bool same_task = fl_pt_flow_tid(walker->flow) == walker->lost_tid;

	if (same_task && walker->lost_in_kernel && !fl_perf_is_kernel(ip)) {
		while (walker->depth && fl_perf_is_kernel(return_address(walker)))
			forget_call(walker);
	} else if (same_task && walker->depth && return_address(walker) == ip) {
		forget_call(walker);
	} else {
		walker->depth = 0;
	}
}

static void take_while_lost(struct fl_pt_walker *walker, const struct fl_pt_item *item)
{
	if (item->type == FL_PT_ITEM_BITS || item->type == FL_PT_ITEM_STOP ||
	    !fl_pt_flow_has_code(walker->flow, item->value, item->tsc))
		return;
	set_time(walker, item->tsc);
	restart(walker, item->type == FL_PT_ITEM_START ? 0 : item->value);
	/* Before an interrupt's source, any number of calls and returns went unseen. */
	if (item->type == FL_PT_ITEM_SOURCE) {
		walker->depth = 0;
		take_interrupt(walker, item);
		return;
	}
	if (item->type == FL_PT_ITEM_START)
		start_tracing(walker, item);
	keep_standing_calls(walker, item->value);
}

static void take_while_off(struct fl_pt_walker *walker, const struct fl_pt_item *item)
{
	if (walker->lost)
		take_while_lost(walker, item);
	else if (item->type == FL_PT_ITEM_START && item->value)
		start_tracing(walker, item);
	else
		stuck(walker);
}

/* libipt reports a new mode before the target that it belongs to, but after other addresses. */
static void take_mode(struct fl_pt_walker *walker, const struct fl_pt_item *item)
{
	bool arrived = walker->at.node && walker->at.node->start + walker->at.bias == item->value;

	if (item->bits == walker->graph.mode)
		return;
	if (walker->at.node && !arrived)
		run_direct(walker);
	fl_pt_graph_set_mode(&walker->graph, item->bits);
	if (arrived)
		go_to(walker, item->value);
}

static void take_transaction(struct fl_pt_walker *walker, const struct fl_pt_item *item)
{
	bool aborts = item->bits == FL_PT_TX_ABORTS;

	if (walker->at.node && item->value) {
		/* Under erratum BDM64, the branch just before an abort can have a wrong target. */
		if (aborts && walker->flow->trace->config.errata.bdm64)
			go_to(walker, item->value);
		run_to(walker, item->value);
	}
	walker->flow->flags = item->bits == FL_PT_TX_BEGINS ? FL_IN_TX : 0;
	walker->aborting = aborts && walker->at.node;
}

/* The items that mean the same whether tracing is on or off. */
static void take_state(struct fl_pt_walker *walker, const struct fl_pt_item *item)
{
	switch (item->type) {
	case FL_PT_ITEM_OVERFLOW:
		fl_pt_flow_gap(walker->flow, FL_PT_GAP_OVERFLOW, 0, 0);
		walker->at.node = NULL;
		walker->had_gap = true;
		set_time(walker, item->tsc);
		start_afresh(walker, item->value);
		break;
	case FL_PT_ITEM_MODE:
		take_mode(walker, item);
		break;
	case FL_PT_ITEM_TRANSACTION:
		take_transaction(walker, item);
		break;
	case FL_PT_ITEM_GUEST:
		give_up(walker, FL_PT_GAP_GUEST, 0);
		walker->depth = 0;
		break;
	case FL_PT_ITEM_BAD:
		give_up(walker, FL_PT_GAP_BAD_PACKET, item->value);
		break;
	case FL_PT_ITEM_NONSENSE:
		give_up(walker, FL_PT_GAP_MISMATCH, 0);
		break;
	default:
		if (walker->at.node && walker->segment->end.tracing)
			stop_at(walker, walker->segment->end.ip);
		walker->next = NULL;
	}
}

static inline void take_while_on(struct fl_pt_walker *walker, const struct fl_pt_item *item)
{
	if (item->type == FL_PT_ITEM_BITS) {
		take_bits(walker, item);
	} else if (item->type == FL_PT_ITEM_TARGET) {
		run_direct(walker);
		jump_to(walker, item->value, item->tsc);
	} else if (item->type == FL_PT_ITEM_SOURCE) {
		take_interrupt(walker, item);
	} else if (item->type == FL_PT_ITEM_STOP) {
		take_stop(walker, item);
	} else {
		stuck(walker);
	}
	/* The item that showed the code to be missing may also be the way out of it. */
	if (unlikely(walker->lost))
		take_while_lost(walker, item);
}

bool fl_pt_walker_run(struct fl_pt_walker *walker, size_t limit)
{
	while (walker->next && walker->flow->steps->count < limit) {
		const struct fl_pt_item *item;

		if (unlikely(walker->next >= walker->refill_at))
			refill(walker, walker->items.items + walker->items.count - walker->next);
		item = walker->next++;
		if (unlikely(item->type >= FL_PT_ITEM_OVERFLOW))
			take_state(walker, item);
		else if (unlikely(!walker->at.node))
			take_while_off(walker, item);
		else
			take_while_on(walker, item);
	}
	return !walker->next;
}
