// SPDX-License-Identifier: GPL-2.0
#include "cli/messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

#define FIRST_DELAY_NS (FL_NS_PER_SEC / 2)
#define INTERVAL_NS (FL_NS_PER_SEC / 5)
/* A line that wrapped could not be erased. */
#define MAX_PROGRESS_WIDTH 79

/* The state of standard error, of which a process has one. */
static u64 next_progress_ns;
static bool progress_is_showing;

static void print_visibly(const char *before, const char *text, size_t size, const char *after)
{
	struct fl_buf line = {};

	fl_text_visible(&line, text, size);
	fprintf(stderr, "%s%s%s", before, fl_buf_string(&line), after);
	fl_buf_deinit(&line);
}

static void erase_progress(void)
{
	if (progress_is_showing)
		fputs("\r\033[K", stderr);
	progress_is_showing = false;
}

static void show_progress(struct fl_context *context, const char *text)
{
	u64 now = fl_now_ns();

	if (!text) {
		erase_progress();
		return;
	}
	if (!next_progress_ns)
		next_progress_ns = now + FIRST_DELAY_NS;
	if (now < next_progress_ns)
		return;
	next_progress_ns = now + INTERVAL_NS;
	/* The cursor goes back to the margin, so that other output overwrites the line. */
	print_visibly("\r", text, strnlen(text, MAX_PROGRESS_WIDTH), "\033[K\r");
	progress_is_showing = true;
}

static void print_report(struct fl_context *context, enum fl_severity severity, const char *text)
{
	erase_progress();
	print_visibly(severity == FL_WARNING ? "faultline: warning: " : "faultline: ", text,
		      strlen(text), "\n");
}

void fl_message(const char *fmt, ...)
{
	char text[2048];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	print_report(NULL, FL_NOTICE, text);
}

void fl_messages_attach(struct fl_context *context)
{
	context->report = print_report;
	context->progress = isatty(STDERR_FILENO) ? show_progress : NULL;
}

void fl_messages_make_way(struct fl_context *context)
{
	if (!isatty(STDOUT_FILENO))
		return;
	erase_progress();
	context->progress = NULL;
}
