// SPDX-License-Identifier: GPL-2.0
#include "cli/query.h"
#include "output/table/exec_tables.h"

static int by = FL_NOT_CHOSEN;
static bool list, only_open, tree;
static u64 top;

static struct fl_slowest ranking;

static void list_exec(struct fl_sink *sink, const struct fl_operation *exec)
{
	if (!only_open || exec->event->time.open)
		fl_exec_row(&container_of(sink, struct fl_listing, sink)->rows, exec);
}

static enum fl_status show_list(struct fl_query *query)
{
	struct fl_listing listing = { .sink.exec_settled = list_exec };

	fl_exec_rows_begin(&listing.rows, &query->to);
	return fl_query_list(query, &listing);
}

static void rank_exec(struct fl_sink *sink, const struct fl_operation *exec)
{
	fl_slowest_add_exec(&ranking, exec);
}

static enum fl_status show_slowest(struct fl_query *query)
{
	enum fl_status status = fl_query_run(query, &(struct fl_sink){ .exec_settled = rank_exec });

	if (!status) {
		fl_slowest_finish(&ranking);
		fl_write_slowest_execs(&query->to, &ranking);
		fl_query_note_if_empty(query, fl_slowest_count(&ranking));
	}
	fl_slowest_deinit(&ranking);
	return status;
}

static enum fl_status show_tree(struct fl_query *query)
{
	struct fl_process_tree processes;
	enum fl_status status;

	fl_process_tree_init(&processes);
	status = fl_query_run(query, &processes.sink);
	if (!status) {
		fl_process_tree_finish(&processes);
		fl_write_process_tree(&query->to, &processes);
		fl_query_note_if_empty(query, processes.nodes.count);
	}
	fl_process_tree_deinit(&processes);
	return status;
}

static enum fl_status show_groups(struct fl_query *query)
{
	struct fl_exec_groups grouping;
	enum fl_status status;

	fl_exec_groups_init(&grouping, by == FL_NOT_CHOSEN ? FL_EXECS_BY_PATH : by);
	status = fl_query_groups(query, &grouping.sink, &grouping.groups,
				 fl_exec_layout(grouping.key), top);
	fl_groups_deinit(&grouping.groups);
	return status;
}

static int run(struct fl_args *args)
{
	list |= only_open;
	if ((by != FL_NOT_CHOSEN || top) + list + !!ranking.limit + tree > 1)
		return fl_usage_error(
			"choose one of --by (with --top), --list, --slowest and --tree");
	if (tree)
		return fl_query(args, "processes", show_tree);
	if (list)
		return fl_query(args, only_open ? "open execs" : "execs", show_list);
	return fl_query(args, "execs", ranking.limit ? show_slowest : show_groups);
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
			{ "by", 0, "KEY", fl_parse_choice, &by, "what to group by (default: path)",
			  fl_exec_key_names },
			{ "top", 0, "N", fl_parse_positive, &top, "only the first N groups" },
			{ "list", 0, NULL, fl_parse_flag, &list, "one row for each exec" },
			{ "open", 0, NULL, fl_parse_flag, &only_open,
			  "list only the execs that had not ended" },
			{ "slowest", 0, "N", fl_parse_positive, &ranking.limit,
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
	.flags = FL_TAKES_ALL,
	.run = run,
};
