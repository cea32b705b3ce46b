/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stack builder's last stage: takes one thread's beginnings and ends once their times are
 * settled, and hands the sink its spans and call totals. A time that goes backwards is raised
 * to the one before it, so what comes out always nests.
 */
#ifndef FL_MODEL_CALLS_TRACK_H
#define FL_MODEL_CALLS_TRACK_H

#include "base/alloc.h"
#include "base/map.h"
#include "model/model.h"

/* What the threads of one run share. */
struct fl_call_output {
	struct fl_sink *sink;
	u64 min_duration_ns;
	bool too_deep; /* some call was past FL_MAX_CALL_DEPTH */
	FL_VEC(struct fl_frame) path; /* scratch */
};

/* A moment at which the stack was empty: where a call whose start was not seen will begin. */
struct fl_call_mark {
	u64 time_ns;
	u64 spans; /* handed on before it */
	u64 callee_ns; /* of the frame below, before it */
};

struct fl_open_call {
	const struct fl_function *function;
	u64 start_ns;
	u64 first_span;
	u64 callee_ns;
	u32 node;
	bool inferred;
	bool counts; /* as a call: it cannot be one that was counted before a gap */
};

struct fl_call_node {
	const struct fl_function *function; /* NULL for the root */
	u64 calls;
	u64 self_ns;
	u32 parent;
	bool ran; /* since its totals were last handed on */
};

struct fl_call_track {
	struct fl_call_output *output;
	struct fl_origin origin;
	struct fl_task task;
	u64 now_ns;
	u64 spans;
	FL_VEC(struct fl_open_call) open; /* the first is no call, but what lies below them all */
	u64 excess; /* open calls past the depth limit */
	bool had_gap; /* the caller sets it once a gap has ended the open calls */

	/* The tree of totals that have not been handed on. */
	FL_VEC(struct fl_call_node) nodes;
	struct fl_map children; /* (parent, function) to the node's index + 1 */
	u64 tree_first_span;
	u32 reroots;
};

/* The track points into itself, so it must not move. */
void fl_call_track_init(struct fl_call_track *track, struct fl_call_output *output,
			const struct fl_origin *origin);
/* Hands on the remaining totals. No call may be open. */
void fl_call_track_deinit(struct fl_call_track *track);

/* The thread has a new name or program. Totals so far go out under the old one. */
void fl_call_track_rename(struct fl_call_track *track, const struct fl_origin *origin);

void fl_call_track_begin(struct fl_call_track *track, const struct fl_function *function,
			 u64 time_ns, bool inferred);
/* End the newest call, which must exist. @open says that it was not seen to end. */
void fl_call_track_end(struct fl_call_track *track, u64 time_ns, bool open);
/* A span of no length, which is not counted as a call. */
void fl_call_track_instant(struct fl_call_track *track, const struct fl_function *function,
			   u64 time_ns);

struct fl_call_mark fl_call_track_mark(struct fl_call_track *track, u64 time_ns);
/* Begin a call back at @mark, around all that has ended since. The depth must be as it was then. */
void fl_call_track_adopt(struct fl_call_track *track, const struct fl_function *function,
			 const struct fl_call_mark *mark);
/* If no call is open, hand on the totals, so that a later adoption leaves their paths alone. */
void fl_call_track_settle(struct fl_call_track *track);

#endif
