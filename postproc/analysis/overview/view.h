/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The report's tables and graphs, either of everything or of only what has one value of one key,
 * such as one caller. The page filters itself by changing from one view to another.
 */
#ifndef FL_ANALYSIS_OVERVIEW_VIEW_H
#define FL_ANALYSIS_OVERVIEW_VIEW_H

#include "analysis/overview/breakdown.h"
#include "analysis/overview/offset_map.h"
#include "analysis/overview/series.h"
#include "analysis/overview/sliced_flame.h"

#define FL_NO_FILE (~0U)

/* Where one operation counts. It is worked out once for all the views that hold it. */
struct fl_placement {
	u32 slot;
	u32 rows[FL_BREAKDOWNS];
	u32 file; /* the number of its offset map, or FL_NO_FILE */
};

struct fl_view {
	const struct fl_breakdown *breakdown; /* NULL for the view of everything */
	const char *value;

	struct fl_series_list lists[FL_BREAKDOWNS];
	struct fl_series_list work; /* of faults, by position in fl_work_fields: the times alone */
	u64 failed_execs[FL_MAX_SLOTS];
	struct fl_histogram fault_latency;
	FL_VEC(struct fl_offset_map *) maps; /* by the file's number; NULL where there is none */
	struct fl_slowest slowest_faults;
	FL_VEC(u32) stories; /* positions among the overview's */

	u32 profiled; /* BIT(enum fl_profile_of) */
	struct fl_profile profiles[FL_OF_DEFAULT]; /* until it is finished */
	struct fl_sliced_flame flames[FL_OF_DEFAULT]; /* once it is finished */
	struct fl_subject subject;
};

/* With a NULL @breakdown it is the view of everything. */
struct fl_view *fl_view_create(const struct fl_breakdown *breakdown, const char *value);
/* Give it a flame graph. The adders below feed those of faults, callers and waits. */
void fl_view_add_profile(struct fl_view *view, const struct fl_profile_options *options,
			 const struct fl_unit *unit);

void fl_view_add_op(struct fl_view *view, const struct fl_operation *op,
		    const struct fl_placement *placement);
void fl_view_add_wait(struct fl_view *view, const struct fl_wait *wait, u32 slot, u32 row);
void fl_view_add_fill(struct fl_view *view, const struct fl_fill_event *fill, u32 slot, u32 file);

/* Draw its flame graphs, and cut it down to fit in a page. Gives how many numbers it then has. */
size_t fl_view_finish(struct fl_view *view, const struct fl_breakdowns *breakdowns);
/* It must have been finished. */
void fl_view_destroy(struct fl_view *view);

#endif
