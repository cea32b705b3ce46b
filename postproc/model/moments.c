// SPDX-License-Identifier: GPL-2.0
#include "model/moments.h"

#include "model/calls/spans.h"

void fl_moments_init(struct fl_moments *moments, const struct fl_recording *recording,
		     const struct fl_filter *filter, struct fl_sink *sink)
{
	/* Where there are faults, the least duration is theirs, and not that of the calls in them.
	 */
	u64 min_call_ns = recording->content & FL_HAS_FAULTS ? 0 : filter->min_duration_ns;

	*moments = (struct fl_moments){ .filter = filter,
					.sink = sink,
					.span_types = fl_spans_demand(sink, recording) };
	moments->types = moments->span_types | (sink->sample ? BIT(FL_EVENT_SAMPLE) : 0);
	if (moments->span_types)
		moments->spans = fl_spans_create(recording->context, sink, min_call_ns);
}

bool fl_moment_passes(const struct fl_moments *moments, const struct fl_origin *origin, u64 time_ns,
		      const struct fl_window **window)
{
	if (!moments->scope)
		return fl_filter_time(moments->filter, time_ns) &&
		       fl_filter_section(moments->filter, origin->section);
	*window = fl_scope_find(moments->scope, origin->task->tid, time_ns);
	return *window;
}

static void end_calls(struct fl_moments *moments, struct fl_recording *recording,
		      struct fl_thread *thread, u64 time_ns)
{
	const struct fl_origin origin = fl_thread_origin(recording, thread);

	fl_spans_end_thread(moments->spans, &origin, time_ns);
	thread->calls_until_ns = 0;
}

/* A window opens in the midst of a function. Its return would otherwise end a nameless call. */
static void name_first_frame(struct fl_moments *moments, const struct fl_origin *origin,
			     const struct fl_event *event)
{
	struct fl_event inside = *event;

	inside.branch = (struct fl_branch_event){ .kind = FL_BRANCH_JUMP,
						  .from = event->branch.from,
						  .to = event->branch.from };
	fl_spans_feed(moments->spans, origin, &inside);
}

void fl_moments_take(struct fl_moments *moments, struct fl_thread *thread,
		     const struct fl_origin *origin, const struct fl_event *event)
{
	const struct fl_window *window = NULL;

	if (!thread->selected || !fl_moment_passes(moments, origin, event->time_ns, &window))
		return;
	if (event->type == FL_EVENT_SAMPLE && moments->sink->sample)
		moments->sink->sample(moments->sink, &(struct fl_sample){ *origin, event->time_ns,
									  &event->sample });
	if (!(moments->span_types & BIT(event->type)))
		return;
	if (window && thread->calls_until_ns != window->until_ns) {
		if (thread->calls_until_ns)
			end_calls(moments, origin->recording, thread, thread->calls_until_ns);
		thread->calls_until_ns = window->until_ns;
		if (event->type == FL_EVENT_BRANCH && event->branch.kind == FL_BRANCH_RETURN)
			name_first_frame(moments, origin, event);
	}
	thread->last_call_ns = event->time_ns;
	fl_spans_feed(moments->spans, origin, event);
}

void fl_moments_take_loss(struct fl_moments *moments, const struct fl_event *event)
{
	const struct fl_origin nobody = { .recording = event->recording,
					  .task = event->task,
					  .cpu = event->cpu };

	if (moments->span_types & BIT(FL_EVENT_LOST))
		fl_spans_feed(moments->spans, &nobody, event);
}

void fl_moments_end_thread(struct fl_moments *moments, struct fl_recording *recording,
			   struct fl_thread *thread, u64 exit_ns)
{
	if (moments->spans)
		end_calls(moments, recording, thread,
			  thread->calls_until_ns ?:
				  exit_ns	 ?:
						   thread->last_call_ns);
}

void fl_moments_end(struct fl_moments *moments, struct fl_recording *recording,
		    struct fl_tasks *tasks)
{
	struct fl_thread *thread;

	if (!moments->spans)
		return;
	fl_map_for_each(thread, &tasks->threads)
		if (thread->calls_until_ns)
			end_calls(moments, recording, thread, thread->calls_until_ns);
	fl_spans_finish(moments->spans);
	moments->spans = NULL;
}
