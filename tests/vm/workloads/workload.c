// SPDX-License-Identifier: GPL-2.0
#include "workload.h"

#include <sched.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <time.h>

long must_succeed(long result, const char *call)
{
	if (result == -1)
		err(1, "%s", call);
	return result;
}

void answer(const char *label, const char *format, ...)
{
	va_list args;

	flockfile(stdout);
	printf("{\"label\": \"%s\", \"pid\": %d, \"tid\": %d, ", label, getpid(), gettid());
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	puts("}");
	must(fflush(stdout));
	funlockfile(stdout);
}

long number_argument(int argc, char **argv, int index, const char *usage)
{
	char *end;
	long value;

	if (index >= argc)
		errx(2, "usage: %s %s", argv[0], usage);
	value = strtol(argv[index], &end, 0);
	if (*end)
		errx(2, "%s is not a number", argv[index]);
	return value;
}

long now_ns(void)
{
	struct timespec now;

	must(clock_gettime(CLOCK_MONOTONIC, &now));
	return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

void sleep_ms(long ms)
{
	struct timespec left = { ms / 1000, ms % 1000 * NS_PER_MS };

	while (nanosleep(&left, &left))
		;
}

void spin_ms(long ms)
{
	long end = now_ns() + ms * NS_PER_MS;

	/* Reading the clock may enter the kernel, so do it seldom. */
	while (now_ns() < end)
		for (volatile int i = 0; i < 100000; i++)
			;
}

void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must(sched_setaffinity(0, sizeof(set), &set));
}

void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CREAT, 0644);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		err(1, "%s", path);
	close(fd);
}

void reap(pid_t child)
{
	int status;

	must(waitpid(child, &status, 0));
	if (status)
		errx(1, "child %d ended with status %#x", child, status);
}

static bool is_asleep_in(pid_t tid, long number)
{
	char path[64], text[32] = "";
	int fd;

	/* The kernel fills this in only for a task that is off the CPU. */
	snprintf(path, sizeof(path), "/proc/%d/syscall", tid);
	fd = must(open(path, O_RDONLY));
	must(read(fd, text, sizeof(text) - 1));
	close(fd);
	return strncmp(text, "running", 7) && strtol(text, NULL, 10) == number;
}

void await_asleep(pid_t tid, long number)
{
	while (!is_asleep_in(tid, number))
		sleep_ms(2);
}

static sigset_t release_signal;

void defer_release(void)
{
	sigemptyset(&release_signal);
	sigaddset(&release_signal, SIGUSR1);
	must(sigprocmask(SIG_BLOCK, &release_signal, NULL));
}

void await_release(void)
{
	write_file("ready", "");
	while (sigwaitinfo(&release_signal, NULL) < 0)
		;
}

void hold(const char *how)
{
	if (strcmp(how, "release"))
		sleep_ms(strtol(how, NULL, 10));
	else
		await_release();
}
