// SPDX-License-Identifier: GPL-2.0
#include "symbols/binary_cache.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/context.h"
#include "event/reader.h"
#include "symbols/debuginfod.h"
#include "symbols/elf_file.h"
#include "symbols/locations.h"

#define MAX_MISSING_WARNINGS 3

struct slot {
	struct fl_binary *binary; /* NULL if the search failed */
	const char *where; /* interned: the path it was found at, or why it was not */
};

struct search {
	struct fl_context *context;
	const struct fl_file *file;
	const char *symfs;
	struct fl_error mismatch; /* about the first candidate that was there, but wrong */
	const char *found; /* interned */
};

/* Older perf pads every build id with zeros to 20 bytes. */
static bool same_build_id(const struct fl_file *file, const u8 *found, u8 found_size)
{
	if (!found_size || found_size > file->build_id_size)
		return false;
	for (u8 i = found_size; i < file->build_id_size; i++)
		if (file->build_id[i])
			return false;
	return !memcmp(file->build_id, found, found_size);
}

/* NULL if @fd is the file that was recorded. */
static const char *difference(const struct fl_file *file, int fd)
{
	u8 build_id[FL_MAX_BUILD_ID];
	struct stat info;

	if (file->build_id_size) {
		u8 size = fl_read_build_id(fd, build_id);

		return same_build_id(file, build_id, size) ? NULL : "build id";
	}
	if (!file->size && !file->mtime_sec)
		return NULL;
	if (fstat(fd, &info) || (u64)info.st_size != file->size)
		return "size";
	return info.st_mtime == file->mtime_sec ? NULL : "modification time";
}

/* Frees @path. */
static struct fl_binary *try_path(struct search *search, char *path)
{
	struct fl_binary *binary = NULL;
	int fd = fl_open_regular(path);
	struct fl_error why = {};

	if (fd >= 0) {
		const char *differs = difference(search->file, fd);

		if (differs)
			fl_fail(&why, FL_E_UNSUPPORTED, "%s: its %s differs from the one recorded",
				path, differs);
		else
			fl_binary_open_fd(search->context, fd, search->file->path, search->symfs,
					  &binary, &why);
		close(fd);
	} else if (errno == EACCES) {
		fl_fail_errno(&why, "%s", path);
	}
	if (!search->mismatch.text[0])
		search->mismatch = why;
	if (binary) {
		search->found = fl_intern(search->context, path);
		fl_binary_allow_fetching(binary);
	}
	free(path);
	return binary;
}

static struct fl_binary *search_for(struct search *search)
{
	const struct fl_file *file = search->file;
	const char *symfs = search->symfs;
	struct fl_binary *binary = try_path(search, fl_path_under(symfs, file->path));
	char *by_id;

	if (binary || !symfs || (!file->build_id_size && !file->size))
		return binary;
	/* With something to check it against, a file can safely be taken from other places. */
	binary = try_path(search, fl_path_under(symfs, basename(file->path)));
	if (binary || !file->build_id_size)
		return binary;
	by_id = fl_build_id_path(file->build_id, file->build_id_size);
	binary = try_path(search, fl_path_under(symfs, by_id)) ?:
			 try_path(search, fl_asprintf("%s/%s/elf", symfs, by_id));
	free(by_id);
	return binary;
}

/* Where `perf record` keeps a copy of each binary that it saw. */
static struct fl_binary *search_perf_cache(struct search *search)
{
	const char *home = getenv("HOME");
	struct fl_binary *binary;
	char *by_id;

	if (!home || !search->file->build_id_size)
		return NULL;
	by_id = fl_build_id_path(search->file->build_id, search->file->build_id_size);
	binary = try_path(search, fl_asprintf("%s/.debug/%s/elf", home, by_id));
	free(by_id);
	return binary;
}

static struct fl_binary *fetch(struct search *search)
{
	const struct fl_file *file = search->file;
	char *path = fl_debuginfod_fetch(FL_FETCH_BINARY, file->build_id, file->build_id_size);

	return path ? try_path(search, path) : NULL;
}

static void warn_once(struct fl_binary_cache *cache, const struct search *search)
{
	const char *path = search->file->path;

	if (fl_map_get(&cache->warned, (uintptr_t)path, 0))
		return;
	fl_map_put(&cache->warned, (uintptr_t)path, 0, cache);
	if (search->mismatch.text[0])
		fl_warn(cache->context,
			"%s, so it is not used (--symfs DIR says where binaries are)",
			search->mismatch.text);
	else if (++cache->missing <= MAX_MISSING_WARNINGS)
		fl_warn(cache->context, "%s: not found%s%s, so its code is shown as offsets%s",
			path, cache->symfs ? " under " : "", cache->symfs ?: "",
			cache->symfs ? "" : " (--symfs DIR says where binaries are)");
	else if (cache->missing == MAX_MISSING_WARNINGS + 1)
		fl_warn(cache->context, "more binaries were not found");
}

/* "[vdso]" and "//anon" are the kernel's names for memory that has no file. */
static bool names_a_file(const char *path)
{
	return path && path[0] != '[' && strncmp(path, "//", 2) != 0;
}

/* Equal for the records of one binary, however many a recording has. */
static u64 identity(const struct fl_file *file)
{
	if (file->build_id_size)
		return fl_hash_bytes(file->build_id, file->build_id_size);
	return fl_hash_pair(file->size, file->mtime_sec);
}

static const struct slot *find(struct fl_binary_cache *cache, const struct fl_file *file, bool warn)
{
	struct slot *slot = fl_map_get(&cache->by_identity, (uintptr_t)file->path, identity(file));

	if (!slot) {
		struct search search = { cache->context, file, cache->symfs };

		slot = fl_calloc(1, sizeof(*slot));
		slot->binary = search_for(&search) ?: search_perf_cache(&search) ?: fetch(&search);
		slot->where = search.found ?: fl_intern(cache->context, search.mismatch.text);
		if (!slot->binary && warn)
			warn_once(cache, &search);
		fl_map_put(&cache->by_identity, (uintptr_t)file->path, identity(file), slot);
	}
	return slot;
}

struct fl_binary *fl_binary_cache_get(struct fl_binary_cache *cache, const struct fl_file *file)
{
	if (file == cache->last_file)
		return cache->last_binary;
	if (!file || !names_a_file(file->path))
		return NULL;
	cache->last_binary = find(cache, file, true)->binary;
	cache->last_file = file;
	return cache->last_binary;
}

struct fl_binary *fl_binary_cache_seek(struct fl_binary_cache *cache, const struct fl_file *file,
				       const char **where)
{
	const struct slot *slot = names_a_file(file->path) ? find(cache, file, false) : NULL;

	*where = slot ? slot->where : "";
	return slot ? slot->binary : NULL;
}

struct fl_location fl_binary_cache_locate(struct fl_binary_cache *cache, const struct fl_code *code)
{
	struct fl_binary *binary = fl_binary_cache_get(cache, code->file);
	struct fl_code_names names;

	if (!binary)
		return fl_locate_unknown(cache->context, code);
	fl_binary_describe(binary, code->offset, &names);
	return fl_location_of(cache->context, code, &names);
}

struct fl_frame fl_binary_cache_frame(struct fl_binary_cache *cache, const struct fl_code *code)
{
	return fl_branch_frame(cache->context, fl_binary_cache_get(cache, code->file), code);
}

struct fl_frame fl_branch_frame(struct fl_context *context, struct fl_binary *binary,
				const struct fl_code *code)
{
	struct fl_frame frame = { .address = code->address };
	struct fl_code start = *code;

	if (!binary)
		return fl_locate_unknown(context, code).frame;
	if (fl_binary_frame(binary, code->offset, &frame))
		return frame;
	start.offset = fl_binary_function_start(binary, code->offset);
	frame = fl_locate_unknown(context, &start).frame;
	frame.offset = code->offset - start.offset;
	return frame;
}

void fl_binary_cache_deinit(struct fl_binary_cache *cache)
{
	struct slot *slot;

	fl_map_for_each(slot, &cache->by_identity) {
		fl_binary_close(slot->binary);
		free(slot);
	}
	fl_map_deinit(&cache->by_identity);
	fl_map_deinit(&cache->warned);
}
