// SPDX-License-Identifier: GPL-2.0
#include "cli/view.h"

static struct fl_view_options view = { &fl_fault_entity, "kind" };

static int run(struct fl_args *args)
{
	if (fl_view_choices(&view) > 1)
		return fl_usage_error("choose one of --by (with --top), --list and --slowest");
	return fl_view_run(args, &view);
}

const struct fl_command fl_cmd_faults = {
	.name = "faults",
	.summary = "Page faults by kind, file, program or instruction, or listed",
	.usage = "[--by KEY | --list | --slowest N] [OPTIONS] [FILE...]",
	.description =
		"Adds up the faults in groups, most time first, with each group's count, total and "
		"percentiles. Every key gives the same grand total. In a list, "
		"CSV and JSON have more columns than text.",
	.options =
		(const struct fl_option[]){
			{ "by", 0, "KEY,...", fl_parse_string, &view.keys,
			  "what to group by (default: kind), from the columns of the list; often",
			  (const char *const[]){ "kind", "why", "caller", "dropped_by", "file",
						 "exe", "comm", "pid", "function", "ip", "mode",
						 "cgroup", "section", "cpu", "host", NULL } },
			{ "top", 0, "N", fl_parse_positive, &view.top, "only the first N groups" },
			{ "list", 0, NULL, fl_parse_flag, &view.list, "one row for each fault" },
			{ "open", 0, NULL, fl_parse_flag, &view.only_open,
			  "list only the faults that had not ended" },
			{ "slowest", 0, "N", fl_parse_positive, &view.slowest,
			  "the N slowest, numbered as for explain" },
			{},
		},
	.examples =
		(const struct fl_example[]){
			{ "Which files had to be read",
			  "faultline faults --kind file-io --by file" },
			{ "Which instructions fault most", "faultline faults --by ip --top 20" },
			{ "Every slow fault, for a script",
			  "faultline faults --list --min-duration 1ms --format json" },
			{},
		},
	.flags = FL_TAKES_ALL,
	.run = run,
};
