// SPDX-License-Identifier: GPL-2.0
#include "event/names.h"

const struct fl_function *fl_function_get(struct fl_context *context, const char *name,
					  const char *module, u32 flags)
{
	/* The top byte of a user-space address is free. */
	u64 qualifier = (uintptr_t)module | (u64)flags << 56;
	struct fl_function *function = fl_map_get(&context->functions, (uintptr_t)name, qualifier);

	if (!function) {
		function = fl_arena_alloc(&context->storage, sizeof(*function));
		*function = (struct fl_function){ name, module, flags, context->functions.count };
		fl_map_put(&context->functions, (uintptr_t)name, qualifier, function);
	}
	return function;
}

bool fl_same_functions(const struct fl_stack *a, const struct fl_stack *b)
{
	if (a->depth != b->depth)
		return false;
	for (u32 i = 0; i < a->depth; i++)
		if (a->frames[i].function != b->frames[i].function)
			return false;
	return true;
}
