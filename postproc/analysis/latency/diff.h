/* SPDX-License-Identifier: GPL-2.0 */
/* What changed between two sets of runs, and whether it is more than noise. See docs/diff.md. */
#ifndef FL_ANALYSIS_LATENCY_DIFF_H
#define FL_ANALYSIS_LATENCY_DIFF_H

#include "analysis/latency/spread.h"
#include "analysis/latency/summary.h"

/* For one run a side. With more, their spread takes its place. */
#define FL_DEFAULT_JITTER_PERCENT 100

/* In the order of CSV and JSON. */
enum fl_diff_by {
	FL_DIFF_TOTAL, /* two rows: "faults", then "execs" */
	FL_DIFF_KIND,
	FL_DIFF_FILE,
	FL_DIFF_PROGRAM,
	FL_DIFF_PHASE,
	FL_DIFF_WAIT,
	/* The rest have rows only if every run recorded what they need. */
	FL_DIFF_JOB, /* "wall", then "cpu" */
	FL_DIFF_OP,
	FL_DIFF_WHY,
	FL_DIFF_CALLER,
	FL_DIFF_DROPPED_BY,
	FL_DIFF_CGROUP,
	FL_DIFF_SECTION,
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

enum fl_side { FL_OLD, FL_NEW };

/* By enum fl_diff_by. It ends in NULL. */
extern const char *const fl_diff_by_names[];

/* NULL for FL_CHANGE_NONE. */
const char *fl_change_name(enum fl_change change);

struct fl_diff_side {
	/* The mean of its runs. */
	u64 count;
	u64 total_ns;
	u64 runnable_ns;
	/* Of all its runs together. */
	struct fl_percentiles percentiles;
	double typical_ns; /* the mean, with the slowest tenth cut down to the 90th percentile */
	double variance; /* of @total_ns, were there one run and events came at random */
	struct fl_spread counts;
	struct fl_spread times;

	/* Private. */
	struct fl_group all;
	u64 counted;
	u64 counted_ns;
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

/* All zeros is empty. Add each run, and then judge. */
struct fl_diff {
	size_t runs[2]; /* by enum fl_side */
	FL_VEC(struct fl_diff_row *) rows[FL_DIFF_BY_COUNT]; /* largest change in time first */
	size_t regressions;
	/* The row that gained most, if that is a tenth of what all faults gained; or NULL. */
	const struct fl_diff_row *worst[FL_DIFF_BY_COUNT];

	/* Private. */
	u32 lacks; /* enum fl_content */
	struct fl_map by_name;
};

/*
 * @summary is of @recording alone, and up to date. @diff does not refer to either afterwards.
 * @whole_job says that no filter has left out any of its tasks' operations.
 */
void fl_diff_add_run(struct fl_diff *diff, enum fl_side side, const struct fl_summary *summary,
		     const struct fl_recording *recording, bool whole_job);
/* Call once. Each side has a run. */
void fl_diff_judge(struct fl_diff *diff, const struct fl_diff_limits *limits);
void fl_diff_deinit(struct fl_diff *diff);

static inline bool fl_diff_has_spread(const struct fl_diff *diff)
{
	return diff->runs[FL_OLD] > 1 || diff->runs[FL_NEW] > 1;
}

#endif
