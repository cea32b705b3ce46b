// SPDX-License-Identifier: GPL-2.0
/* Gathers the rows of a struct fl_diff, run by run. diff.c judges them. */
#include "analysis/latency/diff.h"

const char *const fl_diff_by_names[] = {
	"total", "kind", "file",   "program",	 "phase",  "wait",    "job",
	"op",	 "why",	 "caller", "dropped_by", "cgroup", "section", NULL,
};

#define MEMBER(name) offsetof(struct fl_summary, name)

static const struct {
	size_t offset; /* of a struct fl_groups; 0 for none */
	u32 needs; /* enum fl_content */
} sources[FL_DIFF_BY_COUNT] = {
	[FL_DIFF_KIND] = { MEMBER(kinds) },
	[FL_DIFF_FILE] = { MEMBER(files) },
	[FL_DIFF_PROGRAM] = { MEMBER(programs) },
	[FL_DIFF_PHASE] = { MEMBER(phases) },
	[FL_DIFF_WAIT] = { MEMBER(waits) },
	[FL_DIFF_JOB] = { 0, FL_HAS_OPERATIONS },
	[FL_DIFF_OP] = { MEMBER(ops), FL_HAS_OPERATIONS },
	[FL_DIFF_WHY] = { MEMBER(whys), FL_HAS_CAUSES },
	[FL_DIFF_CALLER] = { MEMBER(callers), FL_HAS_USER_STACKS },
	[FL_DIFF_DROPPED_BY] = { MEMBER(droppers), FL_HAS_USER_STACKS },
	[FL_DIFF_CGROUP] = { MEMBER(cgroups), FL_HAS_CGROUPS },
	[FL_DIFF_SECTION] = { MEMBER(sections), FL_HAS_MARKS },
};

static struct fl_diff_side *side_of(struct fl_diff_row *row, enum fl_side side)
{
	return side == FL_OLD ? &row->old : &row->new;
}

/* What the side has gained since the last call is one run's. */
static void close_run(struct fl_diff_side *side)
{
	fl_spread_add(&side->counts, side->all.count - side->counted);
	fl_spread_add(&side->times, side->all.latency.total_ns - side->counted_ns);
	side->counted = side->all.count;
	side->counted_ns = side->all.latency.total_ns;
}

/*
 * Rows match by name alone. So different files at one path, whose inodes and order change from
 * run to run, make one row.
 */
static struct fl_diff_row *row_named(struct fl_diff *diff, enum fl_diff_by by, const char *name)
{
	struct fl_diff_row *row = fl_map_get(&diff->by_name, (uintptr_t)name, by);

	if (row)
		return row;
	row = fl_calloc(1, sizeof(*row));
	row->by = by;
	row->name = name;
	for (enum fl_side side = FL_OLD; side <= FL_NEW; side++)
		for (size_t run = 0; run < diff->runs[side]; run++)
			close_run(side_of(row, side));
	fl_map_put(&diff->by_name, (uintptr_t)name, by, row);
	*fl_vec_push(&diff->rows[by]) = row;
	return row;
}

struct run {
	struct fl_diff *diff;
	enum fl_side side;
	struct fl_context *context;
};

static struct fl_group *tally(const struct run *run, enum fl_diff_by by, const char *name)
{
	name = name ? fl_intern(run->context, name) : NULL;
	return &side_of(row_named(run->diff, by, name), run->side)->all;
}

static void add_job_time(const struct run *run, const char *name, u64 ns)
{
	fl_group_add_time(tally(run, FL_DIFF_JOB, name),
			  &(struct fl_interval){ .duration_ns = ns });
}

void fl_diff_add_run(struct fl_diff *diff, enum fl_side side, const struct fl_summary *summary,
		     const struct fl_recording *recording, bool whole_job)
{
	const struct run run = { diff, side, recording->context };

	fl_group_merge(tally(&run, FL_DIFF_TOTAL, "faults"), &summary->faults);
	fl_group_merge(tally(&run, FL_DIFF_TOTAL, "execs"), &summary->execs);
	if (whole_job) {
		add_job_time(&run, "wall", recording->duration_ns);
		add_job_time(&run, "cpu", summary->costs.latency.total_ns);
	}
	diff->lacks |= ~recording->content;
	for (int by = 0; by < FL_DIFF_BY_COUNT; by++) {
		const struct fl_groups *groups = (const void *)summary + sources[by].offset;

		if (sources[by].offset)
			fl_vec_for_each(group, &groups->all)
				fl_group_merge(tally(&run, by, (*group)->name), *group);
		fl_vec_for_each(row, &diff->rows[by])
			close_run(side_of(*row, side));
		if (diff->lacks & sources[by].needs)
			diff->rows[by].count = 0;
	}
	diff->runs[side]++;
}

void fl_diff_deinit(struct fl_diff *diff)
{
	struct fl_diff_row *row;

	fl_map_for_each(row, &diff->by_name) {
		fl_group_deinit(&row->old.all);
		fl_group_deinit(&row->new.all);
		free(row);
	}
	fl_map_deinit(&diff->by_name);
	for (int by = 0; by < FL_DIFF_BY_COUNT; by++)
		fl_vec_deinit(&diff->rows[by]);
}
