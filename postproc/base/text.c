// SPDX-License-Identifier: GPL-2.0
#include "base/text.h"

#include <stdio.h>

size_t fl_utf8_decode(const char *text, size_t size, u32 *codepoint)
{
	static const u32 least_of_length[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const u8 *bytes = (const u8 *)text;
	size_t length;
	u32 value;

	if (!size)
		return 0;
	if (bytes[0] < 0x80) {
		*codepoint = bytes[0];
		return 1;
	}
	length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > size)
		return 0;
	value = bytes[0] & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (bytes[i] & 0x3f);
	}
	if (value < least_of_length[length] || value > 0x10ffff ||
	    (value >= 0xd800 && value <= 0xdfff))
		return 0;
	*codepoint = value;
	return length;
}

static bool is_control(u32 c)
{
	return c < 0x20 || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

static void add_escaped_byte(struct fl_buf *out, u8 byte)
{
	if (byte == '\n')
		fl_buf_add_string(out, "\\n");
	else if (byte == '\r')
		fl_buf_add_string(out, "\\r");
	else if (byte == '\t')
		fl_buf_add_string(out, "\\t");
	else
		fl_buf_printf(out, "\\x%02x", byte);
}

static void add_escaped(struct fl_buf *out, const char *text, size_t size, bool escape_controls)
{
	size_t copied = 0;

	for (size_t i = 0; i < size;) {
		u32 codepoint;
		size_t length = fl_utf8_decode(text + i, size - i, &codepoint);

		if (length && !(escape_controls && is_control(codepoint))) {
			i += length;
			continue;
		}
		/* The rest of a control character is then a run of stray bytes. */
		fl_buf_add(out, text + copied, i - copied);
		add_escaped_byte(out, text[i]);
		copied = ++i;
	}
	fl_buf_add(out, text + copied, size - copied);
}

void fl_text_visible(struct fl_buf *out, const char *text, size_t size)
{
	add_escaped(out, text, size, true);
}

void fl_text_utf8(struct fl_buf *out, const char *text, size_t size)
{
	add_escaped(out, text, size, false);
}

static struct fl_short_text format_scaled(u64 value, double step, const char *const units[4])
{
	struct fl_short_text out;
	double scaled = value;
	int unit = 0;
	int decimals;

	for (; unit < 3 && scaled >= 999.5; unit++)
		scaled /= step;
	decimals = !unit || scaled >= 99.95 ? 0 : scaled >= 9.995 ? 1 : 2;
	snprintf(out.text, sizeof(out.text), "%.*f %s", decimals, scaled, units[unit]);
	return out;
}

struct fl_short_text fl_format_duration(u64 ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };

	return ns == FL_UNKNOWN ? (struct fl_short_text){ "-" } : format_scaled(ns, 1000, units);
}

struct fl_short_text fl_format_size(u64 bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB" };

	return format_scaled(bytes, 1024, units);
}

struct fl_short_text fl_format_count(u64 count)
{
	struct fl_short_text out = {};
	char digits[24];
	int length = snprintf(digits, sizeof(digits), "%llu", count);
	char *next = out.text;

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*next++ = ',';
		*next++ = digits[i];
	}
	return out;
}
