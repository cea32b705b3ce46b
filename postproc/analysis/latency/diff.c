// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/diff.h"

#include <math.h>

#include "model/reason.h"

/* In standard deviations. By chance, one comparison in 30,000 goes this far in one direction. */
#define CLEARANCE 4

/* This many reads from disk, where there were none, are not a stray eviction. */
#define LEAST_NEW_READS 3

/* Runs that repeat exactly have no spread. A change within these is still not marked. */
#define LEAST_CHANGE 0.01
#define LEAST_COUNT_CHANGE 2

/* One run's wall or CPU time is a single figure, which a stray interrupt or read can move. */
#define LEAST_JOB_CHANGE_NS 10e6

enum { FAULTS, EXECS };
enum { WALL, CPU };

const char *fl_change_name(enum fl_change change)
{
	static const char *const names[] = { NULL, "more", "slower", "fewer", "faster" };

	return names[change];
}

static bool add_bucket(void *context, const struct fl_bucket *bucket)
{
	struct fl_diff_side *side = context;
	double ns = bucket->middle_ns;

	/* For a sum of events that arrive at random, it is the sum of their squares. */
	side->variance += ns * ns * bucket->count;
	side->typical_ns += fmin(ns, side->percentiles.p90_ns) * bucket->count / side->all.count;
	return true;
}

static void describe(struct fl_diff_side *side)
{
	size_t runs = side->times.runs;

	side->count = (side->all.count + runs / 2) / runs;
	side->total_ns = side->all.latency.total_ns / runs;
	side->runnable_ns = side->all.runnable_ns / runs;
	side->percentiles = fl_histogram_percentiles(&side->all.latency);
	fl_histogram_visit(&side->all.latency, add_bucket, side);
}

static double percent_change(u64 old, u64 new)
{
	return old && old != FL_UNKNOWN && new != FL_UNKNOWN ? 100.0 * new / old - 100 : NAN;
}

static void measure(struct fl_diff_row *row)
{
	describe(&row->old);
	describe(&row->new);
	row->change_ns = (s64)FL_MIN(row->new.total_ns, INT64_MAX) -
			 (s64)FL_MIN(row->old.total_ns, INT64_MAX);
	row->count_percent = percent_change(row->old.count, row->new.count);
	row->total_percent = percent_change(row->old.total_ns, row->new.total_ns);
	row->p50_percent = percent_change(row->old.percentiles.p50_ns, row->new.percentiles.p50_ns);
	row->p99_percent = percent_change(row->old.percentiles.p99_ns, row->new.percentiles.p99_ns);
}

static double growth(u64 from, u64 to)
{
	return (double)to - (double)from;
}

static bool has_spread(const struct fl_diff_side *from, const struct fl_diff_side *to)
{
	return from->times.runs > 1 || to->times.runs > 1;
}

static bool clearly_more(const struct fl_diff_side *from, const struct fl_diff_side *to)
{
	if (has_spread(from, to))
		return fl_spread_is_above(&from->counts, &to->counts,
					  fmax(from->count * LEAST_CHANGE, LEAST_COUNT_CHANGE));
	return growth(from->count, to->count) > CLEARANCE * sqrt((double)from->count + to->count);
}

/*
 * Read-ahead makes a cold cache a few long reads, too few for statistics. But a job does not go to
 * the disk by chance, as it might contend for a lock.
 */
static bool began_to_read(const struct fl_diff_row *row)
{
	if (row->old.all.count || row->new.counts.least < LEAST_NEW_READS)
		return false;
	if (row->by == FL_DIFF_WAIT)
		return !strcmp(row->name, FL_REASON_DISK_READ);
	return row->by == FL_DIFF_KIND && (!strcmp(row->name, fl_kind_name(FL_KIND_FILE_IO)) ||
					   !strcmp(row->name, fl_kind_name(FL_KIND_SWAP)));
}

static bool clearly_longer(enum fl_diff_by by, const struct fl_diff_side *from,
			   const struct fl_diff_side *to, double jitter_percent)
{
	double jitter_ns = from->total_ns * jitter_percent / 100;
	double chance_ns = by == FL_DIFF_JOB ? LEAST_JOB_CHANGE_NS :
					       CLEARANCE * sqrt(from->variance + to->variance);

	if (has_spread(from, to))
		return fl_spread_is_above(&from->times, &to->times,
					  fmax(jitter_ns, from->total_ns * LEAST_CHANGE));
	return growth(from->total_ns, to->total_ns) > chance_ns + jitter_ns;
}

static enum fl_change classify(const struct fl_diff_row *row, double jitter_percent)
{
	bool more = clearly_more(&row->old, &row->new) || began_to_read(row);
	bool fewer = clearly_more(&row->new, &row->old);

	/* When both moved, name the one that moved further: the count, or the time of each. */
	if (clearly_longer(row->by, &row->old, &row->new, jitter_percent) &&
	    (!more || pow((double)row->new.count / row->old.count, 2) <
			      (double)row->new.total_ns / row->old.total_ns))
		return FL_CHANGE_SLOWER;
	if (more)
		return FL_CHANGE_MORE;
	if (fewer)
		return FL_CHANGE_FEWER;
	return clearly_longer(row->by, &row->new, &row->old, jitter_percent) ? FL_CHANGE_FASTER :
									       FL_CHANGE_NONE;
}

static int compare_rows(const void *left, const void *right)
{
	const struct fl_diff_row *a = *(struct fl_diff_row *const *)left;
	const struct fl_diff_row *b = *(struct fl_diff_row *const *)right;

	return FL_COMPARE(llabs(b->change_ns), llabs(a->change_ns)) ?:
		       strcmp(a->name ?: "", b->name ?: "");
}

/* The time that a row is a part of. */
struct whole {
	double old_ns;
	double new_ns;
};

/* Time spent waiting for a CPU says more about the machine's other work than about the job. */
static void add_to_whole(struct whole *whole, const struct fl_diff_row *row)
{
	whole->old_ns += growth(row->old.runnable_ns, row->old.total_ns);
	whole->new_ns += growth(row->new.runnable_ns, row->new.total_ns);
}

static struct whole whole_of(const struct fl_diff *diff, enum fl_diff_by by)
{
	struct whole whole = {};

	if (by != FL_DIFF_PHASE)
		add_to_whole(&whole, diff->rows[FL_DIFF_TOTAL].items[FAULTS]);
	if (by != FL_DIFF_KIND)
		add_to_whole(&whole, diff->rows[FL_DIFF_TOTAL].items[EXECS]);
	if (by == FL_DIFF_OP || by == FL_DIFF_WAIT)
		fl_vec_for_each(row, &diff->rows[FL_DIFF_OP])
			add_to_whole(&whole, *row);
	return whole;
}

/* One run's wall time says as much about the machine's other work as about the job. */
static bool is_a_gated_total(const struct fl_diff *diff, const struct fl_diff_row *row)
{
	if (row->by == FL_DIFF_JOB)
		return row == diff->rows[FL_DIFF_JOB].items[CPU] || fl_diff_has_spread(diff);
	return row->by == FL_DIFF_TOTAL;
}

static bool regressed(const struct fl_diff *diff, const struct fl_diff_row *row, double percent,
		      double jitter_percent)
{
	/* Other names change between identical runs, as those of temporary files do, or overlap. */
	const u32 gated_parts = BIT(FL_DIFF_KIND) | BIT(FL_DIFF_PHASE) | BIT(FL_DIFF_WAIT) |
				BIT(FL_DIFF_OP);
	double limit = percent / 100;
	double extra = growth(row->old.count, row->new.count);
	bool more = began_to_read(row) ||
		    (clearly_more(&row->old, &row->new) && extra > limit * row->old.count);
	bool longer = clearly_longer(row->by, &row->old, &row->new, jitter_percent) &&
		      row->change_ns > limit * row->old.total_ns;
	struct whole whole = whole_of(diff, row->by);
	double least_ns = limit * whole.old_ns;

	if (is_a_gated_total(diff, row))
		return more || longer;
	/* A part counts only if it matters to the whole, and the time did not just move to it. */
	return (BIT(row->by) & gated_parts) && whole.new_ns - whole.old_ns > least_ns &&
	       ((more && extra * row->new.typical_ns > least_ns) ||
		(longer && row->change_ns > least_ns));
}

static void judge(struct fl_diff *diff, struct fl_diff_row *row,
		  const struct fl_diff_limits *limits)
{
	double percent = limits->fail_above_percent;

	row->change = classify(row, limits->jitter_percent);
	if (isnan(percent))
		return;
	row->regression = regressed(diff, row, percent, limits->jitter_percent);
	row->excused = !row->regression && regressed(diff, row, percent, 0);
	row->doubtful = is_a_gated_total(diff, row) && !row->regression && !row->excused &&
			row->total_percent > percent;
	diff->regressions += row->regression;
}

static const struct fl_diff_row *worst_of(const struct fl_diff *diff, enum fl_diff_by by)
{
	s64 growth_ns = diff->rows[FL_DIFF_TOTAL].items[FAULTS]->change_ns;

	fl_vec_for_each(row, &diff->rows[by])
		if ((*row)->change_ns > 0 && (*row)->name)
			return growth_ns > 0 && (*row)->change_ns >= growth_ns / 10 ? *row : NULL;
	return NULL;
}

void fl_diff_judge(struct fl_diff *diff, const struct fl_diff_limits *limits)
{
	for (int by = 0; by < FL_DIFF_BY_COUNT; by++) {
		fl_vec_for_each(row, &diff->rows[by])
			measure(*row);
		if (by != FL_DIFF_TOTAL && by != FL_DIFF_JOB)
			fl_vec_sort(&diff->rows[by], compare_rows);
		/* A job with no marks, for one, has nothing to say by section. */
		if (diff->rows[by].count == 1 && !diff->rows[by].items[0]->name)
			diff->rows[by].count = 0;
	}
	for (int by = 0; by < FL_DIFF_BY_COUNT; by++) {
		fl_vec_for_each(row, &diff->rows[by])
			judge(diff, *row, limits);
		diff->worst[by] = worst_of(diff, by);
	}
}
