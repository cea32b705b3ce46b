// SPDX-License-Identifier: GPL-2.0
/*
 * The first screen says whether any of this matters, what to change, and whose code it was. The
 * kernel's side of it follows.
 */
#include "output/report/report.h"

#include <math.h>

#include "model/callers.h"
#include "output/prose.h"
#include "output/table/group_table.h"

#define HISTOGRAM_BINS 8
#define BAR_WIDTH 20
/* A section that has no faults is news too, so there is room for more of them. */
#define LEAST_SECTIONS 8

/* The same in every table, so that they line up and leave room for names. */
#define FEW_FIGURES "total_ns,percent,count"
#define FIGURES FEW_FIGURES ",p50_ns,max_ns,blocked_ns"

/* A dot shows a share that is too small for a whole character. */
static const char *bar(double percent)
{
	static const char full[BAR_WIDTH + 1] = "####################";
	long length = lround(percent * BAR_WIDTH / 100);

	return length > 0 ? full + BAR_WIDTH - FL_MIN(length, BAR_WIDTH) : percent > 0 ? "." : "";
}

/* By count and by time, side by side: the few slow faults often hold most of the time. */
static void write_histogram(FILE *out, const struct fl_histogram *latency)
{
	struct fl_bin bins[HISTOGRAM_BINS];
	size_t count = fl_histogram_bins(latency, bins, HISTOGRAM_BINS);

	if (!count)
		return;
	fputc('\n', out);
	fl_print_line(out, FL_BOLD, "%-17s %10s %-*s %s", "LATENCY", "FAULTS", BAR_WIDTH, "",
		      "TIME");
	for (size_t i = 0; i < count; i++)
		fprintf(out, "%7s - %7s %10s %-*s %3.0f%%%s%s\n",
			fl_format_duration(bins[i].from_ns).text,
			fl_format_duration(bins[i].until_ns).text,
			fl_format_count(bins[i].count).text, BAR_WIDTH,
			bar(fl_percent_of(bins[i].count, latency->count)), bins[i].time_percent,
			bins[i].count ? " " : "", bar(bins[i].time_percent));
}

static void write_top(FILE *out, const struct fl_groups *groups, u64 limit, const char *figures)
{
	if (!groups->all.count)
		return;
	fputc('\n', out);
	fl_write_groups(&(struct fl_destination){ .out = out, .limit = limit, .only = figures },
			groups);
}

static void write_slowest(FILE *out, const struct fl_report *report)
{
	const struct fl_slowest *slowest = &report->summary->slowest_faults;
	const struct fl_column columns[] = {
		{ NULL, "SLOWEST", 0 },
		{ NULL, "DURATION", 0 },
		{ NULL, "KIND", 0 },
		{ NULL, "MOSTLY", 0 },
		{ NULL, report->coverage->host ? NULL : "HOST", FL_COLUMN_OPTIONAL },
		{ NULL, "COMM", FL_COLUMN_MINOR },
		{ NULL, "CALLER", FL_COLUMN_OPTIONAL | FL_COLUMN_SHRINK | FL_COLUMN_SPARSE },
		{ NULL, "FILE", FL_COLUMN_SHRINK },
	};
	struct fl_table *table;

	if (!fl_slowest_count(slowest))
		return;
	fputc('\n', out);
	table = fl_table_create(out, FL_FORMAT_TEXT, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < fl_slowest_count(slowest); i++) {
		const struct fl_operation *fault = fl_slowest_at(slowest, i);
		const struct fl_location *caller = fl_exact_caller(fault);
		char *command = fl_asprintf("explain %zu", i + 1);
		char *kind = fl_asprintf("%s%s", fl_kind_name(fault->event->fault.kind),
					 fault->event->time.open ? " (open)" : "");

		fl_table_text(table, command);
		fl_table_duration(table, fault->event->time.duration_ns);
		fl_table_text(table, kind);
		fl_table_text(table, fl_main_cost_label(fault));
		fl_table_text(table, fault->origin.recording->host);
		fl_table_text(table, fault->origin.task->comm);
		fl_table_text(table, caller ? caller->frame.function->name : NULL);
		fl_table_text(table, fl_place_label(fault->event));
		fl_table_end_row(table);
		free(command);
		free(kind);
	}
	fl_table_finish(table);
	/* The numbers hold only for the same filters and files. */
	if (*report->arguments)
		fl_print_line(out, FL_DIM, "Type: faultline explain 1%s", report->arguments);
}

static void write_findings(FILE *out, const struct fl_findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		const struct fl_finding *finding = &findings->items[i];

		fputc('\n', out);
		fl_print_item(out, FL_YELLOW, "Finding", "%s", finding->text);
		if (finding->advice)
			fl_print_item(out, FL_BOLD, "Try", "%s", finding->advice);
		/* It is there to be copied, so it is never broken. */
		fl_print_line(out, FL_DIM, "%-*s%s", FL_LABEL_WIDTH, "See", finding->command);
	}
}

static void write_callers(FILE *out, const struct fl_report *report)
{
	const struct fl_summary *summary = report->summary;
	const struct fl_fault_total *sampled = &summary->faults_with_stacks;
	const u64 in_execs_ns = summary->faults_in_execs.total_ns;
	const u64 total_ns = summary->faults.latency.total_ns;

	if (!sampled->count)
		return;
	write_top(out, &summary->callers, report->top, FEW_FIGURES);
	if (sampled->count < summary->faults.count)
		fl_print_item(
			out, FL_DIM, NULL,
			"Estimated from the stacks of %s fault%s, which took %s of fault time.",
			fl_format_count(sampled->count).text, fl_plural(sampled->count),
			fl_format_share(sampled->total_ns, total_ns).text);
	/* Otherwise a large row of "[no stack]" would look like a failure to unwind. */
	if (in_execs_ns > total_ns / 20)
		fl_print_item(out, FL_DIM, NULL,
			      "Faults inside execs have no stack, and took %s of fault time.",
			      fl_format_share(in_execs_ns, total_ns).text);
}

static void write_sections(FILE *out, const struct fl_report *report)
{
	const struct fl_destination to = { .out = out,
					   .limit = FL_MAX(report->top, LEAST_SECTIONS),
					   .only = FEW_FIGURES ",max_ns" };

	if (!report->summary->section_times.all.count)
		return;
	fputc('\n', out);
	fl_write_sections(&to, report->summary);
}

static bool is_notable(u64 ns, u64 whole_ns)
{
	return ns && ns >= whole_ns / 100;
}

/* With all the time in one group, a table would only repeat the totals. */
static bool is_divided(const struct fl_groups *groups)
{
	u64 whole_ns = fl_groups_total_ns(groups);

	return whole_ns && is_notable(whole_ns - groups->all.items[0]->latency.total_ns, whole_ns);
}

static void write_programs(FILE *out, const struct fl_report *report)
{
	const struct fl_summary *summary = report->summary;

	if (report->has_costs && is_divided(&summary->program_costs))
		write_top(out, &summary->program_costs, report->top,
			  "cpu_ns,cost_percent,fork_share,exec_share,loader_share,fault_share,"
			  "mapping_share,exit_share");
	else if (is_divided(&summary->programs))
		write_top(out, &summary->programs, report->top, FIGURES);
}

static void write_if_notable(FILE *out, const struct fl_report *report,
			     const struct fl_groups *groups)
{
	if (is_notable(fl_groups_total_ns(groups), report->summary->faults.latency.total_ns))
		write_top(out, groups, report->top, FIGURES);
}

void fl_write_report_text(FILE *out, const struct fl_report *report)
{
	const struct fl_summary *summary = report->summary;

	fl_write_report_heading(out, report);
	fputc('\n', out);
	fl_write_report_totals(out, report);
	write_findings(out, report->findings);
	if (report->groups)
		write_top(out, report->groups, 0, FIGURES);
	write_callers(out, report);
	if (!(report->coverage->lacks & FL_HAS_CAUSES))
		write_top(out, &summary->causes, report->top, FEW_FIGURES);
	write_sections(out, report);
	if (report->by_host)
		write_top(out, &summary->hosts, report->top_hosts, FIGURES);
	if (is_divided(&summary->cgroups))
		write_top(out, &summary->cgroups, report->top, FIGURES);
	write_programs(out, report);
	write_top(out, &summary->kinds, 0, FIGURES);
	write_top(out, &summary->files, report->top, FIGURES);
	write_if_notable(out, report, &summary->ops);
	write_if_notable(out, report, &summary->waits);
	write_histogram(out, &summary->faults.latency);
	write_slowest(out, report);
}
