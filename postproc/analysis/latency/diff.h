/* SPDX-License-Identifier: GPL-2.0 */
/* What changed between two summaries, and whether it is more than noise. See docs/diff.md. */
#ifndef FL_ANALYSIS_LATENCY_DIFF_H
#define FL_ANALYSIS_LATENCY_DIFF_H

#include "analysis/latency/summary.h"

#define FL_DEFAULT_JITTER_PERCENT 100

enum fl_diff_by {
	FL_DIFF_TOTAL, /* two rows: "faults", then "execs" */
	FL_DIFF_KIND,
	FL_DIFF_FILE,
	FL_DIFF_PROGRAM,
	FL_DIFF_PHASE,
	FL_DIFF_WAIT,
	FL_DIFF_BY_COUNT
};

/* A change that stands clear of noise. */
enum fl_change {
	FL_CHANGE_NONE,
	FL_CHANGE_MORE,
	FL_CHANGE_SLOWER,
	FL_CHANGE_FEWER,
	FL_CHANGE_FASTER,
};

/* NULL for FL_CHANGE_NONE. */
const char *fl_change_name(enum fl_change change);
const char *fl_diff_by_name(enum fl_diff_by by);

struct fl_diff_side {
	u64 count;
	u64 total_ns;
	u64 runnable_ns;
	struct fl_percentiles percentiles;
	double typical_ns; /* the mean, with the slowest tenth cut down to the 90th percentile */
	double variance; /* of @total_ns */
};

struct fl_diff_row {
	enum fl_diff_by by;
	const char *name;
	struct fl_diff_side old;
	struct fl_diff_side new;
	s64 change_ns;
	/* From old to new; NAN where either is unknown, or old is 0. */
	double count_percent;
	double total_percent;
	double p50_percent;
	double p99_percent;
	enum fl_change change;
	bool regression;
	bool excused; /* it would be a regression, but for the allowance for jitter */
	bool doubtful; /* a total whose time is past the threshold, but not clear of chance */
};

struct fl_diff_limits {
	double fail_above_percent; /* NAN for no verdict */
	double jitter_percent; /* how much slower the machine itself can be in one run */
};

struct fl_diff {
	FL_VEC(struct fl_diff_row) rows[FL_DIFF_BY_COUNT]; /* largest change in time first */
	size_t regressions;
	/* The file and program that gained most, if that is a tenth of all the gain; or NULL. */
	const struct fl_diff_row *worst_file;
	const struct fl_diff_row *worst_program;
};

/* Both summaries are finished. @diff does not refer to them afterwards. */
void fl_diff_init(struct fl_diff *diff, const struct fl_summary *old, const struct fl_summary *new,
		  const struct fl_diff_limits *limits);
void fl_diff_deinit(struct fl_diff *diff);

#endif
