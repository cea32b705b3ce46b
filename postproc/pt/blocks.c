// SPDX-License-Identifier: GPL-2.0
#include "pt/blocks.h"

#include "pt/opcodes.h"

#define SHORT_CONDITIONAL 2
#define DIRECT_CALL_SIZE 5
#define OVF_SIZE 2
/* No code makes this many branches on the strength of one packet, unless it loops for ever. */
#define BRANCHES_PER_PACKET 1024

static void restart(struct fl_pt_blocks *blocks, u64 ip)
{
	blocks->tracing = ip;
	blocks->last_ip = ip;
	blocks->waiting = FL_BRANCH_NONE;
	blocks->aborting = blocks->straying = false;
	fl_pt_flow_begin(blocks->flow, ip);
}

void fl_pt_blocks_begin(struct fl_pt_blocks *blocks, const struct fl_pt_segment *segment)
{
	struct fl_pt_flow *flow = blocks->flow;
	struct pt_config config = flow->trace->config;

	config.size = sizeof(config);
	config.begin = (u8 *)segment->bytes;
	config.end = config.begin + segment->size + (segment->end.tracing ? segment->end.size : 0);
	config.flags.variant.block.end_on_call = 1;
	config.flags.variant.block.end_on_jump = 1;
	config.flags.variant.block.enable_tick_events = flow->trace->timed;
	/* fl_pt_read_sync() allows for it on any CPU, and the two must agree. */
	config.errata.bdm70 = 1;
	fl_pt_memory_trim(&flow->memory);
	*blocks = (struct fl_pt_blocks){
		.flow = flow,
		.segment = segment,
		.decoder = pt_blk_alloc_decoder(&config),
		.next_overflow = fl_pt_find_overflow(segment->bytes, segment->size, 0),
	};
	restart(blocks, segment->start.tracing ? segment->start.ip : 0);
	blocks->status = pt_blk_sync_set(blocks->decoder, 0);
}

void fl_pt_blocks_deinit(struct fl_pt_blocks *blocks)
{
	pt_blk_free_decoder(blocks->decoder);
	blocks->decoder = NULL;
}

/* How far into the segment libipt has read. */
static size_t offset_of(const struct fl_pt_blocks *blocks)
{
	uint64_t offset = 0;

	pt_blk_get_offset(blocks->decoder, &offset);
	return offset;
}

static int next_block(struct fl_pt_blocks *blocks, struct pt_block *block)
{
	pt_blk_set_image(blocks->decoder, fl_pt_memory_image(&blocks->flow->memory));
	return pt_blk_next(blocks->decoder, block, sizeof(*block));
}

static bool was_taken(struct fl_pt_blocks *blocks, u64 to)
{
	u64 distance = to - blocks->last_ip;
	const u8 *code;
	size_t size;

	if (distance == SHORT_CONDITIONAL)
		return false;
	if (distance > pt_max_insn_size)
		return true;
	code = fl_pt_memory_read(&blocks->flow->memory, blocks->last_ip, &size);
	return !code || fl_pt_conditional_size(code, size, blocks->long_mode) != distance;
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
static bool leaves_filter(const struct fl_pt_flow *flow, enum fl_branch_kind kind, u64 from, u64 to)
{
	return flow->trace->filters.count && (kind == FL_BRANCH_CALL || kind == FL_BRANCH_JUMP) &&
	       !in_filter(flow, to) && in_filter(flow, from);
}

/* The decoder stands at @ip. */
static void arrive(struct fl_pt_blocks *blocks, u64 ip)
{
	enum fl_branch_kind kind = blocks->waiting;
	u64 from = blocks->last_ip;

	blocks->waiting = FL_BRANCH_NONE;
	if (!kind || (blocks->conditional && !was_taken(blocks, ip)))
		return;
	/* A call of the next instruction only fetches its address, and never returns. */
	if (kind == FL_BRANCH_CALL && ip == from + DIRECT_CALL_SIZE)
		kind = FL_BRANCH_JUMP;
	blocks->straying = leaves_filter(blocks->flow, kind, from, ip);
	if (blocks->straying)
		fl_pt_flow_add(blocks->flow, kind, FL_TRACE_END, from, ip, true);
	else
		fl_pt_flow_branch(blocks->flow, kind, from, ip);
}

/* An empty block, or one that is ignored, still says where the last branch went. */
static void peek(struct fl_pt_blocks *blocks)
{
	struct pt_block block;

	if (!blocks->waiting)
		return;
	next_block(blocks, &block);
	arrive(blocks, block.ip);
}

static enum fl_branch_kind kind_of(struct fl_pt_blocks *blocks, const struct pt_block *block)
{
	size_t size = block->size;
	const u8 *code = block->raw;

	switch (block->iclass) {
	case ptic_cond_jump:
	case ptic_jump:
		return FL_BRANCH_JUMP;
	case ptic_call:
		return FL_BRANCH_CALL;
	case ptic_return:
		return FL_BRANCH_RETURN;
	case ptic_other:
	case ptic_ptwrite:
		return FL_BRANCH_NONE;
	default: /* libipt's cache does not keep the class of an indirect jump or far transfer */
		if (!block->truncated)
			code = fl_pt_memory_read(&blocks->flow->memory, block->end_ip, &size);
		return code ? fl_pt_far_branch_kind(code, size, blocks->long_mode) : FL_BRANCH_NONE;
	}
}

static void watch_for_endless_loop(struct fl_pt_blocks *blocks)
{
	if (++blocks->watched_branches < BRANCHES_PER_PACKET)
		return;
	if (offset_of(blocks) == blocks->watched_offset)
		blocks->status = -pte_bad_query;
	blocks->watched_offset = offset_of(blocks);
	blocks->watched_branches = 0;
}

static void take_block(struct fl_pt_blocks *blocks)
{
	struct pt_block block;

	/* The block may be user code, and is decoded before we hear where it lies. */
	if (blocks->waiting == FL_BRANCH_SYSRET || blocks->waiting == FL_BRANCH_IRET)
		fl_pt_flow_expect_user(blocks->flow);
	blocks->status = next_block(blocks, &block);
	/* With no instruction to show, the decoder may not have moved past the branch yet. */
	if (block.ninsn || blocks->status < 0)
		arrive(blocks, block.ip);
	if (block.iclass == ptic_jump || block.iclass == ptic_call)
		watch_for_endless_loop(blocks);
	if (!block.ninsn || !blocks->tracing || blocks->straying)
		return;
	blocks->flow->instructions += block.ninsn;
	blocks->last_ip = block.end_ip;
	blocks->long_mode = block.mode == ptem_64bit;
	blocks->conditional = block.iclass == ptic_cond_jump;
	blocks->waiting = kind_of(blocks, &block);
}

static void give_up(struct fl_pt_blocks *blocks, enum fl_pt_gap why)
{
	fl_pt_flow_gap(blocks->flow, why, blocks->flow->memory.missed,
		       blocks->segment->position + offset_of(blocks));
	fl_pt_blocks_deinit(blocks);
}

static void set_time(struct fl_pt_blocks *blocks, const struct pt_event *event)
{
	struct fl_pt_flow *flow = blocks->flow;

	if (!event->has_tsc || !flow->trace->timed)
		return;
	flow->tsc = fl_pt_widen_tsc(event->tsc, flow->tsc);
	if (flow->tsc >= flow->next_change)
		fl_pt_flow_catch_up(flow, blocks->last_ip);
}

static void end_tracing(struct fl_pt_blocks *blocks, enum fl_branch_kind kind, u64 from, u64 to)
{
	fl_pt_flow_add(blocks->flow, kind, FL_TRACE_END, from, to, !blocks->straying);
	blocks->waiting = FL_BRANCH_NONE;
	blocks->tracing = blocks->straying = blocks->aborting = false;
}

/* Where the decoder stands when it reports @event, if the event says; or else 0. */
static u64 event_ip(const struct pt_event *event)
{
	if (event->type == ptev_async_branch)
		return event->variant.async_branch.from;
	if (event->type == ptev_async_disabled)
		return event->variant.async_disabled.at;
	if (event->ip_suppressed)
		return 0;
	if (event->type == ptev_exec_mode && event->status_update)
		return event->variant.exec_mode.ip;
	return event->type == ptev_tsx ? event->variant.tsx.ip : 0;
}

static void apply_event(struct fl_pt_blocks *blocks, const struct pt_event *event, u64 ip)
{
	const struct fl_pt_segment *segment = blocks->segment;
	struct fl_pt_flow *flow = blocks->flow;
	bool has_ip = !event->ip_suppressed;

	switch (event->type) {
	case ptev_enabled:
		blocks->tracing = true;
		blocks->last_ip = event->variant.enabled.ip;
		fl_pt_flow_start_tracing(flow, blocks->last_ip);
		break;
	case ptev_disabled:
		end_tracing(blocks, blocks->waiting, blocks->last_ip,
			    has_ip ? event->variant.disabled.ip : 0);
		break;
	case ptev_async_disabled:
		end_tracing(blocks, blocks->aborting ? FL_BRANCH_TX_ABORT : FL_BRANCH_ASYNC, ip,
			    has_ip ? event->variant.async_disabled.ip : 0);
		break;
	case ptev_async_branch:
		blocks->last_ip = event->variant.async_branch.to;
		fl_pt_flow_add(flow, blocks->aborting ? FL_BRANCH_TX_ABORT : FL_BRANCH_INTERRUPT, 0,
			       ip, blocks->last_ip, true);
		blocks->aborting = false;
		break;
	case ptev_tsx:
		flow->flags = event->variant.tsx.speculative ? FL_IN_TX : 0;
		blocks->aborting = event->variant.tsx.aborted && !event->status_update;
		break;
	case ptev_overflow:
		blocks->next_overflow = fl_pt_find_overflow(segment->bytes, segment->size,
							    blocks->next_overflow + OVF_SIZE);
		restart(blocks, has_ip ? event->variant.overflow.ip : 0);
		break;
	case ptev_paging:
	case ptev_async_paging:
		if (event->variant.paging.non_root)
			give_up(blocks, FL_PT_GAP_GUEST);
		break;
	default:
		break;
	}
}

static void take_event(struct fl_pt_blocks *blocks)
{
	struct pt_event event = { .type = ptev_tick };
	u64 ip;

	/* An overflow moves the decoder, and does not say from where. */
	if (blocks->next_overflow < blocks->segment->size &&
	    offset_of(blocks) > blocks->next_overflow)
		peek(blocks);
	blocks->status = pt_blk_event(blocks->decoder, &event, sizeof(event));
	ip = event_ip(&event);
	if (ip)
		arrive(blocks, ip);
	if (event.type == ptev_overflow)
		fl_pt_flow_gap(blocks->flow, FL_PT_GAP_OVERFLOW, 0, 0);
	set_time(blocks, &event);
	apply_event(blocks, &event, ip);
}

static void end_segment(struct fl_pt_blocks *blocks)
{
	/* libipt reports an overflow only once it has seen what follows. */
	if (blocks->next_overflow < blocks->segment->size)
		give_up(blocks, FL_PT_GAP_OVERFLOW);
	else
		fl_pt_blocks_deinit(blocks);
}

static void fail(struct fl_pt_blocks *blocks)
{
	int error = -blocks->status;

	/* After an overflow, tracing can be on at the next header without having been turned on. */
	if (error == pte_eos || (!blocks->tracing && offset_of(blocks) > blocks->segment->size))
		end_segment(blocks);
	else if (error == pte_nomap)
		give_up(blocks, FL_PT_GAP_NO_CODE);
	else if (error == pte_bad_opc || error == pte_bad_packet)
		give_up(blocks, FL_PT_GAP_BAD_PACKET);
	else
		give_up(blocks, FL_PT_GAP_MISMATCH);
}

bool fl_pt_blocks_run(struct fl_pt_blocks *blocks, size_t limit)
{
	while (blocks->decoder && blocks->flow->steps->count < limit) {
		if (blocks->status < 0) {
			fail(blocks);
		} else if (blocks->status & pts_event_pending) {
			take_event(blocks);
		} else if (blocks->status & pts_eos) {
			peek(blocks);
			end_segment(blocks);
		} else {
			take_block(blocks);
		}
	}
	return !blocks->decoder;
}
