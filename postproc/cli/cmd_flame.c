// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "base/text.h"
#include "cli/outfile.h"
#include "cli/profile.h"
#include "output/profile/flame.h"
#include "output/profile/weight.h"

/* Most of them are too narrow to draw at first, and wait in the file for a zoom. */
#define MAX_FRAMES 100000

static struct fl_profile_options wanted = { FL_PROFILE_DEFAULTS };
static const char *path;
static const char *title;
static bool reverse;
static bool diff;

/* "45.6 ms in faultline.data". */
static void describe(struct fl_buf *out, const struct fl_loaded_profile *loaded)
{
	const struct fl_unit *unit = &loaded->profile.unit;
	u64 total = fl_calltree_node(&loaded->profile.tree, FL_ROOT)->total;

	if (unit->is_time)
		fl_buf_add_string(out, fl_format_duration(total).text);
	else
		fl_buf_printf(out, "%s %s", fl_format_weight_grouped(total, unit).text, unit->name);
	if (loaded->inputs.readers.count == 1)
		fl_buf_printf(out, " in %s", loaded->inputs.readers.items[0]->recording.name);
	else
		fl_buf_printf(out, " in %zu inputs", loaded->inputs.readers.count);
}

static void draw(FILE *out, const struct fl_loaded_profile *old,
		 const struct fl_loaded_profile *loaded)
{
	static const char *const titles[] = {
		[FL_OF_CPU] = "CPU Flame Graph",	   [FL_OF_WAITS] = "Wait Time Flame Graph",
		[FL_OF_FAULTS] = "Fault Time Flame Graph", [FL_OF_CALLS] = "Call Time Flame Graph",
		[FL_OF_CALLERS] = "Fault Time by Caller",
	};
	const struct fl_profile *profile = &loaded->profile;
	const struct fl_flame_options options = { old ? &old->profile.tree : NULL, reverse,
						  MAX_FRAMES };
	struct fl_buf subtitle = {};
	struct fl_flame flame;

	if (old) {
		describe(&subtitle, old);
		fl_buf_add_string(&subtitle, " became ");
	}
	describe(&subtitle, loaded);
	if (old)
		fl_buf_add_string(&subtitle, "; a frame is as wide as both together");
	if (reverse)
		fl_buf_add_string(&subtitle, "; callers are above their callees");
	fl_buf_add_string(&subtitle, profile->sampling.estimated.count ? "; " : "");
	fl_add_sampling(&subtitle, profile);

	fl_flame_init(&flame, &profile->tree, &options);
	if (flame.cut)
		fl_warn(profile->tree.context,
			"stacks are drawn only %d frames deep; their weight is still counted",
			reverse ? FL_FLAME_MAX_REVERSED_DEPTH : FL_FLAME_MAX_DEPTH);
	fl_write_flame_svg(out, &flame, &profile->unit, title ?: titles[profile->options.of],
			   fl_buf_string(&subtitle));
	fl_flame_deinit(&flame);
	fl_buf_deinit(&subtitle);
}

static enum fl_status write_graph(FILE *out, const struct fl_args *args, struct fl_error *err)
{
	struct fl_loaded_profile loaded[2];
	enum fl_status status = diff ? fl_profile_load_pair(loaded, args, &wanted, err) :
				       fl_profile_load(loaded, args, &wanted, err);

	if (status)
		return status;
	if (diff) {
		draw(out, &loaded[0], &loaded[1]);
		fl_profile_unload(&loaded[1]);
	} else {
		draw(out, NULL, &loaded[0]);
	}
	fl_profile_unload(&loaded[0]);
	return FL_OK;
}

static int run(struct fl_args *args)
{
	struct fl_outfile file;
	enum fl_status status;
	struct fl_error err;

	if (diff && args->operand_count != 2)
		return fl_usage_error("--diff takes two files, OLD and NEW");
	if (!path && isatty(STDOUT_FILENO))
		return fl_usage_error("name the file to write, as in -o flame.svg");
	status = fl_outfile_begin(&file, args->context, path ?: "-", &err);
	if (!status)
		status = fl_outfile_close(&file, write_graph(file.stream, args, &err), &err);
	return fl_exit_status(status, &err);
}

static const struct fl_option options[] = {
	{ "output", 'o', "FILE", fl_parse_string, &path,
	  "the SVG file to write; without it, standard output unless that is a terminal" },
	FL_OF_OPTION(wanted),
	{ "reverse", 0, NULL, fl_parse_flag, &reverse, "merge stacks from their leaves" },
	{ "title", 0, "TEXT", fl_parse_string, &title, "the heading" },
	{ "diff", 0, NULL, fl_parse_flag, &diff,
	  "compare two files, OLD and NEW: red grew, and blue shrank" },
	FL_SPLIT_OPTION(wanted),
	FL_THUNKS_OPTION(wanted),
	{},
};

static const struct fl_example examples[] = {
	{ "Fault time by the code that caused it", "faultline flame --of callers -o callers.svg" },
	{ "Fault time by program, kind and file", "faultline flame --of faults -o faults.svg" },
	{ "Where tasks blocked, and why", "faultline flame --of waits -o waits.svg" },
	{ "What changed between two runs",
	  "faultline flame --of faults --diff old.data new.data -o diff.svg" },
	{},
};

const struct fl_command fl_cmd_flame = {
	.name = "flame",
	.summary = "Draw an interactive flame graph",
	.usage = "-o FILE.svg [OPTIONS] [FILE...]",
	.description =
		"Writes one SVG file that needs nothing else. In a browser, a click zooms and "
		"Search gives the share that matches.",
	.options = options,
	.examples = examples,
	.flags = FL_TAKES_FILTERS | FL_TAKES_INPUT,
	.run = run,
};
