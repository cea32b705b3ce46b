// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/row.h"

enum row_flags { INFERRED = BIT(3), OPEN = BIT(4), ENDLESS = BIT(5), HAS_WAKE = BIT(6) };

#define TYPE_MASK (INFERRED - 1)

struct fl_row_names {
	const char *name;
	const char *category;
	const char *module;
	const char *cgroup;
	const char *section;
};

static u64 number_names(struct fl_row_codec *codec, const struct fl_row *row)
{
	const struct fl_row_names names = { row->name, row->category, row->module, row->cgroup,
					    row->section };
	u64 hash = fl_hash_bytes(&names, sizeof(names));
	u64 *number, collisions = 0;

	for (; (number = fl_map_get(&codec->numbers, hash, collisions)); collisions++)
		if (!memcmp(&codec->names.items[*number], &names, sizeof(names)))
			return *number;
	number = fl_arena_alloc(&codec->storage, sizeof(*number));
	*number = codec->names.count;
	*fl_vec_push(&codec->names) = names;
	fl_map_put(&codec->numbers, hash, collisions, number);
	return *number;
}

void fl_row_encode(struct fl_row_codec *codec, struct fl_buf *out, const struct fl_row *row)
{
	fl_buf_add_varint(out, number_names(codec, row));
	fl_buf_add_varint(out, row->type | (row->inferred ? INFERRED : 0) | (row->open ? OPEN : 0) |
				       (row->endless ? ENDLESS : 0) | (row->wake ? HAS_WAKE : 0));
	fl_buf_add_varint(out, row->depth);
	if (row->wake) {
		fl_buf_add_varint(out, row->wake);
		fl_buf_add_varint(out, row->woken);
	}
	fl_buf_add(out, row->arguments, row->arguments_size);
}

static u64 take_number(struct fl_cursor *bytes)
{
	u64 number = 0;

	fl_cursor_varint(bytes, &number);
	return number;
}

void fl_row_decode(const struct fl_row_codec *codec, struct fl_cursor *bytes, struct fl_row *row)
{
	const struct fl_row_names *names = &codec->names.items[take_number(bytes)];
	u64 flags = take_number(bytes);

	row->name = names->name;
	row->category = names->category;
	row->module = names->module;
	row->cgroup = names->cgroup;
	row->section = names->section;
	row->type = flags & TYPE_MASK;
	row->inferred = flags & INFERRED;
	row->open = flags & OPEN;
	row->endless = flags & ENDLESS;
	row->depth = take_number(bytes);
	row->wake = flags & HAS_WAKE ? take_number(bytes) : 0;
	row->woken = flags & HAS_WAKE ? take_number(bytes) : 0;
	row->arguments = bytes->next;
	row->arguments_size = fl_cursor_left(bytes);
}

void fl_row_codec_deinit(struct fl_row_codec *codec)
{
	fl_vec_deinit(&codec->names);
	fl_map_deinit(&codec->numbers);
	fl_arena_deinit(&codec->storage);
}
