// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/story.h"

#include <math.h>

#include "base/heap.h"
#include "model/callers.h"

static struct fl_step *add_step(struct fl_story *story, enum fl_step_type type, u64 start_ns,
				u64 duration_ns)
{
	struct fl_step *step = fl_vec_push(&story->steps);

	step->type = type;
	step->start_ns = start_ns;
	step->duration_ns = duration_ns;
	return step;
}

/* Of two that start together, the one that holds the other comes first. */
static int compare_steps(const void *a, const void *b)
{
	const struct fl_step *x = a, *y = b;

	return FL_COMPARE(x->start_ns, y->start_ns) ?: FL_COMPARE(x->type, y->type);
}

void fl_story_sort_steps(struct fl_story *story)
{
	fl_vec_sort(&story->steps, compare_steps);
}

static void add_phases(struct fl_story *story, const struct fl_op_event *event)
{
	for (u32 i = 0; i < event->phase_count; i++) {
		const struct fl_phase_span *span = &event->phases[i];
		struct fl_step *step = add_step(story, FL_STEP_PHASE, span->start_ns,
						span->duration_ns);

		step->phase = span->phase;
		step->open = event->time.open && i + 1 == event->phase_count;
	}
}

static void add_waits(struct fl_story *story, const struct fl_operation *op)
{
	u64 off_cpu_ns = op->event->time.blocked_ns + op->event->time.runnable_ns;
	u64 found_ns = 0;

	for (u32 i = 0; i < op->wait_count; i++) {
		const struct fl_interval *time = &op->waits[i].event->time;
		struct fl_step *step = add_step(story, FL_STEP_WAIT, time->start_ns,
						time->duration_ns);

		step->wait = &op->waits[i];
		step->open = time->open;
		found_ns += time->duration_ns;
	}
	/* Each time is rounded to nanoseconds by itself. */
	story->incomplete |= found_ns + 2ULL * (op->wait_count + 1) < off_cpu_ns;
}

/*
 * A bad access, or one that is still waiting for mmap_lock, has not reached the handler. That can
 * also happen after a retry, and then the latest attempt is the one that was retried.
 */
static bool has_last_attempt(const struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;
	u64 start_ns = event->fault.last_attempt_ns;

	if (op->attempt_count && op->attempts[op->attempt_count - 1].start_ns >= start_ns)
		return false;
	return event->fault.flags & FL_WAS_HANDLED && start_ns >= event->time.start_ns &&
	       start_ns <= event->time.start_ns + event->time.duration_ns;
}

static void add_attempts(struct fl_story *story, const struct fl_operation *op)
{
	const struct fl_fault_detail *fault = &op->event->fault;
	const struct fl_interval *time = &op->event->time;
	struct fl_step *step;

	story->incomplete = op->attempt_count < fault->retries;
	for (u32 i = 0; i < op->attempt_count; i++) {
		const struct fl_attempt_event *attempt = &op->attempts[i];

		step = add_step(story, FL_STEP_ATTEMPT, attempt->start_ns, attempt->duration_ns);
		step->attempt.number = op->attempt_count == fault->retries ? i + 1 : 0;
		step->attempt.retried = attempt;
	}
	if (!has_last_attempt(op))
		return;
	step = add_step(story, FL_STEP_ATTEMPT, fault->last_attempt_ns,
			time->start_ns + time->duration_ns - fault->last_attempt_ns);
	step->attempt.number = fault->retries + 1;
	step->open = time->open;
}

static void name_code(struct fl_story *story, const struct fl_operation *op)
{
	struct fl_recording *recording = op->origin.recording;

	if (op->event->type == FL_OP_FAULT && op->event->fault.ip.address != FL_UNKNOWN)
		story->ip = fl_locate(recording, &op->event->fault.ip);
	story->code.stack = fl_name_stack(recording, op->event->user_stack);
	story->code.caller = fl_exact_caller(op);
	if (!story->code.caller)
		story->code.likely_caller = fl_charged_caller(op);
	if (!op->drop)
		return;
	story->dropper.stack = fl_name_stack(recording, op->drop->user_stack);
	story->dropper.caller = fl_exact_dropper(op);
	if (!story->dropper.caller)
		story->dropper.likely_caller = fl_charged_dropper(op);
}

void fl_story_init(struct fl_story *story, const struct fl_operation *op)
{
	*story = (struct fl_story){ .op = op, .times_median = NAN };
	name_code(story, op);
	if (op->event->type == FL_OP_FAULT)
		add_attempts(story, op);
	add_phases(story, op->event);
	add_waits(story, op);
	fl_story_sort_steps(story);
}

void fl_story_compare(struct fl_story *story, const struct fl_group *peers)
{
	story->peers = peers;
	story->usual = fl_histogram_percentiles(&peers->latency);
	if (story->usual.p50_ns)
		story->times_median = (double)story->op->event->time.duration_ns /
				      story->usual.p50_ns;
}

static int compare_longest_step_first(const void *a, const void *b)
{
	const struct fl_step *x = a, *y = b;

	return FL_COMPARE(y->duration_ns, x->duration_ns) ?: compare_steps(a, b);
}

static void abridge_steps(struct fl_story *story, size_t limit)
{
	size_t kept = 0;

	fl_vec_sort(&story->steps, compare_longest_step_first);
	fl_vec_for_each(step, &story->steps) {
		if (kept < limit || step->type == FL_STEP_PHASE)
			story->steps.items[kept++] = *step;
		else if (step->type == FL_STEP_OPERATION)
			free(step->op);
	}
	story->omitted_steps += story->steps.count - kept;
	story->steps.count = kept;
	fl_story_sort_steps(story);
}

/* A caller is no shorter than its callees and comes before them, so what is left is a tree. */
static void abridge_calls(struct fl_story *story, size_t limit)
{
	struct fl_heap longest = {};
	struct fl_heap_entry least;
	size_t kept = 0;

	for (size_t i = 0; i < story->calls.count; i++) {
		fl_heap_push(&longest, story->calls.items[i].duration_ns, ~i, NULL);
		if (longest.entries.count > limit)
			fl_heap_pop(&longest);
	}
	least = limit ? *fl_heap_top(&longest) : (struct fl_heap_entry){ ~0ULL, ~0ULL, NULL };
	for (size_t i = 0; i < story->calls.count; i++) {
		const struct fl_story_call *call = &story->calls.items[i];

		if (call->duration_ns > least.key ||
		    (call->duration_ns == least.key && ~i >= least.tiebreak))
			story->calls.items[kept++] = *call;
	}
	story->omitted_calls += story->calls.count - kept;
	story->calls.count = kept;
	fl_heap_deinit(&longest);
}

void fl_story_abridge(struct fl_story *story, size_t steps, size_t calls)
{
	if (story->steps.count > steps)
		abridge_steps(story, steps);
	if (story->calls.count > calls)
		abridge_calls(story, calls);
}

void fl_story_deinit(struct fl_story *story)
{
	fl_vec_for_each(step, &story->steps)
		if (step->type == FL_STEP_OPERATION)
			free(step->op);
	fl_vec_deinit(&story->steps);
	fl_vec_deinit(&story->calls);
	fl_vec_deinit(&story->stacks);
	fl_arena_deinit(&story->storage);
}
