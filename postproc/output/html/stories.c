// SPDX-License-Identifier: GPL-2.0
/* The slowest faults, for web/slowest.js. Stacks and calls give functions by their number. */
#include "analysis/profile/frame_names.h"
#include "analysis/latency/labels.h"
#include "output/html/html.h"
#include "output/markup.h"

#define MAX_SAMPLED_STACKS 3

struct writer {
	struct fl_json *json;
	FL_VEC(const struct fl_function *) functions;
	FL_VEC(u32) numbers; /* by function id; from 1, and 0 until it is used */
};

static void add_function(struct writer *writer, const struct fl_function *function)
{
	while (writer->numbers.count <= function->id)
		fl_vec_push(&writer->numbers);
	if (!writer->numbers.items[function->id]) {
		*fl_vec_push(&writer->functions) = function;
		writer->numbers.items[function->id] = writer->functions.count;
	}
	fl_json_uint(writer->json, NULL, writer->numbers.items[function->id] - 1);
}

static void add_stack(struct writer *writer, const struct fl_stack *stack)
{
	fl_json_begin_array(writer->json, "stack");
	for (u32 i = 0; i < stack->depth; i++)
		add_function(writer, stack->frames[i].function);
	fl_json_end_array(writer->json);
}

static void add_wait(struct writer *writer, const struct fl_wait *wait)
{
	const struct fl_wait_event *event = wait->event;
	struct fl_json *json = writer->json;

	fl_json_visible(json, "reason", wait->reason);
	fl_json_uint(json, "blocked", event->time.blocked_ns);
	if (event->preempted)
		return;
	if (event->woken_by_interrupt) {
		fl_json_bool(json, "byInterrupt", true);
	} else if (event->waker_tid != FL_NO_ID) {
		fl_json_visible(json, "waker", fl_waker_label(event));
		fl_json_int(json, "wakerTid", event->waker_tid);
	}
	add_stack(writer, &event->stack);
}

static void add_steps(struct writer *writer, const struct fl_story *story)
{
	struct fl_json *json = writer->json;

	fl_json_uint(json, "omittedSteps", story->omitted_steps);
	fl_json_bool(json, "incomplete", story->incomplete);
	fl_json_begin_array(json, "steps");
	fl_vec_for_each(step, &story->steps) {
		fl_json_begin_object(json, NULL);
		fl_json_int(json, "at", step->start_ns - story->time->start_ns);
		fl_json_uint(json, "duration", step->duration_ns);
		if (step->type == FL_STEP_WAIT) {
			add_wait(writer, step->wait);
		} else if (step->type == FL_STEP_ATTEMPT) {
			const struct fl_attempt_event *retried = step->attempt.retried;

			fl_json_uint(json, "attempt", step->attempt.number);
			if (retried)
				fl_json_bool(json, retried->major ? "startedRead" : "retried",
					     true);
		}
		fl_json_end_object(json);
	}
	fl_json_end_array(json);
}

static void add_inside(struct writer *writer, const struct fl_story *story)
{
	struct fl_json *json = writer->json;

	fl_json_begin_array(json, "samples");
	for (size_t i = 0; i < story->stacks.count && i < MAX_SAMPLED_STACKS; i++) {
		fl_json_begin_object(json, NULL);
		fl_json_uint(json, "count", story->stacks.items[i].samples);
		add_stack(writer, &story->stacks.items[i].stack);
		fl_json_end_object(json);
	}
	fl_json_end_array(json);
	fl_json_uint(json, "sampleCount", story->samples);
	fl_json_uint(json, "omittedCalls", story->omitted_calls);
	fl_json_begin_array(json, "calls");
	fl_vec_for_each(call, &story->calls) {
		fl_json_begin_array(json, NULL);
		add_function(writer, call->function);
		fl_json_uint(json, NULL, call->depth);
		fl_json_int(json, NULL, call->start_ns - story->time->start_ns);
		fl_json_uint(json, NULL, call->duration_ns);
		fl_json_end_array(json);
	}
	fl_json_end_array(json);
}

static void add_access(struct fl_json *json, const struct fl_story *story)
{
	const struct fl_op_event *event = story->fault->event;

	fl_json_string(json, "kind", fl_kind_name(event->fault.kind));
	fl_json_string(json, "mode", fl_mode_name(event->fault.mode));
	fl_json_string(json, "access", fl_access_name(event->fault.access));
	fl_json_address(json, "address", event->fault.address);
	fl_json_visible(json, "place", fl_place_label(event));
	fl_json_address(json, "offset", event->fault.file ? event->fault.offset : FL_UNKNOWN);
	if (story->ip.frame.function)
		fl_json_visible(json, "ip", fl_frame_name(story->ip.frame.function));
	if (story->ip.source) {
		fl_json_visible(json, "source", story->ip.source);
		fl_json_uint(json, "line", story->ip.line);
	}
}

static void add_story(struct writer *writer, const struct fl_story *story)
{
	const struct fl_task *task = story->origin->task;
	struct fl_json *json = writer->json;

	fl_json_begin_object(json, NULL);
	fl_json_uint(json, "rank", story->rank);
	fl_json_visible(json, "host", story->origin->recording->host);
	fl_json_visible(json, "comm", task->comm);
	fl_json_int(json, "pid", task->pid);
	fl_json_int(json, "tid", task->tid);
	fl_json_int(json, "cpu", story->origin->cpu);
	fl_json_uint(json, "start", story->time->start_ns);
	fl_json_uint(json, "duration", story->time->duration_ns);
	fl_json_uint(json, "running", story->time->cpu_ns);
	fl_json_uint(json, "blocked", story->time->blocked_ns);
	fl_json_uint(json, "runnable", story->time->runnable_ns);
	fl_json_bool(json, "open", story->time->open);
	fl_json_real(json, "timesMedian", story->times_median);
	add_access(json, story);
	add_steps(writer, story);
	add_inside(writer, story);
	fl_json_end_object(json);
}

void fl_html_add_stories(struct fl_json *json, const struct fl_overview *overview)
{
	struct writer writer = { .json = json };

	fl_json_begin_array(json, "stories");
	fl_vec_for_each(story, &overview->stories)
		add_story(&writer, story);
	fl_json_end_array(json);
	fl_json_begin_array(json, "functions");
	fl_vec_for_each(function, &writer.functions)
		fl_json_visible(json, NULL,
				(*function)->flags & FL_FUNCTION_KERNEL ? (*function)->name :
									  fl_frame_name(*function));
	fl_json_end_array(json);
	fl_vec_deinit(&writer.functions);
	fl_vec_deinit(&writer.numbers);
}
