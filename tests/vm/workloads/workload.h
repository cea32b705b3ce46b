/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the workloads share. A workload prints its answers as JSON, an object a line, for the tests
 * to hold against a dump. It exits with an error if the kernel did not do what it set up.
 */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE 4096L
#define NS_PER_MS 1000000L

/* A function that keeps its own frame, and its own name. */
#if __has_attribute(noclone)
#define NOT_INLINED __attribute__((noinline, noclone))
#else
#define NOT_INLINED __attribute__((noinline))
#endif

/* The value of @call, unless that is -1. */
#define must(call) must_succeed((long)(call), #call)
long must_succeed(long result, const char *call);

/* Print {"label": @label, "pid": ..., "tid": ..., @format}; @format is one or more members. */
void answer(const char *label, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* argv[@index] as a number; exits with @usage if there is none. */
long number_argument(int argc, char **argv, int index, const char *usage);

long now_ns(void);
void sleep_ms(long ms);
void spin_ms(long ms);
void pin_to_cpu(int cpu);
void write_file(const char *path, const char *text);

/* Wait for @child, which must exit with 0. */
void reap(pid_t child);

/* Return once @tid sleeps in system call @number, or with -1, outside any. */
void await_asleep(pid_t tid, long number);

/* Call before starting threads, so that SIGUSR1 is kept for await_release(). */
void defer_release(void);

/* Create the file "ready", for the scenario to see, then wait for SIGUSR1. */
void await_release(void);

/* @how is a number of milliseconds, or "release" for await_release(). */
void hold(const char *how);

#endif
