// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/hot.h"
#include "cli/profile.h"
#include "output/profile/weight.h"

enum key { BY_FUNCTION, BY_MODULE, BY_HOST };

static const char *const key_names[] = { "function", "module", "host", NULL };
static struct fl_profile_options wanted = { FL_PROFILE_DEFAULTS, .no_process = true,
					    .culprit = true };
static enum key by;

static void print_rows(const struct fl_hot *hot, const struct fl_unit *unit,
		       enum fl_table_format format)
{
	const struct fl_column columns[] = {
		{ by == BY_HOST ? "host" : NULL, by == BY_HOST ? "HOST" : NULL },
		{ by == BY_MODULE ? "module" : "function", by == BY_MODULE ? "MODULE" : "FUNCTION",
		  FL_COLUMN_SHRINK },
		{ "count", unit->is_time ? "COUNT(ns)" : "COUNT" },
		{ "percent", "PCNT" },
	};
	struct fl_table *table = fl_table_create(stdout, format, columns, ARRAY_SIZE(columns));

	fl_vec_for_each(row, &hot->rows) {
		fl_table_text(table, row->host);
		fl_table_text(table, row->name);
		fl_table_decimal(table, fl_format_weight(row->weight, unit).text);
		fl_table_percent(table, row->percent);
		fl_table_end_row(table);
	}
	fl_table_finish(table);
}

static int run(struct fl_args *args)
{
	struct fl_loaded_profile loaded;
	enum fl_status status;
	struct fl_error err;
	struct fl_hot hot;

	if (by == BY_HOST)
		wanted.split = FL_SPLIT_HOST;
	status = fl_profile_load(&loaded, args, &wanted, &err);
	if (status)
		return fl_exit_status(status, &err);
	fl_hot_init(&hot, &loaded.profile.tree, by == BY_MODULE ? FL_HOT_MODULE : FL_HOT_FUNCTION);
	print_rows(&hot, &loaded.profile.unit, args->format);
	fl_hot_deinit(&hot);
	fl_profile_unload(&loaded);
	return FL_EXIT_OK;
}

static const struct fl_option options[] = {
	FL_OF_OPTION(wanted),
	{ "by", 0, "KEY", fl_parse_choice, &by,
	  "a row for each function (the default), each module, or each function on each machine",
	  key_names },
	FL_THUNKS_OPTION(wanted),
	{},
};

static const struct fl_example examples[] = {
	{ "The functions that ran most", "faultline hot" },
	{ "The libraries whose code lost most time to faults",
	  "faultline hot --of faults --by module" },
	{},
};

const struct fl_command fl_cmd_hot = {
	.name = "hot",
	.summary = "Rank functions by their own weight",
	.usage = "[OPTIONS] [FILE...]",
	.description = "Ranks the functions that ran, hottest last. With --of waits they are the "
		       "functions that asked to block, and with --of faults those whose "
		       "instructions faulted. The count is in nanoseconds, except for --of cpu.",
	.options = options,
	.examples = examples,
	.flags = FL_TAKES_ALL,
	.run = run,
};
