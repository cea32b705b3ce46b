/* SPDX-License-Identifier: GPL-2.0 */
/* The streams of stacks and names keep like with like, which compresses better. */
#ifndef FL_DUMP_USER_COLUMNS_H
#define FL_DUMP_USER_COLUMNS_H

#include "base/buf.h"
#include "base/cursor.h"

/* Append each column after its size, and free it. */
static inline void fl_add_columns(struct fl_buf *stream, struct fl_buf *columns, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		fl_buf_add_varint(stream, columns[i].size);
		fl_buf_add(stream, columns[i].data, columns[i].size);
		fl_buf_deinit(&columns[i]);
	}
}

/* A later release may add columns after these. */
static inline bool fl_split_columns(struct fl_cursor stream, struct fl_cursor *columns,
				    size_t count)
{
	u64 size;

	for (size_t i = 0; i < count; i++)
		if (!fl_cursor_varint(&stream, &size) ||
		    !fl_cursor_split(&stream, size, &columns[i]))
			return false;
	return true;
}

#endif
