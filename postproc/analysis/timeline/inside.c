// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/inside.h"

#include "model/copy.h"
#include "model/run.h"

/* A thread's spans are numbered as they complete. A call's descendants come just before it. */
struct numbered_call {
	struct fl_story_call call;
	u64 number;
	u64 first_descendant;
};

/* One story's interest in one thread. An exec that changes its thread's id has two. */
struct fl_watch {
	struct fl_story *story;
	struct fl_watch *next; /* of the same thread */
	u64 spans_seen;
	FL_VEC(struct numbered_call) calls;
};

static struct fl_watch *watches_of(struct fl_sink *sink, const struct fl_origin *origin)
{
	return fl_map_get(&container_of(sink, struct fl_insides, sink)->threads,
			  (uintptr_t)origin->recording, origin->task->tid);
}

static bool is_during(const struct fl_story *story, u64 ns)
{
	const struct fl_interval *time = &story->op->event->time;

	return ns >= time->start_ns && ns - time->start_ns <= time->duration_ns;
}

/* The calls that enclose the whole story are left out. */
static void take_span(struct fl_sink *sink, const struct fl_span *span)
{
	for (struct fl_watch *watch = watches_of(sink, &span->origin); watch; watch = watch->next) {
		u64 number = watch->spans_seen++;
		bool starts = is_during(watch->story, span->start_ns);

		if (!starts && !is_during(watch->story, span->start_ns + span->duration_ns))
			continue;
		*fl_vec_push(&watch->calls) = (struct numbered_call){
			.call = { span->function, span->start_ns, span->duration_ns,
				  .inferred = span->inferred },
			.number = number,
			.first_descendant = number - FL_MIN(span->descendants, number),
		};
	}
}

static bool can_hold_operations(const struct fl_story *story)
{
	return story->op->event->type != FL_OP_FAULT;
}

static void take_operation(struct fl_sink *sink, const struct fl_operation *op)
{
	size_t max_steps = container_of(sink, struct fl_insides, sink)->max_steps;
	const struct fl_op_event *event = op->event;

	if (likely(!event->inside))
		return;
	for (struct fl_watch *watch = watches_of(sink, &op->origin); watch; watch = watch->next) {
		struct fl_story *story = watch->story;

		if (!can_hold_operations(story) || event->type == story->op->event->type ||
		    !is_during(story, event->time.start_ns))
			continue;
		*fl_vec_push(&story->steps) = (struct fl_step){
			.type = FL_STEP_OPERATION,
			.open = event->time.open,
			.start_ns = event->time.start_ns,
			.duration_ns = event->time.duration_ns,
			.op = fl_operation_copy(op),
		};
		/* One call to mmap can fault in millions of pages. */
		if (story->steps.count / 2 > max_steps)
			fl_story_abridge(story, max_steps, SIZE_MAX);
	}
}

/* A sample or two of a short operation would say little, and are not worth a pass. */
static bool worth_sampling(const struct fl_story *story)
{
	u32 hz = story->op->origin.recording->sample_hz;

	return hz && story->op->event->time.cpu_ns >= FL_NS_PER_SEC / hz;
}

static void add_sample(struct fl_story *story, const struct fl_stack *stack)
{
	struct fl_story_stack *kept;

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

static void take_sample(struct fl_sink *sink, const struct fl_sample *sample)
{
	for (struct fl_watch *watch = watches_of(sink, &sample->origin); watch; watch = watch->next)
		if (sample->event->stack.depth && worth_sampling(watch->story) &&
		    is_during(watch->story, sample->time_ns))
			add_sample(watch->story, &sample->event->stack);
}

void fl_insides_init(struct fl_insides *insides, size_t max_steps)
{
	*insides = (struct fl_insides){ .max_steps = max_steps };
}

static void watch_thread(struct fl_insides *insides, struct fl_story *story, s32 tid)
{
	uintptr_t recording = (uintptr_t)story->op->origin.recording;
	struct fl_watch *watch = fl_calloc(1, sizeof(*watch));

	watch->story = story;
	watch->next = fl_map_get(&insides->threads, recording, tid);
	fl_map_put(&insides->threads, recording, tid, watch);
	*fl_vec_push(&insides->watches) = watch;
}

static s32 first_tid(const struct fl_operation *op)
{
	return op->event->type == FL_OP_EXEC ? op->event->exec.old_tid : op->origin.task->tid;
}

void fl_insides_add(struct fl_insides *insides, struct fl_story *story)
{
	const struct fl_origin *origin = &story->op->origin;

	if (first_tid(story->op) != origin->task->tid)
		watch_thread(insides, story, first_tid(story->op));
	watch_thread(insides, story, origin->task->tid);
	if (can_hold_operations(story)) {
		insides->sink.operation = take_operation;
		insides->sink.ops = FL_ALL_OPS;
	}
	if (worth_sampling(story))
		insides->sink.sample = take_sample;
	if (origin->recording->content & (FL_HAS_CALLS | FL_HAS_BRANCHES))
		insides->sink.span = take_span;
}

static int compare_callers_first(const void *left, const void *right)
{
	const struct numbered_call *a = left, *b = right;

	return FL_COMPARE(a->first_descendant, b->first_descendant) ?:
		       FL_COMPARE(b->number, a->number);
}

static void add_calls(struct fl_watch *watch)
{
	FL_VEC(u64) callers = {}; /* their numbers, outermost first */

	fl_vec_sort(&watch->calls, compare_callers_first);
	fl_vec_for_each(numbered, &watch->calls) {
		while (callers.count && callers.items[callers.count - 1] < numbered->number)
			callers.count--;
		numbered->call.depth = callers.count;
		*fl_vec_push(&watch->story->calls) = numbered->call;
		*fl_vec_push(&callers) = numbered->number;
	}
	fl_vec_deinit(&callers);
}

static int compare_commonest_first(const void *left, const void *right)
{
	const struct fl_story_stack *a = left, *b = right;

	return FL_COMPARE(b->samples, a->samples);
}

void fl_insides_finish(struct fl_insides *insides)
{
	fl_vec_for_each(each, &insides->watches) {
		struct fl_watch *watch = *each;

		add_calls(watch);
		fl_story_sort_steps(watch->story);
		fl_story_abridge(watch->story, insides->max_steps, SIZE_MAX);
		fl_vec_sort(&watch->story->stacks, compare_commonest_first);
		fl_vec_deinit(&watch->calls);
		free(watch);
	}
	fl_vec_deinit(&insides->watches);
	fl_map_deinit(&insides->threads);
}

enum fl_status fl_look_inside(struct fl_story *story, size_t max_steps, struct fl_error *err)
{
	const struct fl_operation *op = story->op;
	const s32 tids[] = { first_tid(op), op->origin.task->tid };
	const struct fl_filter filter = {
		.pids = tids,
		.pid_count = ARRAY_SIZE(tids),
		.from_ns = op->event->time.start_ns,
		.until_ns = op->event->time.start_ns + op->event->time.duration_ns + 1,
	};
	enum fl_status status = FL_OK;
	struct fl_insides insides;

	fl_insides_init(&insides, max_steps);
	fl_insides_add(&insides, story);
	if (insides.sink.operation || insides.sink.sample || insides.sink.span)
		status = fl_model_run(container_of(op->origin.recording, struct fl_reader,
						   recording),
				      &filter, &insides.sink, err);
	fl_insides_finish(&insides);
	return status;
}
