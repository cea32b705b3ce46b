/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One trace buffer's output: the chunks that perf copied from it, joined into one run of bytes,
 * and then cut at sync points into slices that can each be decoded alone.
 */
#ifndef FL_PT_STREAM_H
#define FL_PT_STREAM_H

#include "base/buf.h"
#include "base/source.h"
#include "perfdata/sideband.h"

/* Why what comes next does not follow from what came before. */
enum fl_pt_break {
	FL_PT_JOINED,
	FL_PT_BREAK_LOST, /* the buffer was full */
	FL_PT_BREAK_SNAPSHOT, /* the buffer wrapped between two snapshots */
	FL_PT_BREAK_NO_SYNC, /* bytes with no sync point before them */
};

struct fl_pt_chunk {
	const u8 *data;
	u64 size;
	u64 offset; /* in all that the buffer produced */
	u64 reference; /* the whole TSC when it was copied */
	u64 position; /* in the stream, once joined */
	enum fl_pt_break before;
};

/* From one sync point to a later one, or to a break. */
struct fl_pt_slice {
	u64 begin;
	u64 end;
	u64 tsc; /* at @begin; never less than that of the slice before; 0 in an untimed trace */
	enum fl_pt_break before;
	bool continued; /* the next slice follows on from it */
};

struct fl_pt_stream {
	s32 cpu; /* FL_NO_ID for a thread's buffer */
	s32 tid;
	FL_VEC(struct fl_pt_chunk) chunks;
	FL_VEC(u64) losses; /* buffer offsets at which the kernel said that trace was lost */
	FL_VEC(struct fl_pt_slice) slices;
	u64 size;
	enum fl_pt_break after; /* the last slice */
	const struct fl_perf_schedule *schedule; /* never empty */
	struct fl_perf_schedule sole_task; /* for a stream with no switches */
};

/* Drop padding and what snapshots repeat, and find the breaks. */
void fl_pt_stream_join(struct fl_pt_stream *stream, bool snapshots);
/* Pages of @source are released as they are passed. Returns whether any slice has a TSC. */
bool fl_pt_stream_slice(struct fl_pt_stream *stream, const struct fl_source *source,
			bool snapshots);
void fl_pt_stream_deinit(struct fl_pt_stream *stream);

/* The bytes in [@begin, @end), copied to @scratch only if they lie in several chunks. */
const u8 *fl_pt_stream_bytes(const struct fl_pt_stream *stream, u64 begin, u64 end,
			     struct fl_buf *scratch);
/* Where @position lies in @source, or FL_UNKNOWN if it came from a compressed record. */
u64 fl_pt_stream_file_offset(const struct fl_pt_stream *stream, const struct fl_source *source,
			     u64 position);
/* Drop those bytes from resident memory. */
void fl_pt_stream_release(const struct fl_pt_stream *stream, const struct fl_source *source,
			  u64 begin, u64 end);

#endif
