// SPDX-License-Identifier: GPL-2.0
#include "cli/view.h"

static struct fl_view_options view = { &fl_wait_entity, "reason" };

static int run(struct fl_args *args)
{
	if (fl_view_choices(&view) > 1)
		return fl_usage_error("choose one of --by (with --top) and --list");
	return fl_view_run(args, &view);
}

const struct fl_command fl_cmd_waits = {
	.name = "waits",
	.summary = "Time blocked inside faults and execs: why, and who ended it",
	.usage = "[--by KEY | --list] [OPTIONS] [FILE...]",
	.description =
		"A wait runs from the moment that a task blocks until it is back on a CPU. Its reason "
		"is mmap_lock, page lock, disk read, userfaultfd, reclaim, or else the function that "
		"blocked. --kind, --file and --min-duration select the waits inside matching faults.",
	.options =
		(const struct fl_option[]){
			{ "by", 0, "KEY,...", fl_parse_string, &view.keys,
			  "what to group by (default: reason), from the columns of the list; often",
			  (const char *const[]){ "reason", "stack", "waker", "waker_call",
						 "waker_stack", "caller", "inside", "file", "comm",
						 "cgroup", "section", "host", NULL } },
			{ "top", 0, "N", fl_parse_positive, &view.top, "only the first N groups" },
			{ "list", 0, NULL, fl_parse_flag, &view.list, "one row for each wait" },
			{},
		},
	.examples =
		(const struct fl_example[]){
			{ "Why tasks blocked", "faultline waits" },
			{ "Where in the kernel", "faultline waits --by stack --top 3" },
			{ "Who ended the waits of slow faults",
			  "faultline waits --by waker --min-duration 1ms" },
			{},
		},
	.flags = FL_TAKES_ALL,
	.run = run,
};
