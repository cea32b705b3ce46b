/* SPDX-License-Identifier: GPL-2.0 */
/* Lays a call tree out as a flame graph, or two trees as their difference. */
#ifndef FL_ANALYSIS_PROFILE_FLAME_H
#define FL_ANALYSIS_PROFILE_FLAME_H

#include "analysis/profile/calltree.h"

/* Frames above this are left out, and their weight stays with the last one drawn. */
#define FL_FLAME_MAX_DEPTH 2000
/* Reversed stacks share no tails, so their frames grow with the square of the depth. */
#define FL_FLAME_MAX_REVERSED_DEPTH 256

struct fl_flame_options {
	const struct fl_calltree *old; /* to compare with, or NULL */
	bool reverse; /* merge from the leaves */
	size_t max_frames; /* beyond this, the narrowest are left out */
};

/* In a comparison, a frame is as wide as both its weights, so what has gone still shows. */
struct fl_flame_frame {
	const struct fl_function *function; /* NULL for the root */
	const char *label; /* interned */
	u32 depth;
	u64 start; /* of its left edge, in weight */
	u64 total;
	u64 self; /* with that of its descendants that were left out */
	u64 old_total;
	u64 old_self;
};

struct fl_flame {
	FL_VEC(struct fl_flame_frame) frames; /* each followed by its descendants; the root first */
	u32 *frame_of_node; /* where the own weight of each node of the tree went */
	u32 depth; /* of the highest frame */
	bool compares;
	bool cut; /* some stack was too deep */
	bool merged; /* some frames were left out, for that or for being narrow */
};

void fl_flame_init(struct fl_flame *flame, const struct fl_calltree *tree,
		   const struct fl_flame_options *options);
void fl_flame_deinit(struct fl_flame *flame);

static inline u64 fl_flame_width(const struct fl_flame_frame *frame)
{
	return fl_add_saturating(frame->total, frame->old_total);
}

#endif
