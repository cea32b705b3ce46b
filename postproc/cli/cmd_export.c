// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cli/outfile.h"
#include "cli/profile.h"
#include "cli/timeline.h"
#include "output/story/timeline.h"

enum target { TO_UNSET = -1, TO_PERFETTO, TO_CHROME, TO_PPROF };

static const char *const target_names[] = { "perfetto", "chrome", "pprof", NULL };

static struct fl_profile_options wanted = { FL_PROFILE_DEFAULTS };
static enum target target = TO_UNSET;
static const char *path;

static enum fl_status export_timeline(FILE *out, const struct fl_args *args, struct fl_error *err)
{
	const struct fl_timeline_options options = { .for_export = true,
						     .keep_thunks = wanted.keep_thunks };
	struct fl_loaded_timeline loaded;
	enum fl_status status = fl_timeline_load(&loaded, args, options, err);

	if (status)
		return status;
	if (target == TO_PERFETTO)
		status = fl_write_perfetto(out, &loaded.timeline, err);
	else
		status = fl_write_chrome(out, &loaded.timeline, err);
	fl_timeline_unload(&loaded);
	return status;
}

static int run(struct fl_args *args)
{
	struct fl_outfile file;
	enum fl_status status;
	struct fl_error err;

	if (target == TO_UNSET)
		return fl_usage_error("say what to write: --to perfetto, chrome or pprof");
	if (!path)
		return fl_usage_error(
			"say where to write it: -o FILE, or -o - for standard output");
	if (target != TO_PPROF && (wanted.of != FL_OF_DEFAULT || wanted.split != FL_SPLIT_NONE))
		return fl_usage_error("--of and --by choose a profile, so they need --to pprof");
	if (target != TO_CHROME && !strcmp(path, "-") && isatty(STDOUT_FILENO))
		return fl_usage_error("%s files are binary: name a file with -o, or use a pipe",
				      target_names[target]);

	status = fl_outfile_begin(&file, args->context, path, &err);
	if (status)
		return fl_exit_status(status, &err);
	if (target == TO_PPROF)
		status = fl_export_pprof(file.stream, args, &wanted, &err);
	else
		status = export_timeline(file.stream, args, &err);
	return fl_exit_status(fl_outfile_close(&file, status, &err), &err);
}

static const struct fl_option options[] = {
	{ "to", 0, "FORMAT", fl_parse_choice, &target, "the format to write", target_names },
	{ "output", 'o', "FILE", fl_parse_string, &path,
	  "where to write it; - is standard output" },
	FL_OF_OPTION(wanted),
	FL_SPLIT_OPTION(wanted),
	FL_THUNKS_OPTION(wanted),
	{},
};

static const struct fl_example examples[] = {
	{ "A timeline for the Perfetto UI", "faultline export --to perfetto -o trace.pftrace" },
	{ "Fault time, for pprof", "faultline export --to pprof --of faults -o faults.pb.gz" },
	{},
};

const struct fl_command fl_cmd_export = {
	.name = "export",
	.summary = "Write a file for Perfetto, Chrome's trace viewer or pprof",
	.usage = "--to FORMAT -o FILE [OPTIONS] [FILE...]",
	.description = "Perfetto and Chrome files hold the timeline: a track for each thread, each "
		       "slice's details as arguments, and an arrow from each waker to the wait "
		       "that it ended. A pprof file holds one profile, chosen with --of.",
	.options = options,
	.examples = examples,
	.flags = FL_TAKES_FILTERS | FL_TAKES_INPUT,
	.run = run,
};
