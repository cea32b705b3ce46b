/* SPDX-License-Identifier: GPL-2.0 */
/* A flame graph with each frame's own weight slot by slot, cut down to fit in a page. */
#ifndef FL_ANALYSIS_OVERVIEW_SLICED_FLAME_H
#define FL_ANALYSIS_OVERVIEW_SLICED_FLAME_H

#include "analysis/profile/flame.h"
#include "analysis/profile/profile.h"

struct fl_flame_slice {
	u32 frame;
	u32 slot;
	u64 weight;
};

struct fl_sliced_flame {
	struct fl_flame flame; /* it has no frames if the profile was empty */
	struct fl_unit unit;
	FL_VEC(struct fl_flame_slice)
	slices; /* by frame and slot; none if the profile had no slots */
};

/* Narrow frames are merged into their parents until it fits, so no weight is lost. */
void fl_sliced_flame_init(struct fl_sliced_flame *sliced, const struct fl_profile *profile);
void fl_sliced_flame_deinit(struct fl_sliced_flame *sliced);

#endif
