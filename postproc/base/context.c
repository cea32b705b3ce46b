// SPDX-License-Identifier: GPL-2.0
#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>

#define MAX_LINE 2048

void fl_context_deinit(struct fl_context *context)
{
	fl_map_deinit(&context->strings);
	fl_map_deinit(&context->functions);
	fl_map_deinit(&context->cache);
	fl_map_deinit(&context->reported);
	fl_arena_deinit(&context->storage);
}

const char *fl_intern_bytes(struct fl_context *context, const char *text, size_t size)
{
	/* Two strings with one hash and length take consecutive keys. */
	for (u64 hash = fl_hash_bytes(text, size);; hash++) {
		char *known = fl_map_get(&context->strings, hash, size);

		if (!known) {
			known = fl_arena_copy(&context->storage, text, size);
			fl_map_put(&context->strings, hash, size, known);
			return known;
		}
		if (!size || !memcmp(known, text, size))
			return known;
	}
}

void *fl_cached(struct fl_context *context, const void *purpose, u64 key, size_t size)
{
	void *room = fl_map_get(&context->cache, (uintptr_t)purpose, key);

	if (!room) {
		room = fl_arena_alloc(&context->storage, size);
		fl_map_put(&context->cache, (uintptr_t)purpose, key, room);
	}
	return room;
}

static FL_PRINTF(3, 0) void report_once(struct fl_context *context, enum fl_severity severity,
					const char *fmt, va_list args)
{
	char text[MAX_LINE];
	size_t size;
	u64 hash;

	if (!context->report)
		return;
	vsnprintf(text, sizeof(text), fmt, args);
	size = strlen(text);
	hash = fl_hash_bytes(text, size);
	if (fl_map_get(&context->reported, hash, size))
		return;
	fl_map_put(&context->reported, hash, size, context);
	context->report(context, severity, text);
}

void fl_warn(struct fl_context *context, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	report_once(context, FL_WARNING, fmt, args);
	va_end(args);
}

void fl_notice(struct fl_context *context, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	report_once(context, FL_NOTICE, fmt, args);
	va_end(args);
}

void fl_progress(struct fl_context *context, const char *fmt, ...)
{
	char text[MAX_LINE];
	va_list args;

	if (!context->progress)
		return;
	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	context->progress(context, text);
}

void fl_progress_clear(struct fl_context *context)
{
	if (context->progress)
		context->progress(context, NULL);
}
