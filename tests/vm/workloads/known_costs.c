// SPDX-License-Identifier: GPL-2.0
/*
 * A job with some of every cost, which times its own forks. Its parent gives the kernel's account
 * of it. Usage: known_costs PROGRAM, where PROGRAM is dynamically linked and exits with 0.
 */
#include <sys/resource.h>
#include <sys/wait.h>

#include "workload.h"

#define HEAP_SIZE (32L << 20)
#define FORKS 5

static __attribute__((noinline)) long time_a_fork(const char *program)
{
	long start_ns, took_ns;
	int gate[2];
	pid_t child;
	char byte;

	must(pipe(gate));
	start_ns = now_ns();
	child = (pid_t)must(fork());
	took_ns = now_ns() - start_ns;
	close(gate[1]);
	if (!child) {
		/* With one CPU, a child that ran on at once would be inside the parent's timing. */
		must(read(gate[0], &byte, 1));
		must(execl(program, program, "an argument", NULL));
	}
	close(gate[0]);
	reap(child);
	return took_ns;
}

static void run_job(const char *program)
{
	char *heap = (char *)must(
		mmap(NULL, HEAP_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	long fork_ns = 0;

	/* This fails only where the kernel has no transparent huge pages anyway. */
	madvise(heap, HEAP_SIZE, MADV_NOHUGEPAGE);
	for (long offset = 0; offset < HEAP_SIZE; offset += PAGE)
		heap[offset] = 1;
	for (int i = 0; i < FORKS; i++)
		fork_ns += time_a_fork(program);
	spin_ms(20);
	must(munmap(heap, HEAP_SIZE));
	answer("forks", "\"count\": %d, \"total_ns\": %ld, \"heap\": %lu, \"size\": %ld", FORKS,
	       fork_ns, (unsigned long)heap, HEAP_SIZE);
}

static long ns_of(struct timeval time)
{
	return time.tv_sec * 1000 * NS_PER_MS + time.tv_usec * 1000;
}

int main(int argc, char **argv)
{
	struct rusage usage;
	pid_t job;

	if (argc != 2)
		errx(2, "usage: known_costs PROGRAM");
	job = (pid_t)must(fork());
	if (!job) {
		run_job(argv[1]);
		return 0;
	}
	reap(job);
	must(getrusage(RUSAGE_CHILDREN, &usage));
	answer("children", "\"cpu_ns\": %ld", ns_of(usage.ru_utime) + ns_of(usage.ru_stime));
	return 0;
}
