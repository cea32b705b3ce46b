// SPDX-License-Identifier: GPL-2.0
#include "cli/profile.h"
#include "cli/timeline.h"
#include "output/story/timeline.h"

static struct fl_timeline_options wanted;
static bool events;

static int run(struct fl_args *args)
{
	struct fl_loaded_timeline loaded;
	struct fl_error err;
	enum fl_status status = fl_timeline_load(&loaded, args, wanted, &err);

	if (status)
		return fl_exit_status(status, &err);
	status = fl_write_timeline(stdout, args->format, &loaded.timeline, events, &err);
	fl_timeline_unload(&loaded);
	return fl_exit_status(status, &err);
}

static const struct fl_option options[] = {
	{ "events", 0, NULL, fl_parse_flag, &events,
	  "a BEGIN line and an END line for each, in place of one with its duration" },
	FL_THUNKS_OPTION(wanted),
	{},
};

static const struct fl_example examples[] = {
	{ "The slow faults and execs, with what lay inside each",
	  "faultline timeline --min-duration 100us" },
	{ "The first 50 ms, for a spreadsheet", "faultline timeline --until 50ms --format csv" },
	{},
};

const struct fl_command fl_cmd_timeline = {
	.name = "timeline",
	.summary = "Show each thread's operations, waits and calls in order",
	.usage = "[OPTIONS] [FILE...]",
	.description =
		"Prints the recording's sections, and then each thread's faults, execs, forks, exits, mapping calls and reads, with their phases and waits, nested and in order. Calls appear among them if the input has any: from record --calls, Intel PT, ftrace's function_graph, or perf script's branches or samples. Give a dump and a perf.data together to merge them.\n"
		"Times between two PT timestamps are interpolated.",
	.options = options,
	.examples = examples,
	.flags = FL_TAKES_ALL,
	.run = run,
};
