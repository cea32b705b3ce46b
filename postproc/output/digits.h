/* SPDX-License-Identifier: GPL-2.0 */
/* Integers as text. printf() would be most of the cost of listing millions of rows. */
#ifndef FL_OUTPUT_DIGITS_H
#define FL_OUTPUT_DIGITS_H

#include "base/buf.h"

/* How CSV and JSON write a percentage. */
#define FL_PERCENT_FORMAT "%.6g"

/* Each fl_put function needs this much room at @at, and returns the end of what it wrote. */
#define FL_NUMBER_ROOM 24

static inline unsigned int fl_decimal_digits(u64 value)
{
	static const u64 powers[] = { 0,
				      10,
				      100,
				      1000,
				      10000,
				      100000,
				      1000000,
				      10000000,
				      100000000,
				      1000000000,
				      10000000000,
				      100000000000,
				      1000000000000,
				      10000000000000,
				      100000000000000,
				      1000000000000000,
				      10000000000000000,
				      100000000000000000,
				      1000000000000000000,
				      10000000000000000000U };
	/* 1233 / 4096 is log10(2), so this is the answer or one less. */
	unsigned int digits = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return digits + (value >= powers[digits]);
}

static inline u8 *fl_put_decimal(u8 *at, u64 value)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";
	u8 *end;

	if (value < 10) {
		*at = '0' + value;
		return at + 1;
	}
	end = at + fl_decimal_digits(value);
	for (at = end; value >= 10; value /= 100)
		memcpy(at -= 2, pairs + value % 100 * 2, 2);
	if (value)
		at[-1] = '0' + value;
	return end;
}

static inline u8 *fl_put_signed(u8 *at, s64 value)
{
	if (value < 0)
		*at++ = '-';
	return fl_put_decimal(at, value < 0 ? -(u64)value : (u64)value);
}

static inline u8 *fl_put_hex(u8 *at, u64 value)
{
	u8 *end = at + 2 + (67 - __builtin_clzll(value | 1)) / 4;

	at[0] = '0';
	at[1] = 'x';
	at = end;
	do
		*--at = "0123456789abcdef"[value % 16];
	while (value /= 16);
	return end;
}

static inline void fl_add_decimal(struct fl_buf *out, u64 value)
{
	u8 *end = fl_put_decimal(fl_buf_reserve(out, FL_NUMBER_ROOM), value);

	out->size = end - out->data;
}

static inline void fl_add_signed(struct fl_buf *out, s64 value)
{
	u8 *end = fl_put_signed(fl_buf_reserve(out, FL_NUMBER_ROOM), value);

	out->size = end - out->data;
}

static inline void fl_add_hex(struct fl_buf *out, u64 value)
{
	u8 *end = fl_put_hex(fl_buf_reserve(out, FL_NUMBER_ROOM), value);

	out->size = end - out->data;
}

#endif
