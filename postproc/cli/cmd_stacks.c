// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/folded.h"
#include "cli/profile.h"
#include "output/profile/stacks.h"

static struct fl_profile_options wanted = { FL_PROFILE_DEFAULTS };
static bool folded;
static int annotation = -1;

static const char *const annotation_names[] = { "kernel", "jit", "all", "addrs", NULL };
static const u32 annotation_bits[] = {
	FL_ANNOTATE_KERNEL,
	FL_ANNOTATE_JIT,
	FL_ANNOTATE_KERNEL | FL_ANNOTATE_JIT,
	FL_ANNOTATE_ADDRESS,
};

static int run(struct fl_args *args)
{
	u32 annotations = annotation < 0 ? 0 : annotation_bits[annotation];
	struct fl_loaded_profile loaded;
	enum fl_status status;
	struct fl_error err;

	if (annotations && !folded)
		return fl_usage_error("--annotate needs --folded");
	wanted.offsets = !folded || annotations & FL_ANNOTATE_ADDRESS;
	/* Annotated output is meant to stand in for that of stackcollapse-perf.pl. */
	args->read.escaped_rust = annotations;
	status = fl_profile_load(&loaded, args, &wanted, &err);
	if (status)
		return fl_exit_status(status, &err);
	if (folded) {
		fl_write_folded(stdout, &loaded.profile, annotations);
		fl_profile_note_sampling(&loaded.profile);
	} else {
		fl_write_stacks(stdout, &loaded.profile);
	}
	fl_profile_unload(&loaded);
	return FL_EXIT_OK;
}

static const struct fl_option options[] = {
	FL_OF_OPTION(wanted),
	{ "folded", 0, NULL, fl_parse_flag, &folded,
	  "a line for each stack, root first, as FlameGraph and speedscope read them" },
	{ "annotate", 0, "WHAT", fl_parse_choice, &annotation,
	  "in folded stacks, mark kernel frames with _[k], JIT frames with _[j], or both; or give "
	  "the addresses of frames that have no symbol",
	  annotation_names },
	FL_SPLIT_OPTION(wanted),
	FL_THUNKS_OPTION(wanted),
	{},
};

static const struct fl_example examples[] = {
	{ "Where tasks blocked inside faults and execs", "faultline stacks --of waits" },
	{ "Fault time by user stack, for another tool", "faultline stacks --folded --of callers" },
	{},
};

const struct fl_command fl_cmd_stacks = {
	.name = "stacks",
	.summary = "List each distinct stack and its weight",
	.usage = "[OPTIONS] [FILE...]",
	.description = "Prints each distinct stack, leaf first and with offsets, and then its "
		       "weight. The heaviest comes last.",
	.options = options,
	.examples = examples,
	.flags = FL_TAKES_FILTERS | FL_TAKES_INPUT,
	.run = run,
};
