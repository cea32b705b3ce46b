// SPDX-License-Identifier: GPL-2.0
/* For web/processes.js: the rows of `execs --tree`, and what it takes to draw them. */
#include "output/html/html.h"
#include "output/value.h"

static void add_phases(struct fl_json *json, const u64 phase_ns[FL_EXEC_PHASE_COUNT])
{
	fl_json_begin_array(json, "phases");
	for (enum fl_phase phase = 0; phase < FL_EXEC_PHASE_COUNT; phase++)
		fl_json_uint(json, NULL, phase_ns[phase]);
	fl_json_end_array(json);
}

static void add_exec(struct fl_json *json, const struct fl_shown_exec *shown)
{
	const struct fl_tree_exec *exec = shown->exec;

	fl_json_begin_object(json, NULL);
	fl_json_string(json, "path", exec->path);
	fl_json_uint(json, "start_ns", exec->start_ns);
	fl_json_uint(json, "duration_ns", exec->duration_ns);
	fl_json_string(json, "result", fl_format_result(exec->result, exec->open).text);
	add_phases(json, shown->phase_ns);
	fl_json_end_object(json);
}

void fl_html_add_processes(struct fl_json *json, const struct fl_overview *overview)
{
	struct fl_subject subject = {};

	fl_json_uint(json, "processCount", overview->processes.tree.nodes.count);
	fl_json_begin_array(json, "processes");
	fl_vec_for_each(shown, &overview->processes.shown) {
		fl_json_begin_object(json, NULL);
		fl_subject_set_item(&subject, NULL, shown->node);
		fl_json_fields(json, fl_process_entity.fields, &subject);
		fl_json_uint(json, "recording",
			     fl_overview_index_of(overview, shown->node->recording));
		fl_json_uint(json, "lastSeen", shown->last_seen_ns);
		add_phases(json, shown->phase_ns);
		fl_json_begin_array(json, "shownExecs");
		for (u32 i = 0; i < shown->exec_count; i++)
			add_exec(json, &shown->execs[i]);
		fl_json_end_array(json);
		fl_json_end_object(json);
	}
	fl_json_end_array(json);
	fl_subject_deinit(&subject);
}
