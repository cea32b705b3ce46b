// SPDX-License-Identifier: GPL-2.0
#include "cli/query.h"
#include "output/table/wait_tables.h"

static int by = FL_NOT_CHOSEN;
static bool list;
static u64 top;

static void list_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	fl_wait_row(&container_of(sink, struct fl_listing, sink)->rows, wait);
}

static enum fl_status show_list(struct fl_query *query)
{
	struct fl_listing listing = { .sink.wait = list_wait };

	fl_wait_rows_begin(&listing.rows, &query->to);
	return fl_query_list(query, &listing);
}

static enum fl_status show_groups(struct fl_query *query)
{
	struct fl_wait_groups grouping;
	enum fl_status status;

	fl_wait_groups_init(&grouping, by == FL_NOT_CHOSEN ? FL_WAITS_BY_REASON : by);
	status = fl_query_groups(query, &grouping.sink, &grouping.groups,
				 fl_wait_layout(grouping.key), top);
	fl_groups_deinit(&grouping.groups);
	return status;
}

static int run(struct fl_args *args)
{
	if (list && (by != FL_NOT_CHOSEN || top))
		return fl_usage_error("choose one of --by (with --top) and --list");
	return fl_query(args, "waits", list ? show_list : show_groups);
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
			{ "by", 0, "KEY", fl_parse_choice, &by,
			  "what to group by (default: reason)", fl_wait_key_names },
			{ "top", 0, "N", fl_parse_positive, &top, "only the first N groups" },
			{ "list", 0, NULL, fl_parse_flag, &list, "one row for each wait" },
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
