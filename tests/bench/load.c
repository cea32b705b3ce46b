// SPDX-License-Identifier: GPL-2.0
/* Work that times itself. Under `scripts/vm --icount` its nanoseconds are instructions. */
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE 4096L
#define PAGES 20000L
#define ROUNDS 5

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

static void pin_to_cpu(long cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "CPU %ld", cpu);
}

static pid_t must_fork(void)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	return child;
}

static void reap(void)
{
	int status;

	if (wait(&status) < 0 || status)
		errx(1, "a child failed");
}

/* Reading a fresh page maps the zero page: the cheapest fault, so the densest storm. */
static long time_faults(void)
{
	char *pages = mmap(NULL, PAGES * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	long start, elapsed;

	if (pages == MAP_FAILED || madvise(pages, PAGES * PAGE, MADV_NOHUGEPAGE))
		err(1, "mmap");
	start = now_ns();
	for (long i = 0; i < PAGES; i++)
		(void)((volatile char *)pages)[i * PAGE];
	elapsed = now_ns() - start;
	munmap(pages, PAGES * PAGE);
	return elapsed;
}

/* The cost of a fault in the best round, while @sleepers descendants wait for us to end. */
static void faults(long sleepers)
{
	long best;
	int hold[2];
	char byte;

	if (pipe(hold))
		err(1, "pipe");
	pin_to_cpu(0);
	for (long i = 0; i < sleepers; i++) {
		if (!must_fork()) {
			close(hold[1]);
			_exit(read(hold[0], &byte, 1));
		}
	}
	usleep(100000);
	best = time_faults();
	for (int round = 1; round < ROUNDS; round++) {
		long elapsed = time_faults();

		if (elapsed < best)
			best = elapsed;
	}
	close(hold[1]);
	for (long i = 0; i < sleepers; i++)
		reap();
	printf("result %ld %.2f\n", PAGES * ROUNDS, (double)best / PAGES);
}

/*
 * The mean, not the best, so as to take in what a recorder on this CPU does meanwhile. The working
 * directory holds true and its libraries: a guest that waits for the host's files skips time.
 */
static void execs(long count)
{
	long start;

	if (chroot("."))
		err(1, "chroot");
	start = now_ns();
	for (long i = 0; i < count; i++) {
		if (!must_fork()) {
			execl("/true", "true", NULL);
			err(1, "true");
		}
		reap();
	}
	printf("result %ld %ld\n", count, count ? (now_ns() - start) / count : 0);
}

static void storm(long rounds)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN), total = cpus * rounds * PAGES, start = now_ns();

	for (long cpu = 0; cpu < cpus; cpu++) {
		if (must_fork())
			continue;
		pin_to_cpu(cpu);
		for (long round = 0; round < rounds; round++)
			time_faults();
		_exit(0);
	}
	for (long cpu = 0; cpu < cpus; cpu++)
		reap();
	printf("result %ld %.2f\n", total, (double)(now_ns() - start) / total);
}

/* Prints "result COUNT NANOSECONDS_EACH". */
int main(int argc, char **argv)
{
	const char *mode = argc == 3 ? argv[1] : "";

	if (!strcmp(mode, "faults"))
		faults(atol(argv[2]));
	else if (!strcmp(mode, "execs"))
		execs(atol(argv[2]));
	else if (!strcmp(mode, "storm"))
		storm(atol(argv[2]));
	else
		errx(2, "usage: load faults SLEEPERS | execs COUNT | storm ROUNDS");
	return 0;
}
