// SPDX-License-Identifier: GPL-2.0
#include "pt/decoder.h"

#include "pt/flow.h"
#include "pt/packets.h"
#include "pt/resume.h"

/* No code makes this many branches on the strength of one packet, unless it loops for ever. */
#define STEPS_PER_PACKET 1024

/*
 * A slice is decoded a segment at a time, from one PSB to the next. The next one's header is
 * decoded too, as it says how far the code ran after the last packet.
 */
struct fl_pt_decoder {
	struct fl_pt_flow flow;
	struct pt_config config;
	struct fl_buf joined; /* the slice, if it lies in several chunks */
	struct fl_buf writable; /* the segment, if it has to be changed */

	const u8 *slice;
	u64 slice_position;
	size_t slice_size;
	size_t slice_room; /* with what may be read after it */
	size_t next_segment;

	u8 *segment;
	size_t segment_size;
	size_t segment_room; /* with the next header */
	u64 segment_position;
	size_t next_overflow;
	struct fl_pt_resume resume; /* in use if it has a decoder */
	int status;
	u64 watched_offset; /* where the decoder stood ... */
	size_t watched_steps; /* ... this many steps ago */
};

struct fl_pt_decoder *fl_pt_decoder_create(const struct fl_pt_code *code)
{
	struct fl_pt_decoder *decoder = fl_calloc(1, sizeof(*decoder));
	struct pt_config *config = &decoder->config;

	decoder->flow.trace = code->trace;
	decoder->flow.memory.code = code;
	*config = code->trace->config;
	config->size = sizeof(*config);
	config->flags.variant.block.end_on_call = 1;
	config->flags.variant.block.end_on_jump = 1;
	config->flags.variant.block.enable_tick_events = code->trace->timed;
	/* fl_pt_read_sync() allows for it on any CPU, and the two must agree. */
	config->errata.bdm70 = 1;
	return decoder;
}

static void stop_blocks(struct fl_pt_decoder *decoder)
{
	pt_blk_free_decoder(decoder->flow.blocks);
	decoder->flow.blocks = NULL;
}

void fl_pt_decoder_destroy(struct fl_pt_decoder *decoder)
{
	if (!decoder)
		return;
	stop_blocks(decoder);
	fl_pt_resume_deinit(&decoder->resume);
	fl_pt_memory_deinit(&decoder->flow.memory);
	fl_buf_deinit(&decoder->joined);
	fl_buf_deinit(&decoder->writable);
	free(decoder);
}

void fl_pt_decoder_begin(struct fl_pt_decoder *decoder, const struct fl_pt_stream *stream,
			 const struct fl_pt_slice *slice)
{
	u64 end = slice->continued ? FL_MIN(slice->end + FL_PT_SYNC_ROOM, slice[1].end) :
				     slice->end;

	stop_blocks(decoder);
	fl_pt_memory_trim(&decoder->flow.memory);
	decoder->slice = fl_pt_stream_bytes(stream, slice->begin, end, &decoder->joined);
	decoder->slice_position = slice->begin;
	decoder->slice_size = slice->end - slice->begin;
	decoder->slice_room = end - slice->begin;
	decoder->next_segment = 0;
	decoder->flow.schedule = stream->schedule;
	decoder->flow.tsc = slice->tsc;
	decoder->flow.instructions = 0;
}

/* How far into the segment libipt has read. */
static size_t offset_in_segment(const struct fl_pt_decoder *decoder)
{
	uint64_t offset = 0;

	pt_blk_get_offset(decoder->flow.blocks, &offset);
	return decoder->config.begin + offset - decoder->segment;
}

static u64 time_of(const struct fl_pt_flow *flow, u64 low_bits)
{
	return flow->trace->timed && low_bits != FL_UNKNOWN ? fl_pt_widen_tsc(low_bits, flow->tsc) :
							      flow->tsc;
}

static void start_blocks(struct fl_pt_decoder *decoder, u8 *psb, u64 ip, u64 tsc, size_t offset)
{
	struct fl_pt_flow *flow = &decoder->flow;

	decoder->config.begin = psb;
	decoder->config.end = decoder->segment + decoder->segment_room;
	flow->blocks = pt_blk_alloc_decoder(&decoder->config);
	flow->tsc = time_of(flow, tsc);
	fl_pt_flow_begin(flow, ip);
	decoder->status = pt_blk_sync_set(flow->blocks, 0);
	if (!offset || offset > decoder->next_overflow)
		decoder->next_overflow = fl_pt_find_overflow(decoder->segment,
							     decoder->segment_size, offset);
	decoder->watched_offset = FL_UNKNOWN;
	decoder->watched_steps = 0;
}

static void make_writable(struct fl_pt_decoder *decoder)
{
	struct fl_buf *copy = &decoder->writable;

	if (copy->size)
		return;
	fl_buf_reserve(copy, FL_PT_RESUME_HEADROOM + decoder->segment_room);
	copy->size = FL_PT_RESUME_HEADROOM;
	fl_buf_add(copy, decoder->segment, decoder->segment_room);
	decoder->segment = copy->data + FL_PT_RESUME_HEADROOM;
}

static void start_segment(struct fl_pt_decoder *decoder)
{
	size_t begin = decoder->next_segment, left = decoder->slice_size - begin;
	size_t room = decoder->slice_room - begin;
	const u8 *psb = decoder->slice + begin;
	size_t size = fl_pt_segment_size(psb, left);
	struct fl_pt_sync next = fl_pt_read_sync(psb + size, room - size);
	struct fl_pt_sync sync = fl_pt_read_sync(psb, size);

	fl_pt_resume_deinit(&decoder->resume);
	decoder->writable.size = 0;
	decoder->next_segment += size;
	decoder->segment = (u8 *)psb;
	decoder->segment_size = size;
	decoder->segment_room = size + (next.tracing ? next.size : 0);
	decoder->segment_position = decoder->slice_position + begin;
	if (decoder->flow.trace->foreign_packets) {
		make_writable(decoder);
		fl_pt_blank_foreign_packets(decoder->segment, size);
	}
	start_blocks(decoder, decoder->segment, sync.tracing ? sync.ip : 0, sync.tsc, 0);
}

/* Go on at the next branch into code that we have, if the segment holds one. */
static void resume_after(struct fl_pt_decoder *decoder, size_t offset)
{
	struct fl_pt_resume *resume = &decoder->resume;
	struct fl_pt_flow *flow = &decoder->flow;

	if (!resume->decoder) {
		make_writable(decoder);
		decoder->config.begin = decoder->segment;
		decoder->config.end = decoder->segment + decoder->segment_size;
		fl_pt_resume_init(resume, &decoder->config);
	}
	while (fl_pt_resume_next(resume, offset)) {
		if (fl_pt_flow_has_code(flow, resume->ip, time_of(flow, resume->tsc))) {
			start_blocks(decoder, fl_pt_resume_write_sync(resume), resume->ip,
				     resume->tsc, resume->offset);
			return;
		}
	}
}

static void give_up(struct fl_pt_decoder *decoder, enum fl_pt_gap why)
{
	size_t offset = offset_in_segment(decoder);

	/* A made-up sync point can begin before the segment does. */
	if (offset > decoder->segment_room)
		offset = 0;
	stop_blocks(decoder);
	fl_pt_flow_gap(&decoder->flow, why, decoder->segment_position + offset);
	if (why == FL_PT_GAP_NO_CODE || why == FL_PT_GAP_NO_CALLER || why == FL_PT_GAP_GUEST)
		resume_after(decoder, offset);
}

/* An empty block, or one that is ignored, still says where the last branch went. */
static void peek(struct fl_pt_decoder *decoder)
{
	struct pt_block block;

	if (!decoder->flow.waiting)
		return;
	pt_blk_next(decoder->flow.blocks, &block, sizeof(block));
	fl_pt_flow_arrive(&decoder->flow, block.ip);
}

static void end_segment(struct fl_pt_decoder *decoder)
{
	/* libipt reports an overflow only once it has seen what follows. */
	if (decoder->next_overflow < decoder->segment_size)
		give_up(decoder, FL_PT_GAP_OVERFLOW);
	else
		stop_blocks(decoder);
}

static void fail(struct fl_pt_decoder *decoder)
{
	int error = -decoder->status;

	/* After an overflow, tracing can be on at the next header without having been turned on. */
	if (error == pte_eos ||
	    (!decoder->flow.tracing && offset_in_segment(decoder) == decoder->segment_room &&
	     decoder->segment_room > decoder->segment_size))
		end_segment(decoder);
	else if (error == pte_nomap)
		give_up(decoder, FL_PT_GAP_NO_CODE);
	else if (error == pte_retstack_empty && decoder->resume.decoder)
		give_up(decoder, FL_PT_GAP_NO_CALLER);
	else if (error == pte_bad_opc || error == pte_bad_packet)
		give_up(decoder, FL_PT_GAP_BAD_PACKET);
	else
		give_up(decoder, FL_PT_GAP_MISMATCH);
}

static bool enters_guest(const struct pt_event *event)
{
	return (event->type == ptev_paging && event->variant.paging.non_root) ||
	       (event->type == ptev_async_paging && event->variant.async_paging.non_root);
}

static void take_event(struct fl_pt_decoder *decoder)
{
	struct pt_event event = { .type = ptev_tick };

	/* An overflow moves the decoder, and does not say from where. */
	if (unlikely(decoder->next_overflow < decoder->segment_size) &&
	    offset_in_segment(decoder) > decoder->next_overflow)
		peek(decoder);
	decoder->status = pt_blk_event(decoder->flow.blocks, &event, sizeof(event));
	fl_pt_flow_event(&decoder->flow, &event);
	if (event.type == ptev_overflow)
		decoder->next_overflow = fl_pt_find_overflow(
			decoder->segment, decoder->segment_size, decoder->next_overflow + 2);
	else if (enters_guest(&event))
		give_up(decoder, FL_PT_GAP_GUEST);
}

static void watch_for_endless_loop(struct fl_pt_decoder *decoder)
{
	size_t offset = offset_in_segment(decoder);

	decoder->watched_steps = 0;
	if (offset == decoder->watched_offset)
		decoder->status = -pte_bad_query;
	decoder->watched_offset = offset;
}

static void take_block(struct fl_pt_decoder *decoder)
{
	struct fl_pt_flow *flow = &decoder->flow;
	struct pt_block block;

	decoder->status = pt_blk_next(flow->blocks, &block, sizeof(block));
	/* With no instruction to show, the decoder may not have moved past the branch yet. */
	if (likely(block.ninsn || decoder->status < 0))
		fl_pt_flow_arrive(flow, block.ip);
	if (unlikely(decoder->status < 0)) {
		flow->instructions += block.ninsn;
		return;
	}
	fl_pt_flow_block(flow, &block);
	if ((block.iclass == ptic_jump || block.iclass == ptic_call) &&
	    unlikely(++decoder->watched_steps == STEPS_PER_PACKET))
		watch_for_endless_loop(decoder);
}

bool fl_pt_decoder_run(struct fl_pt_decoder *decoder, struct fl_pt_steps *steps, size_t limit)
{
	decoder->flow.steps = steps;
	while (steps->count < limit) {
		if (unlikely(!decoder->flow.blocks)) {
			if (decoder->next_segment == decoder->slice_size)
				return true;
			start_segment(decoder);
		} else if (unlikely(decoder->status < 0)) {
			fail(decoder);
		} else if (decoder->status & pts_event_pending) {
			take_event(decoder);
		} else if (unlikely(decoder->status & pts_eos)) {
			peek(decoder);
			end_segment(decoder);
		} else {
			take_block(decoder);
		}
	}
	return false;
}
