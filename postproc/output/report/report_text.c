// SPDX-License-Identifier: GPL-2.0
#include "output/report/report.h"

#include <math.h>

#include "analysis/latency/labels.h"
#include "output/table/group_table.h"
#include "output/prose.h"

#define HISTOGRAM_BINS 8
#define BAR_WIDTH 20
#define MAX_COMMAND_WIDTH 70
/* With more inputs than this, only those that missed something get lines of their own. */
#define MAX_DESCRIBED_INPUTS 3

static void describe_recording(FILE *out, const struct fl_recording *recording)
{
	struct fl_buf line = {};

	fl_buf_printf(&line, "%s: ", recording->name);
	if (recording->duration_ns != FL_UNKNOWN)
		fl_buf_printf(&line, "%s ", fl_format_duration(recording->duration_ns).text);
	fl_buf_printf(&line, "on %s, Linux %s", recording->host ?: "an unknown host",
		      recording->kernel ?: "of unknown version");
	if (recording->cpu_count)
		fl_buf_printf(&line, ", %u CPU%s", recording->cpu_count,
			      fl_plural(recording->cpu_count));
	fl_print_line(out, FL_BOLD, "%s", fl_buf_string(&line));
	if (recording->command && *recording->command) {
		struct fl_buf visible = {};

		line.size = 0;
		fl_text_visible(&visible, recording->command, strlen(recording->command));
		fl_text_fit(&line, fl_buf_string(&visible), MAX_COMMAND_WIDTH);
		fl_print_line(out, FL_PLAIN, "Command  %s", fl_buf_string(&line));
		fl_buf_deinit(&visible);
	}
	fl_buf_deinit(&line);
}

static void write_caveats(FILE *out, const struct fl_recording *recording, bool named)
{
	u64 dropped = recording->lost_events - recording->overwritten_events;
	char *who = named ? fl_asprintf("%s: ", recording->name) : fl_strdup("");

	if (recording->trigger)
		fl_print_line(out, FL_PLAIN, "Trigger  %s%s", who, recording->trigger);
	if (recording->hook_note)
		fl_print_line(out, FL_PLAIN, "Fallback %s%s", who, recording->hook_note);
	if (recording->overwritten_events)
		fl_print_line(out, FL_PLAIN,
			      "Note     %sonly the end is here: %s earlier events were overwritten",
			      who, fl_format_count(recording->overwritten_events).text);
	if (dropped)
		fl_print_line(
			out, FL_RED,
			"Warning  %s%s events were lost, so totals are too low; raise --buffer-size",
			who, fl_format_count(dropped).text);
	if (recording->untraced_tasks)
		fl_print_line(out, FL_RED,
			      "Warning  %sthe module's task table was full: %s tasks went untraced",
			      who, fl_format_count(recording->untraced_tasks).text);
	if (recording->unnamed_files)
		fl_print_line(out, FL_RED,
			      "Warning  %sthe module's file table was full: %s files have no name",
			      who, fl_format_count(recording->unnamed_files).text);
	if (recording->damage)
		fl_print_line(out, FL_RED, "Warning  %s damaged part%s skipped; %s%s",
			      fl_format_count(recording->damage).text, fl_plural(recording->damage),
			      recording->damage > 1 ? "the first is " : "",
			      recording->first_damage.text);
	free(who);
}

static void write_heading(FILE *out, const struct fl_report *report)
{
	const struct fl_coverage *coverage = report->coverage;
	size_t inputs = coverage->recordings.count;
	const char *otherwise = inputs > 1 ? "mixed" : "unknown";

	if (inputs > MAX_DESCRIBED_INPUTS)
		fl_print_line(out, FL_BOLD, "%zu dumps, %s in all", inputs,
			      fl_format_duration(coverage->duration_ns).text);
	else
		fl_vec_for_each(recording, &coverage->recordings)
			describe_recording(out, *recording);
	fl_print_line(out, FL_PLAIN, "Tracing  %s hook, %s clock, %s event%s lost",
		      coverage->hook ?: otherwise, coverage->clock ?: otherwise,
		      fl_format_count(coverage->lost_events).text,
		      fl_plural(coverage->lost_events));
	fl_vec_for_each(recording, &coverage->recordings)
		write_caveats(out, *recording, inputs > 1);
	if (*report->filters)
		fl_print_line(out, FL_PLAIN, "Filtered%s", report->filters);
}

static void add_percentiles(struct fl_buf *line, const struct fl_histogram *latency)
{
	struct fl_percentiles usual = fl_histogram_percentiles(latency);

	fl_buf_printf(line, "p50 %s, p90 %s, p99 %s, max %s", fl_format_duration(usual.p50_ns).text,
		      fl_format_duration(usual.p90_ns).text, fl_format_duration(usual.p99_ns).text,
		      fl_format_duration(usual.max_ns).text);
}

static void add_if_any(struct fl_buf *line, u64 count, const char *what)
{
	if (count)
		fl_buf_printf(line, "; %s %s", fl_format_count(count).text, what);
}

/* Prints the first line of a total, and leaves the start of the second in @line. */
static bool begin_total(FILE *out, const char *label, const struct fl_group *all,
			struct fl_buf *line)
{
	if (!all->count) {
		fl_print_line(out, FL_BOLD, "%-8s none", label);
		return false;
	}
	line->size = 0;
	fl_add_time_split(line, fl_group_cpu_ns(all), all->blocked_ns, all->runnable_ns);
	fl_print_line(out, FL_BOLD, "%-8s %s in %s: %s", label, fl_format_count(all->count).text,
		      fl_format_duration(all->latency.total_ns).text, fl_buf_string(line));
	line->size = 0;
	add_percentiles(line, &all->latency);
	return true;
}

static void write_totals(FILE *out, const struct fl_summary *summary)
{
	const struct fl_sums *execs = fl_group_sums(&summary->execs);
	struct fl_buf line = {};

	if (begin_total(out, "Faults", &summary->faults, &line)) {
		add_if_any(&line, fl_group_sums(&summary->faults)->retried, "retried");
		add_if_any(&line, summary->faults.open, "still open");
		add_if_any(&line, summary->faults.count - summary->faults.latency.count,
			   "with no known end");
		fl_print_line(out, FL_PLAIN, "         %s", fl_buf_string(&line));
	}
	if (begin_total(out, "Execs", &summary->execs, &line)) {
		add_if_any(&line, execs->failed, "failed");
		add_if_any(&line, summary->execs.open, "still open");
		fl_print_line(out, FL_PLAIN, "         %s", fl_buf_string(&line));
		line.size = 0;
		fl_add_main_phases(&line, execs->phase_ns, 3);
		fl_print_line(out, FL_PLAIN, "         %s; then %s start-up fault%s in %s",
			      fl_buf_string(&line), fl_format_count(execs->faults_after.count).text,
			      fl_plural(execs->faults_after.count),
			      fl_format_duration(execs->faults_after.total_ns).text);
	}
	fl_buf_deinit(&line);
}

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

static void write_top(FILE *out, const struct fl_groups *groups, u64 limit)
{
	if (!groups->all.count)
		return;
	fputc('\n', out);
	fl_write_groups(&(struct fl_destination){ .out = out, .limit = limit }, groups);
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
		{ NULL, "COMM", FL_COLUMN_OPTIONAL },
		{ NULL, "FILE", FL_COLUMN_SHRINK },
	};
	struct fl_table *table;

	if (!fl_slowest_count(slowest))
		return;
	fputc('\n', out);
	table = fl_table_create(out, FL_FORMAT_TEXT, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < fl_slowest_count(slowest); i++) {
		const struct fl_operation *fault = fl_slowest_at(slowest, i);
		char *command = fl_asprintf("explain %zu", i + 1);
		char *kind = fl_asprintf("%s%s", fl_kind_name(fault->event->fault.kind),
					 fault->event->time.open ? " (open)" : "");

		fl_table_text(table, command);
		fl_table_duration(table, fault->event->time.duration_ns);
		fl_table_text(table, kind);
		fl_table_text(table, fl_main_cost_label(fault));
		fl_table_text(table, fault->origin.recording->host);
		fl_table_text(table, fault->origin.task->comm);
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
	if (findings->count)
		fputc('\n', out);
	for (size_t i = 0; i < findings->count; i++) {
		fl_print_line(out, FL_YELLOW, "%s", findings->items[i].text);
		fl_print_line(out, FL_PLAIN, "    %s", findings->items[i].command);
	}
}

void fl_write_report_text(FILE *out, const struct fl_report *report)
{
	const struct fl_summary *summary = report->summary;

	write_heading(out, report);
	write_totals(out, summary);
	write_histogram(out, &summary->faults.latency);
	if (report->by_host)
		write_top(out, &summary->hosts, report->top_hosts);
	write_top(out, &summary->kinds, 0);
	write_top(out, &summary->files, report->top);
	write_top(out, &summary->programs, report->top);
	write_top(out, &summary->waits, report->top);
	write_slowest(out, report);
	write_findings(out, report->findings);
}
