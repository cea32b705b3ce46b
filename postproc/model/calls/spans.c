// SPDX-License-Identifier: GPL-2.0
#include "model/calls/spans.h"

#include "model/calls/pairs.h"
#include "model/calls/stack.h"

struct thread {
	struct fl_call_track track;
	struct fl_call_stack stack;
	struct fl_call_pairs pairs;
	u64 last_ns;
};

struct fl_spans {
	struct fl_call_output output;
	struct fl_roles roles;
	struct fl_map threads; /* by pid and tid */
	struct thread *current;
	const char *input_name;
	FL_VEC(struct fl_frame) sampled; /* the kernel's and the user's frames of one sample */
};

u32 fl_spans_demand(const struct fl_sink *sink, const struct fl_recording *recording)
{
	if (!sink->span && !sink->call_total)
		return 0;
	/* Branches show every call that the module could, and the two would nest in each other. */
	if (recording->content & FL_HAS_BRANCHES)
		return BIT(FL_EVENT_BRANCH) | BIT(FL_EVENT_GAP);
	if (recording->content & FL_HAS_CALLS)
		return BIT(FL_EVENT_CALL_ENTER) | BIT(FL_EVENT_CALL_EXIT) | BIT(FL_EVENT_FAULT) |
		       BIT(FL_EVENT_EXEC);
	if (sink->spans_from_samples && !sink->call_total &&
	    recording->content == (FL_HAS_SAMPLES | FL_HAS_TIME))
		return BIT(FL_EVENT_SAMPLE);
	return 0;
}

struct fl_spans *fl_spans_create(struct fl_context *context, struct fl_sink *sink,
				 u64 min_duration_ns)
{
	struct fl_spans *spans = fl_calloc(1, sizeof(*spans));

	spans->output.sink = sink;
	spans->output.min_duration_ns = min_duration_ns;
	fl_roles_init(context, &spans->roles, sink->keep_thunks);
	return spans;
}

static struct thread *find_thread(struct fl_spans *spans, const struct fl_origin *origin,
				  u64 time_ns)
{
	const struct fl_task *task = origin->task;
	struct thread *thread = spans->current;

	if (likely(thread && thread->track.task.tid == task->tid &&
		   thread->track.task.pid == task->pid))
		return thread;
	thread = fl_map_get(&spans->threads, task->pid, task->tid);
	if (!thread) {
		thread = fl_calloc(1, sizeof(*thread));
		thread->last_ns = time_ns == FL_UNKNOWN ? 0 : time_ns;
		fl_call_track_init(&thread->track, &spans->output, origin);
		fl_map_put(&spans->threads, task->pid, task->tid, thread);
		spans->input_name = origin->recording->name;
	}
	spans->current = thread;
	return thread;
}

/* Started only when needed: `--calls` may begin with an exit, whose call started earlier. */
static struct fl_call_stack *stack_of(struct fl_spans *spans, struct thread *thread)
{
	if (unlikely(!thread->stack.roles))
		fl_call_stack_init(&thread->stack, &spans->roles, &thread->track, thread->last_ns);
	return &thread->stack;
}

static void take_sample(struct fl_spans *spans, struct thread *thread,
			const struct fl_origin *origin, const struct fl_sample_event *sample)
{
	const struct fl_named_stack *user = fl_name_stack(origin->recording, sample->user_stack);

	spans->sampled.count = 0;
	for (u32 i = 0; i < sample->stack.depth; i++)
		*fl_vec_push(&spans->sampled) = sample->stack.frames[i];
	for (u32 i = 0; user && i < user->depth; i++)
		*fl_vec_push(&spans->sampled) = user->frames[i].frame;
	fl_call_stack_sample(stack_of(spans, thread),
			     &(struct fl_stack){ spans->sampled.items, spans->sampled.count },
			     thread->last_ns);
}

void fl_spans_feed(struct fl_spans *spans, const struct fl_origin *origin,
		   const struct fl_event *event)
{
	struct thread *thread = find_thread(spans, origin, event->time_ns);
	const struct fl_task *known = &thread->track.task;

	if (unlikely(known->comm != origin->task->comm || known->exe != origin->task->exe))
		fl_call_track_rename(&thread->track, origin);
	if (likely(event->time_ns != FL_UNKNOWN))
		thread->last_ns = FL_MAX(thread->last_ns, event->time_ns);

	switch (event->type) {
	case FL_EVENT_BRANCH:
		fl_call_stack_branch(stack_of(spans, thread), &event->branch, thread->last_ns);
		break;
	case FL_EVENT_SAMPLE:
		take_sample(spans, thread, origin, &event->sample);
		break;
	case FL_EVENT_GAP:
		fl_call_stack_gap(stack_of(spans, thread), event->gap.message, thread->last_ns);
		break;
	case FL_EVENT_CALL_ENTER:
	case FL_EVENT_CALL_EXIT:
	case FL_EVENT_FAULT:
	case FL_EVENT_EXEC:
		fl_call_pairs_feed(&thread->pairs, &thread->track, event, thread->last_ns);
		break;
	default:
		break;
	}
}

static void destroy_thread(struct thread *thread, u64 time_ns)
{
	if (thread->stack.roles)
		fl_call_stack_deinit(&thread->stack, time_ns);
	fl_call_pairs_deinit(&thread->pairs, &thread->track, time_ns);
	fl_call_track_deinit(&thread->track);
	free(thread);
}

void fl_spans_end_thread(struct fl_spans *spans, const struct fl_origin *origin, u64 time_ns)
{
	struct thread *thread = fl_map_remove(&spans->threads, origin->task->pid,
					      origin->task->tid);

	if (!thread)
		return;
	spans->current = NULL;
	destroy_thread(thread, time_ns == FL_UNKNOWN ? thread->last_ns : time_ns);
}

void fl_spans_finish(struct fl_spans *spans)
{
	struct thread *thread;

	fl_map_for_each(thread, &spans->threads)
		destroy_thread(thread, thread->last_ns);
	if (spans->output.too_deep)
		fl_warn(spans->roles.context,
			"%s: calls nest more than %d deep; the deeper ones count as their caller's time",
			spans->input_name, FL_MAX_CALL_DEPTH);
	fl_map_deinit(&spans->threads);
	fl_roles_deinit(&spans->roles);
	fl_vec_deinit(&spans->output.path);
	fl_vec_deinit(&spans->sampled);
	free(spans);
}
