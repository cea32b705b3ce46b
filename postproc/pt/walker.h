/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decodes ordinary segments, which are nearly all, by steering through a graph of blocks. It is
 * several times as fast as libipt's block decoder, which decodes each branch anew every time.
 */
#ifndef FL_PT_WALKER_H
#define FL_PT_WALKER_H

#include "pt/flow.h"
#include "pt/graph.h"
#include "pt/items.h"

/* As many calls as the processor remembers, for compressing their returns. */
#define FL_PT_RETURN_STACK 64

/* All zeros but for @flow and @graph.memory to begin with. */
struct fl_pt_walker {
	struct fl_pt_flow *flow;
	struct fl_pt_graph graph;
	struct fl_pt_items items;
	const struct fl_pt_segment *segment;
	const struct fl_pt_item *next; /* NULL once the segment is over */
	struct fl_pt_place at; /* the block that is running; none if tracing is off */
	bool lost; /* in code that we do not have */
	bool had_gap;
	struct fl_pt_call {
		struct fl_pt_place place;
		u64 view;
	} calls[FL_PT_RETURN_STACK];
	unsigned int top;
	unsigned int depth;
};

/* Returns false, having added no step, if the segment is not ordinary. */
bool fl_pt_walker_begin(struct fl_pt_walker *walker, const struct fl_pt_segment *segment);
/* Add steps until there are about @limit. Returns whether the segment is finished. */
bool fl_pt_walker_run(struct fl_pt_walker *walker, size_t limit);
void fl_pt_walker_deinit(struct fl_pt_walker *walker);

#endif
