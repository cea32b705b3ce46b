// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/latency/coverage.h"
#include "cli/inputs.h"
#include "output/table/diff_table.h"

/* A verdict needs recordings that lost no more than this share of the faults compared. */
#define TOLERABLE_LOSS 0.01

static struct fl_diff_limits limits = { NAN, NAN };
static u64 top;
static u32 groupings;
static size_t old_runs;

struct comparison {
	const struct fl_args *args;
	struct fl_diff diff;
	const char *hook; /* these two are the first run's */
	u32 content;
	bool has_events;
	struct fl_error no_verdict; /* why there can be none; empty if there can */
};

/* What is missing from the new side would hide a regression; from the old, invent one. */
static void check_whole(struct comparison *comparison, const struct fl_recording *recording,
			const struct fl_summary *summary)
{
	bool tolerable = fl_recording_counts_its_loss(recording) &&
			 recording->lost_events <= TOLERABLE_LOSS * summary->faults.count;

	comparison->has_events |= summary->faults.count || summary->execs.count;
	if (!tolerable && !*comparison->no_verdict.text)
		fl_fail(&comparison->no_verdict, FL_E_UNSUPPORTED,
			"no verdict, as %s is incomplete", recording->name);
}

static void check_alike(struct comparison *comparison, const struct fl_recording *recording)
{
	struct fl_context *context = comparison->args->context;
	u32 differences;

	if (!comparison->diff.runs[FL_OLD]) {
		comparison->hook = recording->hook;
		comparison->content = recording->content;
	}
	differences = comparison->content ^ recording->content;
	if (comparison->hook && recording->hook && comparison->hook != recording->hook)
		fl_warn(context,
			"the hooks differ (%s, then %s), and each adds its own cost to a fault",
			comparison->hook, recording->hook);
	if (differences & FL_HAS_CALLS)
		fl_warn(context,
			"only some runs were recorded with --calls, which slows their faults and execs");
	if (differences & FL_HAS_READS)
		fl_warn(context,
			"only some runs were recorded with --reads, so only they have reads and the waits in them");
	if (differences & FL_HAS_OPERATIONS)
		fl_warn(context,
			"some runs are from a release that recorded less, so CPU time, callers and causes are left out");
}

/* One run is open at a time, so there can be any number. */
static enum fl_status add_run(struct comparison *comparison, size_t index, struct fl_error *err)
{
	struct fl_args one = *comparison->args;
	struct fl_summary summary;
	struct fl_inputs inputs;
	enum fl_status status;

	one.operands += index;
	one.operand_count = 1;
	fl_summary_init(&summary, 0);
	status = fl_args_open(&one, &inputs, err) ?: fl_inputs_need_faults(&inputs, err);
	summary.sink.charge_stacks = fl_inputs_content(&inputs) & FL_HAS_USER_STACKS;
	status = status ?: fl_inputs_run(&inputs, &one.filter, &summary.sink, err);
	if (!status) {
		const struct fl_recording *recording = &inputs.readers.items[0]->recording;

		fl_summary_update(&summary);
		fl_inputs_warn_of_loss(&inputs);
		check_whole(comparison, recording, &summary);
		check_alike(comparison, recording);
		fl_diff_add_run(&comparison->diff, index < old_runs ? FL_OLD : FL_NEW, &summary,
				recording, !fl_args_filter_beyond_tasks(&one));
	}
	fl_summary_deinit(&summary);
	fl_inputs_close(&inputs);
	return status;
}

static int give_verdict(struct comparison *comparison)
{
	bool text = comparison->args->format == FL_FORMAT_TEXT;

	fflush(stdout);
	if (!*comparison->no_verdict.text && !comparison->has_events)
		fl_fail(&comparison->no_verdict, FL_E_UNSUPPORTED,
			"no verdict, as there is no fault or exec to compare; to demand that there "
			"be none, use 'faultline assert'");
	if (*comparison->no_verdict.text)
		return fl_exit_status(FL_E_UNSUPPORTED, &comparison->no_verdict);
	if (text)
		putchar('\n');
	fl_print_verdict(text ? stdout : stderr, &comparison->diff, &limits);
	return comparison->diff.regressions ? FL_EXIT_REGRESSION : FL_EXIT_OK;
}

static int compare(struct comparison *comparison)
{
	enum fl_table_format format = comparison->args->format;

	if (isnan(limits.jitter_percent))
		limits.jitter_percent = fl_diff_has_spread(&comparison->diff) ?
						0 :
						FL_DEFAULT_JITTER_PERCENT;
	fl_diff_judge(&comparison->diff, &limits);
	fl_print_diff(stdout, format, &comparison->diff, groupings, top);
	return isnan(limits.fail_above_percent) ? FL_EXIT_OK : give_verdict(comparison);
}

static int run(struct fl_args *args)
{
	struct comparison comparison = { .args = args };
	enum fl_status status = FL_OK;
	struct fl_error err;
	int exit_status;

	if (!old_runs && args->operand_count == 2)
		old_runs = 1;
	if (!old_runs || old_runs >= args->operand_count)
		return fl_usage_error("diff compares recordings: faultline diff OLD NEW, or with "
				      "several runs a side, OLD... --vs NEW...");
	for (size_t i = 0; i < args->operand_count && !status; i++)
		status = add_run(&comparison, i, &err);
	exit_status = fl_exit_status(status, &err) ?: compare(&comparison);
	fl_diff_deinit(&comparison.diff);
	return exit_status;
}

static const struct fl_option options[] = {
	{ "vs", 0, NULL, fl_parse_position, &old_runs,
	  "the files before this are the old runs, and those after it the new" },
	{ "fail-above", 0, "PERCENT", fl_parse_percent, &limits.fail_above_percent,
	  "exit with 3 on a regression of more than this that stands clear of noise" },
	{ "jitter", 0, "PERCENT", fl_parse_percent, &limits.jitter_percent,
	  "how much longer the same work can take from one run to the next on this machine; counts "
	  "get no such allowance (default: 100, or 0 with several runs)" },
	{ "by", 0, "KEY,...", fl_parse_set, &groupings, "print only these groupings",
	  fl_diff_by_names },
	{ "top", 0, "N", fl_parse_positive, &top,
	  "rows of each grouping (default: up to 5 in text, otherwise all)" },
	{},
};

static const struct fl_example examples[] = {
	{ "See what changed", "faultline diff old.data new.data" },
	{ "Fail a CI job on a regression, judged by the spread of several runs",
	  "faultline diff old*.data --vs new*.data --fail-above 10" },
	{ "Watch one kind of fault, on a quiet machine",
	  "faultline diff old.data new.data --kind anon --fail-above 5 --jitter 3" },
	{},
};

const struct fl_command fl_cmd_diff = {
	.name = "diff",
	.summary = "What changed between recordings, and a regression gate",
	.usage = "[OPTIONS] OLD NEW | OLD... --vs NEW...",
	.description =
		"Compares the job's wall and CPU time, and then counts, total time and percentiles "
		"by caller, cause, operation, kind of fault, file, program, exec phase and wait "
		"reason, largest change first. Rows match by name, so pids, addresses and kernels "
		"can differ. A change that stands clear of noise is marked more, fewer, slower or "
		"faster. Give five runs a side, and their spread says what is noise.",
	.options = options,
	.examples = examples,
	.flags = FL_TAKES_ALL,
	.run = run,
};
