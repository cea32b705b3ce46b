// SPDX-License-Identifier: GPL-2.0
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/progress.h"
#include "base/text.h"

static bool warnings_muted;

enum fl_status fl_fail(struct fl_error *err, enum fl_status status, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(err->text, sizeof(err->text), fmt, args);
	va_end(args);
	return status;
}

enum fl_status fl_fail_errno(struct fl_error *err, const char *fmt, ...)
{
	const char *cause = strerror(errno);
	char what[sizeof(err->text) - 128];
	va_list args;

	va_start(args, fmt);
	vsnprintf(what, sizeof(what), fmt, args);
	va_end(args);
	return fl_fail(err, FL_E_SYSTEM, "%s: %s", what, cause);
}

static FL_PRINTF(2, 0) void print_line(const char *prefix, const char *fmt, va_list args)
{
	struct fl_buf line = {};
	char text[2048];

	vsnprintf(text, sizeof(text), fmt, args);
	fl_text_visible(&line, text, strlen(text));
	fl_progress_clear();
	fprintf(stderr, "faultline: %s%s\n", prefix, fl_buf_string(&line));
	fl_buf_deinit(&line);
}

void fl_message(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	print_line("", fmt, args);
	va_end(args);
}

void fl_warn(const char *fmt, ...)
{
	va_list args;

	if (warnings_muted)
		return;
	va_start(args, fmt);
	print_line("warning: ", fmt, args);
	va_end(args);
}

void fl_notice(const char *fmt, ...)
{
	va_list args;

	if (warnings_muted)
		return;
	va_start(args, fmt);
	print_line("", fmt, args);
	va_end(args);
}

bool fl_mute_warnings(bool mute)
{
	bool previous = warnings_muted;

	warnings_muted = mute;
	return previous;
}
