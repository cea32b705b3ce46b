// SPDX-License-Identifier: GPL-2.0
#include "analysis/fields/events.h"

#include "analysis/latency/labels.h"
#include "model/reason.h"

/* Scripts read `detail`, so the order and the spelling of what it has already must not change. */
#define IN_DETAIL_ONLY (FL_FOR_PEOPLE | FL_FLEETING)

void fl_subject_set_event(struct fl_subject *subject, struct fl_event_subject *room,
			  const struct fl_event *event)
{
	const struct fl_origin origin = { event->recording, event->task, .cpu = event->cpu };

	if (event->type == FL_EVENT_WAIT) {
		room->wait =
			(struct fl_wait){ origin, &event->wait,
					  fl_wait_reason(event->recording->context, &event->wait) };
		fl_subject_set_wait(subject, &room->wait);
	} else if (BIT(event->type) & FL_OP_EVENTS) {
		fl_operation_init(&room->op, origin, &event->op);
		fl_subject_set_op(subject, &room->op);
	} else {
		room->op.origin = origin;
		fl_subject_set_item(subject, &room->op.origin, event);
	}
	subject->item = event;
}

u64 fl_event_duration(const struct fl_event *event)
{
	if (BIT(event->type) & FL_OP_EVENTS)
		return event->op.time.duration_ns;
	if (event->type == FL_EVENT_WAIT)
		return event->wait.time.duration_ns;
	if (event->type == FL_EVENT_ATTEMPT)
		return event->attempt.duration_ns;
	if (event->type == FL_EVENT_CALL_EXIT && event->call.start_ns <= event->time_ns)
		return event->time_ns - event->call.start_ns;
	return FL_UNKNOWN;
}

static const struct fl_event *event_of(const struct fl_subject *subject)
{
	return subject->item;
}

static struct fl_value get_any_retries(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->op.fault.retries ?: FL_UNKNOWN);
}

static struct fl_value get_op_inside(struct fl_subject *subject)
{
	return fl_text_value(fl_inside_name(subject->event->inside));
}

static struct fl_value get_place(struct fl_subject *subject)
{
	return fl_text_value(fl_place_label(subject->event));
}

/* A row without a getter stands for the field of that key in the entity's own table. */
static const struct fl_field fault_fields[] = {
	{ "kind", "kind" },
	{ "mode", "mode" },
	{ "access", "access" },
	{ "address", "address" },
	{ "ip", "ip" },
	{ "any_retries", "retries", FL_TYPE_COUNT, get_any_retries, IN_DETAIL_ONLY },
	{ "inside", "inside", FL_TYPE_TEXT, get_op_inside },
	{ "open", "open" },
	{ "offset", "offset" },
	{ "place", "file", FL_TYPE_TEXT, get_place, IN_DETAIL_ONLY },
	{ "start_ns" },
	{ "retries" },
	{ "region" },
	{ "file" },
	{ "user_stack" },
	{},
};

static struct fl_value get_waker(struct fl_subject *subject)
{
	const struct fl_wait_event *wait = subject->wait->event;

	return fl_text_value(wait->preempted ? NULL : fl_waker_label(wait));
}

static const struct fl_field wait_fields[] = {
	{ "reason", "reason" },
	{ "inside", "inside" },
	{ "open", "open" },
	{ "iowait", "iowait" },
	{ "waker", "waker", FL_TYPE_TEXT, get_waker },
	{ "waker_tid", "waker_tid" },
	{ "stack", "stack" },
	{ "waker_call", "waker_call" },
	{ "start_ns" },
	{ "blocked_ns" },
	{ "runnable_ns" },
	{ "waker_stack" },
	{ "user_stack" },
	{},
};

static struct fl_value get_outcome(struct fl_subject *subject)
{
	return fl_printed_value(subject, "%s",
				fl_format_result(subject->event->result, subject->time->open).text);
}

static struct fl_value get_phase_spans(struct fl_subject *subject)
{
	const struct fl_op_event *op = subject->event;

	subject->text.size = 0;
	for (u32 i = 0; i < op->phase_count; i++)
		fl_buf_printf(&subject->text, "%s%s:%llu", i ? "," : "",
			      fl_phase_name(op->phases[i].phase), op->phases[i].duration_ns);
	return fl_text_value(op->phase_count ? fl_buf_string(&subject->text) : NULL);
}

static const struct fl_field exec_fields[] = {
	{ "outcome", "result", FL_TYPE_TEXT, get_outcome, IN_DETAIL_ONLY },
	{ "phase_spans", "phases", FL_TYPE_TEXT, get_phase_spans, IN_DETAIL_ONLY },
	{ "interpreter", "interpreter" },
	{ "path", "path" },
	{ "start_ns" },
	{ "open" },
	{ "result" },
	{ "phases" },
	{ "user_stack" },
	{},
};

static const struct fl_field op_fields[] = {
	{ "op", "op" },
	{ "result", "result" },
	{ "open", "open" },
	{ "address", "address" },
	{ "length", "length" },
	{ "new_address", "new_address" },
	{ "new_length", "new_length" },
	{ "protection", "protection" },
	{ "advice", "advice" },
	{ "child_tid", "child_tid" },
	{ "vfork", "vfork" },
	{ "thread", "thread" },
	{ "phase_spans", "phases", FL_TYPE_TEXT, get_phase_spans, IN_DETAIL_ONLY },
	{ "offset", "offset" },
	{ "file", "file" },
	{ "start_ns" },
	{ "phases" },
	{ "user_stack" },
	{},
};

static struct fl_value get_major(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->attempt.major);
}

static struct fl_value get_vma_lock(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->attempt.vma_lock);
}

static const struct fl_field attempt_fields[] = {
	{ "major", "major", FL_TYPE_BOOL, get_major },
	{ "vma_lock", "vma-lock", FL_TYPE_BOOL, get_vma_lock },
	{},
};

static struct fl_value get_child_pid(struct fl_subject *subject)
{
	return fl_integer_value(event_of(subject)->fork.pid);
}

static struct fl_value get_child_tid(struct fl_subject *subject)
{
	return fl_integer_value(event_of(subject)->fork.tid);
}

static const struct fl_field fork_fields[] = {
	{ "child_pid", "child_pid", FL_TYPE_INTEGER, get_child_pid },
	{ "child_tid", "child_tid", FL_TYPE_INTEGER, get_child_tid },
	{},
};

static struct fl_value get_status(struct fl_subject *subject)
{
	return fl_number_value((u32)event_of(subject)->exit.status);
}

static struct fl_value get_last(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->exit.last);
}

static const struct fl_field exit_fields[] = {
	{ "status", "status", FL_TYPE_OFFSET, get_status },
	{ "last", "last", FL_TYPE_BOOL, get_last },
	{},
};

static struct fl_value get_renamed_tid(struct fl_subject *subject)
{
	return fl_integer_value(event_of(subject)->rename.tid);
}

static struct fl_value get_new_comm(struct fl_subject *subject)
{
	return fl_text_value(event_of(subject)->rename.comm);
}

static const struct fl_field rename_fields[] = {
	{ "renamed_tid", "tid", FL_TYPE_INTEGER, get_renamed_tid },
	{ "new_comm", "comm", FL_TYPE_TEXT, get_new_comm },
	{},
};

static struct fl_value get_sample_user_stack(struct fl_subject *subject)
{
	const struct fl_event *event = event_of(subject);

	return fl_user_stack_value(subject,
				   fl_name_stack(event->recording, event->sample.user_stack));
}

static struct fl_value get_weight(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->sample.weight);
}

static struct fl_value get_sample_inside(struct fl_subject *subject)
{
	return fl_text_value(fl_inside_name(event_of(subject)->sample.inside));
}

static struct fl_value get_user(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->sample.user);
}

static struct fl_value get_idle(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->sample.idle);
}

static struct fl_value get_sample_stack(struct fl_subject *subject)
{
	return fl_stack_value(subject, &event_of(subject)->sample.stack);
}

static struct fl_value get_sample_address(struct fl_subject *subject)
{
	const struct fl_sample_event *sample = &event_of(subject)->sample;

	return sample->has_address ? fl_number_value(sample->address) : FL_NO_VALUE;
}

static const struct fl_field sample_fields[] = {
	{ "weight", "weight", FL_TYPE_COUNT, get_weight },
	{ "inside", "inside", FL_TYPE_TEXT, get_sample_inside },
	{ "user", "user", FL_TYPE_BOOL, get_user },
	{ "idle", "idle", FL_TYPE_BOOL, get_idle },
	{ "stack", "stack", FL_TYPE_STACK, get_sample_stack },
	{ "user_stack", "user_stack", FL_TYPE_STACK, get_sample_user_stack },
	{ "address", "address", FL_TYPE_ADDRESS, get_sample_address },
	{},
};

static struct fl_value get_function(struct fl_subject *subject)
{
	return fl_text_value(event_of(subject)->call.function->name);
}

static const struct fl_field call_fields[] = {
	{ "function", "function", FL_TYPE_TEXT, get_function },
	{},
};

static struct fl_value get_branch_kind(struct fl_subject *subject)
{
	static const char *const kinds[] = {
		[FL_BRANCH_CALL] = "call",	     [FL_BRANCH_RETURN] = "return",
		[FL_BRANCH_JUMP] = "jump",	     [FL_BRANCH_INT] = "int",
		[FL_BRANCH_SYSCALL] = "syscall",     [FL_BRANCH_SYSRET] = "sysret",
		[FL_BRANCH_INTERRUPT] = "interrupt", [FL_BRANCH_IRET] = "iret",
		[FL_BRANCH_ASYNC] = "async",	     [FL_BRANCH_TX_ABORT] = "tx-abort",
		[FL_BRANCH_VMENTRY] = "vmentry",     [FL_BRANCH_VMEXIT] = "vmexit",
	};
	enum fl_branch_kind kind = event_of(subject)->branch.kind;

	return fl_text_value(kind < ARRAY_SIZE(kinds) ? kinds[kind] : NULL);
}

static struct fl_value frame_value(struct fl_subject *subject, const struct fl_frame *frame)
{
	if (!frame->function)
		return FL_NO_VALUE;
	if (frame->offset == FL_UNKNOWN)
		return fl_text_value(frame->function->name);
	return fl_printed_value(subject, "%s+0x%llx", frame->function->name, frame->offset);
}

static struct fl_value get_trace_start(struct fl_subject *subject)
{
	return fl_number_value(!!(event_of(subject)->branch.flags & FL_TRACE_START));
}

static struct fl_value get_trace_end(struct fl_subject *subject)
{
	return fl_number_value(!!(event_of(subject)->branch.flags & FL_TRACE_END));
}

static struct fl_value get_in_tx(struct fl_subject *subject)
{
	return fl_number_value(!!(event_of(subject)->branch.flags & FL_IN_TX));
}

static struct fl_value get_from_ip(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->branch.from.address);
}

static struct fl_value get_to_ip(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->branch.to.address);
}

static struct fl_value get_from(struct fl_subject *subject)
{
	return frame_value(subject, &event_of(subject)->branch.from);
}

static struct fl_value get_to(struct fl_subject *subject)
{
	return frame_value(subject, &event_of(subject)->branch.to);
}

static const struct fl_field branch_fields[] = {
	{ "kind", "kind", FL_TYPE_TEXT, get_branch_kind },
	{ "trace_start", "trace-start", FL_TYPE_BOOL, get_trace_start },
	{ "trace_end", "trace-end", FL_TYPE_BOOL, get_trace_end },
	{ "in_tx", "in-tx", FL_TYPE_BOOL, get_in_tx },
	{ "from_ip", "from_ip", FL_TYPE_ADDRESS, get_from_ip },
	{ "to_ip", "to_ip", FL_TYPE_ADDRESS, get_to_ip },
	{ "from", "from", FL_TYPE_TEXT, get_from, FL_FLEETING },
	{ "to", "to", FL_TYPE_TEXT, get_to, FL_FLEETING },
	{},
};

static struct fl_value get_message(struct fl_subject *subject)
{
	return fl_text_value(event_of(subject)->gap.message);
}

static const struct fl_field gap_fields[] = {
	{ "message", "message", FL_TYPE_TEXT, get_message },
	{},
};

static struct fl_value get_count(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->lost.count);
}

static const struct fl_field lost_fields[] = {
	{ "count", "count", FL_TYPE_COUNT, get_count },
	{},
};

static struct fl_value get_name(struct fl_subject *subject)
{
	return fl_text_value(event_of(subject)->mark.name);
}

static const struct fl_field mark_fields[] = {
	{ "name", "name", FL_TYPE_TEXT, get_name },
	{},
};

static struct fl_value get_fill_file(struct fl_subject *subject)
{
	const struct fl_file *file = event_of(subject)->fill.file;

	return fl_text_value(file ? file->path : NULL);
}

static struct fl_value get_fill_offset(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->fill.offset);
}

static struct fl_value get_fill_length(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->fill.length);
}

static struct fl_value get_in_fault(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->fill.in_fault);
}

static struct fl_value get_refault(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->fill.refault);
}

static const struct fl_field fill_fields[] = {
	{ "offset", "offset", FL_TYPE_OFFSET, get_fill_offset },
	{ "length", "length", FL_TYPE_SIZE, get_fill_length },
	{ "in_fault", "in_fault", FL_TYPE_BOOL, get_in_fault },
	{ "refault", "refault", FL_TYPE_BOOL, get_refault },
	{ "file", "file", FL_TYPE_TEXT, get_fill_file },
	{},
};

static struct fl_value get_cpu_time(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->cpu_time.total_ns);
}

static struct fl_value get_io_wait(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->cpu_time.io_wait_ns);
}

static struct fl_value get_reading(struct fl_subject *subject)
{
	static const char *const names[] = {
		[FL_READING_OTHER] = "other", [FL_READING_FIRST] = "first",
		[FL_READING_ENTRY] = "entry", [FL_READING_AFTER_ENTRY] = "after-entry",
		[FL_READING_LAST] = "last",
	};

	return fl_text_value(names[event_of(subject)->cpu_time.reading]);
}

static const struct fl_field cpu_time_fields[] = {
	{ "total_ns", "total_ns", FL_TYPE_DURATION, get_cpu_time },
	{ "io_wait_ns", "io_wait_ns", FL_TYPE_DURATION, get_io_wait },
	{ "reading", "reading", FL_TYPE_TEXT, get_reading },
	{},
};

static struct fl_value get_has_loader(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->program.has_loader);
}

static struct fl_value get_argv_cut(struct fl_subject *subject)
{
	return fl_number_value(event_of(subject)->program.argv_cut);
}

static struct fl_value get_argv(struct fl_subject *subject)
{
	const struct fl_program_event *program = &event_of(subject)->program;

	return fl_argv_value(subject, program->argv, program->argv_size);
}

static const struct fl_field program_fields[] = {
	{ "has_loader", "has_loader", FL_TYPE_BOOL, get_has_loader },
	{ "argv_cut", "argv_cut", FL_TYPE_BOOL, get_argv_cut },
	{ "argv", "argv", FL_TYPE_WORDS, get_argv, FL_FLEETING },
	{},
};

static const struct {
	const struct fl_field *fields; /* or NULL */
	const struct fl_entity *entity;
} by_type[FL_EVENT_TYPE_COUNT] = {
	[FL_EVENT_FAULT] = { fault_fields, &fl_fault_entity },
	[FL_EVENT_ATTEMPT] = { attempt_fields },
	[FL_EVENT_WAIT] = { wait_fields, &fl_wait_entity },
	[FL_EVENT_EXEC] = { exec_fields, &fl_exec_entity },
	[FL_EVENT_FORK] = { fork_fields },
	[FL_EVENT_EXIT] = { exit_fields },
	[FL_EVENT_RENAME] = { rename_fields },
	[FL_EVENT_SAMPLE] = { sample_fields },
	[FL_EVENT_CALL_ENTER] = { call_fields },
	[FL_EVENT_CALL_EXIT] = { call_fields },
	[FL_EVENT_BRANCH] = { branch_fields },
	[FL_EVENT_GAP] = { gap_fields },
	[FL_EVENT_LOST] = { lost_fields },
	[FL_EVENT_OP] = { op_fields, &fl_op_entity },
	[FL_EVENT_MARK] = { mark_fields },
	[FL_EVENT_FILL] = { fill_fields },
	[FL_EVENT_CPU_TIME] = { cpu_time_fields },
	[FL_EVENT_PROGRAM] = { program_fields },
};

struct fl_field *fl_event_fields(enum fl_event_type type)
{
	FL_VEC(struct fl_field) fields = {};

	for (const struct fl_field *row = by_type[type].fields; row && row->key; row++) {
		struct fl_field *field = fl_vec_push(&fields);

		*field = row->get ? *row : *fl_field_find(by_type[type].entity, row->key);
		field->heading = row->heading;
	}
	fl_vec_push(&fields);
	return fields.items;
}
