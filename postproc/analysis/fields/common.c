// SPDX-License-Identifier: GPL-2.0
#include "analysis/fields/common.h"

#include "analysis/latency/labels.h"
#include "model/callers.h"

static struct fl_value get_host(struct fl_subject *subject)
{
	return fl_text_value(subject->origin->recording->host);
}

static struct fl_value get_input(struct fl_subject *subject)
{
	return fl_text_value(subject->origin->recording->name);
}

const struct fl_field fl_input_fields[] = {
	{ "host", "HOST", FL_TYPE_TEXT, get_host },
	{ "input", "INPUT", FL_TYPE_TEXT, get_input, FL_LONG },
	{},
};

static struct fl_value get_start(struct fl_subject *subject)
{
	return fl_number_value(subject->time->start_ns);
}

static struct fl_value get_duration(struct fl_subject *subject)
{
	return fl_number_value(subject->time->duration_ns);
}

static struct fl_value get_open(struct fl_subject *subject)
{
	return fl_number_value(subject->time->open);
}

static struct fl_value get_on_cpu(struct fl_subject *subject)
{
	return fl_number_value(subject->time->cpu_ns);
}

static struct fl_value get_blocked(struct fl_subject *subject)
{
	return fl_number_value(subject->time->blocked_ns);
}

static struct fl_value get_runnable(struct fl_subject *subject)
{
	return fl_number_value(subject->time->runnable_ns);
}

const struct fl_field fl_time_fields[] = {
	{ "start_ns", "START", FL_TYPE_TIME, get_start, FL_SHOWN },
	{ "duration_ns", "DURATION", FL_TYPE_DURATION, get_duration, FL_SHOWN },
	{ "open", "OPEN", FL_TYPE_BOOL, get_open },
	{ "cpu_ns", "ON CPU", FL_TYPE_DURATION, get_on_cpu },
	{ "blocked_ns", "BLOCKED", FL_TYPE_DURATION, get_blocked, FL_SHOWN_IF_AMPLE_ROOM },
	{ "runnable_ns", "RUNNABLE", FL_TYPE_DURATION, get_runnable },
	{},
};

static struct fl_value get_pid(struct fl_subject *subject)
{
	return fl_id_value(subject->origin->task->pid);
}

static struct fl_value get_tid(struct fl_subject *subject)
{
	return fl_id_value(subject->origin->task->tid);
}

static struct fl_value get_comm(struct fl_subject *subject)
{
	return fl_text_value(subject->origin->task->comm);
}

static struct fl_value get_cpu(struct fl_subject *subject)
{
	return fl_id_value(subject->origin->cpu);
}

const struct fl_field fl_thread_fields[] = {
	{ "pid", "PID", FL_TYPE_INTEGER, get_pid },
	{ "tid", "TID", FL_TYPE_INTEGER, get_tid, FL_SHOWN_IF_AMPLE_ROOM },
	{ "comm", "COMM", FL_TYPE_TEXT, get_comm, FL_SHOWN },
	{ "cpu", "CPU", FL_TYPE_INTEGER, get_cpu },
	{},
};

/* "/app/data #2" for the second of the different files that a recording saw at that path. */
static struct fl_value numbered(struct fl_subject *subject, const char *label,
				const struct fl_file *file)
{
	if (!file || !file->namesake)
		return fl_text_value(label);
	return fl_printed_value(subject, "%s #%u", label, file->namesake + 1);
}

static struct fl_value file_number(const struct fl_file *file)
{
	return file && file->path ? fl_number_value(file->namesake + 1) : FL_NO_VALUE;
}

static struct fl_value get_exe(struct fl_subject *subject)
{
	const struct fl_task *task = subject->origin->task;

	if (subject->for_totals)
		return fl_text_value(fl_program_label(task));
	return fl_text_value(task->exe ? task->exe->path : NULL);
}

static struct fl_value get_program(struct fl_subject *subject)
{
	const struct fl_task *task = subject->origin->task;

	return numbered(subject, fl_program_label(task), task->exe);
}

const struct fl_field fl_exe_fields[] = {
	{ "exe", "PROGRAM", FL_TYPE_TEXT, get_exe, FL_LONG },
	{ "program", "PROGRAM", FL_TYPE_TEXT, get_program, FL_FOR_PEOPLE | FL_FLEETING | FL_LONG },
	{},
};

static struct fl_value get_cgroup(struct fl_subject *subject)
{
	return fl_text_value(subject->origin->task->cgroup);
}

static struct fl_value get_ns_pid(struct fl_subject *subject)
{
	return fl_id_value(subject->origin->task->ns_pid ?: FL_NO_ID);
}

static struct fl_value get_section(struct fl_subject *subject)
{
	return fl_text_value(subject->origin->section);
}

static struct fl_value get_exe_number(struct fl_subject *subject)
{
	return file_number(subject->origin->task->exe);
}

const struct fl_field fl_scope_fields[] = {
	{ "cgroup", "CGROUP", FL_TYPE_CGROUP, get_cgroup, FL_LONG },
	{ "ns_pid", "NS PID", FL_TYPE_INTEGER, get_ns_pid },
	{ "section", "SECTION", FL_TYPE_TEXT, get_section, FL_LONG | FL_NEEDS_HISTORY },
	{ "exe_number", "PROGRAM NUMBER", FL_TYPE_COUNT, get_exe_number },
	{},
};

struct fl_value fl_function_value(const struct fl_location *location)
{
	return fl_text_value(location ? location->frame.function->name : NULL);
}

struct fl_value fl_source_value(const struct fl_location *location)
{
	return fl_text_value(location ? location->source : NULL);
}

struct fl_value fl_line_value(const struct fl_location *location)
{
	return location && location->source ? fl_number_value(location->line) : FL_NO_VALUE;
}

struct fl_value fl_whereabouts_value(struct fl_subject *subject, const struct fl_location *location)
{
	const char *module = location ? location->frame.function->module : NULL;

	if (location && location->source)
		return fl_printed_value(subject, "%s:%u", basename(location->source),
					location->line);
	/* A library that stands for its own frames is named already. */
	if (!module || !strcmp(basename(module), location->frame.function->name))
		return FL_NO_VALUE;
	return fl_text_value(basename(module));
}

static const struct fl_named_stack *user_stack_of(struct fl_subject *subject)
{
	const struct fl_user_stack *stack = subject->wait ? subject->wait->event->user_stack : NULL;

	if (!stack && subject->event)
		stack = subject->event->user_stack;
	if (!stack && subject->for_totals && subject->op) {
		stack = subject->op->charged_stack;
		subject->estimated |= stack != NULL;
	}
	return stack ? fl_name_stack(subject->origin->recording, stack) : NULL;
}

static const struct fl_location *caller_of(struct fl_subject *subject)
{
	const struct fl_location *caller;

	if (!subject->op) {
		const struct fl_named_stack *stack = user_stack_of(subject);

		return stack ? stack->caller : NULL;
	}
	caller = fl_exact_caller(subject->op);
	if (!caller && subject->for_totals) {
		caller = fl_charged_caller(subject->op);
		subject->estimated |= caller != NULL;
	}
	return caller;
}

static struct fl_value get_user_stack(struct fl_subject *subject)
{
	return fl_user_stack_value(subject, user_stack_of(subject));
}

static struct fl_value get_user_stack_cut(struct fl_subject *subject)
{
	const struct fl_named_stack *stack = user_stack_of(subject);

	return stack ? fl_number_value(stack->cut) : FL_NO_VALUE;
}

static struct fl_value get_caller(struct fl_subject *subject)
{
	return fl_function_value(caller_of(subject));
}

static struct fl_value get_caller_label(struct fl_subject *subject)
{
	return fl_text_value(get_caller(subject).text ?: "[no stack]");
}

static struct fl_value get_caller_module(struct fl_subject *subject)
{
	const struct fl_location *caller = caller_of(subject);

	return fl_text_value(caller ? caller->frame.function->module : NULL);
}

static struct fl_value get_caller_source(struct fl_subject *subject)
{
	return fl_source_value(caller_of(subject));
}

static struct fl_value get_caller_line(struct fl_subject *subject)
{
	return fl_line_value(caller_of(subject));
}

static struct fl_value get_caller_at(struct fl_subject *subject)
{
	return fl_whereabouts_value(subject, caller_of(subject));
}

const struct fl_field fl_caller_fields[] = {
	{ "user_stack", "USER STACK", FL_TYPE_STACK, get_user_stack, FL_NEEDS_STACKS | FL_LONG },
	{ "user_stack_cut", "CUT", FL_TYPE_BOOL, get_user_stack_cut, FL_NEEDS_STACKS },
	{ "caller", "CALLER", FL_TYPE_TEXT, get_caller,
	  FL_NEEDS_STACKS | FL_SHOWN | FL_SPARSE | FL_LONG },
	{ "caller_module", "MODULE", FL_TYPE_TEXT, get_caller_module, FL_NEEDS_STACKS | FL_LONG },
	{ "caller_source", "SOURCE", FL_TYPE_TEXT, get_caller_source, FL_NEEDS_STACKS | FL_LONG },
	{ "caller_line", "LINE", FL_TYPE_INTEGER, get_caller_line, FL_NEEDS_STACKS },
	{ "caller_label", "CALLER", FL_TYPE_TEXT, get_caller_label,
	  FL_NEEDS_STACKS | FL_FOR_PEOPLE | FL_LONG },
	{ "caller_at", "AT", FL_TYPE_TEXT, get_caller_at,
	  FL_NEEDS_STACKS | FL_FOR_PEOPLE | FL_FLEETING | FL_SPARSE | FL_LONG },
	{},
};

static struct fl_value get_read_bytes(struct fl_subject *subject)
{
	const struct fl_op_work *work = subject->event->work;

	return work ? fl_number_value(work->read_bytes) : FL_NO_VALUE;
}

static struct fl_value get_reclaim(struct fl_subject *subject)
{
	const struct fl_op_work *work = subject->event->work;

	return work ? fl_number_value(work->reclaim_ns) : FL_NO_VALUE;
}

static struct fl_value get_compact(struct fl_subject *subject)
{
	const struct fl_op_work *work = subject->event->work;

	return work ? fl_number_value(work->compact_ns) : FL_NO_VALUE;
}

static struct fl_value get_readahead(struct fl_subject *subject)
{
	const struct fl_op_work *work = subject->event->work;

	return work ? fl_number_value(work->readahead_ns) : FL_NO_VALUE;
}

const struct fl_field fl_work_fields[] = {
	{ "read_bytes", "READ", FL_TYPE_SIZE, get_read_bytes },
	{ "reclaim_ns", "RECLAIM", FL_TYPE_DURATION, get_reclaim },
	{ "compact_ns", "COMPACTION", FL_TYPE_DURATION, get_compact },
	{ "readahead_ns", "READ-AHEAD", FL_TYPE_DURATION, get_readahead },
	{},
};

static const struct fl_file *file_of(const struct fl_subject *subject)
{
	return subject->event ? fl_op_file(subject->event) : NULL;
}

static const char *file_name(const struct fl_subject *subject, bool or_region)
{
	const struct fl_file *file = file_of(subject);

	if (or_region && subject->event && subject->event->type == FL_OP_FAULT)
		return fl_place_label(subject->event);
	return file ? file->path : NULL;
}

struct fl_value fl_get_file(struct fl_subject *subject)
{
	return fl_text_value(file_name(subject, subject->for_totals));
}

struct fl_value fl_get_place(struct fl_subject *subject)
{
	const char *name = file_name(subject, true);

	return name ? numbered(subject, name, file_of(subject)) : FL_NO_VALUE;
}

static struct fl_value get_file_number(struct fl_subject *subject)
{
	return file_number(file_of(subject));
}

const struct fl_field fl_file_identity_fields[] = {
	{ "file_number", "FILE NUMBER", FL_TYPE_COUNT, get_file_number },
	{},
};

struct fl_value fl_get_result(struct fl_subject *subject)
{
	return subject->time->open ? FL_NO_VALUE : fl_integer_value(subject->event->result);
}

struct fl_value fl_get_phases(struct fl_subject *subject)
{
	return fl_phases_value(subject, subject->event);
}

struct fl_value fl_get_faults_inside(struct fl_subject *subject)
{
	return fl_number_value(subject->op->faults_inside.count);
}

struct fl_value fl_get_faults_inside_ns(struct fl_subject *subject)
{
	return fl_number_value(subject->op->faults_inside.total_ns);
}

/* A pid that was used twice is two processes. */
static struct fl_identity identify_process(struct fl_subject *subject)
{
	return (struct fl_identity){ subject->origin->process };
}

static struct fl_identity identify_thread(struct fl_subject *subject)
{
	return (struct fl_identity){ subject->origin->process, subject->origin->task->tid };
}

static struct fl_identity identify_cpu(struct fl_subject *subject)
{
	return (struct fl_identity){ (uintptr_t)subject->origin->recording->host,
				     subject->origin->cpu };
}

static struct fl_identity identify_file(struct fl_subject *subject)
{
	const struct fl_file *file = file_of(subject);

	return (struct fl_identity){ (uintptr_t)file_name(subject, true),
				     file ? file->namesake : 0 };
}

static struct fl_identity identify_exe(struct fl_subject *subject)
{
	const struct fl_task *task = subject->origin->task;

	return (struct fl_identity){ (uintptr_t)fl_program_label(task),
				     task->exe ? task->exe->namesake : 0 };
}

static struct fl_identity identify_caller_line(struct fl_subject *subject)
{
	const struct fl_location *caller = caller_of(subject);

	return caller && caller->source ?
		       (struct fl_identity){ (uintptr_t)caller->source, caller->line } :
		       (struct fl_identity){};
}

const struct fl_key fl_common_keys[] = {
	{ "pid", "comm", "pid,ns_pid,cgroup", "pid,comm", identify_process, FL_PICK_MAIN_THREAD },
	{ "tid", "comm", "tid,pid", "tid,comm", identify_thread, FL_PICK_HEAVIEST },
	{ "cpu", NULL, "cpu", "cpu", identify_cpu },
	{ "file", "file", "file_number", "place", identify_file },
	{ "exe", "exe", "exe_number", "program", identify_exe },
	{ "caller", "caller", "caller_module,caller_source,caller_line", "caller_label,caller_at",
	  NULL, FL_PICK_HEAVIEST },
	{ "caller_line", "caller_line", "caller_source", "caller_at", identify_caller_line },
	{},
};
