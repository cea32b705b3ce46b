/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Bounds-checked reading of untrusted little-endian bytes. A read that does not fit returns
 * false or NULL and leaves the position alone.
 */
#ifndef FL_BASE_CURSOR_H
#define FL_BASE_CURSOR_H

#include <string.h>

#include "base/error.h"

struct fl_cursor {
	const u8 *start;
	const u8 *next;
	const u8 *end;
	const u8 *last; /* where the latest read began: the place that a complaint names */
	const char *name; /* of the file */
	u64 origin; /* the file offset of @start */
};

static inline struct fl_cursor fl_cursor_over(const void *bytes, size_t size, const char *name,
					      u64 origin)
{
	const u8 *start = bytes;

	return (struct fl_cursor){ start, start, size ? start + size : start, start, name, origin };
}

static inline size_t fl_cursor_left(const struct fl_cursor *cur)
{
	return cur->end - cur->next;
}

static inline u64 fl_cursor_offset(const struct fl_cursor *cur)
{
	return cur->origin + (cur->next - cur->start);
}

/* Step over @size bytes, and give their address, which may be unaligned. */
static inline const void *fl_cursor_take(struct fl_cursor *cur, u64 size)
{
	cur->last = cur->next;
	if (unlikely(size > fl_cursor_left(cur)))
		return NULL;
	cur->next += size;
	return cur->last;
}

static inline bool fl_cursor_copy(struct fl_cursor *cur, void *out, size_t size)
{
	const void *bytes = fl_cursor_take(cur, size);

	if (bytes)
		memcpy(out, bytes, size);
	return bytes;
}

/* Read one integer or struct into *@out. */
#define fl_cursor_read(cur, out) fl_cursor_copy(cur, out, sizeof(*(out)))

/* The same, without stepping over it. */
#define fl_cursor_peek(cur, out) \
	(fl_cursor_left(cur) >= sizeof(*(out)) && memcpy(out, (cur)->next, sizeof(*(out))))

/* Hand the next @size bytes to @part. */
static inline bool fl_cursor_split(struct fl_cursor *cur, u64 size, struct fl_cursor *part)
{
	u64 origin = fl_cursor_offset(cur);
	const void *bytes = fl_cursor_take(cur, size);

	if (bytes)
		*part = fl_cursor_over(bytes, size, cur->name, origin);
	return bytes;
}

bool fl_cursor_long_varint(struct fl_cursor *cur, u64 *value);

/* Unsigned LEB128. */
static inline bool fl_cursor_varint(struct fl_cursor *cur, u64 *value)
{
	if (unlikely(fl_cursor_left(cur) < 2 || (cur->next[0] & cur->next[1] & 0x80)))
		return fl_cursor_long_varint(cur, value);
	/* No branch between one byte and two, which would be a coin toss. */
	cur->last = cur->next;
	*value = (cur->next[0] & 0x7f) | (cur->next[1] << 7 & -(cur->next[0] >> 7));
	cur->next += 1 + (cur->next[0] >> 7);
	return true;
}

/* Signed numbers as varints: 0, -1, 1, -2 and so on. */
static inline u64 fl_zigzag(s64 value)
{
	return (u64)value << 1 ^ (u64)(value >> 63);
}

static inline s64 fl_unzigzag(u64 value)
{
	return (s64)(value >> 1 ^ -(value & 1));
}

/* Step over a string and its NUL. */
const char *fl_cursor_string(struct fl_cursor *cur);

/* Fills in @err with "NAME: offset 0x...: TEXT", and returns @status. */
enum fl_status fl_cursor_fail(const struct fl_cursor *cur, struct fl_error *err,
			      enum fl_status status, const char *fmt, ...) FL_PRINTF(4, 5);

#endif
