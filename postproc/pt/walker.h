/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows a segment's items through a graph of basic blocks. libipt's own flow decoders are not
 * used: they leave a call on their return stack when its return is not compressed, as a retpoline's
 * never is, and they cannot go on after code that is missing.
 */
#ifndef FL_PT_WALKER_H
#define FL_PT_WALKER_H

#include "pt/flow.h"
#include "pt/graph.h"
#include "pt/queries.h"

/* As many calls as the processor remembers, for compressing their returns. */
#define FL_PT_RETURN_STACK 64

/* The caller sets @flow and @graph.memory. Other fields start as zero. */
struct fl_pt_walker {
	struct fl_pt_flow *flow;
	struct fl_pt_graph graph;
	const struct fl_pt_segment *segment;
	struct fl_pt_queries queries;
	struct fl_pt_items items;
	const struct fl_pt_item *next; /* NULL once the segment is over */
	const struct fl_pt_item *refill_at; /* from here on, more items must be read first */

	struct fl_pt_place at; /* the block that is running; none if tracing is off */
	bool aborting; /* the next interrupt is a transaction's abort */
	bool had_gap;
	bool lost; /* in code that we do not have */
	bool lost_in_kernel;
	s32 lost_tid;
	struct fl_pt_call {
		struct fl_pt_place place;
		u64 view;
	} calls[FL_PT_RETURN_STACK];
	unsigned int top;
	unsigned int depth;
};

void fl_pt_walker_begin(struct fl_pt_walker *walker, const struct fl_pt_segment *segment);
/* Add steps until there are about @limit. Returns whether the segment is finished. */
bool fl_pt_walker_run(struct fl_pt_walker *walker, size_t limit);
void fl_pt_walker_deinit(struct fl_pt_walker *walker);

#endif
