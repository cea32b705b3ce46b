// SPDX-License-Identifier: GPL-2.0
#include "dump/user_symbols.h"

#include "base/cursor.h"
#include "base/context.h"

static void add_text(struct fl_buf *stream, const char *text)
{
	fl_buf_add_string(stream, text ?: "");
	fl_buf_add_byte(stream, 0);
}

void fl_user_symbol_write(struct fl_buf *stream, const struct fl_code *code,
			  const struct fl_location *location)
{
	fl_buf_add_varint(stream, code->file->id);
	fl_buf_add_varint(stream, code->offset);
	fl_buf_add_varint(stream, location ? location->frame.offset : 0);
	fl_buf_add_varint(stream, location ? location->line : 0);
	add_text(stream, location ? location->frame.function->name : NULL);
	add_text(stream, location ? location->source : NULL);
}

void fl_user_symbols_read(struct fl_user_symbols *symbols, const struct fl_buf *stream,
			  const struct fl_map *files)
{
	struct fl_cursor cur = fl_cursor_over(stream->data, stream->size, NULL, 0);
	u64 id, offset, within, line;

	while (fl_cursor_varint(&cur, &id) && fl_cursor_varint(&cur, &offset) &&
	       fl_cursor_varint(&cur, &within) && fl_cursor_varint(&cur, &line)) {
		const struct fl_file *file = fl_map_get(files, id, 0);
		const char *name = fl_cursor_string(&cur);
		const char *source = fl_cursor_string(&cur);
		struct fl_location *location;

		if (!name || !source)
			break;
		if (!file || fl_map_get(&symbols->locations, id, offset))
			continue;
		location = fl_arena_alloc(&symbols->arena, sizeof(*location));
		if (*name)
			location->frame.function = fl_function_get(
				FL_GLOBAL, fl_intern(FL_GLOBAL, name), file->path, 0);
		location->frame.offset = within;
		location->source = *source ? fl_intern(FL_GLOBAL, source) : NULL;
		location->line = line;
		fl_map_put(&symbols->locations, id, offset, location);
	}
}

const struct fl_location *fl_user_symbol_find(const struct fl_user_symbols *symbols,
					      const struct fl_code *code)
{
	return fl_map_get(&symbols->locations, code->file->id, code->offset);
}

void fl_user_symbols_deinit(struct fl_user_symbols *symbols)
{
	fl_map_deinit(&symbols->locations);
	fl_arena_deinit(&symbols->arena);
}
