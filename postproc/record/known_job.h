/* SPDX-License-Identifier: GPL-2.0 */
/* A job whose faults and execs are known beforehand, for `faultline selftest`. */
#ifndef FL_RECORD_KNOWN_JOB_H
#define FL_RECORD_KNOWN_JOB_H

#include <sys/types.h>

#include "base/error.h"

#define FL_JOB_PAGES 1000
#define FL_JOB_EXECS 5
#define FL_JOB_MISSING_PROGRAM "/nonexistent/faultline-selftest"

/* What the job says of itself. Its one failed exec is of FL_JOB_MISSING_PROGRAM. */
struct fl_job_report {
	pid_t pid;
	u64 read_then_written; /* anonymous pages: an anon fault, then a cow */
	u64 shared; /* pages of a memory file, read once */
	u64 kernel_count; /* the process's faults meanwhile, by getrusage() */
	double ns_per_fault; /* of first reads of anonymous pages; the best of several runs */
};

/* If this process was started to be the job, or one of its children, be that and exit. */
void fl_known_job_run_if_asked(void);

/* Arrange that "/proc/self/exe selftest" is the job, and that it reports to *@fd. */
enum fl_status fl_known_job_prepare(int *fd, struct fl_error *err);
/* The report of the job that ran last. */
enum fl_status fl_known_job_report(int fd, struct fl_job_report *report, struct fl_error *err);
extern char *const fl_known_job_command[];

#endif
