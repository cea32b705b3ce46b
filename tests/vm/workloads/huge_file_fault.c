// SPDX-License-Identifier: GPL-2.0
/* Write once to each 2 MiB of a new FILE, and say which of them the kernel mapped whole. */
#include "region.h"

#define HUGE_PAGE (2L << 20)
#define COUNT 8

int main(int argc, char **argv)
{
	int fd = argc == 2 ? must(open(argv[1], O_RDWR | O_CREAT | O_EXCL, 0600)) : -1;
	char *start;

	must(fallocate(fd, 0, 0, COUNT * HUGE_PAGE));
	start = (char *)must(
		mmap(NULL, COUNT * HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0));
	for (char *page = start; page < start + COUNT * HUGE_PAGE; page += HUGE_PAGE) {
		long before;

		touch(page + MARK, WRITE);
		before = faults_so_far();
		touch(page + HUGE_PAGE / 2, WRITE);
		answer(faults_so_far() == before ? "whole" : "small", "\"address\": %ld",
		       (long)page + MARK);
	}
	return 0;
}
