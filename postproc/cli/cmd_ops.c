// SPDX-License-Identifier: GPL-2.0
#include "cli/view.h"

static struct fl_view_options view = { &fl_op_entity, "op" };

static enum fl_status parse_op(const struct fl_option *option, const char *text,
			       struct fl_error *err)
{
	int index;

	if (fl_parse_choice(&(struct fl_option){ .target = &index, .choices = option->choices },
			    text, err))
		return FL_E_USAGE;
	for (int type = 0; type < FL_OP_COUNT; type++)
		if (!strcmp(text, fl_op_name(type)))
			view.ops |= BIT(type);
	return FL_OK;
}

static enum fl_status parse_ops(const struct fl_option *option, const char *text,
				struct fl_error *err)
{
	return fl_parse_list(option, text, parse_op, err);
}

static int run(struct fl_args *args)
{
	if (fl_view_choices(&view) > 1)
		return fl_usage_error("choose one of --by (with --top), --list and --slowest");
	return fl_view_run(args, &view);
}

const struct fl_command fl_cmd_ops = {
	.name = "ops",
	.summary = "Forks, exits, mapping calls and reads",
	.usage = "[--by KEY | --list | --slowest N] [OPTIONS] [FILE...]",
	.description =
		"Adds up or lists the operations other than faults and execs. A fork is timed in the "
		"parent, and an exit to the thread's last moment on a CPU. Reads, and look-ups of "
		"paths that blocked, are there after 'record --reads'.",
	.options =
		(const struct fl_option[]){
			{ "by", 0, "KEY,...", fl_parse_string, &view.keys,
			  "what to group by (default: op), from the columns of the list; often",
			  (const char *const[]){ "op", "caller", "exe", "comm", "pid", "file",
						 "advice", "cgroup", "section", "host", NULL } },
			{ "top", 0, "N", fl_parse_positive, &view.top, "only the first N groups" },
			{ "list", 0, NULL, fl_parse_flag, &view.list,
			  "one row for each operation" },
			{ "open", 0, NULL, fl_parse_flag, &view.only_open,
			  "list only the operations that had not ended" },
			{ "slowest", 0, "N", fl_parse_positive, &view.slowest, "the N slowest" },
			{ "op", 0, "OP,...", parse_ops, NULL, "only these",
			  (const char *const[]){ "fork", "exit", "mmap", "munmap", "mremap",
						 "mprotect", "madvise", "brk", "read", "lookup",
						 "readdir", NULL } },
			{},
		},
	.examples =
		(const struct fl_example[]){
			{ "What they cost", "faultline ops" },
			{ "Whose code forks", "faultline ops --op fork --by caller" },
			{ "The files that were waited for outside faults",
			  "faultline ops --op read,lookup --by file --top 10" },
			{},
		},
	.flags = FL_TAKES_ALL,
	.run = run,
};
