/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The command being recorded: forked first, so that it has a pid, and run once the hooks are on.
 * Its program may be on a file system that is stuck, so nothing here but reaping waits for it.
 */
#ifndef FL_RECORD_CHILD_H
#define FL_RECORD_CHILD_H

#include <sys/types.h>

#include "base/error.h"

/* All zeros is none. */
struct fl_child {
	pid_t pid; /* 0 once it has been reaped */
	const char *name;
	bool starting; /* its exec has neither succeeded nor failed */
	int channel; /* while @starting: readable when that is over */
	struct fl_start_failure {
		enum { FL_STARTED, FL_NO_USER, FL_NO_PROGRAM, FL_NO_EXEC } step;
		int cause;
	} failure;
	int exit_status; /* as a shell would give it */
};

/*
 * The child waits for fl_child_run(). It has our signal mask and descriptors as they are now.
 * @user is who it runs as, or NULL.
 */
enum fl_status fl_child_fork(struct fl_child *child, char *const *argv, const char *user,
			     struct fl_error *err);
void fl_child_run(struct fl_child *child);
/* Bring @starting and @failure up to date. */
void fl_child_update(struct fl_child *child);
/* Fails if the command is known not to have started. */
enum fl_status fl_child_check(const struct fl_child *child, struct fl_error *err);
/* Wait for it to end. One that was never run exits at once. */
void fl_child_reap(struct fl_child *child);

#endif
