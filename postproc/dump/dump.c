// SPDX-License-Identifier: GPL-2.0
#include "dump/dump.h"

#include "dump/pack.h"

#define NS_PER_MS 1000000ULL
#define MAX_DAMAGE_KEPT 8
#define MAX_STREAM_SIZE (1ULL << 29)

static void note_damage(struct fl_dump *dump, const struct fl_error *what)
{
	if (dump->damage_count++ < MAX_DAMAGE_KEPT)
		*fl_vec_push(&dump->damage) = *what;
}

static struct fl_dump_ring *ring_of(struct fl_dump *dump, u32 cpu)
{
	struct fl_dump_ring *ring = fl_map_get(&dump->rings_by_cpu, cpu, 0);

	if (!ring && (cpu < FL_MAX_CPUS || cpu == FL_NO_CPU)) {
		ring = fl_arena_alloc(&dump->arena, sizeof(*ring));
		ring->cpu = cpu;
		fl_map_put(&dump->rings_by_cpu, cpu, 0, ring);
		*fl_vec_push(&dump->rings) = ring;
	}
	return ring;
}

/* A structure may be longer than we know it, in a dump from a later release. */
static bool read_growing(struct fl_cursor *cur, void *out, size_t known_size, size_t size)
{
	const void *bytes = size < known_size ? NULL : fl_cursor_take(cur, size);

	if (bytes)
		memcpy(out, bytes, known_size);
	return bytes;
}

/* A structure that is repeated gives the size of what a later release has put after it. */
static bool skip_tail(struct fl_cursor *cur, u32 size)
{
	return fl_cursor_take(cur, size);
}

static bool read_info(struct fl_dump *dump, struct fl_cursor *cur)
{
	struct fl_info info;

	if (!read_growing(cur, &info, sizeof(info), fl_cursor_left(cur)) || !info.ticks_per_ms)
		return false;
	dump->info = info;
	return true;
}

static bool read_totals(struct fl_dump *dump, struct fl_cursor *cur)
{
	struct fl_cursor peek = *cur;
	struct fl_cpu_totals counts;
	u32 size;

	if (!fl_cursor_read(&peek, &size) ||
	    !read_growing(cur, &dump->totals, sizeof(dump->totals), size))
		return false;
	while (fl_cursor_read(cur, &counts)) {
		if (counts.cpu >= FL_MAX_CPUS || !skip_tail(cur, counts.reserved))
			return false;
		ring_of(dump, counts.cpu)->totals = counts;
	}
	return !fl_cursor_left(cur);
}

static bool read_file(struct fl_dump *dump, struct fl_cursor *cur)
{
	struct fl_file_info info;
	const char *path;

	if (!fl_cursor_read(cur, &info) || info.build_id_size > FL_MAX_BUILD_ID ||
	    !skip_tail(cur, info.reserved))
		return false;
	path = fl_cursor_take(cur, info.path_size);
	if (path)
		fl_file_add(&dump->file_maker, &dump->files, &info, path);
	return path;
}

/* What only a view of the PT trace reads. It can be gigabytes, so opening does not check it. */
static bool is_trace_stream(u32 stream)
{
	return stream == FL_STREAM_PERF_DATA || stream == FL_STREAM_KERNEL_TEXT ||
	       stream == FL_STREAM_ALL_KERNEL_SYMBOLS;
}

static bool read_payload(struct fl_dump *dump, const struct fl_chunk_ref *chunk,
			 struct fl_cursor *cur)
{
	const struct fl_chunk *header = &chunk->header;
	u64 offset;

	switch (header->type) {
	case FL_CHUNK_INFO:
		return read_info(dump, cur);
	case FL_CHUNK_TOTALS:
		return read_totals(dump, cur);
	case FL_CHUNK_FILES:
		while (fl_cursor_left(cur))
			if (!read_file(dump, cur))
				return false;
		return true;
	case FL_CHUNK_STREAM:
		if (header->last - header->first != fl_cursor_left(cur))
			return false;
		if (header->cpu < FL_STREAM_COUNT)
			*fl_vec_push(&dump->streams[header->cpu]) = *chunk;
		return true;
	case FL_CHUNK_TRAILER:
		return fl_cursor_read(cur, &offset) && offset == chunk->offset;
	default:
		return true;
	}
}

static enum fl_status index_chunk(struct fl_dump *dump, const struct fl_chunk_ref *chunk,
				  struct fl_buf *scratch, struct fl_error *err)
{
	struct fl_cursor cur = fl_cursor_over(NULL, 0, dump->source->name, chunk->offset);
	u16 type = chunk->header.type;

	if (type == FL_CHUNK_PAGES || type == FL_CHUNK_PACKED_PAGES ||
	    type == FL_CHUNK_SHAPED_PAGES) {
		struct fl_dump_ring *ring = ring_of(dump, chunk->header.cpu);

		if (!ring)
			return fl_cursor_fail(&cur, err, FL_E_LIMIT,
					      "pages of CPU %u; the limit is %u CPUs",
					      chunk->header.cpu, FL_MAX_CPUS);
		*fl_vec_push(&ring->chunks) = *chunk;
		return FL_OK;
	}
	if (type == FL_CHUNK_STREAM && is_trace_stream(chunk->header.cpu)) {
		*fl_vec_push(&dump->streams[chunk->header.cpu]) = *chunk;
		return FL_OK;
	}
	if (fl_chunk_load(dump->source, chunk, scratch, &cur, err))
		return FL_E_CORRUPT;
	if (read_payload(dump, chunk, &cur))
		return FL_OK;
	if (type == FL_CHUNK_TRAILER)
		return fl_cursor_fail(&cur, err, FL_E_CORRUPT,
				      "bytes have been added or removed before the trailer");
	return fl_cursor_fail(&cur, err, FL_E_CORRUPT, "a chunk of type %u is malformed", type);
}

static void index_chunks(struct fl_dump *dump)
{
	const struct fl_source *source = dump->source;
	u64 offset = sizeof(struct fl_dump_header);
	struct fl_chunk_ref chunk = {};
	struct fl_buf scratch = {};
	enum fl_status last = FL_OK;
	struct fl_error err;

	for (;;) {
		enum fl_status status = fl_chunk_next(source, &offset, &chunk, &err);

		if (status == FL_END)
			break;
		last = status ?: index_chunk(dump, &chunk, &scratch, &err);
		if (last)
			note_damage(dump, &err);
		fl_source_release(source, chunk.offset, offset - chunk.offset);
		/* What follows is another file, whose ids and times would be taken for ours. */
		if (!status && chunk.header.type == FL_CHUNK_TRAILER)
			break;
	}
	if (offset < source->size) {
		fl_fail(&err, FL_E_CORRUPT,
			"%s: offset 0x%llx: %llu bytes after the dump's end skipped", source->name,
			offset, source->size - offset);
		note_damage(dump, &err);
	} else if (!last && chunk.header.type != FL_CHUNK_TRAILER) {
		fl_fail(&err, FL_E_CORRUPT,
			"%s: offset 0x%zx: the dump is cut off, or is still being recorded",
			source->name, source->size);
		note_damage(dump, &err);
	}
	fl_buf_deinit(&scratch);
}

static int compare_rings(const void *a, const void *b)
{
	const struct fl_dump_ring *const *first = a, *const *second = b;

	return FL_COMPARE((*first)->cpu, (*second)->cpu);
}

enum fl_status fl_dump_init(struct fl_dump *dump, const struct fl_source *source,
			    struct fl_error *err)
{
	enum fl_status status = fl_dump_check_header(source, err);

	*dump = (struct fl_dump){ .source = source, .file_maker.context = source->context };
	if (status == FL_E_UNSUPPORTED)
		return status;
	if (status)
		note_damage(dump, err);
	index_chunks(dump);
	fl_vec_sort(&dump->rings, compare_rings);
	if (dump->info.ticks_per_ms)
		return FL_OK;
	if (!dump->damage.count)
		return fl_fail(err, FL_E_CORRUPT,
			       "%s: offset 0x%zx: the dump lacks its description", source->name,
			       sizeof(struct fl_dump_header));
	return fl_fail(err, FL_E_CORRUPT, "%s; without its clock, none of it can be read",
		       dump->damage.items[0].text);
}

void fl_dump_deinit(struct fl_dump *dump)
{
	fl_vec_for_each(ring, &dump->rings)
		fl_vec_deinit(&(*ring)->chunks);
	for (int i = 0; i < FL_STREAM_COUNT; i++)
		fl_vec_deinit(&dump->streams[i]);
	fl_vec_deinit(&dump->rings);
	fl_vec_deinit(&dump->damage);
	fl_map_deinit(&dump->files);
	fl_file_maker_deinit(&dump->file_maker);
	fl_map_deinit(&dump->rings_by_cpu);
	fl_arena_deinit(&dump->arena);
}

static enum fl_status load_piece(const struct fl_dump *dump, const struct fl_chunk_ref *chunk,
				 struct fl_buf *scratch, struct fl_cursor *piece,
				 struct fl_error *err)
{
	enum fl_status status = fl_chunk_load(dump->source, chunk, scratch, piece, err);

	if (!status && chunk->header.last - chunk->header.first != fl_cursor_left(piece))
		return fl_cursor_fail(piece, err, FL_E_CORRUPT, "a chunk of type %u is malformed",
				      FL_CHUNK_STREAM);
	return status;
}

void fl_dump_check_traces(const struct fl_dump *dump, struct fl_recording *recording)
{
	struct fl_buf scratch = {};
	struct fl_cursor piece;
	struct fl_error err;

	for (u32 stream = 0; stream < FL_STREAM_COUNT; stream++) {
		if (!is_trace_stream(stream))
			continue;
		fl_vec_for_each(chunk, &dump->streams[stream]) {
			if (load_piece(dump, chunk, &scratch, &piece, &err))
				fl_note_damage(recording, &err);
			fl_source_release(dump->source, chunk->offset, chunk->header.size);
		}
	}
	fl_buf_deinit(&scratch);
}

void fl_dump_read_stream(const struct fl_dump *dump, enum fl_stream stream, struct fl_buf *bytes)
{
	const bool was_parked = dump->source->parked;
	struct fl_buf scratch = {};
	struct fl_cursor piece;
	struct fl_error err;

	bytes->size = 0;
	if (fl_source_wake(dump->source, &err)) {
		fl_warn(dump->source->context, "%s", err.text);
		return;
	}
	fl_vec_for_each(chunk, &dump->streams[stream]) {
		if (chunk->header.first != bytes->size)
			break;
		if (load_piece(dump, chunk, &scratch, &piece, &err)) {
			fl_warn(dump->source->context, "%s", err.text);
			break;
		}
		if (chunk->header.last > MAX_STREAM_SIZE) {
			fl_warn(dump->source->context,
				"%s: offset 0x%llx: a stream is over the limit of %llu bytes; the "
				"rest of it is skipped",
				dump->source->name, chunk->offset, MAX_STREAM_SIZE);
			break;
		}
		fl_buf_add(bytes, piece.next, fl_cursor_left(&piece));
	}
	fl_buf_deinit(&scratch);
	if (was_parked)
		fl_source_park(dump->source);
}

static u64 ticks_at(const struct fl_info *info, u64 ns)
{
	unsigned __int128 ticks = (unsigned __int128)ns * info->ticks_per_ms / NS_PER_MS +
				  info->start_time;

	return FL_MIN(ticks, UINT64_MAX);
}

bool fl_dump_span_of(const struct fl_dump *dump, const struct fl_window *range, u64 *from,
		     u64 *until)
{
	/* Covers the rounding of the clock's scale, and records that are a little out of order. */
	const u64 slack_ns = NS_PER_MS + (range->from_ns >> 30);
	const u64 end = ticks_at(&dump->info, fl_add_saturating(range->until_ns, slack_ns));

	if (!range->until_ns || dump->info.flags & FL_RECORD_OVERWRITE)
		return false;
	*from = ticks_at(&dump->info, range->from_ns - FL_MIN(range->from_ns, slack_ns));
	*until = end;
	fl_vec_for_each(ring, &dump->rings) {
		fl_vec_for_each(chunk, &(*ring)->chunks) {
			const struct fl_chunk *header = &chunk->header;
			u32 reach_shift = FL_CHUNK_REACH(header->flags);
			u64 latest = reach_shift ? fl_add_saturating(end, 1ULL << reach_shift) :
						   UINT64_MAX;

			if (header->first <= latest)
				*until = FL_MAX(*until, FL_MIN(header->last, latest));
		}
	}
	return true;
}

enum fl_status fl_dump_load_pages(const struct fl_dump *dump, const struct fl_chunk_ref *chunk,
				  struct fl_page_store *store, struct fl_cursor *pages,
				  struct fl_error *err)
{
	enum fl_status status = fl_chunk_load(dump->source, chunk, &store->decompressed, pages,
					      err);

	if (status || chunk->header.type == FL_CHUNK_PAGES)
		return status;
	if (!(chunk->header.type == FL_CHUNK_SHAPED_PAGES ? fl_unpack :
							    fl_unpack_v1)(pages, &store->unpacked))
		return fl_cursor_fail(pages, err, FL_E_CORRUPT,
				      "packed pages are malformed; skipped");
	*pages = fl_cursor_over(store->unpacked.data, store->unpacked.size, pages->name,
				pages->origin);
	return FL_OK;
}

void fl_page_store_deinit(struct fl_page_store *store)
{
	fl_buf_deinit(&store->decompressed);
	fl_buf_deinit(&store->unpacked);
}
