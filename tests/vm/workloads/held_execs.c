// SPDX-License-Identifier: GPL-2.0
/* COUNT execs of PROGRAM, all in flight at once: a lease holds them as they open it. */
#include "workload.h"

#define MAX_CHILDREN 64
#define USAGE "PROGRAM COUNT MS|release"

int main(int argc, char **argv)
{
	long count = number_argument(argc, argv, 2, USAGE);
	pid_t children[MAX_CHILDREN];
	int fd;

	if (argc != 4 || count > MAX_CHILDREN)
		errx(2, "usage: held_execs " USAGE);
	signal(SIGIO, SIG_IGN);
	defer_release();
	fd = must(open(argv[1], O_RDONLY | O_CLOEXEC));
	must(fcntl(fd, F_SETLEASE, F_WRLCK));
	/* Once a writer has asked for the lease, readers sleep until it ends instead of polling. */
	if (open(argv[1], O_WRONLY | O_NONBLOCK) >= 0 || errno != EWOULDBLOCK)
		err(1, "breaking the lease");

	for (long i = 0; i < count; i++) {
		children[i] = must(fork());
		if (!children[i])
			must(execl(argv[1], argv[1], NULL));
	}
	for (long i = 0; i < count; i++) {
		await_asleep(children[i], SYS_execve);
		answer("held-exec", "\"child\": %d", children[i]);
	}
	hold(argv[3]);
	must(fcntl(fd, F_SETLEASE, F_UNLCK));
	for (long i = 0; i < count; i++)
		reap(children[i]);
	return 0;
}
