// SPDX-License-Identifier: GPL-2.0
#include "output/html/html.h"

#include "output/profile/flame.h"
#include "output/markup.h"
#include "output/profile/palette.h"
#include "output/story/story.h"

/* A search of PATH fails many times before the exec that matters, so the last ones are kept. */
#define MAX_EXECS_A_PROCESS 4

struct page {
	FILE *out;
	const struct fl_html_report *report;
};

static void add_recording(struct fl_json *json, const struct fl_recording *recording)
{
	fl_json_begin_object(json, NULL);
	fl_json_visible(json, "name", recording->name);
	fl_json_visible(json, "command", recording->command);
	fl_json_visible(json, "host", recording->host);
	fl_json_visible(json, "kernel", recording->kernel);
	fl_json_visible(json, "hook", recording->hook);
	fl_json_visible(json, "hookNote", recording->hook_note);
	fl_json_visible(json, "clock", recording->clock);
	fl_json_visible(json, "trigger", recording->trigger);
	fl_json_uint(json, "cpus", recording->cpu_count);
	fl_json_uint(json, "startMs", recording->start_realtime_ns / 1000000);
	fl_json_uint(json, "duration", recording->duration_ns);
	fl_json_uint(json, "dropped", recording->lost_events - recording->overwritten_events);
	fl_json_uint(json, "overwritten", recording->overwritten_events);
	fl_json_uint(json, "untraced", recording->untraced_tasks);
	fl_json_uint(json, "unnamed", recording->unnamed_files);
	fl_json_uint(json, "damage", recording->damage);
	fl_json_end_object(json);
}

static void add_summary(struct fl_json *json, const struct fl_html_report *report)
{
	const struct fl_summary *summary = &report->overview->summary;

	fl_json_uint(json, "p50", fl_histogram_percentile(&summary->faults.latency, 50));
	fl_json_uint(json, "p99", fl_histogram_percentile(&summary->faults.latency, 99));
	fl_json_uint(json, "openFaults", summary->open_faults);
	fl_json_uint(json, "openExecs", summary->execs.open);
	fl_json_begin_array(json, "findings");
	for (size_t i = 0; i < report->findings->count; i++) {
		fl_json_begin_object(json, NULL);
		fl_json_visible(json, "text", report->findings->items[i].text);
		fl_json_visible(json, "command", report->findings->items[i].command);
		fl_json_end_object(json);
	}
	fl_json_end_array(json);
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
	fl_json_begin_array(json, "phases");
	for (enum fl_phase phase = 0; phase < FL_EXEC_PHASE_COUNT; phase++)
		fl_json_string(json, NULL, fl_phase_name(phase));
	fl_json_end_array(json);
}

static void add_flame(struct fl_json *json, const char *key, const struct fl_sliced_flame *sliced)
{
	fl_json_begin_object(json, key);
	fl_flame_to_json(json, &sliced->flame, &sliced->unit);
	fl_json_begin_array(json, "slices");
	fl_vec_for_each(slice, &sliced->slices) {
		fl_json_uint(json, NULL, slice->frame);
		fl_json_uint(json, NULL, slice->slot);
		fl_json_uint(json, NULL, slice->weight);
	}
	fl_json_end_array(json);
	fl_json_end_object(json);
}

static void add_exec(struct fl_json *json, const struct fl_tree_exec *exec)
{
	fl_json_begin_object(json, NULL);
	fl_json_visible(json, "path", exec->path);
	if (exec->interpreter)
		fl_json_visible(json, "interpreter", exec->interpreter);
	fl_json_uint(json, "start", exec->start_ns);
	fl_json_uint(json, "duration", exec->duration_ns);
	if (exec->open)
		fl_json_bool(json, "open", true);
	else if (exec->result)
		fl_json_string(json, "error", strerror(-(s64)exec->result));
	fl_json_begin_array(json, "phases");
	for (u32 i = 0; i < exec->phase_count; i++) {
		fl_json_uint(json, NULL, exec->phases[i].phase);
		fl_json_uint(json, NULL, exec->phases[i].duration_ns);
	}
	fl_json_end_array(json);
	fl_json_end_object(json);
}

static void add_process(struct fl_json *json, const struct fl_tree_node *node, bool with_host)
{
	u64 later = node->own.execs;

	fl_json_begin_object(json, NULL);
	fl_json_uint(json, "depth", node->depth);
	fl_json_int(json, "pid", node->pid);
	fl_json_visible(json, "comm", node->comm);
	if (with_host)
		fl_json_visible(json, "host", node->recording->host ?: node->recording->name);
	fl_json_uint(json, "start", node->start_ns);
	fl_json_uint(json, "end", node->end_ns);
	fl_json_uint(json, "faults", node->own.faults.count);
	fl_json_uint(json, "time", node->own.faults.total_ns);
	fl_json_uint(json, "inherited", node->total.faults.total_ns);
	fl_json_uint(json, "execCount", node->own.execs);
	fl_json_begin_array(json, "execs");
	for (const struct fl_tree_exec *exec = node->execs; exec; exec = exec->next)
		if (later-- <= MAX_EXECS_A_PROCESS)
			add_exec(json, exec);
	fl_json_end_array(json);
	fl_json_end_object(json);
}

static void write_data(void *context, const char *word)
{
	const struct page *page = context;
	const struct fl_overview *overview = page->report->overview;
	struct fl_json json = { .out = page->out, .wrap_depth = 1 };

	fl_json_begin_object(&json, NULL);
	fl_json_string(&json, "version", FL_VERSION);
	fl_json_visible(&json, "filters", page->report->filters);
	fl_json_visible(&json, "arguments", page->report->arguments);
	fl_json_begin_array(&json, "recordings");
	for (size_t i = 0; i < overview->reader_count; i++)
		add_recording(&json, &overview->readers[i]->recording);
	fl_json_end_array(&json);
	add_names(&json);
	add_summary(&json, page->report);
	fl_html_add_activity(&json, &overview->activity);
	fl_html_add_stories(&json, overview);

	fl_json_begin_object(&json, "flames");
	for (enum fl_profile_of of = 0; of < FL_OF_DEFAULT; of++)
		if (overview->flames[of].flame.frames.count)
			add_flame(&json, fl_profile_names[of], &overview->flames[of]);
	fl_json_end_object(&json);

	fl_json_uint(&json, "processCount", overview->processes.nodes.count);
	fl_json_begin_array(&json, "processes");
	fl_vec_for_each(node, &overview->costliest)
		add_process(&json, *node, overview->reader_count > 1);
	fl_json_end_array(&json);
	fl_json_end_object(&json);
}

void fl_write_html(FILE *out, const struct fl_html_report *report)
{
	struct page page = { out, report };

	fl_write_template(out, "report.html", write_data, &page);
}
