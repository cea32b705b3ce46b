// SPDX-License-Identifier: GPL-2.0
/*
 * Faults with known chains of callers, in a program that is built as distributions build theirs.
 *
 *   callers chains PLUGIN...   a few by each route, and in each library in turn
 *   callers shares ROUNDS      many, from four callers, three of which use one instruction
 *   callers pages COUNT [held] that many from one caller; with "held", once it is released
 */
#include <dlfcn.h>
#include <pthread.h>
#include <time.h>

#include "workload.h"

#define PAGES 8
#define DEPTH 200
/* Work after a call keeps the compiler from making it a jump. */
#define FRAME __attribute__((noinline))

static volatile int sink;

static char *fresh(long pages)
{
	char *start = (char *)must(mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE,
					MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	madvise(start, pages * PAGE, MADV_NOHUGEPAGE);
	return start;
}

/* They are never unmapped, so an address belongs to one label. */
static char *announced(const char *label, long pages)
{
	char *start = fresh(pages);

	answer(label, "\"address\": %lu, \"count\": %ld", (uintptr_t)start, pages);
	return start;
}

enum { MEMSET_LINE = __LINE__ + 3 };
static FRAME void by_memset(char *start, long pages)
{
	memset(start, 1, pages * PAGE);
	sink++;
}

static FRAME void by_memcpy(char *start, const char *source, long pages)
{
	memcpy(start, source, pages * PAGE);
	sink++;
}

static FRAME void by_read(char *start)
{
	int zeros = must(open("/dev/zero", O_RDONLY));

	must(read(zeros, start, PAGES * PAGE));
	close(zeros);
}

static FRAME void by_mlock(char *start)
{
	must(mlock(start, PAGES * PAGE));
	sink++;
}

static FRAME void by_vdso(char *start)
{
	must(clock_gettime(CLOCK_MONOTONIC_COARSE, (struct timespec *)start));
	sink++;
}

static FRAME void recurse(char *start, int depth)
{
	volatile char room[100];

	room[0] = 1;
	if (depth > 1)
		recurse(start, depth - 1);
	else
		by_memset(start, PAGES);
	sink += room[0];
}

static FRAME void *in_thread(void *unused)
{
	by_memset(announced("thread", PAGES), PAGES);
	sink++;
	return NULL;
}

static FRAME void in_handler(int signal)
{
	by_memset(announced("handler", PAGES), PAGES);
	sink++;
}

static FRAME void in_child(void)
{
	pid_t child = must(fork());

	if (!child) {
		by_memset(announced("child", PAGES), PAGES);
		_exit(0);
	}
	reap(child);
	sink++;
}

static FRAME void in_plugin(const char *path)
{
	void *plugin = dlopen(path, RTLD_NOW);
	void (*touch)(char *start, long size) = plugin ? dlsym(plugin, "plugin_touch") : NULL;

	if (!touch)
		errx(1, "%s", dlerror());
	answer("loaded", "\"address\": %lu", (uintptr_t)touch);
	touch(announced(basename(path), PAGES), PAGES * PAGE);
	dlclose(plugin);
	sink++;
}

static FRAME void in_jit(void)
{
	/* push %rbp; mov %rsp, %rbp; movb $1, (%rdi); pop %rbp; ret */
	static const char code[] = "\x55\x48\x89\xe5\xc6\x07\x01\x5d\xc3";
	char *function = fresh(1), *path, *line;

	memcpy(function, code, sizeof(code));
	must(mprotect(function, PAGE, PROT_READ | PROT_EXEC));
	must(asprintf(&path, "/tmp/perf-%d.map", getpid()));
	must(asprintf(&line, "%lx %zx JS:*compiled\n", (uintptr_t)function, sizeof(code)));
	close(must(creat(path, 0644)));
	write_file(path, line);
	((void (*)(char *))function)(announced("jit", 1));
	sink++;
}

static FRAME void by_sleeping(void)
{
	sleep_ms(20);
	sink++;
}

static FRAME void by_spinning(void)
{
	spin_ms(100);
	sink++;
}

static FRAME void chains(char **plugins)
{
	char *source = announced("memset", PAGES);
	pthread_t thread;

	answer("line", "\"line\": %d", MEMSET_LINE);
	by_memset(source, PAGES);
	by_memcpy(announced("memcpy", PAGES), source, PAGES);
	by_read(announced("read", PAGES));
	by_mlock(announced("mlock", PAGES));
	by_vdso(announced("vdso", 1));
	recurse(announced("recursion", PAGES), DEPTH);
	if (pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL))
		errx(1, "no thread");
	sigaction(SIGUSR2, &(struct sigaction){ .sa_handler = in_handler }, NULL);
	kill(getpid(), SIGUSR2);
	in_child();
	/* First, or its page could be one that a plugin has had. */
	in_jit();
	while (*plugins)
		in_plugin(*plugins++);
	by_sleeping();
	by_spinning();
	sink++;
}

#define SHARE(name, pages)                         \
	static FRAME void name(void)               \
	{                                          \
		char *start = fresh(pages);        \
                                                   \
		memset(start, sink, (pages)*PAGE); \
		must(munmap(start, (pages)*PAGE)); \
	}

SHARE(large_share, 100)
SHARE(middle_share, 45)
SHARE(small_share, 12)

/* A read of a fresh page costs much less than a write, so counts and times tell different tales. */
static FRAME void cheap_share(void)
{
	char *start = fresh(100);

	for (long page = 0; page < 100; page++)
		sink += memchr(start + page * PAGE, 1, sink % 2 + 1) != NULL;
	must(munmap(start, 100 * PAGE));
}

int main(int argc, char **argv)
{
	/* Joined here, so that the whole text is nowhere but on the stack. */
	char secret[64];

	snprintf(secret, sizeof(secret), "%s-%s", "open-sesame", "on-the-stack");
	if (argc > 1 && !strcmp(argv[1], "chains")) {
		chains(argv + 2);
	} else if (argc > 1 && !strcmp(argv[1], "shares")) {
		for (long left = number_argument(argc, argv, 2, "shares ROUNDS"); left; left--) {
			large_share();
			middle_share();
			cheap_share();
			small_share();
		}
	} else {
		long pages = number_argument(argc, argv, 2, "pages COUNT [held]");

		if (argc > 3) {
			defer_release();
			await_release();
		}
		by_memset(announced("pages", pages), pages);
	}
	return secret[sink & 1] == 0;
}
