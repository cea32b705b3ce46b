// SPDX-License-Identifier: GPL-2.0
#include "output/html/html.h"

#include "analysis/latency/labels.h"
#include "output/markup.h"
#include "output/profile/flame.h"
#include "output/profile/palette.h"
#include "output/report/report.h"
#include "output/story/story.h"
#include "output/table/group_table.h"
#include "output/table/recording.h"

#define MAX_PROGRAM_COSTS 60

struct page {
	FILE *out;
	const struct fl_html_report *report;
};

static void add_recordings(struct fl_json *json, const struct fl_overview *overview)
{
	struct fl_buf word = {};

	fl_json_begin_array(json, "recordings");
	for (size_t i = 0; i < overview->reader_count; i++) {
		const struct fl_recording *recording = &overview->readers[i]->recording;

		word.size = 0;
		fl_add_shell_word(&word, recording->name);
		fl_json_begin_object(json, NULL);
		fl_json_string(json, "input", recording->name);
		fl_json_string(json, "argument", fl_buf_string(&word));
		fl_json_recording(json, recording);
		fl_json_end_object(json);
	}
	fl_json_end_array(json);
	fl_buf_deinit(&word);
}

static void add_names(struct fl_json *json)
{
	fl_json_begin_object(json, "kindColors");
	for (enum fl_kind kind = 0; kind < FL_KIND_COUNT; kind++)
		fl_json_color(json, fl_kind_name(kind), fl_kind_color(kind));
	fl_json_end_object(json);
	fl_json_begin_object(json, "kindMeanings");
	for (enum fl_kind kind = 0; kind < FL_KIND_COUNT; kind++)
		fl_json_string(json, fl_kind_name(kind), fl_kind_meaning(kind));
	fl_json_end_object(json);
	fl_json_begin_object(json, "whyMeanings");
	for (enum fl_why why = FL_WHY_UNKNOWN + 1; why < FL_WHY_COUNT; why++)
		fl_json_string(json, fl_why_name(why), fl_why_meaning(why));
	fl_json_end_object(json);
	fl_json_begin_array(json, "phases");
	for (enum fl_phase phase = 0; phase < FL_EXEC_PHASE_COUNT; phase++)
		fl_json_string(json, NULL, fl_phase_name(phase));
	fl_json_end_array(json);
}

static void add_summary(struct fl_json *json, const struct fl_summary *summary)
{
	fl_json_uint(json, "openFaults", summary->faults.open);
	fl_json_uint(json, "openExecs", summary->execs.open);
	fl_json_begin_object(json, "costs");
	fl_json_totals(json, fl_cost_entity.totals, &summary->costs);
	fl_json_end_object(json);
	fl_write_groups(&(struct fl_destination){ .json = json,
						  .key = "programCosts",
						  .limit = MAX_PROGRAM_COSTS },
			&summary->program_costs);
	fl_json_uint(json, "programCount", summary->program_costs.all.count);
}

static void add_sections(struct fl_json *json, const struct fl_overview *overview)
{
	fl_json_begin_array(json, "sections");
	fl_vec_for_each(section, &overview->sections) {
		fl_json_begin_object(json, NULL);
		fl_json_string(json, "name", section->name);
		fl_json_uint(json, "start_ns", section->start_ns);
		fl_json_uint(json, "duration_ns", section->duration_ns);
		fl_json_end_object(json);
	}
	fl_json_end_array(json);
}

static void add_stories(struct fl_json *json, const struct fl_overview *overview)
{
	fl_json_begin_array(json, "stories");
	fl_vec_for_each(story, &overview->stories.all) {
		fl_json_begin_object(json, NULL);
		fl_json_uint(json, "recording",
			     fl_overview_index_of(overview, (*story)->op->origin.recording));
		fl_json_story(json, "story", *story);
		fl_json_end_object(json);
	}
	fl_json_end_array(json);
}

static void write_data(void *argument)
{
	const struct page *page = argument;
	const struct fl_overview *overview = page->report->overview;
	struct fl_json json = { .out = page->out, .wrap_depth = 1, .visible = true };

	fl_json_begin_object(&json, NULL);
	fl_json_string(&json, "version", FL_VERSION);
	fl_json_string(&json, "filters", page->report->filters);
	fl_json_string(&json, "arguments", page->report->arguments);
	fl_json_uint(&json, "from", overview->filter->from_ns);
	fl_json_uint(&json, "until", overview->filter->until_ns ?: FL_UNKNOWN);
	add_recordings(&json, overview);
	add_names(&json);
	add_summary(&json, &overview->summary);
	fl_json_findings(&json, page->report->findings);
	add_sections(&json, overview);
	fl_html_add_views(&json, &overview->views);
	fl_html_add_processes(&json, overview);
	add_stories(&json, overview);
	fl_json_end_object(&json);
}

void fl_write_html(FILE *out, const struct fl_html_report *report)
{
	struct page page = { out, report };

	fl_write_template(out, "report.html", write_data, &page);
}
