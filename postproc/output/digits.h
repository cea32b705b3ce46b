/* SPDX-License-Identifier: GPL-2.0 */
/* Integers as text. printf() would be most of the cost of listing millions of rows. */
#ifndef FL_OUTPUT_DIGITS_H
#define FL_OUTPUT_DIGITS_H

#include "base/buf.h"

static inline void fl_add_digits(struct fl_buf *out, u64 value, unsigned int base)
{
	char digits[20];
	size_t first = sizeof(digits);

	do {
		digits[--first] = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	fl_buf_add(out, digits + first, sizeof(digits) - first);
}

static inline void fl_add_signed(struct fl_buf *out, s64 value)
{
	if (value < 0)
		fl_buf_add_byte(out, '-');
	fl_add_digits(out, value < 0 ? -(u64)value : (u64)value, 10);
}

static inline void fl_add_hex(struct fl_buf *out, u64 value)
{
	fl_buf_add_string(out, "0x");
	fl_add_digits(out, value, 16);
}

#endif
