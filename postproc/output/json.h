/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A streaming JSON writer. Every value takes a @key, which is NULL inside an array and for the
 * outermost value. Output is valid UTF-8, and safe on a terminal and inside a <script> element.
 */
#ifndef FL_OUTPUT_JSON_H
#define FL_OUTPUT_JSON_H

#include <stdio.h>

#include "base/buf.h"

/*
 * The caller sets @out, @wrap_depth and @visible. Other fields start as zero. Closing the
 * outermost value flushes and frees.
 */
struct fl_json {
	FILE *out;
	unsigned int wrap_depth; /* values nested this deep, or less, start a line of their own */
	bool visible; /* strings are for a script to show, so control characters are spelled out */
	unsigned int depth;
	bool needs_comma;
	struct fl_buf pending;
};

void fl_json_begin_object(struct fl_json *json, const char *key);
void fl_json_end_object(struct fl_json *json);
void fl_json_begin_array(struct fl_json *json, const char *key);
void fl_json_end_array(struct fl_json *json);

void fl_json_null(struct fl_json *json, const char *key);
void fl_json_bool(struct fl_json *json, const char *key, bool value);
void fl_json_int(struct fl_json *json, const char *key, s64 value);
/* In these, NULL, FL_UNKNOWN and what is not finite become null. */
void fl_json_string(struct fl_json *json, const char *key, const char *text);
void fl_json_uint(struct fl_json *json, const char *key, u64 value);
void fl_json_address(struct fl_json *json, const char *key, u64 address);
void fl_json_real(struct fl_json *json, const char *key, double value);
/* @literal is copied as it is, and must be a JSON value. */
void fl_json_literal(struct fl_json *json, const char *key, const char *literal);

/* Append @text as a JSON string, with its quotes. Bytes that are not UTF-8 read as \xNN. */
void fl_json_quote(struct fl_buf *out, const char *text);

#endif
