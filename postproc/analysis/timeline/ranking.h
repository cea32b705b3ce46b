/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the Nth slowest operation, in the same memory whatever N is. Of two that took equally
 * long, the first seen ranks higher. What has no known duration has no rank.
 */
#ifndef FL_ANALYSIS_TIMELINE_RANKING_H
#define FL_ANALYSIS_TIMELINE_RANKING_H

#include "analysis/latency/slowest.h"
#include "analysis/timeline/spill.h"
#include "analysis/timeline/story.h"

struct fl_ranking {
	struct fl_sink sink;
	u64 rank;
	u64 count; /* of the operations seen */
	u64 timed; /* of those with a known duration */
	struct fl_operation *found; /* or NULL */

	struct fl_groups peers;
	struct fl_slowest slowest; /* for a low rank: copies of that many */
	/* For a high rank: every duration, and then how many more to let pass before it comes. */
	struct fl_spill spill;
	struct fl_lane durations;
	u64 to_skip;
};

/* @ops is a set of BIT(enum fl_op), and @rank counts from 1. Then make a pass into the sink. */
void fl_ranking_init(struct fl_ranking *ranking, u32 ops, u64 rank);
/*
 * Call it after a pass. *@again says that the same pass must be made once more. After that,
 * @found is NULL only if there were too few operations.
 */
enum fl_status fl_ranking_choose(struct fl_ranking *ranking, bool *again, struct fl_error *err);
/* The story of @found, with its rank and its peers. @ranking must outlive it. */
void fl_ranking_story(struct fl_ranking *ranking, struct fl_story *story);
void fl_ranking_deinit(struct fl_ranking *ranking);

#endif
