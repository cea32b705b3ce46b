// SPDX-License-Identifier: GPL-2.0
#include "pt/stream.h"

#include "base/context.h"
#include "pt/packets.h"

/* A little under perf's usual distance between sync points, so that each begins a slice. */
#define MIN_SLICE (12U << 10)
#define SEARCH_STEP (8U << 10)
#define RELEASE_STEP (4U << 20)
#define MAX_PADDING 7
/* Bounds the search for a repeat when every sync point looks alike. */
#define MAX_REPEAT_CANDIDATES 4096

static void drop_front(struct fl_pt_chunk *chunk, u64 size)
{
	chunk->data += size;
	chunk->size -= size;
	chunk->offset += size;
}

static u64 size_without_padding(const struct fl_pt_chunk *chunk)
{
	u64 size = chunk->size;

	while (size && chunk->size - size < MAX_PADDING && !chunk->data[size - 1])
		size--;
	return size;
}

static u64 last_psb(const u8 *data, u64 size)
{
	u64 last = size;

	for (u64 at = 0; (at += fl_pt_find_psb(data + at, size - at)) < size; at += FL_PT_PSB_SIZE)
		last = at;
	return last;
}

/*
 * A snapshot holds the whole buffer, so it may repeat the end of the one before. If all of that
 * from its last sync point on is found again, cut both so that they meet there.
 */
static bool splice_snapshots(struct fl_pt_chunk *old, struct fl_pt_chunk *new)
{
	u64 size = size_without_padding(old), tail = last_psb(old->data, size), at = 0;

	for (int tried = 0; tail < size && tried < MAX_REPEAT_CANDIDATES; tried++) {
		at += fl_pt_find_psb(new->data + at, new->size - at);
		if (new->size - at < size - tail)
			break;
		if (!memcmp(old->data + tail, new->data + at, size - tail)) {
			old->size = tail;
			drop_front(new, at);
			return true;
		}
		at += FL_PT_PSB_SIZE;
	}
	return false;
}

static enum fl_pt_break join(struct fl_pt_chunk *old, struct fl_pt_chunk *new, bool snapshots)
{
	u64 distance = new->offset - old->offset;
	bool adjacent = distance <= old->size && distance >= size_without_padding(old);

	if (snapshots && splice_snapshots(old, new))
		return FL_PT_JOINED;
	/* A buffer that has wrapped gives offsets within itself, which say nothing of order. */
	if (snapshots && (!adjacent || new->size >= old->offset + old->size))
		return FL_PT_BREAK_SNAPSHOT;
	if (adjacent)
		old->size = distance;
	return new->offset > old->offset + old->size ? FL_PT_BREAK_LOST : FL_PT_JOINED;
}

static int by_value(const void *a, const void *b)
{
	return FL_COMPARE(*(const u64 *)a, *(const u64 *)b);
}

static void split_at_losses(struct fl_pt_stream *stream)
{
	typeof(stream->chunks) split = {};
	size_t next = 0;

	fl_vec_sort(&stream->losses, by_value);
	fl_vec_for_each(chunk, &stream->chunks) {
		for (; next < stream->losses.count; next++) {
			u64 loss = stream->losses.items[next];
			u64 size = loss > chunk->offset ? loss - chunk->offset : 0;

			if (size >= chunk->size)
				break;
			if (size) {
				*fl_vec_push(&split) = *chunk;
				split.items[split.count - 1].size = size;
				drop_front(chunk, size);
			}
			chunk->before = FL_PT_BREAK_LOST;
		}
		*fl_vec_push(&split) = *chunk;
	}
	if (next < stream->losses.count)
		stream->after = FL_PT_BREAK_LOST;
	fl_vec_deinit(&stream->chunks);
	stream->chunks = split;
}

void fl_pt_stream_join(struct fl_pt_stream *stream, bool snapshots)
{
	for (size_t i = 1; i < stream->chunks.count; i++) {
		struct fl_pt_chunk *chunk = &stream->chunks.items[i];

		chunk->before = join(chunk - 1, chunk, snapshots);
	}
	if (!snapshots)
		split_at_losses(stream);
	fl_vec_for_each(chunk, &stream->chunks) {
		chunk->position = stream->size;
		stream->size += chunk->size;
	}
}

static const struct fl_pt_chunk *chunk_at(const struct fl_pt_stream *stream, u64 position)
{
	return &stream->chunks.items[fl_perf_last_at(&stream->chunks, position, position)];
}

const u8 *fl_pt_stream_bytes(const struct fl_pt_stream *stream, u64 begin, u64 end,
			     struct fl_buf *scratch)
{
	const struct fl_pt_chunk *chunk = chunk_at(stream, begin);

	if (end <= chunk->position + chunk->size)
		return chunk->data + (begin - chunk->position);
	for (scratch->size = 0; begin < end; chunk++) {
		u64 size = FL_MIN(end, chunk->position + chunk->size) - begin;

		fl_buf_add(scratch, chunk->data + (begin - chunk->position), size);
		begin += size;
	}
	return scratch->data;
}

u64 fl_pt_stream_file_offset(const struct fl_pt_stream *stream, const struct fl_source *source,
			     u64 position)
{
	const struct fl_pt_chunk *chunk = chunk_at(stream, position);
	u64 offset = (uintptr_t)chunk->data - (uintptr_t)source->data;

	return offset < source->size ? offset + position - chunk->position : FL_UNKNOWN;
}

void fl_pt_stream_release(const struct fl_pt_stream *stream, const struct fl_source *source,
			  u64 begin, u64 end)
{
	while (begin < end) {
		const struct fl_pt_chunk *chunk = chunk_at(stream, begin);
		u64 size = FL_MIN(end, chunk->position + chunk->size) - begin;

		fl_source_release(source, fl_pt_stream_file_offset(stream, source, begin), size);
		begin += size;
	}
}

struct slicer {
	struct fl_pt_stream *stream;
	const struct fl_source *source;
	struct fl_buf scratch;
	u64 released;
	u64 tsc;
	enum fl_pt_break pending; /* what the next slice comes after */
	bool snapshots;
};

/* The position of the first PSB in [@from, @end), or @end. */
static u64 next_psb(struct slicer *slicer, u64 from, u64 end)
{
	for (; from < end; from += SEARCH_STEP) {
		u64 size = FL_MIN(end - from, SEARCH_STEP + FL_PT_SYNC_ROOM);
		const u8 *bytes = fl_pt_stream_bytes(slicer->stream, from, from + size,
						     &slicer->scratch);
		size_t at = fl_pt_find_psb(bytes, size);

		if (at < FL_MIN(size, SEARCH_STEP))
			return from + at;
	}
	return end;
}

static void read_time(struct slicer *slicer, u64 psb, u64 end)
{
	u64 size = FL_MIN(end - psb, FL_PT_SYNC_ROOM);
	const u8 *bytes = fl_pt_stream_bytes(slicer->stream, psb, psb + size, &slicer->scratch);
	u64 tsc = fl_pt_read_sync(bytes, size).tsc;

	if (tsc != FL_UNKNOWN)
		slicer->tsc = fl_pt_widen_tsc(tsc, chunk_at(slicer->stream, psb)->reference);
}

/* The clocks run while nothing is traced, so a buffer can begin with their packets. */
static bool is_only_timing(struct slicer *slicer, u64 begin, u64 end)
{
	for (u64 skipped = 1; begin < end && skipped; begin += skipped) {
		u64 size = FL_MIN(end - begin, SEARCH_STEP);
		const u8 *bytes = fl_pt_stream_bytes(slicer->stream, begin, begin + size,
						     &slicer->scratch);

		skipped = fl_pt_skip_timing(bytes, size);
	}
	return begin == end;
}

/* Slice a stretch that has no break in it. */
static void slice_run(struct slicer *slicer, u64 begin, u64 end)
{
	struct fl_pt_stream *stream = slicer->stream;
	u64 at = next_psb(slicer, begin, end);

	if (!slicer->pending && (!slicer->snapshots || at == end) &&
	    !is_only_timing(slicer, begin, at))
		slicer->pending = FL_PT_BREAK_NO_SYNC;
	while (at < end) {
		u64 next = next_psb(slicer, at + MIN_SLICE, end);

		read_time(slicer, at, end);
		*fl_vec_push(&stream->slices) = (struct fl_pt_slice){ at, next, slicer->tsc,
								      slicer->pending, next < end };
		slicer->pending = FL_PT_JOINED;
		at = next;
		if (at - slicer->released > RELEASE_STEP) {
			fl_pt_stream_release(stream, slicer->source, slicer->released, at);
			slicer->released = at;
			fl_progress(slicer->source->context, "%s: finding sync points",
				    slicer->source->name);
		}
	}
}

/*
 * Make the times rise. One that leaps past both of the next two is corrupt, and would otherwise
 * hold the clock still for the rest of the trace.
 */
static void order_times(struct fl_pt_stream *stream)
{
	struct fl_pt_slice *slices = stream->slices.items;
	size_t count = stream->slices.count;
	u64 floor = 0;

	for (size_t i = 0; i < count && !floor; i++)
		floor = slices[i].tsc;
	for (size_t i = 0; i < count; i++) {
		bool leaps = i + 2 < count && slices[i].tsc > slices[i + 1].tsc &&
			     slices[i].tsc > slices[i + 2].tsc;

		if (leaps && !i)
			floor = slices[1].tsc;
		if (!leaps)
			floor = FL_MAX(floor, slices[i].tsc);
		slices[i].tsc = floor;
	}
}

bool fl_pt_stream_slice(struct fl_pt_stream *stream, const struct fl_source *source, bool snapshots)
{
	struct slicer slicer = { .stream = stream, .source = source, .snapshots = snapshots };
	u64 begin = 0;

	fl_vec_for_each(chunk, &stream->chunks) {
		if (chunk->before) {
			slice_run(&slicer, begin, chunk->position);
			slicer.pending = chunk->before;
			begin = chunk->position;
		}
	}
	slice_run(&slicer, begin, stream->size);
	stream->after = stream->after ?: slicer.pending;
	order_times(stream);
	fl_buf_deinit(&slicer.scratch);
	return slicer.tsc;
}

void fl_pt_stream_deinit(struct fl_pt_stream *stream)
{
	fl_vec_deinit(&stream->chunks);
	fl_vec_deinit(&stream->losses);
	fl_vec_deinit(&stream->slices);
	fl_vec_deinit(&stream->sole_task.turns);
}
