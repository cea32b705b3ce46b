// SPDX-License-Identifier: GPL-2.0
/* COUNT children, all alive at once, each of which has a child of its own. */
#include "workload.h"

#include <sys/wait.h>

static void await_end_of(int fd)
{
	char byte;

	must(read(fd, &byte, 1));
}

int main(int argc, char **argv)
{
	long count = number_argument(argc, argv, 1, "COUNT");
	int born[2], done[2];

	must(pipe(born));
	must(pipe(done));
	for (long i = 0; i < count; i++) {
		if (must(fork()))
			continue;
		must(fork());
		close(born[1]);
		close(done[1]);
		await_end_of(done[0]);
		while (wait(NULL) > 0)
			;
		_exit(0);
	}
	close(born[1]);
	await_end_of(born[0]);
	close(done[1]);
	while (wait(NULL) > 0)
		;
	answer("family", "\"tasks\": %ld", 1 + 2 * count);
	return 0;
}
