// SPDX-License-Identifier: GPL-2.0
#include "model/run.h"

#include "base/context.h"
#include "base/text.h"
#include "model/join.h"
#include "model/scope.h"
#include "model/calls/spans.h"

#define EVENTS_PER_PROGRESS (1 << 18)

#define ALL_TYPES (BIT(FL_EVENT_TYPE_COUNT) - 1)
#define TASK_TYPES                                                                             \
	(BIT(FL_EVENT_FORK) | BIT(FL_EVENT_EXIT) | BIT(FL_EVENT_RENAME) | BIT(FL_EVENT_EXEC) | \
	 BIT(FL_EVENT_EXEC_BEGIN))
/* The types that a filter on faults limits to what lies inside those faults. */
#define INNER_TYPES                                                                  \
	(BIT(FL_EVENT_ATTEMPT) | BIT(FL_EVENT_WAIT) | BIT(FL_EVENT_SAMPLE) |         \
	 BIT(FL_EVENT_CALL_ENTER) | BIT(FL_EVENT_CALL_EXIT) | BIT(FL_EVENT_BRANCH) | \
	 BIT(FL_EVENT_GAP))

struct run {
	struct fl_recording *recording;
	const struct fl_filter *filter;
	struct fl_sink *sink;
	struct fl_tasks tasks;
	struct fl_join join;
	struct fl_spans *spans; /* or NULL */
	u32 span_types; /* what @spans is fed */
	u32 moment_types; /* those, and samples if the sink takes them */
	u32 scoped_types; /* what must lie inside @scope */
	struct fl_scope scope;
	u64 exit_ns; /* the time of the exit that is being applied, or 0 */
};

static struct fl_origin origin_of(const struct run *run, const struct fl_thread *thread,
				  const struct fl_task *task, s32 cpu)
{
	return (struct fl_origin){ run->recording, task, thread->process->record.origin.process,
				   cpu };
}

static void end_calls(struct run *run, struct fl_thread *thread, u64 time_ns)
{
	const struct fl_origin origin = origin_of(run, thread, &thread->task, FL_NO_ID);

	fl_spans_end_thread(run->spans, &origin, time_ns);
	thread->calls_until_ns = 0;
}

static void finish_calls(struct run *run)
{
	struct fl_thread *thread;

	fl_map_for_each(thread, &run->tasks.threads)
		if (thread->calls_until_ns)
			end_calls(run, thread, thread->calls_until_ns);
	fl_spans_finish(run->spans);
	run->spans = NULL;
}

static void thread_ends(struct fl_tasks *tasks, struct fl_thread *thread)
{
	struct run *run = container_of(tasks, struct run, tasks);
	u64 end_ns = thread->calls_until_ns ?: run->exit_ns;

	fl_join_flush(&run->join, thread);
	if (run->spans)
		end_calls(run, thread, end_ns ?: thread->last_call_ns);
}

static void process_ends(struct fl_tasks *tasks, struct fl_live_process *process)
{
	struct run *run = container_of(tasks, struct run, tasks);
	const struct fl_filter *filter = run->filter;
	struct fl_process *record = &process->record;

	fl_join_settle(&run->join, process);
	if (!run->sink->process || (!process->selected && !fl_filter_task(filter, &process->main)))
		return;
	if (record->end_ns < filter->from_ns ||
	    (filter->until_ns && record->start_ns != FL_UNKNOWN &&
	     record->start_ns >= filter->until_ns))
		return;
	record->origin.recording = run->recording;
	run->sink->process(run->sink, record);
}

static FL_ALWAYS_INLINE struct fl_thread *thread_of(struct run *run, const struct fl_task *task)
{
	struct fl_thread *thread = fl_tasks_get(&run->tasks, task);

	if (unlikely(!thread->judged)) {
		thread->judged = true;
		thread->selected = fl_filter_task(run->filter, task);
		thread->process->selected |= thread->selected;
	}
	return thread;
}

/* For what has no duration: samples, branches, and events as they are. */
static bool moment_passes(const struct run *run, const struct fl_event *event,
			  const struct fl_window **window)
{
	if (!run->scoped_types)
		return fl_filter_time(run->filter, event->time_ns);
	*window = fl_scope_find(&run->scope, event->task->tid, event->time_ns);
	return *window;
}

static bool event_passes(const struct run *run, const struct fl_event *event)
{
	const struct fl_filter *filter = run->filter;
	const struct fl_window *window;

	/* Nothing shows whose events were lost, so loss is never filtered away. */
	if (event->type == FL_EVENT_LOST)
		return true;
	if (!fl_filter_task(filter, event->task))
		return false;
	if (event->type == FL_EVENT_FAULT)
		return fl_filter_fault(filter, &event->op);
	if (event->type == FL_EVENT_EXEC)
		return !filter->kinds && fl_filter_exec(filter, &event->op);
	if (run->scoped_types && !(INNER_TYPES & BIT(event->type)))
		return false;
	return moment_passes(run, event, &window);
}

/* A window opens in the midst of a function. Its return would otherwise end a nameless call. */
static void name_first_frame(struct run *run, const struct fl_origin *origin,
			     const struct fl_event *event)
{
	struct fl_event inside = *event;

	inside.branch = (struct fl_branch_event){ FL_BRANCH_JUMP, 0, event->branch.from,
						  event->branch.from };
	fl_spans_feed(run->spans, origin, &inside);
}

static void take_moment(struct run *run, struct fl_thread *thread, const struct fl_origin *origin,
			const struct fl_event *event)
{
	const struct fl_window *window = NULL;

	if (!thread->selected || !moment_passes(run, event, &window))
		return;
	if (event->type == FL_EVENT_SAMPLE && run->sink->sample)
		run->sink->sample(run->sink,
				  &(struct fl_sample){ *origin, event->time_ns, &event->sample });
	if (!(run->span_types & BIT(event->type)))
		return;
	if (window && thread->calls_until_ns != window->until_ns) {
		if (thread->calls_until_ns)
			end_calls(run, thread, thread->calls_until_ns);
		thread->calls_until_ns = window->until_ns;
		if (event->type == FL_EVENT_BRANCH && event->branch.kind == FL_BRANCH_RETURN)
			name_first_frame(run, origin, event);
	}
	thread->last_call_ns = event->time_ns;
	fl_spans_feed(run->spans, origin, event);
}

/* When a thread that is not the leader succeeds in an exec, it takes the leader's tid. */
static void inherit_old_tid(struct run *run, struct fl_thread *thread, const struct fl_event *event)
{
	struct fl_thread *old = fl_tasks_find(&run->tasks, event->task->pid,
					      event->op.exec.old_tid);

	if (!old || old == thread)
		return;
	fl_pending_move(&thread->pending, &old->pending);
	fl_tasks_end_thread(&run->tasks, old);
}

static void take_thread_event(struct run *run, const struct fl_event *event)
{
	struct fl_thread *thread = thread_of(run, event->task);
	const struct fl_origin origin = origin_of(run, thread, event->task, event->cpu);

	if (run->moment_types & BIT(event->type))
		take_moment(run, thread, &origin, event);
	switch (event->type) {
	case FL_EVENT_ATTEMPT:
		fl_join_attempt(thread, &event->attempt);
		break;
	case FL_EVENT_WAIT:
		fl_join_wait(&run->join, thread, &origin, &event->wait);
		break;
	case FL_EVENT_EXEC_BEGIN:
		fl_join_flush(&run->join, thread);
		thread->in_exec = true;
		break;
	case FL_EVENT_EXEC:
		inherit_old_tid(run, thread, event);
		fl_join_exec(&run->join, thread, &origin, &event->op);
		break;
	case FL_EVENT_FORK:
		fl_tasks_fork(&run->tasks, event);
		break;
	case FL_EVENT_RENAME:
		fl_tasks_rename(&run->tasks, event);
		break;
	default:
		break;
	}
}

static void take_fault(struct run *run, const struct fl_event *event)
{
	struct fl_thread *thread = thread_of(run, event->task);
	struct fl_operation fault = { origin_of(run, thread, event->task, event->cpu), &event->op };

	if (unlikely(run->moment_types & BIT(FL_EVENT_FAULT)))
		take_moment(run, thread, &fault.origin, event);
	fl_join_fault(&run->join, thread, &fault);
}

static void take_event(struct run *run, const struct fl_event *event)
{
	if (unlikely(run->sink->event) && event_passes(run, event))
		run->sink->event(run->sink, event);
	if (likely(event->type == FL_EVENT_FAULT)) {
		take_fault(run, event);
	} else if (unlikely(event->type == FL_EVENT_LOST)) {
		const struct fl_origin nobody = { run->recording, event->task, 0, event->cpu };

		if (run->span_types & BIT(FL_EVENT_LOST))
			fl_spans_feed(run->spans, &nobody, event);
	} else if (unlikely(event->type == FL_EVENT_EXIT)) {
		/* Calls must not be drawn out to an exit that lies outside the range. */
		if (fl_filter_time(run->filter, event->time_ns))
			run->exit_ns = event->time_ns;
		fl_tasks_exit(&run->tasks, event);
		run->exit_ns = 0;
	} else {
		take_thread_event(run, event);
	}
}

static u32 demanded_types(const struct run *run)
{
	const struct fl_sink *sink = run->sink;
	u32 types = TASK_TYPES | run->moment_types;

	if (sink->event)
		return ALL_TYPES;
	if (sink->ops || sink->fault || sink->exec || sink->exec_settled || sink->wait)
		types |= BIT(FL_EVENT_FAULT) | BIT(FL_EVENT_ATTEMPT) | BIT(FL_EVENT_WAIT);
	if (sink->process)
		types |= BIT(FL_EVENT_FAULT);
	return types;
}

static u32 scoped_types(const struct run *run)
{
	if (!fl_filter_selects_faults(run->filter) || !(run->recording->content & FL_HAS_FAULTS))
		return 0;
	return run->sink->event ? INNER_TYPES : run->moment_types & INNER_TYPES;
}

static enum fl_status read_events(struct run *run, struct fl_reader *reader, struct fl_error *err)
{
	const struct fl_filter *filter = run->filter;
	const struct fl_window range = { filter->from_ns, filter->until_ns ?: FL_UNKNOWN };
	struct fl_demand demand = { .types = demanded_types(run), .exhaustive = run->sink->event };
	const struct fl_event *event;
	enum fl_status status;

	if (run->scoped_types || fl_filter_selects_time(filter)) {
		/* A list that is empty must still not be NULL, which would ask for everything. */
		demand.windows = run->scope.all.items ?: &range;
		demand.window_count = run->scoped_types ? run->scope.all.count : 1;
	}
	status = reader->ops->start(reader, &demand, err);
	for (u64 count = 1; !status && !(status = reader->ops->next(reader, &event, err));
	     count++) {
		take_event(run, event);
		if (unlikely(count % EVENTS_PER_PROGRESS == 0))
			fl_progress(FL_GLOBAL, "%s: %s events read", run->recording->name,
				    fl_format_count(count).text);
	}
	fl_progress_clear(FL_GLOBAL);
	return status == FL_END ? FL_OK : status;
}

static enum fl_status check_filter(const struct fl_recording *recording,
				   const struct fl_filter *filter, struct fl_error *err)
{
	if ((filter->kinds || filter->file) && !(recording->content & FL_HAS_FAULTS))
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s: --kind and --file select faults, and %s input has none",
			       recording->name, recording->format);
	if (fl_filter_selects_time(filter) && !(recording->content & (FL_HAS_TIME | FL_HAS_FAULTS)))
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s: --from and --until need times, and this %s input has none",
			       recording->name, recording->format);
	return FL_OK;
}

enum fl_status fl_model_run(struct fl_reader *reader, const struct fl_filter *filter,
			    struct fl_sink *sink, struct fl_error *err)
{
	static const struct fl_filter everything;
	struct run run = {
		.recording = &reader->recording,
		.filter = filter ?: &everything,
		.sink = sink,
		.tasks = { .thread_ends = thread_ends, .process_ends = process_ends },
		.join = { filter ?: &everything, !filter || fl_filter_is_empty(filter), sink },
		.span_types = fl_spans_demand(sink, &reader->recording),
	};
	enum fl_status status = check_filter(run.recording, run.filter, err);

	if (status)
		return status;
	run.moment_types = run.span_types | (sink->sample ? BIT(FL_EVENT_SAMPLE) : 0);
	run.scoped_types = scoped_types(&run);
	if (run.span_types)
		run.spans = fl_spans_create(FL_GLOBAL, sink,
					    run.scoped_types ? 0 : run.filter->min_duration_ns);
	if (run.scoped_types)
		status = fl_scope_collect(&run.scope, reader, run.filter, run.scoped_types, err);
	if (!status)
		status = read_events(&run, reader, err);
	if (run.spans)
		finish_calls(&run);
	fl_tasks_deinit(&run.tasks);
	fl_join_deinit(&run.join);
	fl_scope_deinit(&run.scope);
	return status;
}
