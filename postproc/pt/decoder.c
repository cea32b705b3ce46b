// SPDX-License-Identifier: GPL-2.0
#include "pt/decoder.h"

#include "pt/walker.h"

struct fl_pt_decoder {
	struct fl_pt_flow flow;
	struct fl_pt_walker walker;
	bool in_segment;
	struct fl_pt_segment segment;
	struct fl_buf joined; /* the slice, if it lies in several chunks */

	const u8 *rest; /* of the slice */
	size_t left;
	size_t beyond; /* what may be read after that */
	u64 position;
};

struct fl_pt_decoder *fl_pt_decoder_create(const struct fl_pt_code *code)
{
	struct fl_pt_decoder *decoder = fl_calloc(1, sizeof(*decoder));

	decoder->flow.trace = code->trace;
	decoder->flow.memory.code = code;
	decoder->walker.flow = &decoder->flow;
	decoder->walker.graph.memory = &decoder->flow.memory;
	return decoder;
}

void fl_pt_decoder_destroy(struct fl_pt_decoder *decoder)
{
	if (!decoder)
		return;
	fl_pt_walker_deinit(&decoder->walker);
	fl_buf_deinit(&decoder->joined);
	free(decoder);
}

void fl_pt_decoder_begin(struct fl_pt_decoder *decoder, const struct fl_pt_stream *stream,
			 const struct fl_pt_slice *slice)
{
	u64 end = slice->continued ? FL_MIN(slice->end + FL_PT_SYNC_ROOM, slice[1].end) :
				     slice->end;

	decoder->rest = fl_pt_stream_bytes(stream, slice->begin, end, &decoder->joined);
	decoder->left = slice->end - slice->begin;
	decoder->beyond = end - slice->end;
	decoder->position = slice->begin;
	decoder->flow.schedule = stream->schedule;
	decoder->flow.tsc = slice->tsc;
	decoder->flow.instructions = 0;
}

static void cut_segment(struct fl_pt_decoder *decoder)
{
	struct fl_pt_segment *segment = &decoder->segment;

	segment->bytes = decoder->rest;
	segment->size = fl_pt_segment_size(decoder->rest, decoder->left);
	segment->position = decoder->position;
	decoder->rest += segment->size;
	decoder->left -= segment->size;
	decoder->position += segment->size;
	segment->start = fl_pt_read_sync(segment->bytes, segment->size);
	segment->end = fl_pt_read_sync(decoder->rest, decoder->left + decoder->beyond);
}

static void begin_segment(struct fl_pt_decoder *decoder)
{
	const struct fl_pt_segment *segment = &decoder->segment;
	struct fl_pt_flow *flow = &decoder->flow;
	const struct fl_pt_trace *trace = flow->trace;

	cut_segment(decoder);
	if (trace->timed && segment->start.tsc != FL_UNKNOWN)
		flow->tsc = fl_pt_widen_tsc(segment->start.tsc, flow->tsc);
	fl_pt_walker_begin(&decoder->walker, segment);
}

bool fl_pt_decoder_run(struct fl_pt_decoder *decoder, struct fl_pt_steps *steps, size_t limit)
{
	decoder->flow.steps = steps;
	while (decoder->in_segment || decoder->left) {
		if (!decoder->in_segment)
			begin_segment(decoder);
		decoder->in_segment = !fl_pt_walker_run(&decoder->walker, limit);
		if (decoder->in_segment)
			return false;
	}
	return true;
}
