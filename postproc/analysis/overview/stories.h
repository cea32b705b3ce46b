/* SPDX-License-Identifier: GPL-2.0 */
/* The operations whose stories the report tells. */
#ifndef FL_ANALYSIS_OVERVIEW_STORIES_H
#define FL_ANALYSIS_OVERVIEW_STORIES_H

#include "analysis/overview/views.h"
#include "analysis/timeline/inside.h"

#define FL_RANKED_STORIES 20

struct fl_told_stories {
	struct fl_sink sink; /* for the first pass */
	struct fl_insides insides; /* its sink is for the second */
	FL_VEC(struct fl_story *) all;

	/* Private. */
	struct fl_summary *summary;
	struct fl_slowest slowest_ops[FL_OP_COUNT]; /* of the types that a summary does not keep */
};

/* @summary keeps FL_RANKED_STORIES faults and execs, and must outlive @stories. */
void fl_told_stories_init(struct fl_told_stories *stories, struct fl_summary *summary);
/* Between the passes: take the slowest of each type, with their ranks, to look inside them. */
void fl_told_stories_rank(struct fl_told_stories *stories);
/*
 * After the second pass, whatever came of it. It adds the slowest faults of each slot and view,
 * and tells each view which stories are its own. @views are finished, and must outlive @stories.
 */
void fl_told_stories_finish(struct fl_told_stories *stories, struct fl_views *views);
void fl_told_stories_deinit(struct fl_told_stories *stories);

#endif
