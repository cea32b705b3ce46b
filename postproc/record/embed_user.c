// SPDX-License-Identifier: GPL-2.0
#include "record/embed_user.h"

#include "dump/user_names.h"
#include "dump/user_unwinder.h"

struct binary_slot {
	struct fl_binary *binary; /* NULL if it cannot be had, or has been closed */
	bool sought;
};

struct traced_code {
	struct fl_user_code base;
	const struct fl_file_table *files;
	struct fl_map by_file; /* slots, by id */
	struct fl_map by_identity; /* the same slots, since one file can have many ids */
	struct fl_arena storage;
};

static struct binary_slot *slot_of(struct traced_code *code, const struct fl_file *file)
{
	struct binary_slot *slot = fl_map_get(&code->by_file, file->id, 0);
	/* Not by build id, which anyone can copy into a file of their own. */
	const u64 identity[] = { file->device,	  file->generation, file->size,
				 file->mtime_sec, file->mtime_nsec, (uintptr_t)file->path };
	u64 hash;

	if (slot)
		return slot;
	hash = fl_hash_bytes(identity, sizeof(identity));
	slot = fl_map_get(&code->by_identity, file->inode, hash) ?:
		       fl_arena_alloc(&code->storage, sizeof(*slot));
	fl_map_put(&code->by_identity, file->inode, hash, slot);
	fl_map_put(&code->by_file, file->id, 0, slot);
	return slot;
}

static struct fl_binary *open_binary(struct fl_user_code *base, const struct fl_file *file)
{
	struct traced_code *code = container_of(base, struct traced_code, base);
	struct binary_slot *slot = slot_of(code, file);

	if (!slot->sought)
		slot->binary = fl_file_table_binary(code->files, file);
	else
		fl_file_table_note_use(code->files, file);
	slot->sought = true;
	return slot->binary;
}

static void close_binary(struct binary_slot *slot)
{
	fl_binary_close(slot->binary);
	*slot = (struct binary_slot){};
}

static void close_all(struct traced_code *code)
{
	struct binary_slot *slot;

	fl_map_for_each(slot, &code->by_identity)
		close_binary(slot);
}

static int compare_places(const void *left, const void *right)
{
	const struct fl_user_place *a = left, *b = right;

	return FL_COMPARE(a->origin, b->origin) ?: FL_COMPARE(a->offset, b->offset);
}

static void add_frames(const struct fl_user_stacks *stacks, fl_user_places *places)
{
	struct fl_map seen = {};

	fl_vec_for_each(place, places)
		fl_map_put(&seen, place->origin, place->offset, places);
	fl_vec_for_each(node, &stacks->nodes) {
		if (node->place.origin == FL_ORIGIN_UNKNOWN ||
		    fl_map_get(&seen, node->place.origin, node->place.offset))
			continue;
		fl_map_put(&seen, node->place.origin, node->place.offset, places);
		*fl_vec_push(places) = node->place;
	}
	fl_map_deinit(&seen);
}

/* In order of file, so that one binary's symbols and DWARF are in memory at a time. */
static void name_places(struct traced_code *code, const struct fl_user_stacks *stacks,
			fl_user_places *places, struct fl_buf *stream)
{
	struct fl_user_names_writer writer = { .context = stacks->context };
	const struct fl_file *file = NULL;
	struct fl_code_names names;

	fl_vec_sort(places, compare_places);
	fl_vec_for_each(place, places) {
		struct fl_code where = fl_user_stacks_code(stacks, *place);

		if (where.file != file) {
			if (file)
				close_binary(slot_of(code, file));
			file = where.file;
			if (file)
				fl_progress(stacks->context, "reading the symbols of %s",
					    file->path);
		}
		if (fl_user_code_describe(&code->base, &where, fl_user_place_pid(*place), &names))
			fl_user_names_add(&writer, *place, &names);
	}
	fl_user_names_finish(&writer, stream);
}

void fl_unwind_and_name(const struct fl_dump *dump, const struct fl_file_table *files,
			struct fl_user_stacks *stacks, fl_user_places *places, struct fl_buf *names)
{
	struct traced_code code = {
		.base = { .dump = dump, .open = open_binary, .was_run_here = !files->refuse_all },
		.files = files,
	};
	struct fl_user_unwinder unwinder = { .stacks = stacks, .code = &code.base };

	if (dump->info.flags & FL_RECORD_STACKS)
		fl_unwind_dump(&unwinder);
	fl_user_unwinder_deinit(&unwinder);
	add_frames(stacks, places);
	name_places(&code, stacks, places, names);
	close_all(&code);
	fl_user_code_deinit(&code.base);
	fl_map_deinit(&code.by_file);
	fl_map_deinit(&code.by_identity);
	fl_arena_deinit(&code.storage);
}
