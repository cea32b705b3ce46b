// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__((weak)) void fl_out_of_memory(void)
{
	abort();
}

static void *checked(void *memory)
{
	if (!memory)
		fl_out_of_memory();
	return memory;
}

void *fl_malloc(size_t size)
{
	return checked(malloc(size ?: 1));
}

void *fl_calloc(size_t count, size_t size)
{
	return checked(calloc(count ?: 1, size ?: 1));
}

void *fl_realloc(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count ?: 1, size ?: 1));
}

char *fl_strdup(const char *text)
{
	return checked(strdup(text));
}

char *fl_asprintf(const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	if (vasprintf(&text, fmt, args) < 0)
		text = NULL;
	va_end(args);
	return checked(text);
}

void *fl_vec_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
	*capacity = FL_MAX(wanted, *capacity * 2 + 8);
	return fl_realloc(items, *capacity, size);
}
