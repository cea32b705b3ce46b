// SPDX-License-Identifier: GPL-2.0
/* Takes a known number of faults by each of four ways, in a thread and a new program too. */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE 4096UL
#define NOINLINE __attribute__((noinline))

static NOINLINE void touch(size_t pages)
{
	volatile char *memory = mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	for (size_t i = 0; i < pages; i++)
		memory[i * PAGE] = 1;
	dprintf(STDERR_FILENO, "touched %zu at %p\n", pages, (void *)memory);
}

static NOINLINE void parse(void)
{
	touch(300);
}

static NOINLINE void load(void)
{
	touch(100);
	parse();
}

static void *serve(void *unused)
{
	prctl(PR_SET_NAME, "server");
	touch(70);
	return NULL;
}

static NOINLINE void spin(void)
{
	for (volatile int i = 0; i < 10000000; i++)
		;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc > 1) {
		touch(50);
		return 0;
	}
	load();
	spin();
	if (pthread_create(&thread, NULL, serve, NULL) || pthread_join(thread, NULL))
		errx(1, "no thread");
	if (!fork()) {
		execl(argv[0], argv[0], "again", NULL);
		err(1, "%s", argv[0]);
	}
	return wait(NULL) < 0;
}
