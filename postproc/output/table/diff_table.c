// SPDX-License-Identifier: GPL-2.0
#include "output/table/diff_table.h"

#include <math.h>

#include "base/text.h"

static const struct fl_column text_columns[] = {
	{ NULL, "", FL_COLUMN_SHRINK },
	{ NULL, "OLD", FL_COLUMN_RIGHT },
	{ NULL, "NEW", FL_COLUMN_RIGHT },
	{ NULL, "OLD TIME", FL_COLUMN_RIGHT | FL_COLUMN_OPTIONAL },
	{ NULL, "NEW TIME", FL_COLUMN_RIGHT | FL_COLUMN_OPTIONAL },
	{ NULL, "CHANGE", FL_COLUMN_RIGHT },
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

static void add_heading(struct fl_table *table, enum fl_diff_by by)
{
	static const char *const headings[FL_DIFF_BY_COUNT] = {
		[FL_DIFF_KIND] = "By kind",	   [FL_DIFF_FILE] = "By file",
		[FL_DIFF_PROGRAM] = "By program",  [FL_DIFF_PHASE] = "By exec phase",
		[FL_DIFF_WAIT] = "By wait reason",
	};

	fl_table_text(table, headings[by]);
	for (size_t i = 1; i < ARRAY_SIZE(text_columns); i++)
		fl_table_text(table, "");
	fl_table_style(table, FL_BOLD);
	fl_table_end_row(table);
}

static void add_text_row(struct fl_table *table, const struct fl_diff_row *row)
{
	char *name = fl_asprintf("%s%s", row->by == FL_DIFF_TOTAL ? "" : "  ", row->name ?: "-");

	fl_table_text(table, name);
	fl_table_count(table, row->old.count);
	fl_table_count(table, row->new.count);
	fl_table_duration(table, row->old.count ? row->old.total_ns : FL_UNKNOWN);
	fl_table_duration(table, row->new.count ? row->new.total_ns : FL_UNKNOWN);
	fl_table_text(table, format_change(row->change_ns).text);
	fl_table_text(table, format_percent(row->p50_percent).text);
	fl_table_text(table, format_percent(row->p99_percent).text);
	fl_table_text(table, fl_change_name(row->change) ?: "");
	if (row->change == FL_CHANGE_FEWER || row->change == FL_CHANGE_FASTER)
		fl_table_style(table, FL_GREEN);
	else if (row->change)
		fl_table_style(table, row->regression ? FL_RED : FL_YELLOW);
	fl_table_end_row(table);
	free(name);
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
	fl_table_text(table, fl_diff_by_name(row->by));
	fl_table_text(table, row->name);
	add_side(table, &row->old);
	add_side(table, &row->new);
	fl_table_int(table, row->change_ns);
	fl_table_percent(table, row->count_percent);
	fl_table_percent(table, row->total_percent);
	fl_table_text(table, fl_change_name(row->change));
	fl_table_bool(table, row->regression);
	fl_table_end_row(table);
}

void fl_print_diff(FILE *out, enum fl_table_format format, const struct fl_diff *diff, u64 top)
{
	bool text = format == FL_FORMAT_TEXT;
	struct fl_table *table = fl_table_create(out, format, text ? text_columns : data_columns,
						 text ? ARRAY_SIZE(text_columns) :
							ARRAY_SIZE(data_columns));

	for (int by = 0; by < FL_DIFF_BY_COUNT; by++) {
		if (text && by != FL_DIFF_TOTAL && diff->rows[by].count)
			add_heading(table, by);
		for (size_t i = 0; i < diff->rows[by].count; i++) {
			const struct fl_diff_row *row = &diff->rows[by].items[i];

			if (i < top || by == FL_DIFF_TOTAL || row->regression)
				(text ? add_text_row : add_data_row)(table, row);
		}
	}
	fl_table_finish(table);
}

/* "12 -> 3,456 (x288), 1.20 ms -> 3.40 ms (+183%)" */
static void print_row(FILE *out, const char *before, const struct fl_diff_row *row,
		      const char *after)
{
	const char *name = row->name ?: "-";
	struct fl_buf line = {};

	fl_text_visible(&line, name, strlen(name));
	fl_buf_printf(&line, "%s: %s -> %s", after, fl_format_count(row->old.count).text,
		      fl_format_count(row->new.count).text);
	if (!isnan(row->count_percent))
		fl_buf_printf(&line, " (%s)", format_percent(row->count_percent).text);
	fl_buf_printf(&line, ", %s -> %s", fl_format_duration(row->old.total_ns).text,
		      fl_format_duration(row->new.total_ns).text);
	if (!isnan(row->total_percent))
		fl_buf_printf(&line, " (%s)", format_percent(row->total_percent).text);
	fprintf(out, "  %s%s\n", before, fl_buf_string(&line));
	fl_buf_deinit(&line);
}

static void print_named(FILE *out, const char *change, const struct fl_diff_row *row)
{
	static const char *const nouns[FL_DIFF_BY_COUNT] = {
		[FL_DIFF_TOTAL] = "",
		[FL_DIFF_KIND] = " faults",
		[FL_DIFF_PHASE] = " phases of exec",
		[FL_DIFF_WAIT] = " waits",
	};
	char before[16];

	snprintf(before, sizeof(before), "%s ", change);
	print_row(out, before, row, nouns[row->by]);
}

static void print_regressions(FILE *out, const struct fl_diff *diff)
{
	for (int by = 0; by < FL_DIFF_BY_COUNT; by++)
		fl_vec_for_each(row, &diff->rows[by])
			if (row->regression)
				print_named(out, fl_change_name(row->change), row);
	if (diff->worst_file || diff->worst_program)
		fputs("Fault time grew most:\n", out);
	if (diff->worst_file)
		print_row(out, "on ", diff->worst_file, "");
	if (diff->worst_program)
		print_row(out, "in ", diff->worst_program, "");
}

static void print_near_misses(FILE *out, const struct fl_diff *diff, double jitter_percent)
{
	size_t excused = 0, doubtful = 0;

	for (int by = 0; by < FL_DIFF_BY_COUNT; by++) {
		fl_vec_for_each(row, &diff->rows[by]) {
			if (!row->excused)
				continue;
			if (!excused++)
				fprintf(out,
					"Within --jitter %g, which a quiet machine can lower:\n",
					jitter_percent);
			print_named(out, "slower", row);
		}
	}
	fl_vec_for_each(row, &diff->rows[FL_DIFF_TOTAL]) {
		if (!row->doubtful)
			continue;
		if (!doubtful++)
			fputs("Longer, but owing to so few events that it could be chance:\n", out);
		print_row(out, "", row, "");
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
