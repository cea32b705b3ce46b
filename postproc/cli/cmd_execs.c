// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/process_tree.h"
#include "cli/view.h"

static struct fl_view_options view = { &fl_exec_entity, "path" };
static bool tree;

static enum fl_status show_tree(struct fl_query *query)
{
	struct fl_process_tree processes;
	struct fl_rows rows = {};
	enum fl_status status;

	fl_process_tree_init(&processes);
	status = fl_query_run(query, &processes.sink);
	if (!status) {
		fl_process_tree_finish(&processes);
		fl_rows_begin_list(&rows, &query->to, &fl_process_entity);
		fl_vec_for_each(node, &processes.nodes)
			fl_rows_add_item(&rows, *node);
		fl_rows_finish(&rows);
		fl_query_note_if_empty(query, processes.nodes.count);
	}
	fl_process_tree_deinit(&processes);
	return status;
}

static int run(struct fl_args *args)
{
	if (fl_view_choices(&view) + tree > 1)
		return fl_usage_error(
			"choose one of --by (with --top), --list, --slowest and --tree");
	return tree ? fl_query(args, "processes", show_tree) : fl_view_run(args, &view);
}

const struct fl_command fl_cmd_execs = {
	.name = "execs",
	.summary = "Exec latency and phases, start-up faults, the process tree",
	.usage = "[--by KEY | --list | --slowest N | --tree] [OPTIONS] [FILE...]",
	.description =
		"Shows how long execs took and in which phases, failed ones included. INSIDE counts "
		"the faults during the system call. AFTER counts those of the start-up that "
		"follows: the dynamic loader's work, and then 100 ms outside faults.\n"
		"In the tree, the ALL columns include a process's descendants.",
	.options =
		(const struct fl_option[]){
			{ "by", 0, "KEY,...", fl_parse_string, &view.keys,
			  "what to group by (default: path), from the columns of the list; often",
			  (const char *const[]){ "path", "argv", "result", "caller", "cgroup",
						 "section", "host", NULL } },
			{ "top", 0, "N", fl_parse_positive, &view.top, "only the first N groups" },
			{ "list", 0, NULL, fl_parse_flag, &view.list, "one row for each exec" },
			{ "open", 0, NULL, fl_parse_flag, &view.only_open,
			  "list only the execs that had not ended" },
			{ "slowest", 0, "N", fl_parse_positive, &view.slowest,
			  "the N slowest, numbered as for explain --exec" },
			{ "tree", 0, NULL, fl_parse_flag, &tree,
			  "the processes, with their own and inherited totals" },
			{},
		},
	.examples =
		(const struct fl_example[]){
			{ "Which programs cost most to start", "faultline execs" },
			{ "Who started whom", "faultline execs --tree" },
			{ "Every exec with all its phases",
			  "faultline execs --list --format json" },
			{},
		},
	.to_use_less_memory =
		"the tree keeps every process, so choose some with --comm, --cgroup or --pid",
	.flags = FL_TAKES_ALL,
	.run = run,
};
