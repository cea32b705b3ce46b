// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/budget.h"
#include "cli/query.h"
#include "output/prose.h"
#include "output/table/group_table.h"

#define DEFAULT_TEXT_ROWS 10

static u64 limits[FL_LIMIT_COUNT] = { FL_UNKNOWN, FL_UNKNOWN, FL_UNKNOWN };
static u64 top;

static void print_limit(FILE *out, const struct fl_budget *budget, enum fl_limit limit)
{
	bool over = fl_budget_is_over(budget, limit);
	const char *verdict = over ? "Over budget" : "Within budget";
	enum fl_style style = over ? FL_RED : FL_PLAIN;
	u64 spent = budget->spent[limit];

	if (limit == FL_LIMIT_FAULTS)
		fl_print_line(out, style, "%s: %s fault%s, and the limit is %s.", verdict,
			      fl_format_count(spent).text, fl_plural(spent),
			      fl_format_count(limits[limit]).text);
	else
		fl_print_line(out, style, "%s: %s took %s, and the limit is %s.", verdict,
			      limit == FL_LIMIT_TOTAL ? "the faults" : "the slowest fault",
			      fl_format_duration(spent).text,
			      fl_format_duration(limits[limit]).text);
}

/* An estimate can blame the wrong line, so it is given only where there is nothing better. */
static void print_offenders(struct fl_query *query, struct fl_offenders *offenders)
{
	struct fl_groups *groups = offenders->with_callers ? &offenders->exact :
							     &offenders->estimated;

	query->to.limit = top ?: fl_is_for_people(&query->to) ? DEFAULT_TEXT_ROWS : 0;
	query->to.only = "total_ns,count";
	fl_groups_sort(groups);
	fl_write_groups(&query->to, groups);
	fflush(stdout);
	if (offenders->without_callers)
		fl_message("%s; 'record --stacks all' takes every fault's stack",
			   fl_groups_estimated_ns(groups) ? "these callers are estimates" :
							    "not all callers are known");
}

/* A breach that was seen stands, whatever else is unknown. */
static int give_verdict(struct fl_query *query, struct fl_budget *budget)
{
	bool text = fl_is_for_people(&query->to);
	bool all_offend = fl_budget_is_over(budget, FL_LIMIT_FAULTS) ||
			  fl_budget_is_over(budget, FL_LIMIT_TOTAL);
	bool over = all_offend || fl_budget_is_over(budget, FL_LIMIT_DURATION);

	if (!over && fl_budget_check_evidence(budget, &query->err)) {
		fl_message("no verdict: %s", query->err.text);
		return FL_EXIT_FAILED;
	}
	for (int limit = 0; limit < FL_LIMIT_COUNT; limit++)
		if (limits[limit] != FL_UNKNOWN && (!over || fl_budget_is_over(budget, limit)))
			print_limit(text ? stdout : stderr, budget, limit);
	if (over || !text)
		print_offenders(query, all_offend ? &budget->all : &budget->slow);
	if (over)
		fl_inputs_warn_of_loss(&query->inputs);
	return over ? FL_EXIT_REGRESSION : FL_EXIT_OK;
}

static enum fl_status answer(struct fl_query *query)
{
	enum fl_status status = FL_OK;
	struct fl_budget budget;

	fl_budget_init(&budget, limits, &query->args->filter);
	fl_vec_for_each(reader, &query->inputs.readers)
		status = status ?: fl_budget_read(&budget, *reader, &query->err);
	fl_progress_clear(query->args->context);
	if (!status)
		query->exit_status = give_verdict(query, &budget);
	fl_budget_deinit(&budget);
	return status;
}

static int run(struct fl_args *args)
{
	for (int limit = 0; limit < FL_LIMIT_COUNT; limit++)
		if (limits[limit] != FL_UNKNOWN)
			return fl_query(args, "faults", answer);
	return fl_usage_error("give a budget: --max-faults, --max-duration or --max-total");
}

const struct fl_command fl_cmd_assert = {
	.name = "assert",
	.summary = "A gate: fail if the faults go over a budget",
	.usage = "--max-faults N | --max-duration T | --max-total T [OPTIONS] [FILE...]",
	.description =
		"Exits with 0 if the faults that pass the filters keep to every limit given, and "
		"with 3, printing whose code they were, if they do not. It exits with 1 if it cannot "
		"know: events were lost, a caller is only an estimate, or a section, task or cgroup "
		"that a filter names is not in the recording.",
	.options =
		(const struct fl_option[]){
			{ "max-faults", 0, "N", fl_parse_number, &limits[FL_LIMIT_FAULTS],
			  "at most this many faults" },
			{ "max-duration", 0, "DURATION", fl_parse_duration,
			  &limits[FL_LIMIT_DURATION], "no fault longer than this: 50us, 1.5ms" },
			{ "max-total", 0, "DURATION", fl_parse_duration, &limits[FL_LIMIT_TOTAL],
			  "at most this much time in all the faults" },
			{ "top", 0, "N", fl_parse_positive, &top,
			  "rows of offenders (default: 10 in text, otherwise all)" },
			{},
		},
	.examples =
		(const struct fl_example[]){
			{ "Nothing may come from swap",
			  "faultline assert --kind swap --max-faults 0" },
			{ "No fault may stall the job for long",
			  "faultline assert --max-duration 10s" },
			{},
		},
	.flags = FL_TAKES_ALL,
	.run = run,
};
