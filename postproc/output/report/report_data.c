// SPDX-License-Identifier: GPL-2.0
#include "output/report/report.h"

#include "analysis/fields/totals.h"
#include "output/table/group_table.h"
#include "output/table/recording.h"

static void json_faults(struct fl_json *json, const struct fl_summary *summary)
{
	struct fl_bin bins[64];
	size_t count = fl_histogram_bins(&summary->faults.latency, bins, ARRAY_SIZE(bins));

	fl_json_begin_object(json, "faults");
	fl_json_totals(json, fl_fault_totals, &summary->faults);
	fl_json_uint(json, "retried", fl_group_sums(&summary->faults)->retried);
	fl_json_uint(json, "open", summary->faults.open);
	fl_json_uint(json, "with_stacks", summary->faults_with_stacks.count);
	fl_json_uint(json, "with_stacks_ns", summary->faults_with_stacks.total_ns);
	fl_json_end_object(json);

	fl_json_begin_array(json, "histogram");
	for (size_t i = 0; i < count; i++) {
		fl_json_begin_object(json, NULL);
		fl_json_uint(json, "from_ns", bins[i].from_ns);
		fl_json_uint(json, "until_ns", bins[i].until_ns);
		fl_json_uint(json, "count", bins[i].count);
		fl_json_end_object(json);
	}
	fl_json_end_array(json);
}

static void json_execs(struct fl_json *json, const struct fl_group *execs)
{
	fl_json_begin_object(json, "execs");
	fl_json_totals(json, fl_exec_totals, execs);
	fl_json_uint(json, "open", execs->open);
	fl_json_end_object(json);
}

static void json_coverage(struct fl_json *json, const struct fl_coverage *coverage)
{
	fl_json_string(json, "host", coverage->host);
	fl_json_string(json, "hook", coverage->hook);
	fl_json_string(json, "clock", coverage->clock);
	fl_json_uint(json, "duration_ns", coverage->duration_ns);
	fl_json_uint(json, "lost_events", coverage->lost_events);
	fl_json_uint(json, "overwritten_events", coverage->overwritten_events);
	fl_json_uint(json, "untraced_tasks", coverage->untraced_tasks);
	fl_json_uint(json, "unnamed_files", coverage->unnamed_files);
	fl_json_uint(json, "damage", coverage->damage);
	fl_json_begin_array(json, "inputs");
	fl_vec_for_each(recording, &coverage->recordings) {
		fl_json_begin_object(json, NULL);
		fl_json_recording(json, *recording);
		fl_json_end_object(json);
	}
	fl_json_end_array(json);
}

void fl_json_findings(struct fl_json *json, const struct fl_findings *findings)
{
	fl_json_begin_array(json, "findings");
	for (size_t i = 0; i < findings->count; i++) {
		fl_json_begin_object(json, NULL);
		fl_json_string(json, "text", findings->items[i].text);
		fl_json_string(json, "command", findings->items[i].command);
		fl_json_string(json, "rule", findings->items[i].rule);
		fl_json_string(json, "advice", findings->items[i].advice);
		fl_json_uint(json, "win_ns", findings->items[i].win_ns);
		fl_json_end_object(json);
	}
	fl_json_end_array(json);
}

static void json_costs(struct fl_json *json, const struct fl_report *report)
{
	if (!report->has_costs) {
		fl_json_null(json, "costs");
		return;
	}
	fl_json_begin_object(json, "costs");
	fl_json_uint(json, "wall_ns", report->coverage->duration_ns);
	fl_json_totals(json, fl_cost_entity.totals, &report->summary->costs);
	fl_json_end_object(json);
}

/* One of the tables that JSON and CSV both have. */
struct table {
	const char *key;
	const struct fl_groups *groups; /* NULL if the report has nothing for it */
	u64 limit;
};

#define TABLE_COUNT 13

static void list_tables(const struct fl_report *report, struct table tables[TABLE_COUNT])
{
	const struct fl_summary *summary = report->summary;
	u32 lacks = report->coverage->lacks;
	const struct table all[TABLE_COUNT] = {
		{ "hosts", report->by_host ? &summary->hosts : NULL, 0 },
		{ "kinds", &summary->kinds, 0 },
		{ "files", &summary->files, report->top },
		{ "programs", &summary->programs, report->top },
		{ "exec_paths", &summary->exec_paths, report->top },
		{ "waits", &summary->waits, report->top },
		{ "callers", summary->faults_with_stacks.count ? &summary->callers : NULL,
		  report->top },
		{ "whys", lacks & FL_HAS_CAUSES ? NULL : &summary->whys, 0 },
		{ "dropped_by", &summary->droppers, report->top },
		{ "ops", &summary->ops, 0 },
		{ "cgroups", lacks & FL_HAS_CGROUPS ? NULL : &summary->cgroups, report->top },
		{ "program_costs", report->has_costs ? &summary->program_costs : NULL,
		  report->top },
		{ "groups", report->groups, 0 },
	};

	memcpy(tables, all, sizeof(all));
}

void fl_write_report_json(FILE *out, const struct fl_report *report)
{
	struct fl_json json = { .out = out, .wrap_depth = 2 };
	struct fl_destination to = { .json = &json };
	struct table tables[TABLE_COUNT];

	fl_json_begin_object(&json, NULL);
	json_coverage(&json, report->coverage);
	json_costs(&json, report);
	json_faults(&json, report->summary);
	json_execs(&json, &report->summary->execs);
	list_tables(report, tables);
	for (const struct table *table = tables; table < tables + TABLE_COUNT; table++) {
		to.key = table->key;
		to.limit = table->limit;
		if (table->groups)
			fl_write_groups(&to, table->groups);
		else
			fl_json_literal(&json, table->key, "[]");
	}
	to.key = "sections";
	to.limit = FL_UNKNOWN;
	fl_write_sections(&to, report->summary);
	to.key = "slowest";
	fl_write_slowest(&to, &fl_fault_entity, &report->summary->slowest_faults);
	fl_json_findings(&json, report->findings);
	fl_json_end_object(&json);
}

static void csv_row(struct fl_rows *rows, const char *section, const struct fl_group *group,
		    u64 whole_ns, const struct fl_coverage *coverage)
{
	struct fl_figures totals = fl_figures_of(group, whole_ns);

	fl_table_text(rows->table, section);
	fl_table_text(rows->table, group->name);
	fl_table_text(rows->table, coverage->host ?: group->host);
	fl_subject_set_item(&rows->subject, NULL, &totals);
	fl_rows_field_cells(rows);
	fl_table_count(rows->table, coverage->lost_events);
	fl_table_count(rows->table, coverage->damage);
	fl_table_text(rows->table, coverage->hook);
	fl_table_text(rows->table, coverage->clock);
	fl_rows_end_row(rows);
}

static void csv_table(struct fl_rows *rows, const struct table *table,
		      const struct fl_coverage *coverage)
{
	const struct fl_groups *groups = table->groups;
	u64 whole_ns = fl_groups_total_ns(groups);

	for (size_t i = 0; i < groups->all.count && (!table->limit || i < table->limit); i++)
		csv_row(rows, table->key, groups->all.items[i], whole_ns, coverage);
}

/* CSV has no place for a heading, so every row says what was lost. */
void fl_write_report_csv(FILE *out, const struct fl_report *report)
{
	static const struct fl_column before[] = {
		{ "section", NULL, 0 },
		{ "name", NULL, 0 },
		{ "host", NULL, 0 },
		{},
	};
	static const struct fl_column after[] = {
		{ "lost_events", NULL, 0 },
		{ "damage", NULL, 0 },
		{ "hook", NULL, 0 },
		{ "clock", NULL, 0 },
		{},
	};
	const struct fl_destination to = { .out = out, .format = FL_FORMAT_CSV };
	const struct fl_group *faults = &report->summary->faults;
	const struct fl_group *execs = &report->summary->execs;
	struct table tables[TABLE_COUNT];
	struct fl_rows rows = {};

	fl_rows_add_columns(&rows, before);
	fl_rows_add_fields(&rows, &to, (const struct fl_field *const[]){ fl_figure_fields, NULL });
	fl_rows_add_columns(&rows, after);
	fl_rows_begin(&rows, &to);
	csv_row(&rows, "faults", faults, faults->latency.total_ns, report->coverage);
	csv_row(&rows, "execs", execs, execs->latency.total_ns, report->coverage);
	list_tables(report, tables);
	for (const struct table *table = tables; table < tables + TABLE_COUNT; table++)
		if (table->groups && table->groups->entity != &fl_cost_entity)
			csv_table(&rows, table, report->coverage);
	if (report->summary->section_times.all.count)
		csv_table(&rows, &(struct table){ "sections", &report->summary->sections },
			  report->coverage);
	fl_rows_finish(&rows);
}
