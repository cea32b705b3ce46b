// SPDX-License-Identifier: GPL-2.0
#include "record/notes.h"

#include <stdarg.h>
#include <stdio.h>

#include "dump/info.h"

static FL_PRINTF(3, 0) void add(struct fl_buf *notes, const char *value, const char *fmt,
				va_list args)
{
	char name[2 * FL_PATH_MAX];

	vsnprintf(name, sizeof(name), fmt, args);
	fl_note_add(notes, name, value);
}

void fl_note_text(struct fl_buf *notes, const char *value, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	if (value)
		add(notes, value, fmt, args);
	va_end(args);
}

void fl_note_number(struct fl_buf *notes, u64 value, const char *fmt, ...)
{
	char digits[24];
	va_list args;

	snprintf(digits, sizeof(digits), "%llu", value);
	va_start(args, fmt);
	if (value != FL_UNKNOWN)
		add(notes, digits, fmt, args);
	va_end(args);
}
