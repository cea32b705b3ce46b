// SPDX-License-Identifier: GPL-2.0
#include "base/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

#define FIRST_DELAY_NS (FL_NS_PER_SEC / 2)
#define INTERVAL_NS (FL_NS_PER_SEC / 5)
/* A line that wrapped could not be erased. */
#define MAX_WIDTH 79

static u64 next_update_ns;
static bool showing;

u64 fl_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * FL_NS_PER_SEC + now.tv_nsec;
}

void fl_progress(const char *fmt, ...)
{
	struct fl_buf line = {};
	char text[MAX_WIDTH + 1];
	u64 now = fl_now_ns();
	va_list args;

	if (!next_update_ns)
		next_update_ns = isatty(STDERR_FILENO) ? now + FIRST_DELAY_NS : ~0ULL;
	if (now < next_update_ns)
		return;
	next_update_ns = now + INTERVAL_NS;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	fl_text_visible(&line, text, strlen(text));
	/* The cursor goes back to the margin, so that other output overwrites the line. */
	fprintf(stderr, "\r%s\033[K\r", fl_buf_string(&line));
	fl_buf_deinit(&line);
	showing = true;
}

void fl_progress_clear(void)
{
	if (showing)
		fputs("\r\033[K", stderr);
	showing = false;
}
