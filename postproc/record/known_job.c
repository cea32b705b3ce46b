// SPDX-License-Identifier: GPL-2.0
#include "record/known_job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

/* The descriptor to report to, or "child" for a program that only exits. */
#define ROLE "FAULTLINE_SELFTEST"
#define PAGE 4096UL
#define TIMED_PAGES 10000
#define TIMED_RUNS 10

char *const fl_known_job_command[] = { "/proc/self/exe", "selftest", NULL };

static __attribute__((noreturn)) void give_up(const char *what)
{
	perror(what);
	_exit(1);
}

/* Never unmapped, so that no two of the job's pages share an address. */
static volatile char *map_pages(size_t count, int flags, int fd)
{
	void *pages = mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, flags, fd, 0);

	if (pages == MAP_FAILED)
		give_up("mmap");
	/* This fails only where there are no huge pages to refuse. */
	madvise(pages, count * PAGE, MADV_NOHUGEPAGE);
	return pages;
}

/* Not instrumented, since a sanitizer's shadow memory would have faults of its own. */
__attribute__((noinline, no_sanitize_address)) static void touch(volatile char *pages, size_t count,
								 bool write)
{
	for (size_t i = 0; i < count; i++) {
		if (write)
			pages[i * PAGE] = 1;
		else
			(void)pages[i * PAGE];
	}
}

static u64 faults_so_far(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_minflt + usage.ru_majflt;
}

static void make_known_faults(struct fl_job_report *report)
{
	volatile char *anon = map_pages(FL_JOB_PAGES, MAP_PRIVATE | MAP_ANONYMOUS, -1);
	int file = memfd_create("selftest", MFD_CLOEXEC);
	volatile char *shared;

	if (file < 0 || ftruncate(file, FL_JOB_PAGES * PAGE))
		give_up("memfd_create");
	shared = map_pages(FL_JOB_PAGES, MAP_SHARED, file);
	touch(anon, 0, false);
	report->kernel_count = faults_so_far();
	touch(anon, FL_JOB_PAGES, false);
	touch(anon, FL_JOB_PAGES, true);
	touch(shared, FL_JOB_PAGES, false);
	report->kernel_count = faults_so_far() - report->kernel_count;
	report->read_then_written = (uintptr_t)anon;
	report->shared = (uintptr_t)shared;
}

static double time_faults(void)
{
	u64 best_ns = FL_UNKNOWN;

	for (int run = 0; run < TIMED_RUNS; run++) {
		volatile char *pages = map_pages(TIMED_PAGES, MAP_PRIVATE | MAP_ANONYMOUS, -1);
		u64 ns = fl_now_ns();

		touch(pages, TIMED_PAGES, false);
		ns = fl_now_ns() - ns;
		best_ns = FL_MIN(best_ns, ns);
	}
	return (double)best_ns / TIMED_PAGES;
}

static void make_known_execs(void)
{
	setenv(ROLE, "child", 1);
	execv(FL_JOB_MISSING_PROGRAM, fl_known_job_command);
	for (int i = 0; i < FL_JOB_EXECS; i++) {
		pid_t child = fork();

		if (!child)
			execv(fl_known_job_command[0], fl_known_job_command);
		if (child <= 0 || waitpid(child, NULL, 0) != child)
			give_up("fork and exec");
	}
}

void fl_known_job_run_if_asked(void)
{
	struct fl_job_report report = { .pid = getpid() };
	const char *role = getenv(ROLE);
	int fd;

	if (!role)
		return;
	if (!strcmp(role, "child"))
		_exit(0);
	fd = (int)strtol(role, NULL, 10);
	make_known_faults(&report);
	report.ns_per_fault = time_faults();
	make_known_execs();
	if (pwrite(fd, &report, sizeof(report), 0) != sizeof(report))
		give_up("report");
	_exit(0);
}

enum fl_status fl_known_job_prepare(int *fd, struct fl_error *err)
{
	char number[16];

	*fd = memfd_create("selftest", 0);
	if (*fd < 0)
		return fl_fail_errno(err, "cannot prepare the test job");
	snprintf(number, sizeof(number), "%d", *fd);
	setenv(ROLE, number, 1);
	return FL_OK;
}

enum fl_status fl_known_job_report(int fd, struct fl_job_report *report, struct fl_error *err)
{
	if (pread(fd, report, sizeof(*report), 0) != sizeof(*report) || ftruncate(fd, 0))
		return fl_fail(err, FL_E_SYSTEM, "the test job did not finish");
	return FL_OK;
}
