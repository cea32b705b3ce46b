// SPDX-License-Identifier: GPL-2.0
#include "cli/shared_options.h"

#include <sys/stat.h>

#define MAX_THREADS 1024

static struct fl_args shared;
static FL_VEC(s32) pids;
static struct fl_strings images;
static u64 threads;
/* The names of the enums' values, in order. That of FL_WHY_UNKNOWN is left out. */
static const char *kinds[FL_KIND_COUNT + 1], *modes[FL_MODE_COUNT + 1], *whys[FL_WHY_COUNT];

void fl_shared_options_init(void)
{
	for (int kind = 0; kind < FL_KIND_COUNT; kind++)
		kinds[kind] = fl_kind_name(kind);
	for (int mode = 0; mode < FL_MODE_COUNT; mode++)
		modes[mode] = fl_mode_name(mode);
	for (int why = FL_WHY_FIRST; why < FL_WHY_COUNT; why++)
		whys[why - FL_WHY_FIRST] = fl_why_name(why);
}

static enum fl_status parse_pid(const struct fl_option *option, const char *text,
				struct fl_error *err)
{
	u64 pid;

	if (!fl_read_number(text, &pid) || pid > INT32_MAX)
		return fl_fail(err, FL_E_USAGE, "'%s' is not a process id; for a name use --comm",
			       text);
	*fl_vec_push(&pids) = pid;
	return FL_OK;
}

static enum fl_status parse_pids(const struct fl_option *option, const char *text,
				 struct fl_error *err)
{
	return fl_parse_list(option, text, parse_pid, err);
}

/* To the model, an end of 0 would mean no end at all. */
static enum fl_status parse_until(const struct fl_option *option, const char *text,
				  struct fl_error *err)
{
	if (fl_parse_seconds(option, text, err))
		return FL_E_USAGE;
	if (!shared.filter.until_ns)
		return fl_fail(err, FL_E_USAGE, "nothing happens before time 0");
	return FL_OK;
}

const struct fl_option fl_format_options[] = {
	{ "format", 0, "FORMAT", fl_parse_choice, &shared.format, "how to print the result",
	  (const char *const[]){ "text", "csv", "json", NULL } },
	{},
};

const struct fl_option fl_filter_options[] = {
	{ "pid", 0, "PID,...", parse_pids, NULL, "only these processes or threads" },
	{ "comm", 0, "NAME", fl_parse_string, &shared.filter.comm,
	  "only tasks with this name; it can be a glob" },
	{ "cgroup", 0, "PATH", fl_parse_string, &shared.filter.cgroup,
	  "only tasks in this cgroup or below it; it can be a glob" },
	{ "caller", 0, "FUNCTION", fl_parse_string, &shared.filter.caller,
	  "only what this function caused; it can be a glob" },
	{ "kind", 0, "KIND,...", fl_parse_set, &shared.filter.kinds, "only faults of these kinds",
	  kinds },
	{ "why", 0, "WHY,...", fl_parse_set, &shared.filter.whys,
	  "only faults whose page was missing for these reasons", whys },
	{ "mode", 0, "MODE,...", fl_parse_set, &shared.filter.modes,
	  "only faults taken in these modes", modes },
	{ "file", 0, "PATH", fl_parse_string, &shared.filter.file,
	  "only faults on this file and execs of it: a path, a last component or a glob" },
	{ "during", 0, "NAME", fl_parse_string, &shared.filter.during,
	  "only in the sections of this name, which marks start; it can be a glob" },
	{ "from", 0, "TIME", fl_parse_seconds, &shared.filter.from_ns,
	  "only from this time in the recording: 2.5 (seconds), 300ms" },
	{ "until", 0, "TIME", parse_until, &shared.filter.until_ns, "only before this time" },
	{ "min-duration", 0, "DURATION", fl_parse_duration, &shared.filter.min_duration_ns,
	  "only what took at least this long: 50us, 1.5ms" },
	{},
};

const struct fl_option fl_input_options[] = {
	{ "symfs", 0, "DIR", fl_parse_string, &shared.read.symfs,
	  "look for binaries and debug files under DIR" },
	{ "kallsyms", 0, "FILE", fl_parse_string, &shared.read.kallsyms,
	  "the kernel's symbols, for an input that has none" },
	{ "event", 0, "NAME", fl_parse_string, &shared.read.event,
	  "the event to use, from samples of several" },
	{ "image", 0, "FILE@ADDRESS", fl_parse_strings, &images,
	  "code and where it was loaded, for raw PT; repeatable" },
	{ "threads", 0, "N", fl_parse_positive, &threads,
	  "threads that decode PT (default: one a CPU, up to 8)" },
	{ "libipt-only", 0, NULL, fl_parse_flag, &shared.read.libipt_only,
	  "have libipt read all PT packets: slower, as a cross-check" },
	{},
};

enum fl_status fl_shared_options_get(struct fl_args *args, struct fl_error *err)
{
	const char *symfs = shared.read.symfs;
	struct stat info;

	if (shared.filter.until_ns && shared.filter.until_ns <= shared.filter.from_ns)
		return fl_fail(err, FL_E_USAGE, "--until must be later than --from");
	if (threads > MAX_THREADS)
		return fl_fail(err, FL_E_USAGE, "--threads: the limit is %d", MAX_THREADS);
	if (symfs && stat(symfs, &info))
		return fl_fail_errno(err, "--symfs %s", symfs);
	if (symfs && !S_ISDIR(info.st_mode))
		return fl_fail(err, FL_E_USAGE, "--symfs %s: not a directory", symfs);

	*args = shared;
	args->filter.whys <<= FL_WHY_FIRST;
	args->filter.pids = pids.items;
	args->filter.pid_count = pids.count;
	args->read.images = images.items;
	args->read.image_count = images.count;
	args->read.threads = threads;
	return FL_OK;
}
