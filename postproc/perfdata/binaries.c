// SPDX-License-Identifier: GPL-2.0
#include "perfdata/binaries.h"

#include <unistd.h>

#include "perfdata/format.h"
#include "symbols/elf_file.h"
#include "symbols/kernel_text.h"

static void use_binary(struct fl_perf_file *file, struct fl_binary *binary, const char *where)
{
	file->binary = binary;
	file->found = where;
	file->bytes = fl_binary_bytes(binary, &file->size);
}

/* Takes @binary over. */
static bool use_if_recorded(struct fl_perf_binaries *binaries, struct fl_perf_file *file,
			    struct fl_binary *binary, const char *where)
{
	struct fl_context *context = binaries->cache.context;
	u8 id[FL_MAX_BUILD_ID] = {};
	struct fl_error why;

	if (fl_binary_build_id(binary, id) &&
	    memcmp(id, file->file.build_id, file->file.build_id_size) != 0) {
		fl_fail(&why, FL_E_UNSUPPORTED, "%s: its build id differs from the one recorded",
			where);
		file->problem = fl_intern(context, why.text);
		fl_binary_close(binary);
		return false;
	}
	*fl_vec_push(&binaries->others) = binary;
	use_binary(file, binary, fl_intern(context, where));
	return true;
}

bool fl_perf_use_path(struct fl_perf_binaries *binaries, struct fl_perf_file *file,
		      const char *path)
{
	int fd = path ? fl_open_regular(path) : -1;
	struct fl_binary *binary;
	struct fl_error ignored;
	enum fl_status status;

	if (fd < 0)
		return false;
	status = fl_binary_open_fd(binaries->cache.context, fd, file->file.path,
				   binaries->cache.symfs, &binary, &ignored);
	close(fd);
	return !status && use_if_recorded(binaries, file, binary, path);
}

bool fl_perf_use_bytes(struct fl_perf_binaries *binaries, struct fl_perf_file *file,
		       const void *bytes, size_t size)
{
	struct fl_binary *binary;
	struct fl_error ignored;

	return size &&
	       !fl_binary_open_memory(binaries->cache.context, bytes, size, file->file.path,
				      binaries->cache.symfs, &binary, &ignored) &&
	       use_if_recorded(binaries, file, binary, file->file.path);
}

char *fl_perf_cache_path(const struct fl_file *file, const char *leaf)
{
	const char *home = getenv("HOME");
	char *by_id, *path;

	if (!home || !file->build_id_size)
		return NULL;
	by_id = fl_build_id_path(file->build_id, file->build_id_size);
	path = fl_asprintf("%s/.debug/%s/%s", home, by_id, leaf);
	free(by_id);
	return path;
}

static bool use_and_free_path(struct fl_perf_binaries *binaries, struct fl_perf_file *file,
			      char *path)
{
	bool used = fl_perf_use_path(binaries, file, path);

	free(path);
	return used;
}

void fl_perf_find_vdso(struct fl_perf_binaries *binaries, struct fl_perf_file *file,
		       const struct fl_source *saved)
{
	const char *symfs = binaries->cache.symfs;
	const void *own;
	size_t size;

	if (fl_perf_use_bytes(binaries, file, saved->data, saved->size) ||
	    (symfs &&
	     use_and_free_path(binaries, file, fl_asprintf("%s/" FL_PERF_VDSO_NAME, symfs))) ||
	    use_and_free_path(binaries, file, fl_perf_cache_path(&file->file, "vdso")))
		return;
	/* With no build id to check, perf makes the same guess. */
	own = fl_own_vdso(&size);
	fl_perf_use_bytes(binaries, file, own, size);
	file->problem = "";
}

void fl_perf_find_file(struct fl_perf_binaries *binaries, struct fl_perf_file *file)
{
	const char *where;
	struct fl_binary *binary = fl_binary_cache_seek(&binaries->cache, &file->file, &where);

	file->problem = binary ? "" : where;
	if (binary)
		use_binary(file, binary, where);
}

void fl_perf_binaries_deinit(struct fl_perf_binaries *binaries)
{
	fl_vec_for_each(binary, &binaries->others)
		fl_binary_close(*binary);
	fl_vec_deinit(&binaries->others);
	fl_binary_cache_deinit(&binaries->cache);
}
