// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/story.h"

#include <math.h>

#include "analysis/latency/labels.h"
#include "model/run.h"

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

static void add_waits(struct fl_story *story, const struct fl_wait *waits, u32 count)
{
	u64 off_cpu_ns = story->time->blocked_ns + story->time->runnable_ns;
	u64 found_ns = 0;

	for (u32 i = 0; i < count; i++) {
		const struct fl_interval *time = &waits[i].event->time;

		found_ns += time->duration_ns;
		add_step(story, FL_STEP_WAIT, time->start_ns, time->duration_ns)->wait = &waits[i];
	}
	/* Each time is rounded to nanoseconds by itself. */
	story->incomplete |= found_ns + 2ULL * (count + 1) < off_cpu_ns;
	fl_vec_sort(&story->steps, compare_steps);
}

static void add_attempts(struct fl_story *story, const struct fl_operation *fault)
{
	const struct fl_op_event *event = fault->event;
	u64 end_ns = event->time.start_ns + event->time.duration_ns;
	bool whole = fault->attempt_count == event->fault.retries;
	struct fl_step *step;

	story->incomplete = fault->attempt_count < event->fault.retries;
	for (u32 i = 0; i < fault->attempt_count; i++) {
		const struct fl_attempt_event *attempt = &fault->attempts[i];

		step = add_step(story, FL_STEP_ATTEMPT, attempt->start_ns, attempt->duration_ns);
		step->attempt.number = whole ? i + 1 : 0;
		step->attempt.retried = attempt;
	}
	/* A bad access, or one that is still waiting for mmap_lock, has made no attempt. */
	if (event->fault.last_attempt_ns < event->time.start_ns ||
	    event->fault.last_attempt_ns > end_ns)
		return;
	step = add_step(story, FL_STEP_ATTEMPT, event->fault.last_attempt_ns,
			end_ns - event->fault.last_attempt_ns);
	step->attempt.number = event->fault.retries + 1;
}

static void compare_with(struct fl_story *story, const struct fl_group *peers)
{
	story->peers = peers;
	story->usual = fl_histogram_percentiles(&peers->latency);
	story->times_median = story->usual.p50_ns ?
				      (double)story->time->duration_ns / story->usual.p50_ns :
				      NAN;
}

void fl_story_init_unranked(struct fl_story *story, const struct fl_summary *summary,
			    const struct fl_operation *fault)
{
	*story = (struct fl_story){
		.fault = fault,
		.origin = &fault->origin,
		.time = &fault->event->time,
		.out_of = summary->faults.count,
	};
	if (fault->event->fault.ip.address != FL_UNKNOWN)
		story->ip = fl_locate(fault->origin.recording, &fault->event->fault.ip);
	compare_with(story, summary->by_kind[fault->event->fault.kind]);
	add_attempts(story, fault);
	add_waits(story, fault->waits, fault->wait_count);
}

void fl_story_init_fault(struct fl_story *story, const struct fl_summary *summary, size_t index)
{
	fl_story_init_unranked(story, summary, fl_slowest_at(&summary->slowest_faults, index));
	story->rank = index + 1;
}

void fl_story_init_exec(struct fl_story *story, const struct fl_summary *summary, size_t index)
{
	const struct fl_operation *exec = fl_slowest_at(&summary->slowest_execs, index);

	*story = (struct fl_story){
		.exec = exec,
		.origin = &exec->origin,
		.time = &exec->event->time,
		.rank = index + 1,
		.out_of = summary->execs.group.count,
	};
	compare_with(story, fl_groups_find(&summary->exec_paths, fl_exec_label(exec->event)));
	for (u32 i = 0; i < exec->event->phase_count; i++) {
		const struct fl_phase_span *span = &exec->event->phases[i];

		add_step(story, FL_STEP_PHASE, span->start_ns, span->duration_ns)->phase =
			span->phase;
	}
	add_waits(story, exec->waits, exec->wait_count);
}

struct inside {
	struct fl_sink sink;
	struct fl_story *story;
	s32 tids[2]; /* an exec can change it */
	FL_VEC(struct fl_span) spans[2]; /* of each tid, as they complete */
};

/* The story's index for the thread, or -1 for another thread. */
static int tid_index(const struct inside *inside, const struct fl_origin *origin)
{
	s32 tid = origin->task->tid;

	return tid == inside->tids[1] ? 1 : tid == inside->tids[0] ? 0 : -1;
}

static void take_span(struct fl_sink *sink, const struct fl_span *span)
{
	struct inside *inside = container_of(sink, struct inside, sink);
	int index = tid_index(inside, &span->origin);

	if (index >= 0)
		*fl_vec_push(&inside->spans[index]) = *span;
}

static void take_fault(struct fl_sink *sink, const struct fl_operation *fault)
{
	struct inside *inside = container_of(sink, struct inside, sink);
	const struct fl_op_event *event = fault->event;

	if (event->inside & FL_IN_EXEC && tid_index(inside, &fault->origin) >= 0)
		add_step(inside->story, FL_STEP_FAULT, event->time.start_ns,
			 event->time.duration_ns)
			->fault = *event;
}

static void take_sample(struct fl_sink *sink, const struct fl_sample *sample)
{
	struct inside *inside = container_of(sink, struct inside, sink);
	const struct fl_stack *stack = &sample->event->stack;
	struct fl_story *story = inside->story;
	struct fl_story_stack *kept;

	if (!stack->depth || tid_index(inside, &sample->origin) < 0)
		return;
	story->samples++;
	fl_vec_for_each(known, &story->stacks) {
		if (fl_same_functions(&known->stack, stack)) {
			known->samples++;
			return;
		}
	}
	kept = fl_vec_push(&story->stacks);
	kept->samples = 1;
	kept->stack.depth = stack->depth;
	kept->stack.frames = fl_arena_copy(&story->storage, stack->frames,
					   stack->depth * sizeof(*stack->frames));
}

static int compare_stacks(const void *a, const void *b)
{
	const struct fl_story_stack *x = a, *y = b;

	return FL_COMPARE(y->samples, x->samples);
}

/*
 * Spans come callees first. Put callers first, and a call moves forward past its descendants and
 * back by one for each of its ancestors.
 */
static void add_calls(struct fl_story *story, const struct fl_span *spans, size_t count)
{
	FL_VEC(size_t) ancestors = {}; /* for each, the index of its first descendant */
	size_t base = story->calls.count;

	for (size_t i = 0; i < count; i++)
		fl_vec_push(&story->calls);
	for (size_t i = count; i--;) {
		const struct fl_span *span = &spans[i];
		size_t first = i - FL_MIN(span->descendants, i);

		while (ancestors.count && ancestors.items[ancestors.count - 1] > i)
			ancestors.count--;
		story->calls.items[base + first + ancestors.count] = (struct fl_story_call){
			span->function,	 span->start_ns, span->duration_ns,
			ancestors.count, span->inferred,
		};
		*fl_vec_push(&ancestors) = first;
	}
	fl_vec_deinit(&ancestors);
}

/* A sample or two of a short fault would say little, and are not worth a pass. */
static bool worth_sampling(const struct fl_story *story)
{
	u32 hz = story->origin->recording->sample_hz;

	return hz && story->time->cpu_ns >= FL_NS_PER_SEC / hz;
}

enum fl_status fl_story_look_inside(struct fl_story *story, struct fl_error *err)
{
	struct fl_recording *recording = story->origin->recording;
	s32 tid = story->origin->task->tid;
	struct inside inside = {
		.sink.fault = story->exec ? take_fault : NULL,
		.sink.sample = worth_sampling(story) ? take_sample : NULL,
		.sink.span = recording->content & (FL_HAS_CALLS | FL_HAS_BRANCHES) ? take_span :
										     NULL,
		.story = story,
		.tids = { story->exec ? story->exec->event->exec.old_tid : tid, tid },
	};
	const struct fl_filter filter = {
		.pids = inside.tids,
		.pid_count = ARRAY_SIZE(inside.tids),
		.from_ns = story->time->start_ns,
		.until_ns = story->time->start_ns + story->time->duration_ns + 1,
	};
	enum fl_status status;

	if (!inside.sink.fault && !inside.sink.sample && !inside.sink.span)
		return FL_OK;
	/* Damage has been reported already, unless it is in a branch trace. */
	status = fl_model_run(container_of(recording, struct fl_reader, recording), &filter,
			      &inside.sink, err);
	for (size_t i = 0; i < ARRAY_SIZE(inside.spans); i++) {
		add_calls(story, inside.spans[i].items, inside.spans[i].count);
		fl_vec_deinit(&inside.spans[i]);
	}
	fl_vec_sort(&story->steps, compare_steps);
	fl_vec_sort(&story->stacks, compare_stacks);
	return status;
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
	fl_vec_for_each(step, &story->steps)
		if (kept < limit || step->type == FL_STEP_PHASE)
			story->steps.items[kept++] = *step;
	story->omitted_steps += story->steps.count - kept;
	story->steps.count = kept;
	fl_vec_sort(&story->steps, compare_steps);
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
	fl_vec_deinit(&story->steps);
	fl_vec_deinit(&story->calls);
	fl_vec_deinit(&story->stacks);
	fl_arena_deinit(&story->storage);
}
