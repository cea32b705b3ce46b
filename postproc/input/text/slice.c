// SPDX-License-Identifier: GPL-2.0
#include "input/text/slice.h"

/* clang-format off */
const u8 fl_hex_digits[256] = {
	['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
	['A'] = 11, 12, 13, 14, 15, 16,
	['a'] = 11, 12, 13, 14, 15, 16,
};
/* clang-format on */

bool fl_take_decimal(struct fl_slice *text, u64 *value)
{
	const char *next = text->start;
	u64 sum = 0;

	for (; next < text->end && fl_is_digit(*next); next++) {
		if (__builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, *next - '0', &sum))
			return false;
	}
	if (next == text->start)
		return false;
	text->start = next;
	*value = sum;
	return true;
}

bool fl_parse_scaled(struct fl_slice word, u64 scale, u64 *value)
{
	u64 sum;

	if (!fl_take_decimal(&word, &sum) || sum >= FL_UNKNOWN / scale)
		return false;
	if (fl_slice_size(word) && (!fl_take_literal(&word, ".") || !fl_slice_is_number(word)))
		return false;
	for (sum *= scale; word.start < word.end && scale > 1; word.start++) {
		scale /= 10;
		sum += (*word.start - '0') * scale;
	}
	*value = sum;
	return true;
}

struct fl_slice fl_take_word(struct fl_slice *text)
{
	struct fl_slice word;

	fl_take_blanks(text);
	word = (struct fl_slice){ text->start, text->start };
	while (word.end < text->end && !fl_is_blank(*word.end))
		word.end++;
	text->start = word.end;
	return word;
}

struct fl_slice fl_take_last_word(struct fl_slice *text)
{
	struct fl_slice word = fl_slice_trim_end(*text);

	word.start = word.end;
	while (word.start > text->start && !fl_is_blank(word.start[-1]))
		word.start--;
	text->end = word.start;
	return word;
}

bool fl_slice_is_number(struct fl_slice text)
{
	for (const char *next = text.start; next < text.end; next++) {
		if (!fl_is_digit(*next))
			return false;
	}
	return text.start < text.end;
}

u64 fl_take_offset(struct fl_slice *name)
{
	struct fl_slice rest = *name;
	struct fl_slice digits;
	u64 offset = FL_UNKNOWN;

	while (fl_is_hex(fl_slice_last(rest)))
		rest.end--;
	digits = (struct fl_slice){ rest.end, name->end };
	if (!fl_slice_size(digits) || !fl_slice_ends(rest, "+0x"))
		return FL_UNKNOWN;
	name->end = rest.end - strlen("+0x");
	fl_take_hex(&digits, &offset);
	return offset;
}
