// SPDX-License-Identifier: GPL-2.0
#include "record/file_table.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>
#include <linux/magic.h>
#include <faultline/control.h>

#include "base/context.h"

/* An open file keeps its disk space even if it is deleted, and a copy takes memory. */
#define MAX_KEPT 2048
#define MAX_KEPT_BYTES (2ULL << 30)
#define MAX_COPIED_BYTES (128ULL << 20)
#define MAX_COPY_SIZE (32LL << 20)

static bool is_unchanged(int fd, const struct fl_file_info *info, struct stat *now)
{
	return !fstat(fd, now) && (u64)now->st_size == info->size &&
	       now->st_mtim.tv_sec == info->mtime_sec && now->st_mtim.tv_nsec == info->mtime_nsec;
}

static bool is_on(const char *path, dev_t device)
{
	struct stat folder;

	return !stat(path, &folder) && folder.st_dev == device;
}

static int copy_to_memory(int fd, off_t size)
{
	int copy = memfd_create("faultline", MFD_CLOEXEC);
	off_t done = 0;

	while (copy >= 0 && done < size) {
		if (sendfile(copy, fd, &done, size - done) <= 0) {
			close(copy);
			return -1;
		}
	}
	return copy;
}

static bool is_at(const char *path, const struct stat *file)
{
	struct stat found;

	return !stat(path, &found) && found.st_dev == file->st_dev && found.st_ino == file->st_ino;
}

static bool is_in_memory(int fd)
{
	struct statfs system;

	return !fstatfs(fd, &system) && system.f_type == TMPFS_MAGIC;
}

/*
 * Holding a file makes unmounting its file system fail, and copying one from a disk would warm the
 * page cache under the very job that is being measured. So it is held only where we keep that file
 * system busy anyway or have no other way to it, and copied only from memory. Any other file, and
 * any past the limits, is sought by name at the end.
 */
static void keep(struct fl_file_table *table, struct fl_known_file *file, int fd,
		 const struct stat *status)
{
	u64 size = status->st_size;

	if (table->kept == MAX_KEPT || table->kept_bytes + size > MAX_KEPT_BYTES)
		return;
	if (is_on("/", status->st_dev) || is_on(".", status->st_dev) ||
	    !is_at(file->path, status)) {
		file->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	} else if (is_in_memory(fd) && size <= MAX_COPY_SIZE &&
		   table->copied_bytes + size <= MAX_COPIED_BYTES) {
		file->fd = copy_to_memory(fd, status->st_size);
		file->is_copy = file->fd >= 0;
		table->copied_bytes += file->is_copy ? size : 0;
	}
	if (file->fd >= 0) {
		table->kept++;
		table->kept_bytes += size;
	}
}

void fl_file_table_update(struct fl_file_table *table, int control)
{
	struct fl_file_request request;

	for (;;) {
		struct fl_known_file *file;
		struct stat status;

		request.info.id = table->files.count + 1;
		if (ioctl(control, FL_IOC_FILE, &request))
			return;
		file = fl_vec_push(&table->files);
		file->info = request.info;
		file->path = fl_intern_bytes(FL_GLOBAL, request.path, request.info.path_size);
		file->fd = -1;
		if (request.fd < 0)
			continue;
		/* Our few reads must not start read-ahead for the job. */
		posix_fadvise(request.fd, 0, 0, POSIX_FADV_RANDOM);
		if (is_unchanged(request.fd, &file->info, &status)) {
			file->info.build_id_size = fl_read_build_id(request.fd,
								    file->info.build_id);
			keep(table, file, request.fd, &status);
		}
		close(request.fd);
	}
}

enum fl_status fl_file_table_write(const struct fl_file_table *table, size_t *written,
				   struct fl_dump_writer *writer, u16 flags, struct fl_error *err)
{
	enum fl_status status = FL_OK;
	struct fl_buf chunk = {};

	while (!status && *written < table->files.count) {
		const struct fl_known_file *file = &table->files.items[(*written)++];

		fl_buf_add(&chunk, &file->info, sizeof(file->info));
		fl_buf_add(&chunk, file->path, file->info.path_size);
		if (*written < table->files.count && chunk.size < FL_MAX_CHUNK_SIZE / 2)
			continue;
		status = fl_dump_write(writer, fl_chunk_of(FL_CHUNK_FILES, flags), chunk.data,
				       chunk.size, err);
		chunk.size = 0;
	}
	fl_buf_deinit(&chunk);
	return status;
}

struct fl_binary *fl_file_table_binary(const struct fl_file_table *table,
				       const struct fl_file *file)
{
	const struct fl_known_file *known;
	struct fl_binary *binary = NULL;
	struct stat status;
	struct fl_error err;
	int fd;

	if (!file->id || file->id > table->files.count)
		return NULL;
	known = &table->files.items[file->id - 1];
	fd = known->fd >= 0 ? known->fd : open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	if (known->is_copy || (is_unchanged(fd, &known->info, &status) &&
			       (fd == known->fd || status.st_ino == known->info.inode))) {
		if (fl_binary_open_fd(FL_GLOBAL, fd, file->path, NULL, &binary, &err))
			binary = NULL;
	}
	if (fd != known->fd)
		close(fd);
	return binary;
}

void fl_file_table_deinit(struct fl_file_table *table)
{
	fl_vec_for_each(file, &table->files)
		if (file->fd >= 0)
			close(file->fd);
	fl_vec_deinit(&table->files);
}
