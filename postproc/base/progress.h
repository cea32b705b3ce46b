/* SPDX-License-Identifier: GPL-2.0 */
/* A status line on standard error, shown only on a terminal and only for long work. */
#ifndef FL_BASE_PROGRESS_H
#define FL_BASE_PROGRESS_H

#include "base/types.h"

/* CLOCK_MONOTONIC. */
u64 fl_now_ns(void);

/* Replace the line. Nothing shows in the first half second, nor more than five times a second. */
void fl_progress(const char *fmt, ...) FL_PRINTF(1, 2);
/* Erase the line. Call this before printing results. */
void fl_progress_clear(void);

#endif
