/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A call tree seen by function, as gprof shows it. Whole stacks are known, so an arc's time is
 * measured, where gprof itself has to assume that every call costs the same.
 *
 * Functions that reach each other form a cycle. A stack enters a cycle at most once, so time is
 * passed up only along arcs between different cycles, and none is counted twice.
 */
#ifndef FL_ANALYSIS_PROFILE_CALLGRAPH_H
#define FL_ANALYSIS_PROFILE_CALLGRAPH_H

#include "analysis/profile/calltree.h"
#include "base/arena.h"

struct fl_arc {
	struct fl_routine *caller;
	struct fl_routine *callee;
	bool recursive; /* to itself or within a cycle, so it carries no time */
	u64 count; /* the calls made along it; without calls, the weight that passes through it */
	u64 self; /* spent in the callee, or its cycle, for this caller */
	u64 children; /* spent below that */
};

/* A function, or a cycle as a whole. */
struct fl_routine {
	const char *name; /* NULL for a cycle */
	u32 index; /* its place in the call graph, from 1 */
	u32 cycle_number; /* of a cycle, from 1 */
	struct fl_routine *cycle; /* the one that a function belongs to, or NULL */
	u64 self;
	u64 children; /* below it, and outside its cycle */
	/* As in struct fl_arc. A function's outside is all but itself; a cycle's, all non-members.
	 */
	u64 from_outside;
	u64 from_inside;
	FL_VEC(struct fl_arc *) callers; /* least time first */
	FL_VEC(struct fl_arc *) callees; /* most time first */
	FL_VEC(struct fl_routine *) members; /* of a cycle */
};

struct fl_callgraph {
	u64 total;
	bool has_calls;
	FL_VEC(struct fl_routine *) by_total; /* functions and cycles, largest first */
	FL_VEC(struct fl_routine *) by_self; /* functions, largest first */
	FL_VEC(struct fl_routine *) by_name; /* functions, then cycles */
	struct fl_arena storage;
};

/* @tree must be summed. With @has_calls, its counts are numbers of calls. */
void fl_callgraph_init(struct fl_callgraph *graph, const struct fl_calltree *tree, bool has_calls);
void fl_callgraph_deinit(struct fl_callgraph *graph);

#endif
