/* SPDX-License-Identifier: GPL-2.0 */
/* Names in a trace are arbitrary bytes. These turn them, and quantities, into text. */
#ifndef FL_BASE_TEXT_H
#define FL_BASE_TEXT_H

#include "base/buf.h"

/* The length of the UTF-8 character at @text, or 0 if it is not a valid one. */
size_t fl_utf8_decode(const char *text, size_t size, u32 *codepoint);

/*
 * Append @text as valid UTF-8 that can do nothing to a terminal or an XML parser: stray bytes,
 * control characters and bidirectional overrides become the visible \xNN, \n, \r or \t.
 */
void fl_text_visible(struct fl_buf *out, const char *text, size_t size);

/* Append @text as valid UTF-8, with only the stray bytes changed, to \xNN. */
void fl_text_utf8(struct fl_buf *out, const char *text, size_t size);

/* Returned by value, so that several can be arguments of one printf(). */
struct fl_short_text {
	char text[32];
};

/* "850 ns", "1.23 us", "45.6 ms", "2.50 s", or "-" for FL_UNKNOWN. */
struct fl_short_text fl_format_duration(u64 ns);
/* "512 B", "1.50 KiB", "23.4 MiB". */
struct fl_short_text fl_format_size(u64 bytes);
/* "1,234,567". */
struct fl_short_text fl_format_count(u64 count);

#endif
