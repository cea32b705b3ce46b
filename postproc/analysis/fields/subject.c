// SPDX-License-Identifier: GPL-2.0
#include "analysis/fields/subject.h"

#include <stdarg.h>
#include <stdio.h>

void fl_subject_set_item(struct fl_subject *subject, const struct fl_origin *origin,
			 const void *item)
{
	subject->origin = origin;
	subject->item = item;
	subject->time = NULL;
	subject->event = NULL;
	subject->op = NULL;
	subject->wait = NULL;
	subject->estimated = false;
}

void fl_subject_set_wait(struct fl_subject *subject, const struct fl_wait *wait)
{
	fl_subject_set_item(subject, &wait->origin, NULL);
	subject->time = &wait->event->time;
	subject->event = wait->op;
	subject->wait = wait;
}

void fl_subject_deinit(struct fl_subject *subject)
{
	fl_sites_deinit(&subject->sites);
	fl_vec_deinit(&subject->names);
	fl_buf_deinit(&subject->text);
}

struct fl_value fl_printed_value(struct fl_subject *subject, const char *fmt, ...)
{
	va_list args, again;
	size_t size;
	char *text;

	va_start(args, fmt);
	va_copy(again, args);
	size = (size_t)vsnprintf(NULL, 0, fmt, args) + 1;
	subject->text.size = 0;
	text = (char *)fl_buf_reserve(&subject->text, size);
	vsnprintf(text, size, fmt, again);
	va_end(again);
	va_end(args);
	return fl_text_value(text);
}

struct fl_value fl_stack_value(struct fl_subject *subject, const struct fl_stack *stack)
{
	fl_vec_reserve(&subject->names, stack->depth);
	for (u32 i = 0; i < stack->depth; i++)
		subject->names.items[i] = stack->frames[i].function->name;
	return fl_names_value(subject->names.items, stack->depth);
}

/* "dash+0xd570" for code without a symbol, as the offset alone would say nothing. */
static const char *user_function_name(struct fl_context *context,
				      const struct fl_function *function)
{
	static const char purpose;
	const char **name;

	if (!(function->flags & FL_FUNCTION_UNKNOWN) || !function->module)
		return function->name;
	name = fl_cached(context, &purpose, function->id, sizeof(*name));
	if (!*name) {
		char *text = fl_asprintf("%s+%s", basename(function->module), function->name);

		*name = fl_intern(context, text);
		free(text);
	}
	return *name;
}

struct fl_value fl_user_stack_value(struct fl_subject *subject, const struct fl_named_stack *stack)
{
	if (!stack)
		return FL_NO_VALUE;
	fl_vec_reserve(&subject->names, stack->depth);
	for (u32 i = 0; i < stack->depth; i++)
		subject->names.items[i] = user_function_name(subject->origin->recording->context,
							     stack->frames[i].frame.function);
	return fl_names_value(subject->names.items, stack->depth);
}

struct fl_value fl_argv_value(struct fl_subject *subject, const char *argv, size_t size)
{
	if (!argv)
		return FL_NO_VALUE;
	subject->names.count = 0;
	for (const char *word = argv; word < argv + size; word += strlen(word) + 1)
		*fl_vec_push(&subject->names) = word;
	return fl_names_value(subject->names.items, subject->names.count);
}

u32 fl_phase_totals(const struct fl_op_event *op, u64 ns[FL_PHASE_COUNT])
{
	u32 reached = 0;

	memset(ns, 0, FL_PHASE_COUNT * sizeof(*ns));
	for (u32 i = 0; i < op->phase_count; i++) {
		ns[op->phases[i].phase] += op->phases[i].duration_ns;
		reached |= BIT(op->phases[i].phase);
	}
	return reached;
}

struct fl_value fl_phases_value(struct fl_subject *subject, const struct fl_op_event *op)
{
	return (struct fl_value){ .phase_ns = subject->phase_ns,
				  .reached = fl_phase_totals(op, subject->phase_ns),
				  .known = op->phase_count || op->type == FL_OP_EXEC };
}
