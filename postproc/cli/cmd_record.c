// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "cli/command.h"
#include "record/record.h"

static struct fl_record_options options = {
	.output = FL_DEFAULT_FILE,
	.buffer_size = (u64)FL_DEFAULT_RING_PAGES * FL_PAGE_SIZE,
	.sample_hz = FL_DEFAULT_SAMPLE_HZ,
	.max_files = FL_DEFAULT_FILES,
};
static struct fl_strings globs;
static u64 pid;
static u64 duration_ns = FL_UNKNOWN;
static u64 trigger_ns = FL_UNKNOWN;
static u64 max_size = FL_UNKNOWN;

static const struct fl_option own_options[] = {
	{ "output", 'o', "FILE", fl_parse_string, &options.output,
	  "where the dump goes; " FL_DEFAULT_FILE " by default", NULL },
	{ "all", 'a', NULL, fl_parse_flag, &options.everything, "record every task", NULL },
	{ "pid", 'p', "PID", fl_parse_positive, &pid,
	  "record this process, and what it goes on to start", NULL },
	{ "duration", 'd', "SECS", fl_parse_seconds, &duration_ns, "stop recording after this long",
	  NULL },
	{ "sample", 0, "HZ", fl_parse_number, &options.sample_hz,
	  "kernel stacks a second on each CPU; 997 by default, 0 for none", NULL },
	{ "all-waits", 0, NULL, fl_parse_flag, &options.all_waits,
	  "also record waits outside faults and execs", NULL },
	{ "calls", 0, NULL, fl_parse_flag, &options.calls,
	  "also record calls of the main kernel functions inside faults and execs", NULL },
	{ "func", 0, "GLOB", fl_parse_strings, &globs,
	  "--calls, with these functions too; can be repeated", NULL },
	{ "flight", 0, NULL, fl_parse_flag, &options.flight,
	  "keep only recent history, and write FILE.1, FILE.2... on a trigger or SIGUSR2", NULL },
	{ "trigger", 0, "TIME", fl_parse_duration, &trigger_ns,
	  "with --flight, a fault or exec that lasts this long writes a dump", NULL },
	{ "count", 0, "N", fl_parse_positive, &options.dump_count,
	  "with --flight, stop after N dumps", NULL },
	{ "buffer-size", 0, "SIZE", fl_parse_size, &options.buffer_size,
	  "the ring of each CPU; 4M by default", NULL },
	{ "max-size", 0, "SIZE", fl_parse_size, &max_size,
	  "stop recording before the dump, or all of --flight's, is larger than this", NULL },
	{ "max-tasks", 0, "N", fl_parse_positive, &options.max_tasks,
	  "threads traced at once; 2048 by default, 8192 with -a", NULL },
	{ "max-files", 0, "N", fl_parse_positive, &options.max_files,
	  "mapped files that can be named; 32768 by default", NULL },
	{ "hook", 0, "HOOK", fl_parse_choice, &options.hook, "how to see the end of a fault",
	  fl_hook_names },
	{ "pt", 0, NULL, fl_parse_flag, &options.pt,
	  "also record every call with Intel PT, where the processor has it", NULL },
	{ "no-pack", 0, NULL, fl_parse_flag, &options.no_pack,
	  "leave the raw ring pages, uncompressed and without symbols", NULL },
	{},
};

static int check_combination(void)
{
	if (options.everything && pid)
		return fl_usage_error("-a and -p exclude each other");
	if (!options.everything && !pid && !options.command)
		return fl_usage_error(
			"say what to record: -- COMMAND, -p PID, or -a for everything");
	if (!options.flight && (trigger_ns != FL_UNKNOWN || options.dump_count))
		return fl_usage_error("--trigger and --count need --flight");
	if (!*options.output || !strcmp(options.output, "-"))
		return fl_usage_error("-o needs a file's name; the command has standard output");
	return FL_EXIT_OK;
}

static int check_ranges(void)
{
	const struct {
		const char *option;
		u64 value, least, most;
		const char *unit;
	} ranges[] = {
		{ "-p", pid, 0, INT_MAX, "" },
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

	options.command = args->operand_count ? (char *const *)args->operands : NULL;
	exit_status = check_combination() ?: check_ranges();
	if (exit_status)
		return exit_status;
	options.pid = (pid_t)pid;
	options.duration_ns = duration_ns == FL_UNKNOWN ? 0 : duration_ns;
	options.trigger_ns = trigger_ns == FL_UNKNOWN ? 0 : trigger_ns;
	options.max_size = max_size == FL_UNKNOWN ? 0 : max_size;
	options.calls |= globs.count > 0;
	options.globs = globs.items;
	options.glob_count = globs.count;

	status = fl_record(&options, &exit_status, &err);
	return status ? fl_exit_status(status, &err) : exit_status;
}

const struct fl_command fl_cmd_record = {
	.name = "record",
	.summary = "Record the faults and execs of a command, a process or all",
	.usage = "[OPTIONS] [-a | -p PID] [-- COMMAND...]",
	.description =
		"Records COMMAND and its descendants, and exits as COMMAND did. With -a or -p it "
		"records those instead, until COMMAND or the process ends, -d runs out, or Ctrl-C. "
		"It needs root, and loads the module if need be.",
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
