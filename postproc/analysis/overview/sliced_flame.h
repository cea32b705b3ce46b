/* SPDX-License-Identifier: GPL-2.0 */
/* A flame graph with each frame's own weight slot by slot, cut down to fit in a page. */
#ifndef FL_ANALYSIS_OVERVIEW_SLICED_FLAME_H
#define FL_ANALYSIS_OVERVIEW_SLICED_FLAME_H

#include "analysis/profile/flame.h"
#include "analysis/profile/profile.h"

struct fl_frame_slice {
	u32 frame;
	u32 slot;
	u64 weight;
};

struct fl_sliced_flame {
	struct fl_flame flame; /* it has no frames if the profile was empty */
	struct fl_unit unit;
	FL_VEC(struct fl_frame_slice) slices; /* by frame and slot; none without slots */
	bool slices_merged; /* some frames' slices are counted in an ancestor's */
};

/*
 * Narrow frames are merged into their parents until it fits, so no weight is lost. A frame can be
 * in the graph and yet have no slices of its own. @max_slices is at least FL_MAX_SLOTS.
 */
void fl_sliced_flame_init(struct fl_sliced_flame *sliced, const struct fl_profile *profile,
			  size_t max_frames, size_t max_slices);
void fl_sliced_flame_deinit(struct fl_sliced_flame *sliced);

#endif
