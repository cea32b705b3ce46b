// SPDX-License-Identifier: GPL-2.0
/*
 * Shows FOLDER at MOUNT_POINT, read-only, through a FUSE mount that only user UID may enter.
 * While a file called "stalled" is in the working directory, it takes requests and answers none,
 * and not even SIGKILL frees a task that waits for it. It creates "waited-on" when one does.
 */
#include "workload.h"

#define FUSE_USE_VERSION 31
#include <fuse3/fuse.h>
#include <sys/mount.h>

static int folder;
static int working_directory; /* the library leaves it */

static void stall_if_asked(void)
{
	while (!faccessat(working_directory, "stalled", F_OK, 0)) {
		close(openat(working_directory, "waited-on", O_CREAT, 0644));
		sleep_ms(100);
	}
}

static int get_attributes(const char *path, struct stat *status, struct fuse_file_info *file)
{
	stall_if_asked();
	return fstatat(folder, path + 1, status, AT_EMPTY_PATH) ? -errno : 0;
}

static int open_file(const char *path, struct fuse_file_info *file)
{
	int fd;

	stall_if_asked();
	fd = openat(folder, path + 1, O_RDONLY);
	file->fh = fd;
	return fd < 0 ? -errno : 0;
}

static int read_file(const char *path, char *bytes, size_t size, off_t offset,
		     struct fuse_file_info *file)
{
	stall_if_asked();
	return (int)must(pread((int)file->fh, bytes, size, offset));
}

/* With this, close() waits for the daemon too. */
static int flush_file(const char *path, struct fuse_file_info *file)
{
	stall_if_asked();
	return 0;
}

int main(int argc, char **argv)
{
	static const struct fuse_operations operations = {
		.getattr = get_attributes,
		.open = open_file,
		.read = read_file,
		.flush = flush_file,
	};
	long uid = number_argument(argc, argv, 3, "FOLDER MOUNT_POINT UID");
	int device = must(open("/dev/fuse", O_RDWR));
	char options[96], mounted[32];
	char *arguments[] = { argv[0], "-f", mounted, NULL };

	working_directory = must(open(".", O_PATH));
	folder = must(open(argv[1], O_PATH));
	snprintf(options, sizeof(options), "fd=%d,rootmode=40000,user_id=%ld,group_id=%ld", device,
		 uid, uid);
	must(mount("stalling", argv[2], "fuse", MS_RDONLY, options));
	close(must(creat("ready", 0644)));
	snprintf(mounted, sizeof(mounted), "/dev/fd/%d", device);
	return fuse_main(3, arguments, &operations, NULL);
}
