/* SPDX-License-Identifier: GPL-2.0 */
/* A growable run of bytes. */
#ifndef FL_BASE_BUF_H
#define FL_BASE_BUF_H

#include "base/alloc.h"

/* All zeros is empty. Set @size to 0 to reuse the memory. */
struct fl_buf {
	u8 *data;
	size_t size;
	size_t capacity;
};

/* Make room for @more bytes, and give the address where they would go. */
static inline u8 *fl_buf_reserve(struct fl_buf *buf, size_t more)
{
	if (unlikely(buf->size + more >= buf->capacity))
		buf->data = fl_vec_grow(buf->data, &buf->capacity, buf->size + more + 1, 1);
	return buf->data + buf->size;
}

static inline void fl_buf_add(struct fl_buf *buf, const void *bytes, size_t size)
{
	if (size)
		memcpy(fl_buf_reserve(buf, size), bytes, size);
	buf->size += size;
}

static inline void fl_buf_add_byte(struct fl_buf *buf, u8 byte)
{
	fl_buf_add(buf, &byte, 1);
}

static inline void fl_buf_add_string(struct fl_buf *buf, const char *text)
{
	fl_buf_add(buf, text, strlen(text));
}

/* Unsigned LEB128, which is also protobuf's varint. */
void fl_buf_add_varint(struct fl_buf *buf, u64 value);
void fl_buf_printf(struct fl_buf *buf, const char *fmt, ...) FL_PRINTF(2, 3);
/* The contents with a NUL after them, good until the next change. */
const char *fl_buf_string(struct fl_buf *buf);
void fl_buf_deinit(struct fl_buf *buf);

#endif
