// SPDX-License-Identifier: GPL-2.0
#include "cli/profile.h"
#include "output/profile/gprof.h"

static struct fl_profile_options wanted = { FL_PROFILE_DEFAULTS };

static int run(struct fl_args *args)
{
	struct fl_loaded_profile loaded;
	struct fl_callgraph graph;
	enum fl_status status;
	struct fl_error err;

	wanted.no_process = wanted.split != FL_SPLIT_PID && wanted.split != FL_SPLIT_TID;
	status = fl_profile_load(&loaded, args, &wanted, &err);
	if (status)
		return fl_exit_status(status, &err);
	fl_callgraph_init(&graph, &loaded.profile.tree, loaded.profile.options.of == FL_OF_CALLS);
	fl_write_gprof(stdout, &graph, &loaded.profile);
	fl_callgraph_deinit(&graph);
	fl_profile_unload(&loaded);
	return FL_EXIT_OK;
}

static const struct fl_option options[] = {
	FL_OF_OPTION(wanted),
	FL_SPLIT_OPTION(wanted),
	FL_THUNKS_OPTION(wanted),
	{},
};

static const struct fl_example examples[] = {
	{ "Functions, their callers and their callees", "faultline gprof" },
	{ "The same for time spent blocked", "faultline gprof --of waits" },
	{},
};

const struct fl_command fl_cmd_gprof = {
	.name = "gprof",
	.summary = "Print a flat profile and a call graph",
	.usage = "[OPTIONS] [FILE...]",
	.description =
		"Prints gprof's flat profile and call graph, with callers, callees, self and "
		"descendant time, and cycles. Call counts are exact where the input has "
		"calls, and blank where it has not. gprof2dot reads the result.",
	.options = options,
	.examples = examples,
	.flags = FL_TAKES_FILTERS | FL_TAKES_INPUT,
	.run = run,
};
