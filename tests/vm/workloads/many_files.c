// SPDX-License-Identifier: GPL-2.0
/* Fault once in each of COUNT files, named by their number. */
#include "region.h"

int main(int argc, char **argv)
{
	long count = number_argument(argc, argv, 1, "COUNT");

	for (long i = 0; i < count; i++) {
		struct region region;
		char path[32];
		int fd;

		snprintf(path, sizeof(path), "/memfd:%ld", i);
		fd = must(memfd_create(path + strlen("/memfd:"), 0));
		must(ftruncate(fd, 4 * PAGE));
		region = file_region(fd, path, MAP_SHARED);
		region.count = 1;
		provoke("many-files", "shmem", &region, WRITE);
		close(fd);
	}
	return 0;
}
