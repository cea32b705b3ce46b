// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "base/text.h"
#include "cli/inputs.h"
#include "output/table/diff_table.h"

#define DEFAULT_TEXT_ROWS 5
/* A verdict needs recordings that lost no more than this share of the faults compared. */
#define TOLERABLE_LOSS 0.01

static struct fl_diff_limits limits = { NAN, FL_DEFAULT_JITTER_PERCENT };
static u64 top;

struct side {
	struct fl_inputs inputs;
	struct fl_summary summary;
	const struct fl_recording *recording;
};

static enum fl_status open_side(struct side *side, const struct fl_args *args, int index,
				struct fl_error *err)
{
	enum fl_status status = fl_inputs_open(FL_GLOBAL, &side->inputs, args->operands + index, 1,
					       &args->read, err);

	if (status)
		return status;
	side->recording = &side->inputs.readers.items[0]->recording;
	return fl_inputs_need_faults(&side->inputs, err);
}

static enum fl_status read_side(struct side *side, const struct fl_args *args, struct fl_error *err)
{
	enum fl_status status = fl_inputs_run(&side->inputs, &args->filter, &side->summary.sink,
					      err);

	if (status)
		return status;
	fl_summary_update(&side->summary);
	fl_inputs_warn_of_loss(&side->inputs);
	return FL_OK;
}

/* What is missing from the new side would hide a regression; from the old, invent one. */
static enum fl_status check_whole(const struct side *side, struct fl_error *err)
{
	const struct fl_recording *recording = side->recording;

	if (recording->damage || recording->untraced_tasks)
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "no verdict, as %s is incomplete; see 'faultline check'",
			       recording->name);
	if (recording->lost_events > TOLERABLE_LOSS * side->summary.faults.count)
		return fl_fail(
			err, FL_E_UNSUPPORTED,
			"no verdict, as %s lost %s events; record with a larger --buffer-size",
			recording->name, fl_format_count(recording->lost_events).text);
	return FL_OK;
}

static bool is_empty(const struct side *side)
{
	return !side->summary.faults.count && !side->summary.execs.count;
}

static int give_verdict(const struct side *old, const struct side *new, const struct fl_diff *diff,
			enum fl_table_format format)
{
	struct fl_error err;
	enum fl_status status = check_whole(old, &err) ?: check_whole(new, &err);

	if (!status && is_empty(old) && is_empty(new))
		status = fl_fail(&err, FL_E_UNSUPPORTED,
				 "no verdict, as there is no fault or exec to compare");
	fflush(stdout);
	if (status)
		return fl_exit_status(status, &err);
	if (format == FL_FORMAT_TEXT)
		putchar('\n');
	fl_print_verdict(format == FL_FORMAT_TEXT ? stdout : stderr, diff, &limits);
	return diff->regressions ? FL_EXIT_REGRESSION : FL_EXIT_OK;
}

static int compare(const struct side *old, const struct side *new, enum fl_table_format format)
{
	int exit_status = FL_EXIT_OK;
	struct fl_diff diff;

	if (old->recording->hook && new->recording->hook &&
	    strcmp(old->recording->hook, new->recording->hook) != 0)
		fl_warn(FL_GLOBAL,
			"the hooks differ (%s, then %s), and each adds its own cost to a fault",
			old->recording->hook, new->recording->hook);
	if ((old->recording->content ^ new->recording->content) & FL_HAS_CALLS)
		fl_warn(FL_GLOBAL,
			"only one side was recorded with --calls, which slows its faults and execs");

	fl_diff_init(&diff, &old->summary, &new->summary, &limits);
	fl_print_diff(stdout, format, &diff,
		      top			       ?:
			      format == FL_FORMAT_TEXT ? DEFAULT_TEXT_ROWS :
							 FL_UNKNOWN);
	if (!isnan(limits.fail_above_percent))
		exit_status = give_verdict(old, new, &diff, format);
	fl_diff_deinit(&diff);
	return exit_status;
}

static int run(struct fl_args *args)
{
	struct side sides[2] = {};
	enum fl_status status = FL_OK;
	struct fl_error err;
	int exit_status;

	if (args->operand_count != ARRAY_SIZE(sides))
		return fl_usage_error("diff compares two recordings: faultline diff OLD NEW");
	for (int i = 0; i < 2; i++) {
		fl_summary_init(&sides[i].summary, 1);
		status = status ?: open_side(&sides[i], args, i, &err);
	}
	for (int i = 0; i < 2 && !status; i++)
		status = read_side(&sides[i], args, &err);
	exit_status = fl_exit_status(status, &err) ?: compare(&sides[0], &sides[1], args->format);
	for (int i = 0; i < 2; i++) {
		fl_summary_deinit(&sides[i].summary);
		fl_inputs_close(&sides[i].inputs);
	}
	return exit_status;
}

static const struct fl_option options[] = {
	{ "fail-above", 0, "PERCENT", fl_parse_percent, &limits.fail_above_percent,
	  "exit with 3 on a regression of more than this that stands clear of noise" },
	{ "jitter", 0, "PERCENT", fl_parse_percent, &limits.jitter_percent,
	  "how much longer the same work can take from one run to the next on this machine; counts get no such allowance (default 100)" },
	{ "top", 0, "N", fl_parse_positive, &top,
	  "rows of each grouping (default: 5 in text, otherwise all)" },
	{},
};

static const struct fl_example examples[] = {
	{ "See what changed", "faultline diff old.data new.data" },
	{ "Fail a CI job on a regression", "faultline diff old.data new.data --fail-above 10" },
	{ "Watch one kind of fault, on a quiet machine",
	  "faultline diff old.data new.data --kind anon --fail-above 5 --jitter 3" },
	{},
};

const struct fl_command fl_cmd_diff = {
	.name = "diff",
	.summary = "What changed between two recordings, and a regression gate",
	.usage = "[OPTIONS] OLD NEW",
	.description =
		"Compares counts, total time and percentiles by kind of fault, file, program, exec phase and wait reason, largest change first. Rows match by name, so pids, addresses and kernels can differ. A change that stands clear of noise is marked more, fewer, slower or faster.",
	.options = options,
	.examples = examples,
	.flags = FL_TAKES_FORMAT | FL_TAKES_FILTERS | FL_TAKES_INPUT,
	.run = run,
};
