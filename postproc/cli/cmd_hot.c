// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "analysis/profile/hot.h"
#include "cli/profile.h"
#include "output/profile/weight.h"

enum key { BY_FUNCTION, BY_MODULE, BY_HOST };

static const char *const key_names[] = { "function", "module", "host", NULL };
static struct fl_profile_options wanted = { FL_PROFILE_DEFAULTS, .no_process = true,
					    .culprit = true };
static enum key by;

/* "FAULT TIME", "SAMPLES", "CYCLES" and so on. */
static const char *weight_heading(struct fl_buf *out, const struct fl_profile *profile)
{
	static const char *const times[] = {
		[FL_OF_WAITS] = "BLOCKED",
		[FL_OF_FAULTS] = "FAULT TIME",
		[FL_OF_CALLS] = "OWN TIME",
		[FL_OF_CALLERS] = "FAULT TIME",
	};

	if (profile->unit.is_time)
		return times[profile->options.of];
	/* Folded stacks and their like do not say what they count. */
	if (!profile->unit.hz && !strcmp(profile->unit.name, "samples"))
		return "COUNT";
	/* An event's name comes from the input, and nothing escapes a heading. */
	for (const char *next = profile->unit.name; *next; next++)
		fl_buf_add_byte(out, isgraph((u8)*next) ? toupper((u8)*next) : '?');
	return fl_buf_string(out);
}

static void print_rows(const struct fl_hot *hot, const struct fl_profile *profile,
		       enum fl_table_format format)
{
	const char *name_heading = profile->options.of == FL_OF_CALLERS ? "CALLER" : "FUNCTION";
	const struct fl_unit *unit = &profile->unit;
	struct fl_buf heading = {};
	const struct fl_column columns[] = {
		{ by == BY_HOST ? "host" : NULL, by == BY_HOST ? "HOST" : NULL },
		{ by == BY_MODULE ? "module" : "function",
		  by == BY_MODULE ? "MODULE" : name_heading, FL_COLUMN_SHRINK },
		{ "count", weight_heading(&heading, profile) },
		{ "percent", "PCNT" },
	};
	struct fl_table *table = fl_table_create(stdout, format, columns, ARRAY_SIZE(columns));

	fl_vec_for_each(row, &hot->rows) {
		fl_table_text(table, row->host);
		fl_table_text(table, row->name);
		if (format != FL_FORMAT_TEXT)
			fl_table_decimal(table, fl_format_weight(row->weight, unit).text);
		else if (unit->is_time)
			fl_table_duration(table, row->weight);
		else
			fl_table_decimal(table, fl_format_weight_grouped(row->weight, unit).text);
		fl_table_percent(table, row->percent);
		fl_table_end_row(table);
	}
	fl_table_finish(table);
	fl_buf_deinit(&heading);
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
	print_rows(&hot, &loaded.profile, args->format);
	fl_profile_note_sampling(&loaded.profile);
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
	{ "The functions that caused the most fault time", "faultline hot --of callers" },
	{ "The libraries whose code lost most time to faults",
	  "faultline hot --of faults --by module" },
	{},
};

const struct fl_command fl_cmd_hot = {
	.name = "hot",
	.summary = "Rank functions by their own weight",
	.usage = "[OPTIONS] [FILE...]",
	.description =
		"Ranks the functions that ran, hottest last. With --of waits they are the functions that asked to block, with --of faults those whose instructions faulted, and with --of callers the program's own functions that led to those faults.",
	.options = options,
	.examples = examples,
	.flags = FL_TAKES_ALL,
	.run = run,
};
