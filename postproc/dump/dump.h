/* SPDX-License-Identifier: GPL-2.0 */
/* An opened dump: what it says of the recording as a whole, and where its pages are. */
#ifndef FL_DUMP_DUMP_H
#define FL_DUMP_DUMP_H

#include "base/arena.h"
#include "base/map.h"
#include "dump/chunk.h"
#include "dump/files.h"
#include "event/reader.h"

typedef FL_VEC(struct fl_chunk_ref) fl_chunk_list;

/* One CPU's share of a dump. */
struct fl_dump_ring {
	u32 cpu; /* FL_NO_CPU for what was still open */
	fl_chunk_list chunks;
	struct fl_cpu_totals totals; /* zeros if the dump lacks them */
};

struct fl_dump {
	const struct fl_source *source;
	struct fl_info info;
	struct fl_totals totals; /* its size is 0 if the dump lacks them */
	FL_VEC(struct fl_dump_ring *) rings; /* by CPU number */
	fl_chunk_list streams[FL_STREAM_COUNT];
	struct fl_map files; /* struct fl_file, by id */
	struct fl_file_maker file_maker;
	u64 damage_count;
	FL_VEC(struct fl_error) damage; /* the first few. Pages and traces are checked when read. */

	struct fl_map rings_by_cpu;
	struct fl_arena arena;
};

/* Fails only if nothing can be read. @source outlives @dump; deinit follows even a failure. */
enum fl_status fl_dump_init(struct fl_dump *dump, const struct fl_source *source,
			    struct fl_error *err);
void fl_dump_deinit(struct fl_dump *dump);

/* Replace @bytes with a stream, up to any piece that is damaged or missing. */
void fl_dump_read_stream(const struct fl_dump *dump, enum fl_stream stream, struct fl_buf *bytes);

/*
 * The ticks that hold everything which began in @range, with its parts. False if the whole dump
 * must be read, or if @range has no end: one of 0.
 */
bool fl_dump_span_of(const struct fl_dump *dump, const struct fl_window *range, u64 *from,
		     u64 *until);

/* Check the streams that opening passed over, and report each damaged chunk to @recording. */
void fl_dump_check_traces(const struct fl_dump *dump, struct fl_recording *recording);

/* Where fl_dump_load_pages() keeps what it has had to decode. All zeros is empty. */
struct fl_page_store {
	struct fl_buf decompressed;
	struct fl_buf unpacked;
};

/* The pages of one of a ring's chunks. They last until @store is used again. */
enum fl_status fl_dump_load_pages(const struct fl_dump *dump, const struct fl_chunk_ref *chunk,
				  struct fl_page_store *store, struct fl_cursor *pages,
				  struct fl_error *err);
void fl_page_store_deinit(struct fl_page_store *store);

#endif
