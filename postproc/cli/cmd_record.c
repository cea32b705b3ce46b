// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>
#include <unistd.h>
#include <faultline/mark.h>

#include "cli/cmd_record_target.h"
#include "record/record.h"

#define NOT_GIVEN (-1)

static struct fl_record_options options = { FL_RECORD_DEFAULTS, .output = FL_DEFAULT_FILE };
static struct fl_strings globs;
static int stacks = NOT_GIVEN;
static u64 duration_ns = FL_UNKNOWN;
static u64 trigger_ns = FL_UNKNOWN;
static u64 max_size = FL_UNKNOWN;

static const struct fl_option own_options[] = {
	{ "output", 'o', "FILE", fl_parse_string, &options.output,
	  "where the dump goes; " FL_DEFAULT_FILE " by default, and - for standard output", NULL },
	FL_TARGET_OPTIONS(options.target),
	{ "duration", 'd', "SECS", fl_parse_seconds, &duration_ns, "stop recording after this long",
	  NULL },
	{ "stacks", 0, "WHICH", fl_parse_choice, &stacks,
	  "user stacks; auto takes the slow operations' and a sample of the rest",
	  fl_stacks_names },
	{ "reads", 0, NULL, fl_parse_flag, &options.reads,
	  "also record what is read from disk outside faults", NULL },
	{ "no-argv", 0, NULL, fl_parse_flag, &options.no_argv,
	  "leave out the programs' arguments, which can hold secrets", NULL },
	{ "sample", 0, "HZ", fl_parse_number, &options.sample_hz,
	  "kernel stacks a second on each CPU; 997 by default, 0 for none", NULL },
	{ "all-waits", 0, NULL, fl_parse_flag, &options.all_waits,
	  "also record waits outside faults and other operations", NULL },
	{ "calls", 0, NULL, fl_parse_flag, &options.calls,
	  "also record calls of the main kernel functions inside faults and other operations",
	  NULL },
	{ "func", 0, "GLOB", fl_parse_strings, &globs,
	  "--calls, with these functions too; can be repeated", NULL },
	{ "flight", 0, NULL, fl_parse_flag, &options.flight,
	  "keep only recent history, and write FILE.1, FILE.2... on a trigger or SIGUSR2", NULL },
	{ "trigger", 0, "TIME", fl_parse_duration, &trigger_ns,
	  "with --flight, an operation that lasts this long writes a dump", NULL },
	{ "trigger-mark", 0, "NAME", fl_parse_string, &options.trigger_mark,
	  "with --flight, a mark of this name writes a dump", NULL },
	{ "count", 0, "N", fl_parse_positive, &options.dump_count,
	  "with --flight, stop after N dumps", NULL },
	{ "buffer-size", 0, "SIZE", fl_parse_size, &options.buffer_size,
	  "the ring of each CPU; 4M by default", NULL },
	{ "max-size", 0, "SIZE", fl_parse_size, &max_size,
	  "stop recording before the dump, or all of --flight's, is larger than this", NULL },
	{ "max-tasks", 0, "N", fl_parse_positive, &options.max_tasks,
	  "threads traced at once; 2048 by default, 8192 with -a or --cgroup", NULL },
	{ "max-files", 0, "N", fl_parse_positive, &options.max_files,
	  "mapped files that can be named; 32768 by default", NULL },
	{ "hook", 0, "HOOK", fl_parse_choice, &options.hook, "how to see the end of a fault",
	  fl_hook_names },
	{ "pt", 0, NULL, fl_parse_flag, &options.pt,
	  "also record every call with Intel PT, where the processor has it", NULL },
	{ "no-pack", 0, NULL, fl_parse_flag, &options.no_pack,
	  "leave the raw ring pages, uncompressed, without symbols and with stack bytes", NULL },
	{},
};

static bool writes_to_standard_output(void)
{
	return !strcmp(options.output, "-");
}

static int check_combination(void)
{
	const struct fl_target *target = &options.target;
	const char *mark = options.trigger_mark;

	if (!options.flight && (trigger_ns != FL_UNKNOWN || options.dump_count))
		return fl_usage_error("--trigger and --count need --flight");
	if (mark && !options.flight)
		return fl_usage_error("--trigger-mark needs --flight");
	if (mark && (!*mark || strlen(mark) > FAULTLINE_MARK_MAX))
		return fl_usage_error("--trigger-mark needs a name of 1 to %d bytes",
				      FAULTLINE_MARK_MAX);
	if (options.pt && (target->cgroup || target->tree || target->pids.count > 1))
		return fl_usage_error("--pt takes a COMMAND, one pid without --tree, or -a");
	if (!*options.output)
		return fl_usage_error("-o needs a file's name");
	if (writes_to_standard_output() && options.flight)
		return fl_usage_error("--flight writes several dumps, so -o needs a file's name");
	if (writes_to_standard_output() && isatty(STDOUT_FILENO))
		return fl_usage_error("-o - writes a binary dump; pipe or redirect it");
	return FL_EXIT_OK;
}

/* Raw pages hold the stacks' bytes, which go into a pipe only for one who asks for stacks. */
static enum fl_stacks default_stacks(struct fl_context *context)
{
	struct stat output;
	bool pipes_raw_pages = writes_to_standard_output() ?
				       options.no_pack :
				       !stat(options.output, &output) && S_ISFIFO(output.st_mode);

	if (!pipes_raw_pages || options.flight)
		return FL_STACKS_AUTO;
	fl_notice(context, "raw pages go into a pipe without user stacks; for those, use -o - "
			   "without --no-pack");
	return FL_STACKS_NONE;
}

static int check_ranges(void)
{
	const struct {
		const char *option;
		u64 value, least, most;
		const char *unit;
	} ranges[] = {
		{ "-d", duration_ns, 1, FL_UNKNOWN, " ns" },
		{ "--sample", options.sample_hz, 0, FL_MAX_SAMPLE_HZ, "" },
		{ "--trigger", trigger_ns == FL_UNKNOWN ? 1 : trigger_ns, 1, FL_MAX_TRIGGER_NS,
		  " ns" },
		{ "--buffer-size", options.buffer_size, 1, (u64)FL_MAX_RING_PAGES * FL_PAGE_SIZE,
		  " bytes" },
		{ "--max-size", max_size, FL_MIN_MAX_SIZE, FL_UNKNOWN, " bytes" },
		{ "--max-tasks", options.max_tasks, 0, FL_MAX_TASKS, "" },
		{ "--max-files", options.max_files, 1, FL_MAX_FILES, "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		bool low = ranges[i].value < ranges[i].least;

		if (low || ranges[i].value > ranges[i].most)
			return fl_usage_error("%s must be at %s %llu%s", ranges[i].option,
					      low ? "least" : "most",
					      low ? ranges[i].least : ranges[i].most,
					      ranges[i].unit);
	}
	return FL_EXIT_OK;
}

static int run(struct fl_args *args)
{
	enum fl_status status;
	struct fl_error err;
	int exit_status;

	exit_status = fl_complete_target(&options.target, args);
	exit_status = exit_status ?: check_combination() ?: check_ranges();
	if (exit_status)
		return exit_status;
	options.stacks = stacks == NOT_GIVEN ? default_stacks(args->context) :
					       (enum fl_stacks)stacks;
	options.duration_ns = duration_ns == FL_UNKNOWN ? 0 : duration_ns;
	options.trigger_ns = trigger_ns == FL_UNKNOWN ? 0 : trigger_ns;
	options.max_size = max_size == FL_UNKNOWN ? 0 : max_size;
	options.calls |= globs.count > 0;
	options.globs = globs.items;
	options.glob_count = globs.count;

	status = fl_record(args->context, &options, &exit_status, &err);
	return status ? fl_exit_status(status, &err) : exit_status;
}

const struct fl_command fl_cmd_record = {
	.name = "record",
	.summary = "Record a command, running processes, a cgroup or everything",
	.usage = "[OPTIONS] " FL_TARGET_USAGE,
	.description =
		"Records COMMAND and its descendants, and exits as COMMAND did. With -a, -p or "
		"--cgroup it records those instead, until COMMAND or they end, -d runs out, or "
		"Ctrl-C. It needs root, and loads the module if need be.",
	.options = own_options,
	.examples =
		(const struct fl_example[]){
			{ "A build", "faultline record -- make" },
			{ "The whole machine, for two seconds", "faultline record -a -d 2" },
			{ "Wait for a rare stall",
			  "faultline record -a --flight --trigger 50ms --count 1 -d 2" },
			{},
		},
	.flags = FL_RUNS_PROGRAM,
	.run = run,
};
