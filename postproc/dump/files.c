// SPDX-License-Identifier: GPL-2.0
#include "dump/files.h"

#define UNLINKED_SUFFIX " (deleted)"

static u32 *counter(struct fl_file_maker *maker, const char *path, u64 identity)
{
	u32 *count = fl_map_get(&maker->namesakes, (uintptr_t)path, identity);

	if (!count) {
		count = fl_arena_alloc(&maker->arena, sizeof(*count));
		fl_map_put(&maker->namesakes, (uintptr_t)path, identity, count);
	}
	return count;
}

/* Temporary and anonymous files are made by the thousand under one name, and count as one. */
static u32 namesake_of(struct fl_file_maker *maker, const struct fl_file *file)
{
	u64 identity = fl_hash_pair(file->inode, (u64)file->device << 32 | file->generation) | 1;
	u32 *number;

	if (file->deleted || file->anonymous)
		return 0;
	number = counter(maker, file->path, identity);
	if (!*number)
		*number = ++*counter(maker, file->path, 0);
	return *number - 1;
}

void fl_file_add(struct fl_file_maker *maker, struct fl_map *files, const struct fl_file_info *info,
		 const char *path)
{
	const size_t suffix_size = strlen(UNLINKED_SUFFIX);
	size_t size = strnlen(path, info->path_size);
	struct fl_file *file;

	if (!size) {
		maker->overlong_count += !!(info->flags & FL_FILE_PATH_TOO_LONG);
		return;
	}
	if ((info->flags & FL_FILE_UNLINKED) && size > suffix_size &&
	    !memcmp(path + size - suffix_size, UNLINKED_SUFFIX, suffix_size))
		size -= suffix_size;
	file = fl_arena_alloc(&maker->arena, sizeof(*file));
	*file = (struct fl_file){
		.path = fl_intern_bytes(maker->context, path, size),
		.deleted = info->flags & FL_FILE_UNLINKED,
		.anonymous = info->flags & FL_FILE_ANONYMOUS,
		.id = info->id,
		.device = info->device,
		.generation = info->generation,
		.inode = info->inode,
		.size = info->size,
		.mtime_sec = info->mtime_sec,
		.mtime_nsec = info->mtime_nsec,
		.build_id_size = info->build_id_size,
	};
	memcpy(file->build_id, info->build_id, info->build_id_size);
	if (info->flags & FL_FILE_CGROUP)
		maker->cgroup_count += !fl_map_get(files, info->id, 0);
	else
		file->namesake = namesake_of(maker, file);
	fl_map_put(files, info->id, 0, file);
}

void fl_file_maker_deinit(struct fl_file_maker *maker)
{
	fl_map_deinit(&maker->namesakes);
	fl_arena_deinit(&maker->arena);
}
