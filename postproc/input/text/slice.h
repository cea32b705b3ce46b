/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A piece of untrusted text, which has no NUL after it. The fl_take functions consume from its
 * front; one that returns false leaves it alone.
 */
#ifndef FL_INPUT_TEXT_SLICE_H
#define FL_INPUT_TEXT_SLICE_H

#include "base/context.h"

struct fl_slice {
	const char *start;
	const char *end;
};

static inline struct fl_slice fl_slice_of(const char *text)
{
	return (struct fl_slice){ text, text + strlen(text) };
}

static inline size_t fl_slice_size(struct fl_slice text)
{
	return text.end - text.start;
}

/* The first and last characters; NUL if there are none. */
static inline char fl_slice_first(struct fl_slice text)
{
	return (char)(text.start < text.end ? text.start[0] : 0);
}

static inline char fl_slice_last(struct fl_slice text)
{
	return (char)(text.start < text.end ? text.end[-1] : 0);
}

static inline bool fl_slice_starts(struct fl_slice text, const char *prefix)
{
	return fl_slice_size(text) >= strlen(prefix) && !memcmp(text.start, prefix, strlen(prefix));
}

static inline bool fl_slice_ends(struct fl_slice text, const char *suffix)
{
	size_t size = strlen(suffix);

	return fl_slice_size(text) >= size && !memcmp(text.end - size, suffix, size);
}

static inline bool fl_slice_is(struct fl_slice text, const char *other)
{
	return fl_slice_size(text) == strlen(other) && fl_slice_starts(text, other);
}

static inline bool fl_slice_equal(struct fl_slice a, struct fl_slice b)
{
	size_t size = fl_slice_size(a);

	return size == fl_slice_size(b) && (!size || !memcmp(a.start, b.start, size));
}

/* Each gives NULL if there is no such place. */
static inline const char *fl_slice_find(struct fl_slice text, char c)
{
	return text.start < text.end ? memchr(text.start, c, fl_slice_size(text)) : NULL;
}

static inline const char *fl_slice_find_last(struct fl_slice text, char c)
{
	return text.start < text.end ? memrchr(text.start, c, fl_slice_size(text)) : NULL;
}

static inline const char *fl_slice_search(struct fl_slice text, const char *part)
{
	return text.start < text.end ? memmem(text.start, fl_slice_size(text), part, strlen(part)) :
				       NULL;
}

static inline const char *fl_slice_intern(struct fl_context *context, struct fl_slice text)
{
	return fl_intern_bytes(context, text.start, fl_slice_size(text));
}

static inline bool fl_is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool fl_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

extern const u8 fl_hex_digits[256]; /* one more than each digit's value; 0 for all else */

static inline bool fl_is_hex(char c)
{
	return fl_hex_digits[(u8)c];
}

static inline void fl_take_blanks(struct fl_slice *text)
{
	while (text->start < text->end && fl_is_blank(*text->start))
		text->start++;
}

static inline struct fl_slice fl_slice_trim_end(struct fl_slice text)
{
	while (text.start < text.end && fl_is_blank(text.end[-1]))
		text.end--;
	return text;
}

static inline struct fl_slice fl_slice_trim(struct fl_slice text)
{
	fl_take_blanks(&text);
	return fl_slice_trim_end(text);
}

static inline bool fl_take_literal(struct fl_slice *text, const char *literal)
{
	if (!fl_slice_starts(*text, literal))
		return false;
	text->start += strlen(literal);
	return true;
}

/* Up to 16 digits, with no "0x". */
static inline bool fl_take_hex(struct fl_slice *text, u64 *value)
{
	const char *next = text->start;
	u64 sum = 0;

	for (; next < text->end && fl_is_hex(*next); next++)
		sum = sum << 4 | (fl_hex_digits[(u8)*next] - 1U);
	if (next == text->start || next - text->start > 16)
		return false;
	text->start = next;
	*value = sum;
	return true;
}

bool fl_take_decimal(struct fl_slice *text, u64 *value);
/* "12.345", times @scale, which is a power of ten. All of @word must be the number. */
bool fl_parse_scaled(struct fl_slice word, u64 scale, u64 *value);
/* The first or last run of characters that are not blanks. Empty if there is none. */
struct fl_slice fl_take_word(struct fl_slice *text);
struct fl_slice fl_take_last_word(struct fl_slice *text);
/* True if it is all digits, and not empty. */
bool fl_slice_is_number(struct fl_slice text);

/* Remove a final "+0xHEX" from @name, and give its value; FL_UNKNOWN if it has none. */
u64 fl_take_offset(struct fl_slice *name);

#endif
