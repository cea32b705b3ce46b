// SPDX-License-Identifier: GPL-2.0
/* Frames of every shape that is hard to unwind, for a test that stops at each instruction. */
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile int sink;

static APART void fill(char *bytes, size_t size)
{
	memset(bytes, sink, size);
	sink += bytes[size / 2];
}

/* Its frame is found through an expression. */
static APART void realigned(int size, int b, int c, int d, int e, int f, int on_the_stack)
{
	_Alignas(64) char aligned[64];

	fill(aligned, sizeof(aligned));
	fill(alloca(size), size);
	sink += b + c + d + e + f + on_the_stack;
}

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static APART void recurse(int depth)
{
	int numbers[] = { 3, 1, sink };

	if (depth)
		recurse(depth - 1);
	else
		qsort(numbers, 3, sizeof(*numbers), compare);
	sink += numbers[0];
}

static void handler(int signal)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	sink += signal;
}

int main(void)
{
	signal(SIGUSR1, handler);
	kill(getpid(), SIGWINCH);
	realigned(sink + 100, sink, sink, sink, sink, sink, sink);
	recurse(sink + 5);
	kill(getpid(), SIGUSR1);
	free(malloc(sink + 1));
	return 0;
}
