// SPDX-License-Identifier: GPL-2.0
#include "record/traced_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>
#include <linux/magic.h>

#include "record/helper.h"
#include "symbols/binary.h"

#define MAX_FUSE_COPY_SIZE (1ULL << 30)

/* A question about a file, and its answer. */
struct request {
	const struct fl_traced_file *file;
	const struct fl_keeping_rules *rules; /* NULL to ask for its contents */
	struct fl_inspection inspection;
	int fd;
};

static bool is_on_type(int fd, long type)
{
	struct statfs system;

	return !fstatfs(fd, &system) && system.f_type == type;
}

static bool is_on_device(const char *path, dev_t device)
{
	struct stat folder;

	return !stat(path, &folder) && folder.st_dev == device;
}

static bool is_at(const char *path, const struct stat *file)
{
	struct stat found;

	return !stat(path, &found) && found.st_dev == file->st_dev && found.st_ino == file->st_ino;
}

/* The traced user chose the path, so what is there now may be a device or a pipe. */
static int open_regular(int handle, struct stat *status)
{
	char path[32];

	if (handle < 0 || fstat(handle, status))
		return -1;
	if (!S_ISREG(status->st_mode)) {
		errno = EINVAL;
		return -1;
	}
	snprintf(path, sizeof(path), "/proc/self/fd/%d", handle);
	return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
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

static bool is_unchanged(const struct fl_file_info *info, const struct stat *now)
{
	return (u64)now->st_size == info->size && now->st_mtim.tv_sec == info->mtime_sec &&
	       now->st_mtim.tv_nsec == info->mtime_nsec;
}

/*
 * Holding a file makes unmounting its file system fail, and copying one from a disk would warm the
 * page cache under the very job that is being measured. So it is held only where we keep that file
 * system busy anyway or have no other way to it, and copied only from memory.
 */
static void choose_way_back(struct request *request, int fd, const struct stat *status)
{
	if (is_on_device("/", status->st_dev) || status->st_dev == request->rules->working_device ||
	    !is_at(request->file->path, status)) {
		request->inspection.way = FL_BY_HANDLE;
	} else if (is_on_type(fd, TMPFS_MAGIC) &&
		   (u64)status->st_size <= request->rules->max_copy_size) {
		request->fd = copy_to_memory(fd, status->st_size);
		request->inspection.way = request->fd < 0 ? FL_BY_PATH : FL_BY_COPY;
	}
}

/* This and fetch() give false if we are not let in. */
static bool inspect(struct request *request)
{
	struct fl_inspection *inspection = &request->inspection;
	struct stat status;
	int fd = open_regular(request->file->fd, &status);

	if (fd < 0)
		return errno != EACCES;
	/* Our few reads must not start read-ahead for the job. */
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	if (is_unchanged(&request->file->info, &status)) {
		inspection->build_id_size = fl_read_build_id(fd, inspection->build_id);
		inspection->seen_inode = status.st_ino;
		choose_way_back(request, fd, &status);
	}
	close(fd);
	return true;
}

/* A build id outlasts a touch, and an overlay's copy-up, which may change the inode number. */
static bool is_same_program(const struct fl_traced_file *file, int fd, const struct stat *status)
{
	const struct fl_file_info *info = &file->info;
	u8 build_id[FL_MAX_BUILD_ID];

	if (info->build_id_size)
		return (u64)status->st_size == info->size &&
		       fl_read_build_id(fd, build_id) == info->build_id_size &&
		       !memcmp(build_id, info->build_id, info->build_id_size);
	return is_unchanged(info, status) &&
	       (file->way == FL_BY_HANDLE || status->st_ino == (file->seen_inode ?: info->inode) ||
		is_on_type(fd, OVERLAYFS_SUPER_MAGIC));
}

static bool fetch(struct request *request)
{
	const struct fl_traced_file *file = request->file;
	int handle = file->way == FL_BY_HANDLE ? file->fd : open(file->path, O_PATH | O_CLOEXEC);
	struct stat status;
	int fd = open_regular(handle, &status);
	bool denied = fd < 0 && errno == EACCES;

	if (handle != file->fd)
		close(handle);
	if (fd < 0)
		return !denied;
	if (!is_same_program(file, fd, &status)) {
		close(fd);
	} else if (is_on_type(fd, FUSE_SUPER_MAGIC)) {
		/* Its daemon can stall any later read, when it would be hard to say which. */
		if (file->info.size <= MAX_FUSE_COPY_SIZE)
			request->fd = copy_to_memory(fd, status.st_size);
		close(fd);
	} else {
		request->fd = fd;
	}
	return true;
}

static bool answer(struct request *request)
{
	return request->rules ? inspect(request) : fetch(request);
}

static void answer_and_send(int socket, void *argument)
{
	struct request *request = argument;

	answer(request);
	fl_helper_send(socket, &request->inspection, sizeof(request->inspection), request->fd);
}

/* A user's FUSE mount shuts out root, as does an NFS server that squashes it. */
static void ask(struct request *request)
{
	const struct fl_traced_file *file = request->file;
	int ends[2];

	if (answer(request) || !file->uid ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return;
	fl_helper_run_as(file->uid, file->gid, answer_and_send, ends[1], request);
	fl_helper_receive(ends[0], &request->inspection, sizeof(request->inspection), MSG_DONTWAIT,
			  &request->fd);
	close(ends[0]);
	close(ends[1]);
}

void fl_traced_file_inspect(const struct fl_traced_file *file, const struct fl_keeping_rules *rules,
			    int socket)
{
	struct request request = { .file = file, .rules = rules, .fd = -1 };

	ask(&request);
	/* Before the answer, after which the file system should be free to unmount. */
	close(file->fd);
	fl_helper_send(socket, &request.inspection, sizeof(request.inspection), request.fd);
	if (request.fd >= 0)
		close(request.fd);
}

int fl_traced_file_open(const struct fl_traced_file *file)
{
	struct request request = { .file = file, .fd = -1 };

	if (file->way == FL_BY_COPY)
		return fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
	ask(&request);
	return request.fd;
}
