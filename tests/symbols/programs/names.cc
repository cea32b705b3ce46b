// SPDX-License-Identifier: GPL-2.0
/* Stops inside inlined functions, the C++ library's templates, an allocator and a signal handler. */
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile int sink;

static inline __attribute__((always_inline)) void stop_inlined()
{
	kill(getpid(), SIGWINCH); /* line: inner */
}

namespace shop
{
template <typename T> struct Cart {
	APART static void add(T, const char *)
	{
		stop_inlined();
		sink = 1;
	}
};
}

/* Its only calls are to the runtimes. */
static APART void through_templates()
{
	int process[] = { getpid() };
	int signals[] = { SIGWINCH };

	std::transform(process, process + 1, signals, signals, kill); /* line: templates */
	sink = signals[0];
}

static APART void through_libc()
{
	raise(SIGWINCH); /* line: libc */
	sink = 2;
}

static void handler(int)
{
	through_libc();
	sink = 3;
}

int main()
{
	shop::Cart<int>::add(sink, "");
	through_templates();
	through_libc();
	signal(SIGUSR1, handler);
	kill(getpid(), SIGUSR1);
	return 0;
}
