// SPDX-License-Identifier: GPL-2.0
#include "cli/arguments.h"
#include "cli/outfile.h"
#include "cli/query.h"
#include "model/tee.h"
#include "output/html/html.h"
#include "output/report/report.h"

#define TEXT_TOP 4
#define DATA_TOP 20

static const char *keys;
static u64 top;
static const char *html_path;

/* The report has a table of hosts of its own, which --by only lengthens. */
static bool is_by_host(void)
{
	return keys && !strcmp(keys, "host");
}

static void write_report(const struct fl_query *query, const struct fl_summary *summary,
			 const struct fl_groups *groups)
{
	const struct fl_args *args = query->args;
	char *filters = fl_args_repeat(&(struct fl_args){ .filter = args->filter });
	char *arguments = fl_args_repeat(args);
	struct fl_coverage coverage = {};
	struct fl_findings findings;
	struct fl_report report = {
		.coverage = &coverage,
		.summary = summary,
		.findings = &findings,
		.groups = groups,
		.arguments = arguments,
		.filters = filters,
		.top = top,
		.by_host = is_by_host() || query->inputs.readers.count > 1,
		.top_hosts = is_by_host() ? 0 : top,
	};

	fl_vec_for_each(reader, &query->inputs.readers)
		fl_coverage_add(&coverage, &(*reader)->recording);
	report.has_costs = !(coverage.lacks & FL_HAS_OPERATIONS) &&
			   !fl_args_filter_beyond_tasks(args);
	fl_findings_init(&findings, summary, arguments);
	if (args->format == FL_FORMAT_JSON)
		fl_write_report_json(stdout, &report);
	else if (args->format == FL_FORMAT_CSV)
		fl_write_report_csv(stdout, &report);
	else
		fl_write_report_text(stdout, &report);
	fl_findings_deinit(&findings);
	fl_coverage_deinit(&coverage);
	free(arguments);
	free(filters);
}

static enum fl_status answer(struct fl_query *query)
{
	bool has_groups = keys && !is_by_host();
	struct fl_summary summary;
	struct fl_groups groups = {};
	struct fl_sink *const sinks[] = { &summary.sink, &groups.sink };
	enum fl_status status;
	struct fl_tee both;

	fl_summary_init(&summary, top);
	summary.sink.charge_stacks = fl_inputs_content(&query->inputs) & FL_HAS_USER_STACKS;
	if (has_groups)
		fl_groups_init(&groups, &fl_fault_entity, keys);
	fl_tee_init(&both, sinks, ARRAY_SIZE(sinks));
	/* The report itself says what was lost. */
	status = fl_inputs_run(&query->inputs, &query->args->filter,
			       has_groups ? &both.sink : &summary.sink, &query->err);
	if (!status) {
		fl_summary_update(&summary);
		fl_groups_sort(&groups);
		write_report(query, &summary, has_groups ? &groups : NULL);
	}
	fl_groups_deinit(&groups);
	fl_summary_deinit(&summary);
	return status;
}

static void write_html(FILE *out, const struct fl_args *args, const struct fl_overview *overview)
{
	char *filters = fl_args_repeat(&(struct fl_args){ .filter = args->filter });
	char *arguments = fl_args_repeat(args);
	struct fl_findings findings;

	fl_findings_init(&findings, &overview->summary, arguments);
	fl_write_html(out, &(struct fl_html_report){ overview, &findings, arguments, filters });
	fl_findings_deinit(&findings);
	free(arguments);
	free(filters);
}

static enum fl_status answer_in_html(struct fl_query *query)
{
	struct fl_overview overview;
	struct fl_outfile file;
	enum fl_status status = fl_outfile_begin(&file, query->args->context, html_path,
						 &query->err);

	if (status)
		return status;
	status = fl_overview_init(&overview, query->inputs.readers.items,
				  query->inputs.readers.count, &query->args->filter, &query->err);
	fl_progress_clear(query->args->context);
	if (!status) {
		fl_inputs_warn_of_loss(&query->inputs);
		write_html(file.stream, query->args, &overview);
	}
	fl_overview_deinit(&overview);
	return fl_outfile_close(&file, status, &query->err);
}

static int run(struct fl_args *args)
{
	struct fl_error err;

	if (keys && fl_groups_check_keys(&fl_fault_entity, keys, &err))
		return fl_usage_error("--by: %s", err.text);
	if (html_path && (top || keys || args->format != FL_FORMAT_TEXT))
		return fl_usage_error("--html cannot go with --top, --by or --format");
	if (html_path)
		return fl_query(args, "faults", answer_in_html);
	if (!top)
		top = args->format == FL_FORMAT_TEXT ? TEXT_TOP : DATA_TOP;
	return fl_query(args, "faults", answer);
}

const struct fl_command fl_cmd_report = {
	.name = "report",
	.summary = "Whether faults and execs matter, whose they are, what to change",
	.usage = "[OPTIONS] [FILE...]",
	.description =
		"Starts with the share of the job's CPU time that went on faults, forks, execs, "
		"mapping calls and exits; what stands out and how to change it; and the top callers "
		"and causes. The time by program, kind, file, operation and wait follows, then a "
		"latency histogram and the slowest faults. It always says what was lost, and which "
		"hook and clock were used. Several dumps are added up.",
	.options =
		(const struct fl_option[]){
			{ "html", 0, "FILE", fl_parse_string, &html_path,
			  "write an interactive page instead, which needs no network" },
			{ "top", 0, "N", fl_parse_positive, &top,
			  "rows in each list (default: 4 in text, else 20)" },
			{ "by", 0, "KEY,...", fl_parse_string, &keys,
			  "add a table of the faults by any key of 'faults --by'; often",
			  (const char *const[]){ "host", "cgroup", "pid", "function", NULL } },
			{},
		},
	.examples =
		(const struct fl_example[]){
			{ "The last recording", "faultline report" },
			{ "Only its first two seconds", "faultline report --until 2" },
			{ "A page to attach to a bug", "faultline report --html report.html" },
			{ "For a script", "faultline report --format json" },
			{},
		},
	.flags = FL_TAKES_ALL,
	.run = run,
};
