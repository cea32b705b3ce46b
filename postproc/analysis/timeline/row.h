/* SPDX-License-Identifier: GPL-2.0 */
/* One row of a timeline, and the form in which it waits to be sorted. */
#ifndef FL_ANALYSIS_TIMELINE_ROW_H
#define FL_ANALYSIS_TIMELINE_ROW_H

#include "analysis/timeline/arguments.h"

/* Of two with the same times, the earlier type is the outer. */
enum fl_row_type {
	FL_ROW_SECTION,
	FL_ROW_OPERATION, /* any but a fault */
	FL_ROW_PHASE,
	FL_ROW_FAULT, /* the one operation that can lie inside another */
	FL_ROW_WAIT,
	FL_ROW_CALL,
	/* Moments, which only the exports have. */
	FL_ROW_WAKE,
	FL_ROW_TASK, /* a task was made, renamed or ended */
};

/* Its strings are interned or constant. */
struct fl_row {
	u64 start_ns;
	u64 end_ns;
	const char *name;
	const char *category; /* "fault", "exec", "phase", "call" and so on */
	const char *module; /* of a call, or NULL */
	const char *cgroup; /* or NULL */
	const char *section; /* or NULL */
	u64 wake; /* from 1: a wake's own number, or that of the one that ended a wait; else 0 */
	u32 woken; /* of a wake: that thread's number */
	u32 depth;
	const u8 *arguments; /* see arguments.h */
	u32 arguments_size;
	u8 type; /* enum fl_row_type */
	bool inferred; /* its start was not seen */
	bool open; /* it had not ended */
	bool endless; /* it ended, but nobody knows when: @end_ns is its start */
};

static inline bool fl_row_is_moment(const struct fl_row *row)
{
	return row->type == FL_ROW_WAKE || row->type == FL_ROW_TASK;
}

struct fl_row_list {
	struct fl_row *items;
	size_t count;
	size_t capacity;
};

/* Numbers each distinct set of a row's strings. All zeros is empty. */
struct fl_row_codec {
	FL_VEC(struct fl_row_names) names;
	struct fl_map numbers; /* by a hash of the strings' addresses */
	struct fl_arena storage;
};

/* Append all of @row but its times, which the sorter keeps. */
void fl_row_encode(struct fl_row_codec *codec, struct fl_buf *out, const struct fl_row *row);
/* Fill in @row from the rest of @bytes, which its arguments go on pointing into. */
void fl_row_decode(const struct fl_row_codec *codec, struct fl_cursor *bytes, struct fl_row *row);
void fl_row_codec_deinit(struct fl_row_codec *codec);

#endif
