// SPDX-License-Identifier: GPL-2.0
#include "output/story/story.h"

#include "analysis/latency/labels.h"
#include "output/table/exec_tables.h"
#include "output/table/fault_tables.h"

static const struct fl_column step_columns[] = {
	{ "type", NULL, 0 },	    { "name", NULL, 0 },  { "start_ns", NULL, 0 },
	{ "duration_ns", NULL, 0 }, { "depth", NULL, 0 }, { "waker", NULL, 0 },
	{ "waker_tid", NULL, 0 },   { "stack", NULL, 0 }, {},
};

static void begin_row(struct fl_rows *rows, const char *type, const char *name, u64 start_ns,
		      u64 duration_ns)
{
	fl_table_text(rows->table, type);
	fl_table_text(rows->table, name);
	fl_table_time(rows->table, start_ns);
	fl_table_duration(rows->table, duration_ns);
}

/* @wait is NULL for anything but a wait that blocked. */
static void end_row(struct fl_rows *rows, s32 depth, const struct fl_wait_event *wait)
{
	fl_table_id(rows->table, depth);
	fl_table_text(rows->table, wait ? fl_waker_label(wait) : NULL);
	fl_table_id(rows->table, wait ? wait->waker_tid : FL_NO_ID);
	if (wait)
		fl_rows_stack_cell(rows, &wait->stack);
	else
		fl_table_null(rows->table);
	fl_rows_end_row(rows);
}

static const char *step_name(const struct fl_step *step)
{
	switch (step->type) {
	case FL_STEP_ATTEMPT:
		return step->attempt.retried ? "retried" : "last";
	case FL_STEP_PHASE:
		return fl_phase_name(step->phase);
	case FL_STEP_FAULT:
		return fl_kind_name(step->fault.fault.kind);
	default:
		return step->wait->reason;
	}
}

static void step_rows(struct fl_rows *rows, const struct fl_story *story)
{
	static const char *const types[] = {
		[FL_STEP_PHASE] = "phase",
		[FL_STEP_FAULT] = "fault",
		[FL_STEP_ATTEMPT] = "attempt",
		[FL_STEP_WAIT] = "wait",
	};

	fl_vec_for_each(step, &story->steps) {
		bool blocked = step->type == FL_STEP_WAIT && !step->wait->event->preempted;

		begin_row(rows, types[step->type], step_name(step), step->start_ns,
			  step->duration_ns);
		end_row(rows, FL_NO_ID, blocked ? step->wait->event : NULL);
	}
}

static void call_rows(struct fl_rows *rows, const struct fl_story *story)
{
	fl_vec_for_each(call, &story->calls) {
		begin_row(rows, "call", call->function->name, call->start_ns, call->duration_ns);
		end_row(rows, call->depth, NULL);
	}
}

void fl_write_story_csv(FILE *out, const struct fl_story *story)
{
	struct fl_rows rows = {};

	fl_rows_add_columns(&rows, step_columns);
	fl_rows_begin(&rows, &(struct fl_destination){ .out = out, .format = FL_FORMAT_CSV });
	step_rows(&rows, story);
	call_rows(&rows, story);
	fl_rows_finish(&rows);
}

static void json_table(struct fl_json *json, const char *key, const struct fl_story *story,
		       void (*add_rows)(struct fl_rows *rows, const struct fl_story *story))
{
	struct fl_rows rows = {};

	fl_rows_add_columns(&rows, step_columns);
	fl_rows_begin(&rows, &(struct fl_destination){ .json = json, .key = key });
	add_rows(&rows, story);
	fl_rows_finish(&rows);
}

/* The row that `faults --list` or `execs --list` has for it. */
static void json_subject(struct fl_json *json, const struct fl_story *story)
{
	const struct fl_destination to = { .json = json, .key = story->fault ? "faults" : "execs" };
	struct fl_site site = fl_site_of(&story->ip);
	struct fl_rows rows = {};

	if (story->fault) {
		fl_fault_rows_begin(&rows, &to);
		fl_fault_row(&rows, story->fault, &site);
	} else {
		fl_exec_rows_begin(&rows, &to);
		fl_exec_row(&rows, story->exec);
	}
	fl_rows_finish(&rows);
}

static void json_samples(struct fl_json *json, const struct fl_story *story)
{
	static const struct fl_column columns[] = { { "count", NULL, 0 },
						    { "stack", NULL, 0 },
						    {} };
	struct fl_rows rows = {};

	fl_rows_add_columns(&rows, columns);
	fl_rows_begin(&rows, &(struct fl_destination){ .json = json, .key = "samples" });
	fl_vec_for_each(sampled, &story->stacks) {
		fl_table_count(rows.table, sampled->samples);
		fl_rows_stack_cell(&rows, &sampled->stack);
		fl_rows_end_row(&rows);
	}
	fl_rows_finish(&rows);
}

void fl_write_story_json(FILE *out, const struct fl_story *story)
{
	struct fl_json json = { .out = out, .wrap_depth = 2 };

	fl_json_begin_object(&json, NULL);
	fl_json_uint(&json, "rank", story->rank);
	fl_json_uint(&json, "out_of", story->out_of);
	json_subject(&json, story);
	fl_json_begin_object(&json, "peers");
	fl_json_string(&json, "name", story->peers->name);
	fl_json_uint(&json, "count", story->peers->count);
	fl_json_uint(&json, "p50_ns", story->usual.p50_ns);
	fl_json_uint(&json, "p90_ns", story->usual.p90_ns);
	fl_json_uint(&json, "p99_ns", story->usual.p99_ns);
	fl_json_end_object(&json);
	fl_json_bool(&json, "incomplete", story->incomplete);
	json_table(&json, "steps", story, step_rows);
	json_table(&json, "calls", story, call_rows);
	json_samples(&json, story);
	fl_json_end_object(&json);
}
