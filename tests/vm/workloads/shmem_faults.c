// SPDX-License-Identifier: GPL-2.0
/* Shared memory, and files on a tmpfs that only this process's mount namespace has. */
#include "region.h"

#include <sched.h>
#include <sys/mount.h>

static struct region tmpfs_region(const char *path, int flags)
{
	return file_region(create_file(path), path, flags);
}

int main(void)
{
	struct region region = { .count = REGION_PAGES, .stride = PAGE, .path = "/dev/zero" };
	int fd = must(memfd_create("known", 0));

	region.start = (char *)must(mmap(NULL, REGION_PAGES * PAGE, PROT_READ | PROT_WRITE,
					 MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	provoke("shmem-anonymous", "shmem", &region, WRITE);

	must(ftruncate(fd, 512 * PAGE));
	region = file_region(fd, "/memfd:known", MAP_SHARED);
	provoke("shmem-memfd", "shmem", &region, WRITE);

	must(unshare(CLONE_NEWNS));
	must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	must(mount("private", "/mnt", "tmpfs", 0, NULL));

	region = tmpfs_region("/mnt/read", MAP_PRIVATE);
	provoke("namespace-read", "shmem", &region, READ);

	region = tmpfs_region("/mnt/cow", MAP_PRIVATE);
	provoke("namespace-cow", "file-cow", &region, WRITE);

	must(chroot("/mnt"));
	region = tmpfs_region("/inside", MAP_SHARED);
	provoke("chroot-write", "shmem", &region, WRITE);
	return 0;
}
