// SPDX-License-Identifier: GPL-2.0
/*
 * Once released: write to each of COUNT pages of the new file PATH, and then run PROGRAM. It stops
 * again before it ends, so that the kernel's count of its faults can be read.
 */
#include "region.h"

#include <spawn.h>

static __attribute__((noinline)) void fill_pages(volatile char *start, long count)
{
	for (long i = 0; i < count; i++)
		start[i * PAGE] = 1;
}

int main(int argc, char **argv)
{
	long count = number_argument(argc > 3 ? argc : 0, argv, 1, "COUNT PATH PROGRAM...");
	int fd = must(open(argv[2], O_RDWR | O_CREAT | O_EXCL, 0600));
	char *start;
	pid_t child;

	must(ftruncate(fd, count * PAGE));
	start = mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	must(start);
	defer_release();
	await_release();

	fill_pages(start, count);
	errno = posix_spawn(&child, argv[3], NULL, NULL, argv + 3, NULL);
	if (errno)
		err(1, "%s", argv[3]);
	reap(child);
	await_release();
	return 0;
}
