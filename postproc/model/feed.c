// SPDX-License-Identifier: GPL-2.0
#include "model/feed.h"

#include "model/causes.h"
#include "model/join.h"
#include "model/moments.h"
#include "model/sections.h"
#include "model/stand_ins.h"

#define ALL_TYPES (BIT(FL_EVENT_TYPE_COUNT) - 1)
#define TASK_TYPES                                                                             \
	(BIT(FL_EVENT_FORK) | BIT(FL_EVENT_EXIT) | BIT(FL_EVENT_RENAME) | BIT(FL_EVENT_EXEC) | \
	 BIT(FL_EVENT_EXEC_BEGIN) | BIT(FL_EVENT_MARK))
#define OPERATION_TYPES                                                                      \
	(FL_OP_EVENTS | BIT(FL_EVENT_ATTEMPT) | BIT(FL_EVENT_WAIT) | BIT(FL_EVENT_PROGRAM) | \
	 BIT(FL_EVENT_CPU_TIME))
/* The types that a filter on faults limits to what lies inside those faults. */
#define INNER_TYPES                                                                  \
	(BIT(FL_EVENT_ATTEMPT) | BIT(FL_EVENT_WAIT) | BIT(FL_EVENT_SAMPLE) |         \
	 BIT(FL_EVENT_CALL_ENTER) | BIT(FL_EVENT_CALL_EXIT) | BIT(FL_EVENT_BRANCH) | \
	 BIT(FL_EVENT_GAP))

struct fl_model {
	struct fl_recording *recording;
	const struct fl_filter *filter;
	struct fl_sink *sink;
	u32 event_types; /* for sink->event */
	bool charges_stacks;
	bool finds_causes;
	bool keeps_accounts;

	struct fl_tasks tasks;
	struct fl_join join;
	struct fl_moments moments;
	struct fl_sections sections;
	struct fl_stand_ins stand_ins;
	struct fl_causes causes;
	u64 now_ns;
	u64 exit_ns; /* the time of the exit that is being applied, or 0 */
};

static FL_ALWAYS_INLINE struct fl_thread *thread_of(struct fl_model *model,
						    const struct fl_task *task)
{
	struct fl_thread *thread = fl_tasks_get(&model->tasks, task);

	if (unlikely(!thread->judged)) {
		thread->judged = true;
		thread->selected = fl_filter_task(model->filter, task);
		thread->process->selected |= thread->selected;
	}
	return thread;
}

static FL_ALWAYS_INLINE struct fl_origin origin_of(const struct fl_model *model,
						   const struct fl_thread *thread,
						   const struct fl_event *event, u64 start_ns)
{
	return (struct fl_origin){
		.recording = model->recording,
		.task = event->task,
		.process = thread->process->record.origin.process,
		.cpu = event->cpu,
		.section = fl_section_at(&model->sections, start_ns),
	};
}

static FL_ALWAYS_INLINE struct fl_account *account_of(struct fl_thread *thread,
						      const struct fl_task *task, u64 ns)
{
	if (unlikely(!thread->account.opened))
		fl_account_open(&thread->account, task, ns, false);
	return &thread->account;
}

static void deliver_costs(struct fl_model *model, struct fl_thread *thread,
			  const struct fl_task *task, struct fl_costs *costs)
{
	costs->origin = fl_thread_origin(model->recording, thread);
	costs->origin.task = task;
	costs->origin.section = fl_section_at(&model->sections, costs->start_ns);
	if (fl_filter_task(model->filter, task))
		model->sink->costs(model->sink, costs);
}

static void close_account(struct fl_model *model, struct fl_thread *thread)
{
	struct fl_task task = thread->task;
	struct fl_costs costs;

	if (!thread->account.opened)
		return;
	task.exe = thread->account.task.exe ?: task.exe;
	fl_account_close(&thread->account, model->now_ns, &costs);
	deliver_costs(model, thread, &task, &costs);
}

static void thread_ends(struct fl_tasks *tasks, struct fl_thread *thread)
{
	struct fl_model *model = container_of(tasks, struct fl_model, tasks);

	fl_join_flush(&model->join, thread);
	fl_moments_end_thread(&model->moments, model->recording, thread, model->exit_ns);
	close_account(model, thread);
	fl_stand_ins_end_thread(thread);
}

static void process_ends(struct fl_tasks *tasks, struct fl_live_process *process)
{
	struct fl_model *model = container_of(tasks, struct fl_model, tasks);
	const struct fl_filter *filter = model->filter;
	struct fl_process *record = &process->record;

	fl_join_settle(&model->join, process);
	fl_causes_leave(&model->causes, process);
	if (!model->sink->process ||
	    (!process->selected && !fl_filter_task(filter, &process->main)))
		return;
	if (record->end_ns < filter->from_ns ||
	    (filter->until_ns && record->start_ns != FL_UNKNOWN &&
	     record->start_ns >= filter->until_ns))
		return;
	record->origin.recording = model->recording;
	model->sink->process(model->sink, record);
}

static FL_NOINLINE void deliver_event(struct fl_model *model, const struct fl_event *event,
				      const char *section)
{
	struct fl_event copy = *event;

	copy.section = section;
	model->sink->event(model->sink, &copy);
}

/* For the sink's event callback. Operations are judged when they have been joined. */
static void show_event(struct fl_model *model, const struct fl_event *event)
{
	const struct fl_origin origin = { .task = event->task,
					  .section = event->type == FL_EVENT_MARK ?
							     event->mark.name :
							     model->sections.latest.name };
	const struct fl_window *window;

	/* Nothing shows whose events were lost, so loss is never filtered away. */
	if (event->type == FL_EVENT_LOST ||
	    (fl_filter_task(model->filter, event->task) &&
	     (!model->moments.scope || INNER_TYPES & BIT(event->type)) &&
	     fl_moment_passes(&model->moments, &origin, event->time_ns, &window)))
		deliver_event(model, event, origin.section);
}

static FL_ALWAYS_INLINE void take_fault(struct fl_model *model, struct fl_thread *thread,
					const struct fl_event *event)
{
	struct fl_operation op;

	fl_operation_init(&op, origin_of(model, thread, event, event->op.time.start_ns),
			  &event->op);
	op.loading = thread->process->in_loader;
	if (unlikely(model->moments.types & BIT(FL_EVENT_FAULT)))
		fl_moments_take(&model->moments, thread, &op.origin, event);
	if (model->charges_stacks)
		fl_charge_stack(&model->stand_ins, thread, &op);
	if (model->finds_causes)
		fl_causes_take(&model->causes, thread->process, &op);
	if (model->keeps_accounts)
		fl_account_add(account_of(thread, event->task, event->op.time.start_ns),
			       &event->op);
	if (fl_join_fault(&model->join, thread, &op) &&
	    unlikely(model->event_types & BIT(FL_EVENT_FAULT)))
		deliver_event(model, event, op.origin.section);
}

/* When a thread that is not the leader succeeds in an exec, it takes the leader's tid. */
static void inherit_old_tid(struct fl_model *model, struct fl_thread *thread,
			    const struct fl_event *event)
{
	struct fl_thread *old = fl_tasks_find(&model->tasks, event->task->pid,
					      event->op.exec.old_tid);

	if (!old || old == thread)
		return;
	fl_pending_move(&thread->pending, &old->pending);
	old->account.inner_fault_ns += thread->account.inner_fault_ns;
	thread->account.inner_fault_ns = 0;
	close_account(model, thread);
	thread->account = old->account;
	old->account.opened = false;
	fl_tasks_end_thread(&model->tasks, old);
}

static void turn_account(struct fl_model *model, struct fl_thread *thread,
			 const struct fl_event *exec)
{
	struct fl_account *account = account_of(thread, exec->task, exec->op.time.start_ns);
	const struct fl_task before = account->task;
	struct fl_costs costs;

	fl_account_turn(account, exec->task, exec->op.time.start_ns, thread->program.cpu_before_ns,
			&costs);
	deliver_costs(model, thread, &before, &costs);
}

static void take_operation(struct fl_model *model, struct fl_thread *thread,
			   const struct fl_event *read)
{
	/* An exec gains what its program's event said. */
	struct fl_event copy = *read, *event = &copy;
	const bool has_program = event->type == FL_EVENT_EXEC && thread->has_program &&
				 !event->op.result && !event->op.time.open;
	struct fl_operation op;

	if (event->type == FL_EVENT_EXEC)
		inherit_old_tid(model, thread, event);
	fl_operation_init(&op, origin_of(model, thread, event, event->op.time.start_ns),
			  &event->op);
	op.loading = thread->process->in_loader && event->type != FL_EVENT_EXEC;
	op.faults_inside = fl_pending_faults(&thread->pending, &event->op.time);
	if (has_program) {
		event->op.exec.argv = thread->program.argv;
		event->op.exec.argv_size = thread->program.argv_size;
		event->op.exec.argv_cut = thread->program.argv_cut;
		event->op.exec.has_loader = thread->program.has_loader;
		op.loader_ns = thread->program.has_loader ? FL_UNKNOWN : 0;
	}
	if (model->moments.types & BIT(event->type))
		fl_moments_take(&model->moments, thread, &op.origin, event);
	if (model->charges_stacks)
		fl_charge_stack(&model->stand_ins, thread, &op);
	if (model->finds_causes)
		fl_causes_take(&model->causes, thread->process, &op);
	if (model->keeps_accounts && has_program)
		turn_account(model, thread, event);
	if (model->keeps_accounts)
		fl_account_add(account_of(thread, event->task, event->op.time.start_ns),
			       &event->op);
	if (fl_join_operation(&model->join, thread, &op) && model->event_types & BIT(event->type) &&
	    !fl_filter_names_faults(model->filter))
		deliver_event(model, event, op.origin.section);
	if (has_program)
		fl_thread_forget_program(thread);
}

static void take_fork(struct fl_model *model, struct fl_thread *parent,
		      const struct fl_event *event)
{
	struct fl_thread *child = fl_tasks_fork(&model->tasks, event);

	if (model->finds_causes)
		fl_causes_fork(&model->causes, parent->process, child->process, event);
	if (model->keeps_accounts && !event->fork.untraced) {
		/* Another CPU's clock can put the child's first events before its birth. */
		account_of(child, &child->task, event->time_ns)->has_start = true;
	}
}

static void take_reading(struct fl_model *model, struct fl_thread *thread,
			 const struct fl_event *event)
{
	const struct fl_cpu_time_event *reading = &event->cpu_time;

	if (model->keeps_accounts)
		fl_account_read(account_of(thread, event->task, event->time_ns), reading);
	if (reading->reading == FL_READING_ENTRY)
		fl_join_entry(thread->process, reading->taken_ns);
	else if (reading->reading == FL_READING_AFTER_ENTRY)
		fl_join_entry(thread->process, FL_UNKNOWN);
}

static void take_fill(struct fl_model *model, struct fl_thread *thread,
		      const struct fl_origin *origin, const struct fl_event *event)
{
	const struct fl_fill fill = { *origin, event->time_ns, &event->fill };

	if (model->finds_causes)
		fl_causes_fill(&model->causes, thread->process, event);
	if (model->sink->fill && thread->selected && fl_filter_fill(model->filter, &fill))
		model->sink->fill(model->sink, &fill);
}

/* What is neither an operation nor the end of a thread. */
static void take_other(struct fl_model *model, struct fl_thread *thread,
		       const struct fl_event *event)
{
	const u64 start_ns = event->type == FL_EVENT_WAIT ? event->wait.time.start_ns :
							    event->time_ns;
	const struct fl_origin origin = origin_of(model, thread, event, start_ns);

	if (model->moments.types & BIT(event->type))
		fl_moments_take(&model->moments, thread, &origin, event);
	switch (event->type) {
	case FL_EVENT_ATTEMPT:
		fl_join_attempt(thread, &event->attempt);
		break;
	case FL_EVENT_WAIT:
		fl_join_wait(&model->join, thread, &origin, &event->wait);
		break;
	case FL_EVENT_EXEC_BEGIN:
		fl_join_flush(&model->join, thread);
		fl_thread_forget_program(thread);
		thread->in_exec = true;
		if (model->keeps_accounts)
			account_of(thread, event->task, event->time_ns)->task = *event->task;
		break;
	case FL_EVENT_PROGRAM:
		fl_thread_keep_program(thread, &event->program);
		break;
	case FL_EVENT_FORK:
		take_fork(model, thread, event);
		break;
	case FL_EVENT_RENAME:
		fl_tasks_rename(&model->tasks, event);
		break;
	case FL_EVENT_CPU_TIME:
		take_reading(model, thread, event);
		break;
	case FL_EVENT_FILL:
		take_fill(model, thread, &origin, event);
		break;
	case FL_EVENT_MARK:
		fl_sections_mark(&model->sections, model->sink, &origin, event);
		break;
	default:
		break;
	}
}

static void take_exit(struct fl_model *model, const struct fl_event *event)
{
	/* Calls must not be drawn out to an exit that lies outside the range. */
	if (fl_filter_time(model->filter, event->time_ns))
		model->exit_ns = event->time_ns;
	fl_tasks_exit(&model->tasks, event);
	model->exit_ns = 0;
}

static FL_NOINLINE void take_event(struct fl_model *model, const struct fl_event *event)
{
	if (unlikely(model->event_types & ~FL_OP_EVENTS & BIT(event->type)))
		show_event(model, event);
	if (unlikely(event->type == FL_EVENT_BLIND)) {
		fl_causes_blind(&model->causes, event->blind.until_ns);
	} else if (unlikely(event->type == FL_EVENT_LOST)) {
		fl_moments_take_loss(&model->moments, event);
	} else if (unlikely(event->type == FL_EVENT_EXIT)) {
		take_exit(model, event);
	} else if (FL_OP_EVENTS & BIT(event->type)) {
		take_operation(model, thread_of(model, event->task), event);
	} else {
		take_other(model, thread_of(model, event->task), event);
	}
}

void fl_model_feed(struct fl_model *model, const struct fl_event *event)
{
	model->now_ns = event->time_ns;
	if (event->type == FL_EVENT_FAULT)
		take_fault(model, thread_of(model, event->task), event);
	else
		take_event(model, event);
}

struct fl_model *fl_model_begin(struct fl_recording *recording, const struct fl_filter *filter,
				struct fl_sink *sink)
{
	static const struct fl_filter everything;
	const u32 for_causes = FL_HAS_OPERATIONS | FL_HAS_CAUSES;
	struct fl_model *model = fl_malloc(sizeof(*model));

	filter = filter ?: &everything;
	*model = (struct fl_model){
		.recording = recording,
		.filter = filter,
		.sink = sink,
		.event_types =
			sink->event ? (sink->event_types ?: ALL_TYPES) & ~BIT(FL_EVENT_BLIND) : 0,
		.charges_stacks = sink->charge_stacks || filter->caller,
		.finds_causes = (sink->find_causes || filter->whys) &&
				(recording->content & for_causes) == for_causes,
		.keeps_accounts = sink->costs && recording->content & FL_HAS_OPERATIONS,
		.tasks = { .context = recording->context,
			   .thread_ends = thread_ends,
			   .process_ends = process_ends },
		.join = { .filter = filter,
			  .unfiltered = fl_filter_is_empty(filter),
			  .sink = sink },
	};
	fl_moments_init(&model->moments, recording, filter, sink);
	fl_causes_init(&model->causes);
	return model;
}

u32 fl_model_types(const struct fl_model *model)
{
	const struct fl_sink *sink = model->sink;
	u32 types = TASK_TYPES | model->moments.types | model->event_types;

	if (sink->ops || sink->wait)
		types |= OPERATION_TYPES;
	if (sink->process || sink->costs || model->event_types & FL_OP_EVENTS)
		types |= OPERATION_TYPES & ~(BIT(FL_EVENT_ATTEMPT) | BIT(FL_EVENT_WAIT));
	if (sink->fill)
		types |= BIT(FL_EVENT_FILL);
	if (model->finds_causes)
		types |= BIT(FL_EVENT_FILL) | BIT(FL_EVENT_BLIND);
	return types;
}

u32 fl_model_scoped_types(const struct fl_model *model)
{
	if (!fl_filter_selects_faults(model->filter) ||
	    !(model->recording->content & FL_HAS_FAULTS))
		return 0;
	return (model->event_types | model->moments.types) & INNER_TYPES;
}

void fl_model_limit(struct fl_model *model, const struct fl_scope *scope)
{
	model->moments.scope = scope;
}

void fl_model_end(struct fl_model *model)
{
	const u64 duration_ns = model->recording->duration_ns;

	if (duration_ns != FL_UNKNOWN)
		model->now_ns = FL_MAX(model->now_ns, duration_ns);
	fl_moments_end(&model->moments, model->recording, &model->tasks);
	fl_tasks_deinit(&model->tasks);
	fl_sections_end(&model->sections, model->sink, model->now_ns);
	fl_causes_deinit(&model->causes);
	fl_stand_ins_deinit(&model->stand_ins);
	fl_join_deinit(&model->join);
	free(model);
}
