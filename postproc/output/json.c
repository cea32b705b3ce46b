// SPDX-License-Identifier: GPL-2.0
#include "output/json.h"

#include <math.h>

#include "base/text.h"
#include "output/digits.h"

#define FLUSH_SIZE 65536

static bool is_plain(u8 byte)
{
	return byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\' && byte != '<';
}

/* The ">" of "]]>", which would end the section of an SVG file that holds the JSON. */
static bool ends_cdata(const char *start, const char *next)
{
	return *next == '>' && next > start && next[-1] == ']';
}

/* Valid in JSON, but they would act on a terminal or end a line of JavaScript. */
static bool needs_escape(u32 c)
{
	return c < 0xa0 || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/* Returns the number of bytes consumed. */
static size_t add_special(struct fl_buf *out, const char *text)
{
	u32 codepoint;
	size_t length = fl_utf8_decode(text, strnlen(text, 4), &codepoint);

	if (!length)
		fl_buf_printf(out, "\\\\x%02x", (u8)*text);
	else if (codepoint == '"' || codepoint == '\\')
		fl_buf_printf(out, "\\%c", *text);
	else if (codepoint == '\n')
		fl_buf_add_string(out, "\\n");
	else if (needs_escape(codepoint))
		fl_buf_printf(out, "\\u%04x", codepoint);
	else
		fl_buf_add(out, text, length);
	return length ?: 1;
}

void fl_json_quote(struct fl_buf *out, const char *text)
{
	const char *start = text;

	fl_buf_add_byte(out, '"');
	while (*text) {
		size_t plain = 0;

		while (is_plain(text[plain]) && !ends_cdata(start, text + plain))
			plain++;
		fl_buf_add(out, text, plain);
		text += plain;
		if (*text)
			text += add_special(out, text);
	}
	fl_buf_add_byte(out, '"');
}

static void new_line(struct fl_json *json)
{
	fl_buf_add_byte(&json->pending, '\n');
	for (unsigned int i = 0; i < json->depth; i++)
		fl_buf_add_string(&json->pending, "  ");
}

static struct fl_buf *begin_value(struct fl_json *json, const char *key)
{
	bool wrap = json->depth && json->depth <= json->wrap_depth;

	if (json->needs_comma)
		fl_buf_add_byte(&json->pending, ',');
	if (wrap)
		new_line(json);
	if (key) {
		fl_json_quote(&json->pending, key);
		fl_buf_add(&json->pending, ": ", wrap ? 2 : 1);
	}
	return &json->pending;
}

static void end_value(struct fl_json *json)
{
	json->needs_comma = json->depth;
	if (json->depth && json->pending.size < FLUSH_SIZE)
		return;
	if (!json->depth)
		fl_buf_add_byte(&json->pending, '\n');
	fwrite(json->pending.data, 1, json->pending.size, json->out);
	json->pending.size = 0;
	if (!json->depth)
		fl_buf_deinit(&json->pending);
}

static void begin_container(struct fl_json *json, const char *key, char bracket)
{
	fl_buf_add_byte(begin_value(json, key), bracket);
	json->depth++;
	json->needs_comma = false;
}

static void end_container(struct fl_json *json, char bracket)
{
	if (json->depth-- <= json->wrap_depth && json->needs_comma)
		new_line(json);
	fl_buf_add_byte(&json->pending, bracket);
	end_value(json);
}

void fl_json_begin_object(struct fl_json *json, const char *key)
{
	begin_container(json, key, '{');
}

void fl_json_end_object(struct fl_json *json)
{
	end_container(json, '}');
}

void fl_json_begin_array(struct fl_json *json, const char *key)
{
	begin_container(json, key, '[');
}

void fl_json_end_array(struct fl_json *json)
{
	end_container(json, ']');
}

void fl_json_literal(struct fl_json *json, const char *key, const char *literal)
{
	fl_buf_add_string(begin_value(json, key), literal);
	end_value(json);
}

void fl_json_null(struct fl_json *json, const char *key)
{
	fl_json_literal(json, key, "null");
}

void fl_json_bool(struct fl_json *json, const char *key, bool value)
{
	fl_json_literal(json, key, value ? "true" : "false");
}

void fl_json_int(struct fl_json *json, const char *key, s64 value)
{
	fl_add_signed(begin_value(json, key), value);
	end_value(json);
}

void fl_json_string(struct fl_json *json, const char *key, const char *text)
{
	struct fl_buf *out = begin_value(json, key);
	struct fl_buf visible = {};

	if (text && json->visible) {
		fl_text_visible(&visible, text, strlen(text));
		text = fl_buf_string(&visible);
	}
	if (text)
		fl_json_quote(out, text);
	else
		fl_buf_add_string(out, "null");
	fl_buf_deinit(&visible);
	end_value(json);
}

void fl_json_uint(struct fl_json *json, const char *key, u64 value)
{
	struct fl_buf *out = begin_value(json, key);

	if (value != FL_UNKNOWN)
		fl_add_decimal(out, value);
	else
		fl_buf_add_string(out, "null");
	end_value(json);
}

void fl_json_address(struct fl_json *json, const char *key, u64 address)
{
	struct fl_buf *out = begin_value(json, key);

	if (address != FL_UNKNOWN) {
		fl_buf_add_byte(out, '"');
		fl_add_hex(out, address);
		fl_buf_add_byte(out, '"');
	} else {
		fl_buf_add_string(out, "null");
	}
	end_value(json);
}

void fl_json_real(struct fl_json *json, const char *key, double value)
{
	struct fl_buf *out = begin_value(json, key);

	if (isfinite(value))
		fl_buf_printf(out, "%.15g", value);
	else
		fl_buf_add_string(out, "null");
	end_value(json);
}
