// SPDX-License-Identifier: GPL-2.0
/* The fields of a wait. docs/waits.md describes them. */
#include "analysis/fields/common.h"
#include "analysis/fields/totals.h"
#include "analysis/latency/labels.h"

static struct fl_value get_reason(struct fl_subject *subject)
{
	return fl_text_value(subject->wait->reason);
}

static struct fl_value get_inside(struct fl_subject *subject)
{
	const char *name = fl_inside_name(subject->wait->event->inside);

	return fl_text_value(name || !subject->event ? name : fl_op_name(subject->event->type));
}

static struct fl_value get_waker_pid(struct fl_subject *subject)
{
	return fl_id_value(subject->wait->event->waker_pid);
}

static struct fl_value get_waker_tid(struct fl_subject *subject)
{
	const struct fl_wait_event *wait = subject->wait->event;

	/* The task that an interrupt happened to land on had no part in the waking. */
	if (subject->for_totals && wait->woken_by_interrupt)
		return FL_NO_VALUE;
	return fl_id_value(wait->waker_tid);
}

static struct fl_value get_waker_comm(struct fl_subject *subject)
{
	return fl_text_value(subject->wait->event->waker_comm);
}

static struct fl_value get_woken_by_interrupt(struct fl_subject *subject)
{
	return fl_number_value(subject->wait->event->woken_by_interrupt);
}

static struct fl_value get_waker(struct fl_subject *subject)
{
	return fl_text_value(fl_waker_label(subject->wait->event));
}

static struct fl_value get_iowait(struct fl_subject *subject)
{
	return fl_number_value(subject->wait->event->iowait);
}

static struct fl_value get_kind(struct fl_subject *subject)
{
	const struct fl_op_event *op = subject->event;

	return fl_text_value(op && op->type == FL_OP_FAULT ? fl_kind_name(op->fault.kind) : NULL);
}

static struct fl_value get_stack(struct fl_subject *subject)
{
	return fl_stack_value(subject, &subject->wait->event->stack);
}

static struct fl_value get_waker_call(struct fl_subject *subject)
{
	return fl_text_value(subject->wait->event->waker_call);
}

static struct fl_value get_waker_stack(struct fl_subject *subject)
{
	const struct fl_stack *stack = &subject->wait->event->waker_stack;

	return stack->depth ? fl_stack_value(subject, stack) : FL_NO_VALUE;
}

static const struct fl_field wait_fields[] = {
	{ "reason", "WAIT", FL_TYPE_TEXT, get_reason, FL_SHOWN | FL_LONG },
	{ "inside", "INSIDE", FL_TYPE_TEXT, get_inside, FL_SHOWN_IF_ROOM },
	{ "waker_pid", "WAKER PID", FL_TYPE_INTEGER, get_waker_pid },
	{ "waker_tid", "TID", FL_TYPE_INTEGER, get_waker_tid },
	{ "waker_comm", "WAKER COMM", FL_TYPE_TEXT, get_waker_comm },
	{ "woken_by_interrupt", "INTERRUPT", FL_TYPE_BOOL, get_woken_by_interrupt },
	{ "iowait", "IOWAIT", FL_TYPE_BOOL, get_iowait },
	{ "kind", "KIND", FL_TYPE_TEXT, get_kind },
	{ "file", "FILE", FL_TYPE_TEXT, fl_get_file, FL_LONG },
	{ "stack", "STACK", FL_TYPE_STACK, get_stack, FL_LONG },
	{ "waker", "WAKER", FL_TYPE_TEXT, get_waker, FL_SHOWN },
	{ "waker_call", "WAKER IN", FL_TYPE_TEXT, get_waker_call,
	  FL_FLEETING | FL_SHOWN_IF_ROOM | FL_SPARSE },
	{ "waker_stack", "WAKER'S STACK", FL_TYPE_STACK, get_waker_stack, FL_LONG },
	{ "place", "FILE", FL_TYPE_TEXT, fl_get_place,
	  FL_FOR_PEOPLE | FL_FLEETING | FL_SHOWN_IF_ROOM | FL_LONG },
	{},
};

static struct fl_identity identify_waker(struct fl_subject *subject)
{
	struct fl_value tid = get_waker_tid(subject);

	return (struct fl_identity){ get_waker(subject).number,
				     tid.known ? tid.number : FL_UNKNOWN };
}

static struct fl_identity identify_stack(struct fl_subject *subject)
{
	const struct fl_stack *stack = &subject->wait->event->stack;
	struct fl_context *context = subject->origin->recording->context;

	subject->text.size = 0;
	for (u32 i = 0; i < stack->depth; i++)
		fl_buf_printf(&subject->text, "%x ", stack->frames[i].function->id);
	return (struct fl_identity){ (uintptr_t)subject->wait->reason,
				     (uintptr_t)fl_intern(context, fl_buf_string(&subject->text)) };
}

static const struct fl_key keys[] = {
	{ "stack", "reason", "stack", "reason,stack", identify_stack },
	{ "waker", "waker", "waker_tid,waker_call", "waker_tid,waker,waker_call", identify_waker,
	  FL_PICK_HEAVIEST },
	{},
};

const struct fl_entity fl_wait_entity = {
	.plural = "waits",
	.fields = (const struct fl_field *const[]){ fl_input_fields, fl_time_fields,
						    fl_thread_fields, wait_fields, fl_exe_fields,
						    fl_scope_fields, fl_file_identity_fields,
						    fl_caller_fields, NULL },
	.keys = (const struct fl_key *const[]){ keys, fl_common_keys, NULL },
	.totals = fl_wait_totals,
};
