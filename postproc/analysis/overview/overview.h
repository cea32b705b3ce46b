/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that the HTML report shows. Its size does not grow with the number of faults. */
#ifndef FL_ANALYSIS_OVERVIEW_OVERVIEW_H
#define FL_ANALYSIS_OVERVIEW_OVERVIEW_H

#include "analysis/overview/activity.h"
#include "analysis/latency/process_tree.h"
#include "analysis/overview/sliced_flame.h"
#include "analysis/timeline/story.h"
#include "model/filter.h"

struct fl_overview {
	struct fl_reader *const *readers;
	size_t reader_count;
	struct fl_summary summary;
	struct fl_activity activity;
	struct fl_process_tree processes;
	FL_VEC(const struct fl_tree_node *) costliest; /* processes with ancestors, in tree order */
	struct fl_sliced_flame flames[FL_OF_DEFAULT]; /* by enum fl_profile_of */
	/* The slowest faults, ranked, and then without a rank the slowest of each other slot. */
	FL_VEC(struct fl_story) stories;
};

/*
 * Read @readers, which must have faults and must outlive @overview, twice and then for each
 * story that needs it. Call fl_overview_deinit() after a failure too.
 */
enum fl_status fl_overview_init(struct fl_overview *overview, struct fl_reader *const *readers,
				size_t count, const struct fl_filter *filter, struct fl_error *err);
void fl_overview_deinit(struct fl_overview *overview);

#endif
