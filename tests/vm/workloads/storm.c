// SPDX-License-Identifier: GPL-2.0
/*
 * WORKERS processes fault and run PROGRAM over and over, until released. Emulated CPUs take turns
 * on one real one, so each worker rests between rounds, or nothing else would get done.
 */
#include "region.h"

#include <sys/prctl.h>

#define MAX_WORKERS 64

static void round_of_work(const char *program)
{
	struct region region = anonymous_region(64);
	pid_t child;

	prepare(&region, WRITE);
	child = must(fork());
	if (!child) {
		execl("/no/such/program", "missing", NULL);
		must(execl(program, program, NULL));
	}
	prepare(&region, WRITE);
	touch(NULL, KERNEL_WRITE);
	must(munmap(region.start, region.count * PAGE));
	reap(child);
}

int main(int argc, char **argv)
{
	long count = number_argument(argc, argv, 2, "PROGRAM WORKERS");
	volatile bool *over = (bool *)must(
		mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	pid_t workers[MAX_WORKERS];

	if (count > MAX_WORKERS)
		errx(2, "at most %d workers", MAX_WORKERS);
	defer_release();
	for (long i = 0; i < count; i++) {
		workers[i] = must(fork());
		if (workers[i])
			continue;
		must(prctl(PR_SET_PDEATHSIG, SIGKILL));
		while (!*over) {
			long start = now_ns();

			round_of_work(argv[1]);
			sleep_ms((now_ns() - start) * (count - 1) / NS_PER_MS);
		}
		return 0;
	}
	await_release();
	*over = true;
	for (long i = 0; i < count; i++)
		reap(workers[i]);
	return 0;
}
