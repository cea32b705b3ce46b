/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decodes a segment with libipt's block decoder, which knows every kind of packet, each processor
 * mode and the errata. A block does not say where its last instruction went, so each branch waits
 * for whatever comes next.
 */
#ifndef FL_PT_BLOCKS_H
#define FL_PT_BLOCKS_H

#include "pt/flow.h"
#include "pt/segment.h"

/* All zeros but for @flow to begin with. */
struct fl_pt_blocks {
	struct fl_pt_flow *flow;
	const struct fl_pt_segment *segment;
	struct pt_block_decoder *decoder; /* NULL once the segment is over */
	int status;
	size_t next_overflow; /* its offset, or the segment's size */
	u64 watched_offset; /* where the decoder stood @watched_branches ago */
	size_t watched_branches;

	u64 last_ip;
	enum fl_branch_kind waiting; /* the branch at @last_ip, or FL_BRANCH_NONE */
	bool conditional;
	bool long_mode;
	bool tracing;
	bool aborting;
	bool straying; /* libipt is walking code that an address filter kept out of the trace */
};

void fl_pt_blocks_begin(struct fl_pt_blocks *blocks, const struct fl_pt_segment *segment);
/* Add steps until there are about @limit. Returns whether the segment is finished. */
bool fl_pt_blocks_run(struct fl_pt_blocks *blocks, size_t limit);
void fl_pt_blocks_deinit(struct fl_pt_blocks *blocks);

#endif
