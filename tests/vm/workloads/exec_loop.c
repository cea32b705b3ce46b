// SPDX-License-Identifier: GPL-2.0
/* Run PROGRAM COUNT times, one after the other. */
#include "workload.h"

#include <spawn.h>

int main(int argc, char **argv)
{
	long count = number_argument(argc, argv, 2, "PROGRAM COUNT");

	for (long i = 0; i < count; i++) {
		pid_t child;

		errno = posix_spawn(&child, argv[1], NULL, NULL, (char *[]){ argv[1], NULL }, NULL);
		if (errno)
			err(1, "%s", argv[1]);
		reap(child);
	}
	answer("exec-loop", "\"count\": %ld", count);
	return 0;
}
