// SPDX-License-Identifier: GPL-2.0
/*
 * A small life with one of everything in it: two sections, a buffer that is given back and filled
 * again, a read of FILE, a signal on an untouched stack, and a child that execs.
 */
#include <faultline/mark.h>

#include "workload.h"

#define PAGES 64
#define ROUNDS 20
#define SIGNAL_STACK_PAGES 16

static char *map_pages(long pages, int flags)
{
	return (char *)must(mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0));
}

static __attribute__((noinline)) void fill_buffer(char *buffer)
{
	memset(buffer, 1, PAGES * PAGE);
}

static __attribute__((noinline)) void release_buffer(char *buffer)
{
	must(madvise(buffer, PAGES * PAGE, MADV_DONTNEED));
}

static void ignore(int signal)
{
}

/* The kernel first writes the signal's frame with faults turned off, which fails. */
static void take_signal(void)
{
	stack_t stack = { .ss_sp = map_pages(SIGNAL_STACK_PAGES, 0),
			  .ss_size = SIGNAL_STACK_PAGES * PAGE };

	must(sigaltstack(&stack, NULL));
	must(sigaction(SIGUSR2, &(struct sigaction){ .sa_handler = ignore, .sa_flags = SA_ONSTACK },
		       NULL));
	raise(SIGUSR2);
}

static __attribute__((noinline)) pid_t run_child(void)
{
	pid_t child = (pid_t)must(fork());

	if (!child)
		must(execl("/bin/true", "true", "two words", NULL));
	reap(child);
	return child;
}

int main(int argc, char **argv)
{
	char *buffer = map_pages(PAGES, 0), *populated;

	if (argc != 2)
		errx(2, "usage: refill FILE");
	faultline_mark("warm-up");
	fill_buffer(buffer);
	must(pread((int)must(open(argv[1], O_RDONLY)), buffer, PAGE, 0));
	populated = map_pages(PAGES, MAP_POPULATE);
	take_signal();

	faultline_mark("steady");
	for (int round = 0; round < ROUNDS; round++) {
		release_buffer(buffer);
		fill_buffer(buffer);
	}
	faultline_mark("end");
	answer("refill",
	       "\"buffer\": %lu, \"populated\": %lu, \"pages\": %d, \"rounds\": %d, \"child\": %d",
	       (unsigned long)buffer, (unsigned long)populated, PAGES, ROUNDS, run_child());
	return 0;
}
