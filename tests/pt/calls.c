// SPDX-License-Identifier: GPL-2.0
/*
 * A program whose calls can be counted from its source (see CALLS in programs.py).
 *
 * With no argument it is one thread. "family" adds a thread, and a child that runs the program
 * again as "child". "oddities" calls the next instruction, and into the vDSO.
 */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* NOLINTNEXTLINE(clang-diagnostic-unknown-attributes): only GCC builds this */
#define TRACED __attribute__((noipa, optimize("no-optimize-sibling-calls")))

static volatile int sink;

static TRACED int leaf(int n)
{
	return n + sink;
}

/* fib(n) makes 2 * F(n + 1) - 1 calls. */
static TRACED int fib(int n)
{
	return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

/* Goes deeper than the 64 calls that return compression remembers. */
static TRACED int descend(int depth)
{
	return depth ? descend(depth - 1) + 1 : leaf(0);
}

static TRACED int on_even(int n)
{
	return leaf(n) + 2;
}

static TRACED int on_odd(int n)
{
	return leaf(n) + leaf(-n);
}

static TRACED void dispatch(int rounds)
{
	static int (*const volatile handlers[])(int) = { on_even, on_odd };

	for (int i = 0; i < rounds; i++)
		sink = handlers[i % 2](i);
}

static TRACED int tail_callee(int n)
{
	return leaf(n) + 1;
}

static __attribute__((noinline, used)) int tail_caller(int n)
{
	return tail_callee(n + 1);
}

/* A call to the next instruction pushes nothing on the CPU's stack of returns. */
static TRACED void *own_address(void)
{
	void *address;

	asm volatile("call 1f\n1: pop %0" : "=r"(address));
	return address;
}

static TRACED void on_signal(int signal)
{
	sink = leaf(signal);
}

static TRACED void alone(void)
{
	sink = fib(12);
	sink = descend(99);
	dispatch(200);
	sink = tail_caller(1);
	signal(SIGUSR1, on_signal);
	kill(getpid(), SIGUSR1);
}

static TRACED void *in_thread(void *unused)
{
	sink = fib(11);
	return NULL;
}

static TRACED void in_child(void)
{
	dispatch(100);
}

static TRACED int family(const char *program)
{
	pthread_t thread;
	pid_t child = fork();

	if (!child) {
		sink = descend(9);
		execl(program, program, "child", NULL);
		_exit(1);
	}
	if (child < 0 || pthread_create(&thread, NULL, in_thread, NULL))
		return 1;
	alone();
	return pthread_join(thread, NULL) || waitpid(child, NULL, 0) != child;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		alone();
	else if (!strcmp(argv[1], "family"))
		return family(argv[0]);
	else if (!strcmp(argv[1], "child"))
		in_child();
	else
		return !own_address() || !time(NULL);
	return 0;
}
