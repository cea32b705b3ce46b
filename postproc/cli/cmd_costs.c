// SPDX-License-Identifier: GPL-2.0
#include "cli/query.h"
#include "output/report/cost_text.h"
#include "output/table/group_table.h"

static const char *keys = "exe";
static u64 top;

static void write_whole(const struct fl_query *query, const struct fl_groups *groups)
{
	struct fl_coverage coverage = {};
	struct fl_group whole = {};

	fl_vec_for_each(reader, &query->inputs.readers)
		fl_coverage_add(&coverage, &(*reader)->recording);
	fl_vec_for_each(group, &groups->all) {
		/* The percentiles are of no use here, and by pid their buckets are gone. */
		struct fl_group sums_only = { .sums = (*group)->sums };

		fl_group_merge(&whole, &sums_only);
	}
	fl_write_cost_text(stdout, fl_group_sums(&whole), &coverage);
	putchar('\n');
	fl_group_deinit(&whole);
	fl_coverage_deinit(&coverage);
}

static enum fl_status answer(struct fl_query *query)
{
	struct fl_groups groups;
	enum fl_status status;

	fl_vec_for_each(reader, &query->inputs.readers)
		if (!((*reader)->recording.content & FL_HAS_OPERATIONS))
			return fl_fail(
				&query->err, FL_E_UNSUPPORTED,
				"%s: has no CPU times, as an earlier release or module made it; "
				"record it again",
				(*reader)->recording.name);
	fl_groups_init(&groups, &fl_cost_entity, keys);
	status = fl_query_run(query, &groups.sink);
	if (!status) {
		fl_groups_sort(&groups);
		if (fl_is_for_people(&query->to) && groups.all.count)
			write_whole(query, &groups);
		query->to.limit = top;
		fl_write_groups(&query->to, &groups);
		fl_query_note_if_empty(query, groups.all.count);
	}
	fl_groups_deinit(&groups);
	return status;
}

/* Not every field of a task is a key here: a thread's run spans sections and CPUs. */
static enum fl_status parse_keys(const struct fl_option *option, const char *text,
				 struct fl_error *err)
{
	u32 unused = 0;

	keys = text;
	return fl_parse_set(&(struct fl_option){ .target = &unused, .choices = option->choices },
			    text, err);
}

static int run(struct fl_args *args)
{
	if (fl_args_filter_beyond_tasks(args))
		return fl_usage_error(
			"CPU time is known only for a task's whole run of a program, so "
			"costs takes no filter but --pid, --comm and --cgroup");
	return fl_query(args, "tasks", answer);
}

const struct fl_command fl_cmd_costs = {
	.name = "costs",
	.summary = "The job's CPU time, split into forks, execs, faults and more",
	.usage = "[--by KEY] [OPTIONS] [FILE...]",
	.description =
		"Splits the CPU time of the traced tasks into fork, exec, the dynamic loader, faults, "
		"mapping calls, exit and the rest, with nothing counted twice. Text gives each part "
		"as a share of its row's CPU time, and their sum as COST. Of the filters it takes --pid, --comm and --cgroup.",
	.options =
		(const struct fl_option[]){
			{ "by", 0, "KEY,...", parse_keys, NULL, "what to group by (default: exe)",
			  (const char *const[]){ "exe", "pid", "tid", "comm", "cgroup", "host",
						 NULL } },
			{ "top", 0, "N", fl_parse_positive, &top, "only the first N groups" },
			{},
		},
	.examples =
		(const struct fl_example[]){
			{ "Whether any of this matters, and to which program", "faultline costs" },
			{ "By container", "faultline costs --by cgroup" },
			{},
		},
	.flags = FL_TAKES_ALL,
	.run = run,
};
