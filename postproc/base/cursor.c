// SPDX-License-Identifier: GPL-2.0
#include "base/cursor.h"

#include <stdarg.h>
#include <stdio.h>

bool fl_cursor_long_varint(struct fl_cursor *cur, u64 *value)
{
	const u8 *next = cur->next;
	u64 sum = 0;

	cur->last = next;
	for (unsigned int shift = 0; shift < 64 && next < cur->end; shift += 7) {
		sum |= (u64)(*next & 0x7f) << shift;
		if (!(*next++ & 0x80)) {
			cur->next = next;
			*value = sum;
			return true;
		}
	}
	return false;
}

const char *fl_cursor_string(struct fl_cursor *cur)
{
	size_t left = fl_cursor_left(cur);

	return fl_cursor_take(cur, left ? strnlen((const char *)cur->next, left) + 1 : 1);
}

enum fl_status fl_cursor_fail(const struct fl_cursor *cur, struct fl_error *err,
			      enum fl_status status, const char *fmt, ...)
{
	char cause[512];
	va_list args;

	va_start(args, fmt);
	vsnprintf(cause, sizeof(cause), fmt, args);
	va_end(args);
	return fl_fail(err, status, "%s: offset 0x%llx: %s", cur->name,
		       cur->origin + (cur->last - cur->start), cause);
}
