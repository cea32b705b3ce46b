/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A summary's groups again, slot by slot, so that a reader can add up any stretch of time. It
 * takes a second pass, as the summary says which groups deserve a series. Things count in the
 * slot in which they start.
 */
#ifndef FL_ANALYSIS_OVERVIEW_ACTIVITY_H
#define FL_ANALYSIS_OVERVIEW_ACTIVITY_H

#include "analysis/overview/offset_map.h"
#include "analysis/latency/summary.h"

/* Latency bin N starts at 2^(N / FL_BINS_PER_OCTAVE) ns. */
#define FL_BINS_PER_OCTAVE 8
#define FL_LATENCY_BINS (64 * FL_BINS_PER_OCTAVE + 1)

struct fl_tally {
	u64 count;
	u64 total_ns;
	u64 blocked_ns;
	u64 max_ns;
};

struct fl_series {
	const struct fl_group *group; /* NULL for the groups that did not fit, together */
	struct fl_tally slots[FL_MAX_SLOTS];
	struct fl_offset_map *offsets; /* of a file, or NULL */
	u64 (*latency)[FL_LATENCY_BINS]; /* of a kind: counts by slot and bin */
};

struct fl_series_list {
	struct fl_series *items; /* in the summary's order */
	size_t count;
	size_t others; /* how many groups the last series stands for; 0 if it is one group's */
	struct fl_map by_name;
};

enum fl_series_of {
	FL_SERIES_OF_KINDS,
	FL_SERIES_OF_FILES,
	FL_SERIES_OF_PROGRAMS,
	FL_SERIES_OF_WAITS, /* whose durations are their blocked time */
	FL_SERIES_OF_EXECS,
	FL_SERIES_OF_COUNT
};

struct fl_activity {
	struct fl_sink sink;
	struct fl_slots slots;
	struct fl_series_list lists[FL_SERIES_OF_COUNT];
	struct fl_operation *slowest[FL_MAX_SLOTS]; /* NULL where there was no fault */
	u64 failed_execs[FL_MAX_SLOTS];
};

/* @summary must be finished, and must outlive @activity. */
void fl_activity_init(struct fl_activity *activity, const struct fl_summary *summary,
		      const struct fl_slots *slots);
void fl_activity_deinit(struct fl_activity *activity);

#endif
