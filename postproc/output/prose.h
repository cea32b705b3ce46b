/* SPDX-License-Identifier: GPL-2.0 */
/* Lines of text for people, which can hold names from a trace. */
#ifndef FL_OUTPUT_PROSE_H
#define FL_OUTPUT_PROSE_H

#include "base/text.h"
#include "output/terminal.h"

#define FL_LABEL_WIDTH 9

/* Print one line, and a newline. Control characters in it are made visible. */
void fl_print_line(FILE *out, enum fl_style style, const char *fmt, ...) FL_PRINTF(3, 4);

/*
 * The same after @label, which is padded so that items line up. On a terminal, text that is too
 * long goes on below, broken at a space. With NULL for @label it starts at the margin.
 */
void fl_print_item(FILE *out, enum fl_style style, const char *label, const char *fmt, ...)
	FL_PRINTF(4, 5);

/* "31%", or below 10% "4.2%". Only the whole is 100%. */
struct fl_short_text fl_format_share(u64 part, u64 whole);

/* The ending of a noun of which there are @count. */
static inline const char *fl_plural(u64 count)
{
	return count == 1 ? "" : "s";
}

/* Append "80% on CPU, 20% blocked (1.20 ms)", with only the parts that are not zero. */
void fl_add_time_split(struct fl_buf *out, u64 cpu_ns, u64 blocked_ns, u64 runnable_ns);

#endif
