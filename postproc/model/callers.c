// SPDX-License-Identifier: GPL-2.0
#include "model/callers.h"

static const struct fl_location *caller_in(const struct fl_operation *op,
					   const struct fl_user_stack *stack)
{
	if (!stack)
		return NULL;
	return (stack->names ?: fl_name_stack(op->origin.recording, stack))->caller;
}

const struct fl_location *fl_exact_caller(const struct fl_operation *op)
{
	return caller_in(op, op->event->user_stack ?: op->site);
}

const struct fl_location *fl_charged_caller(const struct fl_operation *op)
{
	return fl_exact_caller(op) ?: caller_in(op, op->charged_stack);
}

const struct fl_location *fl_exact_dropper(const struct fl_operation *op)
{
	return op->drop ? caller_in(op, op->drop->user_stack) : NULL;
}

const struct fl_location *fl_charged_dropper(const struct fl_operation *op)
{
	return op->drop ? caller_in(op, op->drop->charged_stack) : NULL;
}
