// SPDX-License-Identifier: GPL-2.0
/* The first lines of the text report: how it was recorded, and the totals. */
#include "output/prose.h"
#include "output/report/cost_text.h"
#include "output/report/report.h"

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
	fl_print_item(out, FL_BOLD, NULL, "%s", fl_buf_string(&line));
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
	char *who = named ? fl_asprintf("%s: ", recording->name) : fl_strdup("");
	struct fl_gaps gaps;

	if (recording->trigger)
		fl_print_item(out, FL_PLAIN, "Trigger", "%s%s", who, recording->trigger);
	if (recording->hook_note)
		fl_print_item(out, FL_PLAIN, "Fallback", "%s%s", who, recording->hook_note);
	fl_find_gaps(&gaps, recording);
	for (const struct fl_gap *gap = gaps.items; gap < gaps.items + gaps.count; gap++) {
		bool expected = gap->effect == FL_GAP_BY_DESIGN;

		/* What is said of damage names the file already. */
		fl_print_item(out, expected ? FL_PLAIN : FL_RED, expected ? "Note" : "Warning",
			      "%s%s", gap->effect == FL_GAP_IN_FILE ? "" : who, gap->message.text);
	}
	free(who);
}

void fl_write_report_heading(FILE *out, const struct fl_report *report)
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

static void add_if_any(struct fl_buf *line, u64 count, const char *what)
{
	if (count)
		fl_buf_printf(line, "; %s %s", fl_format_count(count).text, what);
}

/* Two lines, or one that says "none". Returns whether there were any. */
static bool write_total(FILE *out, const char *label, const struct fl_group *all)
{
	struct fl_percentiles usual = fl_histogram_percentiles(&all->latency);
	struct fl_buf line = {};

	if (!all->count) {
		fl_print_item(out, FL_PLAIN, label, "none");
		return false;
	}
	fl_add_time_split(&line, fl_group_cpu_ns(all), all->blocked_ns, all->runnable_ns);
	fl_print_item(out, FL_BOLD, label, "%s in %s: %s", fl_format_count(all->count).text,
		      fl_format_duration(all->latency.total_ns).text, fl_buf_string(&line));
	line.size = 0;
	fl_buf_printf(&line, "p50 %s, p90 %s, p99 %s, max %s",
		      fl_format_duration(usual.p50_ns).text, fl_format_duration(usual.p90_ns).text,
		      fl_format_duration(usual.p99_ns).text, fl_format_duration(usual.max_ns).text);
	add_if_any(&line, fl_group_sums(all)->retried, "retried");
	add_if_any(&line, fl_group_sums(all)->failed, "failed");
	add_if_any(&line, all->open, "still open");
	add_if_any(&line, all->count - all->latency.count, "with no known end");
	fl_print_item(out, FL_PLAIN, "", "%s", fl_buf_string(&line));
	fl_buf_deinit(&line);
	return true;
}

static void add_work(struct fl_buf *line, const char *name, u64 ns, u64 fault_ns)
{
	if (ns)
		fl_buf_printf(line, ", %s %s (%s)", name, fl_format_share(ns, fault_ns).text,
			      fl_format_duration(ns).text);
}

/* What the kernel did inside the faults, beyond mapping pages. */
static void write_work(FILE *out, const struct fl_group *faults)
{
	const struct fl_op_work *work = &fl_group_sums(faults)->work;
	struct fl_buf line = {};

	add_work(&line, "reclaim", work->reclaim_ns, faults->latency.total_ns);
	add_work(&line, "compaction", work->compact_ns, faults->latency.total_ns);
	add_work(&line, "read-ahead", work->readahead_ns, faults->latency.total_ns);
	if (work->read_bytes)
		fl_buf_printf(&line, ", %s read", fl_format_size(work->read_bytes).text);
	if (line.size)
		fl_print_item(out, FL_PLAIN, "", "%s", fl_buf_string(&line) + strlen(", "));
	fl_buf_deinit(&line);
}

static void write_startup(FILE *out, const struct fl_sums *execs)
{
	struct fl_buf line = {};

	fl_add_main_phases(&line, execs->phase_ns, 3);
	fl_print_item(out, FL_PLAIN, "", "%s; then %s start-up fault%s in %s", fl_buf_string(&line),
		      fl_format_count(execs->faults_after.count).text,
		      fl_plural(execs->faults_after.count),
		      fl_format_duration(execs->faults_after.total_ns).text);
	fl_buf_deinit(&line);
}

void fl_write_report_totals(FILE *out, const struct fl_report *report)
{
	const struct fl_summary *summary = report->summary;
	const struct fl_group *execs = &summary->execs;

	if (report->has_costs)
		fl_write_cost_text(out, fl_group_sums(&summary->costs), report->coverage);
	if (write_total(out, "Faults", &summary->faults))
		write_work(out, &summary->faults);
	/* The exec that starts the job would only push what matters off the first screen. */
	if (execs->count == 1 && !execs->open && !fl_group_sums(execs)->failed)
		fl_print_item(out, FL_PLAIN, "Execs", "1 in %s",
			      fl_format_duration(execs->latency.total_ns).text);
	else if (write_total(out, "Execs", execs))
		write_startup(out, fl_group_sums(execs));
}
