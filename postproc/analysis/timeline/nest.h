/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fits one thread's calls and its intervals (operations, phases and waits) into one tree.
 *
 * The two need not nest. The module reads the clock from inside a call of its own, so a call that
 * straddles the edge of an operation or a wait is cut at that edge, keeping its longer part. A
 * phase changes deep inside calls that matter, so there it is the phase that is cut, into several
 * rows.
 */
#ifndef FL_ANALYSIS_TIMELINE_NEST_H
#define FL_ANALYSIS_TIMELINE_NEST_H

#include "analysis/timeline/row.h"

/* Set @emit, and zero the rest. It gets each row with its depth, before the rows inside it. */
struct fl_nest {
	void (*emit)(struct fl_nest *nest, const struct fl_row *row);
	struct fl_row_list open;
	u64 now_ns;
};

/*
 * Rows come by their start, the outer first. A call's depth is the number of its callers. This
 * one is for a thread that has only intervals, or only calls.
 */
void fl_nest_add(struct fl_nest *nest, struct fl_row *row);
/* For a stretch that no other row of the thread overlaps. It changes both lists. */
void fl_nest_add_together(struct fl_nest *nest, struct fl_row_list *intervals,
			  struct fl_row_list *calls);
void fl_nest_deinit(struct fl_nest *nest);

#endif
