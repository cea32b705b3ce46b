// SPDX-License-Identifier: GPL-2.0
#include "output/story/story.h"

#include "analysis/latency/labels.h"
#include "output/table/rows.h"

static const struct fl_column step_columns[] = {
	{ .key = "type" },	  { .key = "name" },	    { .key = "start_ns" },
	{ .key = "duration_ns" }, { .key = "depth" },	    { .key = "waker" },
	{ .key = "waker_tid" },	  { .key = "stack" },	    { .key = "open" },
	{ .key = "detail" },	  { .key = "retry" },	    { .key = "blocked_ns" },
	{ .key = "waker_call" },  { .key = "waker_stack" }, {},
};

/* A call has only the first five. */
#define CALL_COLUMNS 5
#define STEP_COLUMNS (ARRAY_SIZE(step_columns) - 1)

static void begin_row(struct fl_rows *rows, const char *type, const char *name, u64 start_ns,
		      u64 duration_ns)
{
	fl_table_text(rows->table, type);
	fl_table_text(rows->table, name);
	fl_table_time(rows->table, start_ns);
	fl_table_duration(rows->table, duration_ns);
}

static void begin_step_row(struct fl_rows *rows, const struct fl_step *step)
{
	const char *type, *name;

	if (step->type == FL_STEP_PHASE) {
		type = "phase";
		name = fl_phase_name(step->phase);
	} else if (step->type == FL_STEP_OPERATION) {
		const struct fl_op_event *op = step->op->event;

		type = fl_op_name(op->type);
		name = op->type == FL_OP_FAULT ? fl_kind_name(op->fault.kind) : type;
	} else if (step->type == FL_STEP_ATTEMPT) {
		type = "attempt";
		name = step->attempt.retried ? "retried" : "last";
	} else {
		type = "wait";
		name = step->wait->reason;
	}
	begin_row(rows, type, name, step->start_ns, step->duration_ns);
}

static void stack_cell(struct fl_rows *rows, const struct fl_stack *stack)
{
	if (stack)
		fl_rows_stack_cell(rows, stack);
	else
		fl_table_null(rows->table);
}

static void step_rows(struct fl_rows *rows, const struct fl_story *story)
{
	struct fl_table *table = rows->table;
	struct fl_buf detail = {};

	fl_vec_for_each(step, &story->steps) {
		const struct fl_wait_event *wait = step->type == FL_STEP_WAIT ? step->wait->event :
										NULL;
		bool blocked = wait && !wait->preempted;
		bool retried = step->type == FL_STEP_ATTEMPT && step->attempt.retried;

		detail.size = 0;
		fl_add_step_text(&detail, step);
		begin_step_row(rows, step);
		fl_table_null(table);
		fl_table_text(table, blocked ? fl_waker_label(wait) : NULL);
		fl_table_id(table, blocked ? wait->waker_tid : FL_NO_ID);
		stack_cell(rows, blocked ? &wait->stack : NULL);
		fl_table_bool(table, step->open);
		fl_table_text(table, fl_buf_string(&detail));
		fl_table_text(table, retried ? fl_retry_name(step->attempt.retried) : NULL);
		fl_table_duration(table, wait ? wait->time.blocked_ns : FL_UNKNOWN);
		fl_table_text(table, blocked ? wait->waker_call : NULL);
		stack_cell(rows, blocked && wait->waker_stack.depth ? &wait->waker_stack : NULL);
		fl_rows_end_row(rows);
	}
	fl_buf_deinit(&detail);
}

static void call_rows(struct fl_rows *rows, const struct fl_story *story)
{
	fl_vec_for_each(call, &story->calls) {
		begin_row(rows, "call", call->function->name, call->start_ns, call->duration_ns);
		fl_table_id(rows->table, (s32)call->depth);
		for (size_t column = CALL_COLUMNS; column < STEP_COLUMNS; column++)
			fl_table_null(rows->table);
		fl_rows_end_row(rows);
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

/* The row that `faults --list`, `execs --list` or `ops --list` has for it. */
static void json_subject(struct fl_json *json, const struct fl_story *story)
{
	const struct fl_entity *entity = fl_entity_of(story->op->event->type);
	struct fl_rows rows = {};

	fl_rows_begin_list(
		&rows,
		&(struct fl_destination){ .json = json,
					  .key = entity == &fl_op_entity ? "ops" : entity->plural },
		entity);
	fl_rows_add_op(&rows, story->op);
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

static void json_place(struct fl_json *json, const char *key, const struct fl_location *place)
{
	if (!place) {
		fl_json_null(json, key);
		return;
	}
	fl_json_begin_object(json, key);
	fl_json_string(json, "function", place->frame.function->name);
	fl_json_string(json, "module", place->frame.function->module);
	fl_json_string(json, "source", place->source);
	fl_json_uint(json, "line", place->source ? place->line : FL_UNKNOWN);
	fl_json_end_object(json);
}

static void json_code(struct fl_json *json, const struct fl_story_code *code)
{
	json_place(json, "caller", code->caller);
	if (!code->stack) {
		fl_json_null(json, "frames");
		fl_json_null(json, "frames_cut");
		return;
	}
	fl_json_begin_array(json, "frames");
	for (u32 i = 0; i < code->stack->depth; i++)
		json_place(json, NULL, &code->stack->frames[i]);
	fl_json_end_array(json);
	fl_json_bool(json, "frames_cut", code->stack->cut);
}

static void json_drop(struct fl_json *json, const struct fl_story *story)
{
	const struct fl_drop *drop = story->op->drop;

	if (!drop) {
		fl_json_null(json, "drop");
		return;
	}
	fl_json_begin_object(json, "drop");
	fl_json_string(json, "op", fl_op_name(drop->type));
	fl_json_uint(json, "start_ns", drop->start_ns);
	fl_json_int(json, "tid", drop->tid);
	fl_json_string(json, "comm", drop->comm);
	fl_json_address(json, "address", drop->address);
	fl_json_uint(json, "length", drop->length);
	json_code(json, &story->dropper);
	fl_json_end_object(json);
}

static void json_peers(struct fl_json *json, const struct fl_story *story)
{
	if (!story->peers) {
		fl_json_null(json, "peers");
		return;
	}
	fl_json_begin_object(json, "peers");
	fl_json_string(json, "name", story->peers->name);
	fl_json_uint(json, "count", story->peers->count);
	fl_json_uint(json, "p50_ns", story->usual.p50_ns);
	fl_json_uint(json, "p90_ns", story->usual.p90_ns);
	fl_json_uint(json, "p99_ns", story->usual.p99_ns);
	fl_json_end_object(json);
}

void fl_json_story(struct fl_json *json, const char *key, const struct fl_story *story)
{
	fl_json_begin_object(json, key);
	fl_json_uint(json, "rank", story->rank ?: FL_UNKNOWN);
	fl_json_uint(json, "out_of", story->out_of ?: FL_UNKNOWN);
	json_subject(json, story);
	json_code(json, &story->code);
	json_drop(json, story);
	json_peers(json, story);
	fl_json_bool(json, "incomplete", story->incomplete);
	json_table(json, "steps", story, step_rows);
	fl_json_uint(json, "omitted_steps", story->omitted_steps);
	json_table(json, "calls", story, call_rows);
	fl_json_uint(json, "omitted_calls", story->omitted_calls);
	json_samples(json, story);
	fl_json_end_object(json);
}
