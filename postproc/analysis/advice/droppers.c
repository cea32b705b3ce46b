// SPDX-License-Identifier: GPL-2.0
#include "analysis/advice/droppers.h"

#include <fnmatch.h>

static bool matches(const char *pattern, const char *name)
{
	return name && !fnmatch(pattern, name, FNM_EXTMATCH);
}

static bool is_call_itself(const struct fl_function *function)
{
	return matches(
		"*(_|GI|libc)@(munmap|madvise|posix_madvise|mremap|mmap|mmap64|brk|sbrk|syscall)",
		function->name);
}

static bool is_jemalloc(const struct fl_function *function)
{
	return matches("*/libjemalloc*", function->module) ||
	       matches("?(_r)je?(m)_*", function->name);
}

/* Distributions strip the C library, so that its inner functions have no names. */
static bool is_glibc_malloc(const struct fl_function *function)
{
	if (function->flags & FL_FUNCTION_UNKNOWN)
		return matches("*/libc@(.so.6|-2.*)", function->module);
	return matches(
		"*(_|GI|libc)@(free|cfree|realloc|int_free*|systrim*|heap_trim*|munmap_chunk|default_morecore|glibc_morecore)",
		function->name);
}

/* These also give memory back from inside the C library. */
static bool is_other_library_work(const struct fl_function *function)
{
	return matches("*(_|GI|libc)@(malloc_trim|pthread_*|nptl_*|dl*)", function->name);
}

/* A caller that has no symbol is named for its file, and is no longer the frame itself. */
static bool is_caller(const struct fl_named_stack *stack, const struct fl_location *location)
{
	const struct fl_function *function = location->frame.function;

	return location == stack->caller ||
	       (stack->caller && function->flags & FL_FUNCTION_UNKNOWN &&
		function->module == stack->caller->frame.function->module &&
		!is_glibc_malloc(function));
}

enum fl_pattern fl_pattern_of_drop(struct fl_recording *recording, const struct fl_drop *drop)
{
	const struct fl_named_stack *stack = fl_name_stack(recording, drop->charged_stack);
	bool direct = true, by_malloc = false;
	u32 i;

	if (!stack)
		return FL_PATTERN_COUNT;
	for (i = 0; i < stack->depth && !is_caller(stack, &stack->frames[i]); i++) {
		const struct fl_function *function = stack->frames[i].frame.function;

		if (is_jemalloc(function))
			return FL_PATTERN_JEMALLOC;
		if (is_other_library_work(function))
			return FL_PATTERN_COUNT;
		direct &= is_call_itself(function);
		by_malloc |= is_glibc_malloc(function);
	}
	/* With none of the program's code on the stack, it is a thread giving up its stack. */
	if (i == stack->depth)
		return FL_PATTERN_COUNT;
	if (direct)
		return drop->type == FL_OP_MADVISE ? FL_PATTERN_OWN_MADVISE : FL_PATTERN_OWN_UNMAP;
	if (!by_malloc)
		return FL_PATTERN_COUNT;
	return drop->type == FL_OP_BRK || drop->type == FL_OP_MADVISE ? FL_PATTERN_MALLOC_TRIM :
									FL_PATTERN_MALLOC_UNMAP;
}
