// SPDX-License-Identifier: GPL-2.0
#include "base/context.h"
#include "cli/arguments.h"
#include "cli/outfile.h"
#include "cli/query.h"
#include "output/html/html.h"
#include "output/report/report.h"

/* Text has to fit one screen. */
#define TEXT_TOP 4
#define DATA_TOP 20

static int by = FL_NOT_CHOSEN;
static u64 top;
static const char *html_path;

static void write_report(const struct fl_query *query, const struct fl_summary *summary)
{
	const struct fl_args *args = query->args;
	char *filters = fl_args_repeat(&(struct fl_args){ .filter = args->filter });
	char *arguments = fl_args_repeat(args);
	struct fl_coverage coverage = {};
	struct fl_findings findings;
	const struct fl_report report = {
		.coverage = &coverage,
		.summary = summary,
		.findings = &findings,
		.arguments = arguments,
		.filters = filters,
		.top = top,
		.by_host = by != FL_NOT_CHOSEN || query->inputs.readers.count > 1,
		.top_hosts = by == FL_NOT_CHOSEN ? top : 0,
	};

	fl_vec_for_each(reader, &query->inputs.readers)
		fl_coverage_add(&coverage, &(*reader)->recording);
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
	struct fl_summary summary;
	enum fl_status status;

	fl_summary_init(&summary, top);
	/* The report itself says what was lost. */
	status = fl_inputs_run(&query->inputs, &query->args->filter, &summary.sink, &query->err);
	if (!status) {
		fl_summary_update(&summary);
		write_report(query, &summary);
	}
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
	enum fl_status status = fl_outfile_open(&file, html_path, &query->err);

	if (status)
		return status;
	status = fl_overview_init(&overview, query->inputs.readers.items,
				  query->inputs.readers.count, &query->args->filter, &query->err);
	fl_progress_clear(FL_GLOBAL);
	if (!status) {
		fl_inputs_warn_of_loss(&query->inputs);
		write_html(file.stream, query->args, &overview);
	}
	fl_overview_deinit(&overview);
	return fl_outfile_close(&file, status, &query->err);
}

static int run(struct fl_args *args)
{
	if (html_path && (top || by != FL_NOT_CHOSEN || args->format != FL_FORMAT_TEXT))
		return fl_usage_error("--html cannot go with --top, --by or --format");
	if (html_path)
		return fl_query(args, "faults", answer_in_html);
	if (!top)
		top = args->format == FL_FORMAT_TEXT ? TEXT_TOP : DATA_TOP;
	return fl_query(args, "faults", answer);
}

const struct fl_command fl_cmd_report = {
	.name = "report",
	.summary = "Where fault and exec time went, on one screen",
	.usage = "[OPTIONS] [FILE...]",
	.description =
		"Gives the totals, a latency histogram, the time by kind, the top files, programs and "
		"waits, and the slowest faults. It always says what was lost, and which hook and "
		"clock were used, and it ends with whatever stands out. Several dumps are added up.",
	.options =
		(const struct fl_option[]){
			{ "html", 0, "FILE", fl_parse_string, &html_path,
			  "write an interactive page instead, which needs no network" },
			{ "top", 0, "N", fl_parse_positive, &top,
			  "rows in each list (default: 4 in text, else 20)" },
			{ "by", 0, "KEY", fl_parse_choice, &by, "add a row for every one of these",
			  (const char *const[]){ "host", NULL } },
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
