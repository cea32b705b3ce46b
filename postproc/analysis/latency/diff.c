// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/diff.h"

#include <math.h>

#include "analysis/latency/labels.h"
#include "model/reason.h"

/* In standard deviations. By chance, one comparison in 30,000 goes this far in a given direction.
 */
#define CLEARANCE 4

/* This many reads from disk, where there were none, are not a stray eviction. */
#define LEAST_NEW_READS 3

enum { FAULTS, EXECS };

const char *fl_change_name(enum fl_change change)
{
	static const char *const names[] = { NULL, "more", "slower", "fewer", "faster" };

	return names[change];
}

const char *fl_diff_by_name(enum fl_diff_by by)
{
	static const char *const names[] = { "total", "kind", "file", "program", "phase", "wait" };

	return names[by];
}

static bool add_bucket(void *context, const struct fl_bucket *bucket)
{
	struct fl_diff_side *side = context;
	double ns = bucket->middle_ns;

	/* For a sum of events that arrive at random, it is the sum of their squares. */
	side->variance += ns * ns * bucket->count;
	side->typical_ns += fmin(ns, side->percentiles.p90_ns) * bucket->count / side->count;
	return true;
}

static struct fl_diff_side describe(const struct fl_group *group)
{
	static const struct fl_group empty;
	struct fl_diff_side side = {};

	group = group ?: &empty;
	side.count = group->count;
	side.total_ns = group->latency.total_ns;
	side.runnable_ns = group->runnable_ns;
	side.percentiles = fl_histogram_percentiles(&group->latency);
	fl_histogram_visit(&group->latency, add_bucket, &side);
	return side;
}

static double percent_change(u64 old, u64 new)
{
	return old && old != FL_UNKNOWN && new != FL_UNKNOWN ? 100.0 * new / old - 100 : NAN;
}

static double growth(u64 from, u64 to)
{
	return (double)to - (double)from;
}

static bool clearly_more(const struct fl_diff_side *from, const struct fl_diff_side *to)
{
	return growth(from->count, to->count) > CLEARANCE * sqrt((double)from->count + to->count);
}

/*
 * Read-ahead makes a cold cache a few long reads, too few for statistics. But a job does not go to
 * the disk by chance, as it might contend for a lock.
 */
static bool began_to_read(const struct fl_diff_row *row)
{
	if (row->old.count || row->new.count < LEAST_NEW_READS)
		return false;
	if (row->by == FL_DIFF_WAIT)
		return !strcmp(row->name, FL_REASON_DISK_READ);
	return row->by == FL_DIFF_KIND && (row->name == fl_kind_label(FL_KIND_FILE_IO) ||
					   row->name == fl_kind_label(FL_KIND_SWAP));
}

static bool clearly_longer(const struct fl_diff_side *from, const struct fl_diff_side *to,
			   double jitter_percent)
{
	return growth(from->total_ns, to->total_ns) >
	       CLEARANCE * sqrt(from->variance + to->variance) +
		       from->total_ns * jitter_percent / 100;
}

static enum fl_change classify(const struct fl_diff_row *row, double jitter_percent)
{
	bool more = clearly_more(&row->old, &row->new) || began_to_read(row);
	bool fewer = clearly_more(&row->new, &row->old);

	/* When both moved, name the one that moved further: the count, or the time of each. */
	if (clearly_longer(&row->old, &row->new, jitter_percent) &&
	    (!more || pow((double)row->new.count / row->old.count, 2) <
			      (double)row->new.total_ns / row->old.total_ns))
		return FL_CHANGE_SLOWER;
	if (more)
		return FL_CHANGE_MORE;
	if (fewer)
		return FL_CHANGE_FEWER;
	return clearly_longer(&row->new, &row->old, jitter_percent) ? FL_CHANGE_FASTER :
								      FL_CHANGE_NONE;
}

static void add_row(struct fl_diff *diff, enum fl_diff_by by, const char *name,
		    const struct fl_group *old, const struct fl_group *new)
{
	struct fl_diff_row *row = fl_vec_push(&diff->rows[by]);

	row->by = by;
	row->name = name;
	row->old = describe(old);
	row->new = describe(new);
	row->change_ns = (s64)FL_MIN(row->new.total_ns, INT64_MAX) -
			 (s64)FL_MIN(row->old.total_ns, INT64_MAX);
	row->count_percent = percent_change(row->old.count, row->new.count);
	row->total_percent = percent_change(row->old.total_ns, row->new.total_ns);
	row->p50_percent = percent_change(row->old.percentiles.p50_ns, row->new.percentiles.p50_ns);
	row->p99_percent = percent_change(row->old.percentiles.p99_ns, row->new.percentiles.p99_ns);
}

static int compare_rows(const void *left, const void *right)
{
	const struct fl_diff_row *a = left, *b = right;

	return FL_COMPARE(llabs(b->change_ns), llabs(a->change_ns)) ?:
		       strcmp(a->name ?: "", b->name ?: "");
}

static void add_rows(struct fl_diff *diff, enum fl_diff_by by, const struct fl_groups *old,
		     const struct fl_groups *new)
{
	fl_vec_for_each(group, &old->all)
		add_row(diff, by, (*group)->name, *group,
			fl_groups_find(new, (*group)->name ?: ""));
	fl_vec_for_each(group, &new->all)
		if (!fl_groups_find(old, (*group)->name ?: ""))
			add_row(diff, by, (*group)->name, NULL, *group);
	fl_vec_sort(&diff->rows[by], compare_rows);
}

/* The time that a row is a part of. */
struct whole {
	double old_ns;
	double new_ns;
};

/* Time spent waiting for a CPU says more about the machine's other work than about the job. */
static double own_ns(const struct fl_diff_side *side)
{
	return growth(side->runnable_ns, side->total_ns);
}

static struct whole whole_of(const struct fl_diff *diff, enum fl_diff_by by)
{
	const struct fl_diff_row *totals = diff->rows[FL_DIFF_TOTAL].items;
	struct whole whole = {};

	if (by != FL_DIFF_PHASE) {
		whole.old_ns += own_ns(&totals[FAULTS].old);
		whole.new_ns += own_ns(&totals[FAULTS].new);
	}
	if (by != FL_DIFF_KIND) {
		whole.old_ns += own_ns(&totals[EXECS].old);
		whole.new_ns += own_ns(&totals[EXECS].new);
	}
	return whole;
}

static bool regressed(const struct fl_diff *diff, const struct fl_diff_row *row, double percent,
		      double jitter_percent)
{
	double limit = percent / 100;
	double extra = growth(row->old.count, row->new.count);
	bool more = began_to_read(row) ||
		    (clearly_more(&row->old, &row->new) && extra > limit * row->old.count);
	bool longer = clearly_longer(&row->old, &row->new, jitter_percent) &&
		      row->change_ns > limit * row->old.total_ns;
	struct whole whole = whole_of(diff, row->by);
	double least_ns = limit * whole.old_ns;

	if (row->by == FL_DIFF_TOTAL)
		return more || longer;
	/* Their names change between identical runs: think of temporary files. */
	if (row->by == FL_DIFF_FILE || row->by == FL_DIFF_PROGRAM)
		return false;
	/* A part counts only if it matters to the whole, and the time did not just move to it. */
	return whole.new_ns - whole.old_ns > least_ns &&
	       ((more && extra * row->new.typical_ns > least_ns) ||
		(longer && row->change_ns > least_ns));
}

static const struct fl_diff_row *worst_of(const struct fl_diff *diff, enum fl_diff_by by)
{
	s64 growth_ns = diff->rows[FL_DIFF_TOTAL].items[FAULTS].change_ns;

	fl_vec_for_each(row, &diff->rows[by])
		if (row->change_ns > 0)
			return growth_ns > 0 && row->change_ns >= growth_ns / 10 ? row : NULL;
	return NULL;
}

void fl_diff_init(struct fl_diff *diff, const struct fl_summary *old, const struct fl_summary *new,
		  const struct fl_diff_limits *limits)
{
	double percent = limits->fail_above_percent;

	*diff = (struct fl_diff){};
	add_row(diff, FL_DIFF_TOTAL, "faults", &old->faults, &new->faults);
	add_row(diff, FL_DIFF_TOTAL, "execs", &old->execs, &new->execs);
	add_rows(diff, FL_DIFF_KIND, &old->kinds, &new->kinds);
	add_rows(diff, FL_DIFF_FILE, &old->files, &new->files);
	add_rows(diff, FL_DIFF_PROGRAM, &old->programs, &new->programs);
	add_rows(diff, FL_DIFF_PHASE, &old->phases, &new->phases);
	add_rows(diff, FL_DIFF_WAIT, &old->waits, &new->waits);

	for (int by = 0; by < FL_DIFF_BY_COUNT; by++) {
		fl_vec_for_each(row, &diff->rows[by]) {
			row->change = classify(row, limits->jitter_percent);
			if (isnan(percent))
				continue;
			row->regression = regressed(diff, row, percent, limits->jitter_percent);
			row->excused = !row->regression && regressed(diff, row, percent, 0);
			row->doubtful = by == FL_DIFF_TOTAL && !row->regression && !row->excused &&
					row->total_percent > percent;
			diff->regressions += row->regression;
		}
	}
	diff->worst_file = worst_of(diff, FL_DIFF_FILE);
	diff->worst_program = worst_of(diff, FL_DIFF_PROGRAM);
}

void fl_diff_deinit(struct fl_diff *diff)
{
	for (int by = 0; by < FL_DIFF_BY_COUNT; by++)
		fl_vec_deinit(&diff->rows[by]);
}
