// SPDX-License-Identifier: GPL-2.0
#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>

#define MAX_VARINT_SIZE 10

void fl_buf_add_varint(struct fl_buf *buf, u64 value)
{
	u8 *out = fl_buf_reserve(buf, MAX_VARINT_SIZE);

	for (; value >= 0x80; value >>= 7)
		*out++ = value | 0x80;
	*out++ = value;
	buf->size = out - buf->data;
}

void fl_buf_printf(struct fl_buf *buf, const char *fmt, ...)
{
	size_t room = 128;

	for (;;) {
		va_list args;
		int length;

		va_start(args, fmt);
		length = vsnprintf((char *)fl_buf_reserve(buf, room), room, fmt, args);
		va_end(args);
		if (length < 0)
			return;
		if ((size_t)length < room) {
			buf->size += length;
			return;
		}
		room = (size_t)length + 1;
	}
}

const char *fl_buf_string(struct fl_buf *buf)
{
	*fl_buf_reserve(buf, 1) = '\0';
	return (const char *)buf->data;
}

void fl_buf_deinit(struct fl_buf *buf)
{
	free(buf->data);
	*buf = (struct fl_buf){};
}
