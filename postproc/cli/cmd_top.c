// SPDX-License-Identifier: GPL-2.0
#include "cli/cmd_record_target.h"
#include "cli/cmd_top_watch.h"

#define NS_PER_MS 1000000ULL
#define MIN_INTERVAL_NS (100 * NS_PER_MS)
#define MIN_HISTORY (256ULL << 10)
#define MAX_HISTORY (1ULL << 30)
#define DEFAULT_TEXT_ROWS 10

static struct fl_top_options options = {
	.record = { FL_RECORD_DEFAULTS, .output = FL_DEFAULT_FILE },
	.interval_ns = FL_NS_PER_SEC,
	.slow_ns = NS_PER_MS,
	.history_size = 32ULL << 20,
};
static u64 duration_ns = FL_UNKNOWN;
static bool whole_run;

/* The other commands call a program's field "exe". */
static enum fl_status parse_grouping(const struct fl_option *option, const char *text,
				     struct fl_error *err)
{
	return fl_parse_choice(option, strcmp(text, "exe") ? text : "program", err);
}

static const struct fl_option own_options[] = {
	FL_TARGET_OPTIONS(options.record.target),
	{ "duration", 'd', "SECS", fl_parse_seconds, &duration_ns, "stop after this long", NULL },
	{ "interval", 'i', "SECS", fl_parse_seconds, &options.interval_ns,
	  "the time between updates; 1 by default", NULL },
	{ "by", 0, "KEY", parse_grouping, &options.choice.grouping, "what to group faults by",
	  fl_top_grouping_names },
	{ "total", 0, NULL, fl_parse_flag, &whole_run,
	  "show totals since the start, and not each interval by itself", NULL },
	{ "top", 0, "N", fl_parse_positive, &options.choice.limit,
	  "print only the first N groups; by default 10 in text, and all in JSON", NULL },
	{ "slow", 0, "TIME", fl_parse_duration, &options.slow_ns,
	  "list the operations that last this long; 1ms by default", NULL },
	{ "output", 'o', "FILE", fl_parse_string, &options.record.output,
	  "the key w, or SIGUSR2, saves FILE.1, FILE.2...; " FL_DEFAULT_FILE " by default", NULL },
	{ "history", 0, "SIZE", fl_parse_size, &options.history_size,
	  "how much is kept for saving; 32M by default", NULL },
	{ "stacks", 0, "WHICH", fl_parse_choice, &options.record.stacks,
	  "user stacks, as for record", fl_stacks_names },
	{ "no-argv", 0, NULL, fl_parse_flag, &options.record.no_argv,
	  "leave out the programs' arguments, which can hold secrets", NULL },
	{ "buffer-size", 0, "SIZE", fl_parse_size, &options.record.buffer_size,
	  "the ring of each CPU; 4M by default", NULL },
	{ "max-tasks", 0, "N", fl_parse_positive, &options.record.max_tasks,
	  "threads traced at once, as for record", NULL },
	{ "hook", 0, "HOOK", fl_parse_choice, &options.record.hook, "how to see the end of a fault",
	  fl_hook_names },
	{},
};

static int check_options(const struct fl_args *args)
{
	const struct fl_record_options *record = &options.record;
	const u64 max_buffer_size = (u64)FL_MAX_RING_PAGES * FL_PAGE_SIZE;

	if (args->format == FL_FORMAT_CSV)
		return fl_usage_error("top prints text or json; for csv, save a dump and use "
				      "'faultline faults'");
	if (!duration_ns)
		return fl_usage_error("-d must be at least 1 ns");
	if (options.interval_ns < MIN_INTERVAL_NS || options.interval_ns > 3600 * FL_NS_PER_SEC)
		return fl_usage_error("-i must be from 0.1 to 3600 seconds");
	if (options.history_size < MIN_HISTORY || options.history_size > MAX_HISTORY)
		return fl_usage_error("--history must be from 256K to 1G");
	if (!record->buffer_size || record->buffer_size > max_buffer_size)
		return fl_usage_error("--buffer-size must be from 1 to %llu bytes",
				      max_buffer_size);
	if (record->max_tasks > FL_MAX_TASKS)
		return fl_usage_error("--max-tasks must be at most %u", FL_MAX_TASKS);
	if (!*record->output || !strcmp(record->output, "-"))
		return fl_usage_error("-o needs a file's name");
	return FL_EXIT_OK;
}

static int run(struct fl_args *args)
{
	struct fl_target *target = &options.record.target;
	enum fl_status status;
	struct fl_error err;
	int exit_status;

	target->everything |= fl_target_is_command(target) && !args->operand_count;
	exit_status = fl_complete_target(target, args) ?: check_options(args);
	if (exit_status)
		return exit_status;
	options.record.duration_ns = duration_ns == FL_UNKNOWN ? 0 : duration_ns;
	options.choice.period = whole_run ? FL_TOP_WHOLE_RUN : FL_TOP_INTERVAL;
	options.choice.format = args->format;
	if (!options.choice.limit && args->format == FL_FORMAT_TEXT)
		options.choice.limit = DEFAULT_TEXT_ROWS;

	status = fl_top(args->context, &options, &exit_status, &err);
	return status ? fl_exit_status(status, &err) : exit_status;
}

const struct fl_command fl_cmd_top = {
	.name = "top",
	.summary = "Watch faults, execs and slow operations as they happen",
	.usage = "[OPTIONS] " FL_TARGET_USAGE,
	.description =
		"Shows the rate, time and p99 of faults by program, cgroup, file, kind, why or "
		"caller, with the latest slow operations and execs. It takes the targets that "
		"record does, and watches every task by default. Press ? for the keys. Off a "
		"terminal, or with --format json, it prints a table or a line each interval. It "
		"needs root, and loads the module if need be.",
	.options = own_options,
	.examples =
		(const struct fl_example[]){
			{ "The whole machine, for three seconds", "faultline top -d 3" },
			{ "Whose code faults in a build", "faultline top --by caller -- make" },
			{ "A line each second, for a script",
			  "faultline top --by cgroup --format json -d 2" },
			{},
		},
	.flags = FL_TAKES_FORMAT | FL_RUNS_PROGRAM,
	.run = run,
};
