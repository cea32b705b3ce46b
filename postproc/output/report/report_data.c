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

static void json_findings(struct fl_json *json, const struct fl_findings *findings)
{
	fl_json_begin_array(json, "findings");
	for (size_t i = 0; i < findings->count; i++) {
		fl_json_begin_object(json, NULL);
		fl_json_string(json, "text", findings->items[i].text);
		fl_json_string(json, "command", findings->items[i].command);
		fl_json_end_object(json);
	}
	fl_json_end_array(json);
}

struct section {
	const char *key;
	const struct fl_groups *groups;
	u64 limit;
};

#define SECTION_COUNT 6

static void list_sections(const struct fl_report *report, struct section sections[SECTION_COUNT])
{
	const struct fl_summary *summary = report->summary;
	static const struct fl_groups none = { .entity = &fl_fault_entity };
	const struct section all[SECTION_COUNT] = {
		{ "hosts", report->by_host ? &summary->hosts : &none, 0 },
		{ "kinds", &summary->kinds, 0 },
		{ "files", &summary->files, report->top },
		{ "programs", &summary->programs, report->top },
		{ "exec_paths", &summary->exec_paths, report->top },
		{ "waits", &summary->waits, report->top },
	};

	memcpy(sections, all, sizeof(all));
}

void fl_write_report_json(FILE *out, const struct fl_report *report)
{
	struct fl_json json = { .out = out, .wrap_depth = 2 };
	struct fl_destination to = { .json = &json };
	struct section sections[SECTION_COUNT];

	fl_json_begin_object(&json, NULL);
	json_coverage(&json, report->coverage);
	json_faults(&json, report->summary);
	json_execs(&json, &report->summary->execs);
	list_sections(report, sections);
	for (size_t i = 0; i < SECTION_COUNT; i++) {
		to.key = sections[i].key;
		to.limit = sections[i].limit;
		fl_write_groups(&to, sections[i].groups);
	}
	to.key = "slowest";
	fl_write_slowest(&to, &fl_fault_entity, &report->summary->slowest_faults);
	json_findings(&json, report->findings);
	fl_json_end_object(&json);
}

static void csv_row(struct fl_rows *rows, const char *section, const struct fl_group *group,
		    u64 whole_ns, const struct fl_coverage *coverage)
{
	struct fl_totals totals = fl_totals_of(group, whole_ns);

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
	const struct fl_group *faults = &report->summary->faults;
	const struct fl_group *execs = &report->summary->execs;
	struct section sections[SECTION_COUNT];
	struct fl_rows rows = {};

	fl_rows_add_columns(&rows, before);
	fl_rows_add_fields(&rows, &(struct fl_destination){ .format = FL_FORMAT_CSV },
			   fl_wait_totals);
	fl_rows_add_columns(&rows, after);
	fl_rows_begin(&rows, &(struct fl_destination){ .out = out, .format = FL_FORMAT_CSV });
	csv_row(&rows, "faults", faults, faults->latency.total_ns, report->coverage);
	csv_row(&rows, "execs", execs, execs->latency.total_ns, report->coverage);
	list_sections(report, sections);
	for (const struct section *section = sections; section < sections + SECTION_COUNT;
	     section++) {
		const struct fl_groups *groups = section->groups;
		u64 whole_ns = fl_groups_total_ns(groups);

		for (size_t i = 0; i < groups->all.count && (!section->limit || i < section->limit);
		     i++)
			csv_row(&rows, section->key, groups->all.items[i], whole_ns,
				report->coverage);
	}
	fl_rows_finish(&rows);
}
