// SPDX-License-Identifier: GPL-2.0
#include "cli/query.h"
#include "output/table/fault_tables.h"

static int by = FL_NOT_CHOSEN;
static bool list, only_open;
static u64 top;
static struct fl_sites sites;
static struct fl_slowest ranking;

static void list_fault(struct fl_sink *sink, const struct fl_operation *fault)
{
	struct fl_listing *listing = container_of(sink, struct fl_listing, sink);

	if (!only_open || fault->event->time.open)
		fl_fault_row(&listing->rows, fault, fl_sites_get(&sites, fault));
}

static enum fl_status show_list(struct fl_query *query)
{
	struct fl_listing listing = { .sink.fault = list_fault };
	enum fl_status status;

	fl_fault_rows_begin(&listing.rows, &query->to);
	status = fl_query_list(query, &listing);
	fl_sites_deinit(&sites);
	return status;
}

static void rank_fault(struct fl_sink *sink, const struct fl_operation *fault)
{
	fl_slowest_add_fault(&ranking, fault);
}

static enum fl_status show_slowest(struct fl_query *query)
{
	enum fl_status status = fl_query_run(query, &(struct fl_sink){ .fault = rank_fault });

	if (!status) {
		fl_slowest_finish(&ranking);
		fl_write_slowest_faults(&query->to, &ranking);
		fl_query_note_if_empty(query, fl_slowest_count(&ranking));
	}
	fl_slowest_deinit(&ranking);
	return status;
}

static enum fl_status show_groups(struct fl_query *query)
{
	struct fl_fault_groups grouping;
	enum fl_status status;

	fl_fault_groups_init(&grouping, by == FL_NOT_CHOSEN ? FL_BY_KIND : by);
	status = fl_query_groups(query, &grouping.sink, &grouping.groups,
				 fl_fault_layout(grouping.key), top);
	fl_fault_groups_deinit(&grouping);
	return status;
}

static int run(struct fl_args *args)
{
	list |= only_open;
	if ((by != FL_NOT_CHOSEN || top) + list + !!ranking.limit > 1)
		return fl_usage_error("choose one of --by (with --top), --list and --slowest");
	if (list)
		return fl_query(args, only_open ? "open faults" : "faults", show_list);
	return fl_query(args, "faults", ranking.limit ? show_slowest : show_groups);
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
			{ "by", 0, "KEY", fl_parse_choice, &by, "what to group by (default: kind)",
			  fl_fault_key_names },
			{ "top", 0, "N", fl_parse_positive, &top, "only the first N groups" },
			{ "list", 0, NULL, fl_parse_flag, &list, "one row for each fault" },
			{ "open", 0, NULL, fl_parse_flag, &only_open,
			  "list only the faults that had not ended" },
			{ "slowest", 0, "N", fl_parse_positive, &ranking.limit,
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
