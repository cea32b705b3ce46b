// SPDX-License-Identifier: GPL-2.0
#include "output/table/diff_table.h"

#include <math.h>

#include "output/prose.h"

#define DEFAULT_TEXT_ROWS 5

static const struct fl_column text_columns[] = {
	{ NULL, "", FL_COLUMN_SHRINK },
	{ NULL, "OLD", FL_COLUMN_RIGHT },
	{ NULL, "NEW", FL_COLUMN_RIGHT },
	{ NULL, "OLD TIME  NEW TIME", FL_COLUMN_OPTIONAL }, /* one, so that both go or neither */
	{ NULL, "CHANGE", FL_COLUMN_RIGHT },
	{ NULL, "NOISE", FL_COLUMN_RIGHT | FL_COLUMN_SPARSE },
	{ NULL, "P50", FL_COLUMN_RIGHT },
	{ NULL, "P99", FL_COLUMN_RIGHT },
	{ NULL, "" },
};

static const struct fl_column data_columns[] = {
	{ "by" },
	{ "name" },
	{ "old_count" },
	{ "old_total_ns" },
	{ "old_p50_ns" },
	{ "old_p90_ns" },
	{ "old_p99_ns" },
	{ "old_max_ns" },
	{ "new_count" },
	{ "new_total_ns" },
	{ "new_p50_ns" },
	{ "new_p90_ns" },
	{ "new_p99_ns" },
	{ "new_max_ns" },
	{ "change_ns" },
	{ "count_percent" },
	{ "total_percent" },
	{ "change" },
	{ "regression" },
	{ "old_runs" },
	{ "new_runs" },
	{ "old_deviation_ns" },
	{ "new_deviation_ns" },
};

static struct fl_short_text format_percent(double percent)
{
	struct fl_short_text out = { "-" };

	if (percent >= 900)
		snprintf(out.text, sizeof(out.text), "x%.0f", percent / 100 + 1);
	else if (fabs(percent) < 0.5)
		snprintf(out.text, sizeof(out.text), "0%%");
	else if (!isnan(percent))
		snprintf(out.text, sizeof(out.text), "%+.0f%%", percent);
	return out;
}

static struct fl_short_text format_change(s64 ns)
{
	struct fl_short_text out = { "0" };

	if (ns)
		snprintf(out.text, sizeof(out.text), "%c%.30s", ns < 0 ? '-' : '+',
			 fl_format_duration(llabs(ns)).text);
	return out;
}

/* In the order of text, which starts with what a user can act on. */
static const struct {
	enum fl_diff_by by;
	const char *heading; /* NULL for totals, all of which are shown */
	size_t least_rows; /* with fewer it says nothing, unless it was asked for */
} sections[FL_DIFF_BY_COUNT] = {
	{ FL_DIFF_JOB },
	{ FL_DIFF_TOTAL },
	{ FL_DIFF_CALLER, "By caller" },
	{ FL_DIFF_WHY, "By why" },
	{ FL_DIFF_DROPPED_BY, "By who gave it back" },
	{ FL_DIFF_OP, "By operation" },
	{ FL_DIFF_KIND, "By kind" },
	{ FL_DIFF_FILE, "By file" },
	{ FL_DIFF_PROGRAM, "By program" },
	{ FL_DIFF_CGROUP, "By cgroup", 2 },
	{ FL_DIFF_SECTION, "By section" },
	{ FL_DIFF_PHASE, "By exec phase" },
	{ FL_DIFF_WAIT, "By wait reason" },
};

static bool is_total(enum fl_diff_by by)
{
	return by == FL_DIFF_TOTAL || by == FL_DIFF_JOB;
}

/* Scripts rely on every row having a name. */
static const char *name_of(const struct fl_diff_row *row)
{
	if (row->name)
		return row->name;
	return row->by == FL_DIFF_SECTION ? FL_NO_SECTION_LABEL : FL_UNKNOWN_LABEL;
}

static void add_name(struct fl_buf *out, const struct fl_diff_row *row)
{
	if (row->by == FL_DIFF_JOB)
		fl_buf_add_string(out, strcmp(row->name, "cpu") ? "wall time" : "CPU time");
	else
		fl_add_value(out, row->by == FL_DIFF_CGROUP ? FL_TYPE_CGROUP : FL_TYPE_TEXT,
			     fl_text_value(name_of(row)));
}

static u64 deviation_ns(const struct fl_diff_side *side)
{
	double ns = fl_spread_deviation(&side->times);

	return ns < 0x1p63 ? (u64)ns : FL_UNKNOWN;
}

static void add_heading(struct fl_table *table, const char *heading)
{
	fl_table_text(table, heading);
	for (size_t i = 1; i < ARRAY_SIZE(text_columns); i++)
		fl_table_text(table, "");
	fl_table_style(table, FL_BOLD);
	fl_table_end_row(table);
}

static struct fl_short_text format_time(const struct fl_diff_side *side)
{
	return fl_format_duration(side->all.count ? side->total_ns : FL_UNKNOWN);
}

static void add_text_row(struct fl_table *table, const struct fl_diff_row *row)
{
	double noise_ns = fmax(fl_spread_deviation(&row->old.times),
			       fl_spread_deviation(&row->new.times));
	bool job = row->by == FL_DIFF_JOB;
	struct fl_buf text = {};

	fl_buf_add_string(&text, is_total(row->by) ? "" : "  ");
	add_name(&text, row);
	fl_table_text(table, fl_buf_string(&text));
	/* The job has no count, and its time must not be left out on a narrow terminal. */
	fl_table_value(table, job ? FL_TYPE_DURATION : FL_TYPE_COUNT,
		       fl_number_value(job ? row->old.total_ns : row->old.count));
	fl_table_value(table, job ? FL_TYPE_DURATION : FL_TYPE_COUNT,
		       fl_number_value(job ? row->new.total_ns : row->new.count));
	text.size = 0;
	if (!job)
		fl_buf_printf(&text, "%8s  %8s", format_time(&row->old).text,
			      format_time(&row->new).text);
	fl_table_text(table, fl_buf_string(&text));
	fl_table_text(table, format_change(row->change_ns).text);
	fl_table_duration(table, noise_ns < 0x1p63 ? (u64)noise_ns : FL_UNKNOWN);
	fl_table_text(table, job ? "" : format_percent(row->p50_percent).text);
	fl_table_text(table, job ? "" : format_percent(row->p99_percent).text);
	fl_table_text(table, fl_change_name(row->change) ?: "");
	if (row->change == FL_CHANGE_FEWER || row->change == FL_CHANGE_FASTER)
		fl_table_style(table, FL_GREEN);
	else if (row->change)
		fl_table_style(table, row->regression ? FL_RED : FL_YELLOW);
	fl_table_end_row(table);
	fl_buf_deinit(&text);
}

static void add_side(struct fl_table *table, const struct fl_diff_side *side)
{
	fl_table_count(table, side->count);
	fl_table_duration(table, side->total_ns);
	fl_table_duration(table, side->percentiles.p50_ns);
	fl_table_duration(table, side->percentiles.p90_ns);
	fl_table_duration(table, side->percentiles.p99_ns);
	fl_table_duration(table, side->percentiles.max_ns);
}

static void add_data_row(struct fl_table *table, const struct fl_diff_row *row)
{
	fl_table_text(table, fl_diff_by_names[row->by]);
	fl_table_text(table, name_of(row));
	add_side(table, &row->old);
	add_side(table, &row->new);
	fl_table_int(table, row->change_ns);
	fl_table_percent(table, row->count_percent);
	fl_table_percent(table, row->total_percent);
	fl_table_text(table, fl_change_name(row->change));
	fl_table_bool(table, row->regression);
	fl_table_count(table, row->old.times.runs);
	fl_table_count(table, row->new.times.runs);
	fl_table_duration(table, deviation_ns(&row->old));
	fl_table_duration(table, deviation_ns(&row->new));
	fl_table_end_row(table);
}

/* Without a number of rows to give, text has the few that are marked or moved the total. */
static bool is_shown(const struct fl_diff *diff, const struct fl_diff_row *row, size_t place,
		     u64 top)
{
	u64 whole_ns = 0;

	if (is_total(row->by) || row->regression)
		return true;
	if (top)
		return place < top;
	fl_vec_for_each(total, &diff->rows[FL_DIFF_TOTAL])
		whole_ns += FL_MAX((*total)->old.total_ns, (*total)->new.total_ns);
	return !place || (place < DEFAULT_TEXT_ROWS &&
			  (row->change || (u64)llabs(row->change_ns) >= whole_ns / 100));
}

static void add_rows(struct fl_table *table, const struct fl_diff *diff, enum fl_diff_by by,
		     u64 top,
		     void (*add_row)(struct fl_table *table, const struct fl_diff_row *row))
{
	for (size_t i = 0; i < diff->rows[by].count; i++)
		if (is_shown(diff, diff->rows[by].items[i], i, top))
			add_row(table, diff->rows[by].items[i]);
}

static void print_text(FILE *out, const struct fl_diff *diff, u32 groupings, u64 top)
{
	struct fl_table *table;

	if (fl_diff_has_spread(diff))
		fl_print_line(
			out, FL_PLAIN,
			"The mean of %zu old run%s and %zu new. NOISE is one standard deviation.",
			diff->runs[FL_OLD], fl_plural(diff->runs[FL_OLD]), diff->runs[FL_NEW]);
	table = fl_table_create(out, FL_FORMAT_TEXT, text_columns, ARRAY_SIZE(text_columns));
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		enum fl_diff_by by = sections[i].by;
		size_t count = diff->rows[by].count;

		if (groupings ? !(groupings & BIT(by)) : count < sections[i].least_rows)
			continue;
		if (sections[i].heading && count)
			add_heading(table, sections[i].heading);
		add_rows(table, diff, by, top, add_text_row);
	}
	fl_table_finish(table);
}

void fl_print_diff(FILE *out, enum fl_table_format format, const struct fl_diff *diff,
		   u32 groupings, u64 top)
{
	struct fl_table *table;

	if (format == FL_FORMAT_TEXT) {
		print_text(out, diff, groupings, top);
		return;
	}
	table = fl_table_create(out, format, data_columns, ARRAY_SIZE(data_columns));
	for (int by = 0; by < FL_DIFF_BY_COUNT; by++)
		if (!groupings || (groupings & BIT(by)))
			add_rows(table, diff, by, top ?: FL_UNKNOWN, add_data_row);
	fl_table_finish(table);
}

/* "more anon faults: 12 -> 3,456 (x288), 1.20 ms -> 3.40 ms (+183%)" */
static void print_row(FILE *out, const char *before, const struct fl_diff_row *row,
		      const char *after)
{
	struct fl_buf line = {};

	add_name(&line, row);
	fl_buf_printf(&line, "%s: ", after);
	if (row->by != FL_DIFF_JOB) {
		fl_buf_printf(&line, "%s -> %s", fl_format_count(row->old.count).text,
			      fl_format_count(row->new.count).text);
		if (!isnan(row->count_percent))
			fl_buf_printf(&line, " (%s)", format_percent(row->count_percent).text);
		fl_buf_add_string(&line, ", ");
	}
	fl_buf_printf(&line, "%s -> %s", fl_format_duration(row->old.total_ns).text,
		      fl_format_duration(row->new.total_ns).text);
	if (!isnan(row->total_percent))
		fl_buf_printf(&line, " (%s)", format_percent(row->total_percent).text);
	fl_print_line(out, FL_PLAIN, "  %s%s%s", before, *before ? " " : "", fl_buf_string(&line));
	fl_buf_deinit(&line);
}

static void print_named(FILE *out, enum fl_change change, const struct fl_diff_row *row)
{
	static const char *const nouns[FL_DIFF_BY_COUNT] = {
		[FL_DIFF_KIND] = " faults",
		[FL_DIFF_PHASE] = " phases of exec",
		[FL_DIFF_WAIT] = " waits",
		[FL_DIFF_OP] = " calls",
	};

	print_row(out, row->by == FL_DIFF_JOB ? "more" : fl_change_name(change), row,
		  nouns[row->by] ?: "");
}

static void print_regressions(FILE *out, const struct fl_diff *diff)
{
	static const struct {
		enum fl_diff_by by;
		const char *word;
	} places[] = { { FL_DIFF_CALLER, "from" },
		       { FL_DIFF_FILE, "on" },
		       { FL_DIFF_PROGRAM, "in" } };
	size_t shown = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		fl_vec_for_each(row, &diff->rows[sections[i].by])
			if ((*row)->regression)
				print_named(out, (*row)->change, *row);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		if (!diff->worst[places[i].by])
			continue;
		if (!shown++)
			fputs("Fault time grew most:\n", out);
		print_row(out, places[i].word, diff->worst[places[i].by], "");
	}
}

static void print_near_misses(FILE *out, const struct fl_diff *diff, double jitter_percent)
{
	size_t excused = 0, doubtful = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		fl_vec_for_each(row, &diff->rows[sections[i].by]) {
			if (!(*row)->excused)
				continue;
			if (!excused++)
				fprintf(out, "Within --jitter %g%s:\n", jitter_percent,
					fl_diff_has_spread(diff) ?
						"" :
						"; several runs a side, with --vs, would tell");
			print_named(out, FL_CHANGE_SLOWER, *row);
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		fl_vec_for_each(row, &diff->rows[sections[i].by]) {
			if (!(*row)->doubtful)
				continue;
			if (!doubtful++)
				fprintf(out, "Longer, but %s that it could be chance:\n",
					fl_diff_has_spread(diff) ? "with runs so few or so unlike" :
								   "owing to so few events");
			print_row(out, "", *row, "");
		}
	}
}

void fl_print_verdict(FILE *out, const struct fl_diff *diff, const struct fl_diff_limits *limits)
{
	if (diff->regressions) {
		fprintf(out, "%sRegression of more than %g%%:%s\n", fl_style(out, FL_RED),
			limits->fail_above_percent, fl_style(out, FL_PLAIN));
		print_regressions(out, diff);
	} else {
		fprintf(out, "No regression of more than %g%% stands clear of noise.\n",
			limits->fail_above_percent);
		print_near_misses(out, diff, limits->jitter_percent);
	}
}
