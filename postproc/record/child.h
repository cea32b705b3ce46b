/* SPDX-License-Identifier: GPL-2.0 */
/* The command being recorded: forked first, so that it has a pid, and run once the hooks are on. */
#ifndef FL_RECORD_CHILD_H
#define FL_RECORD_CHILD_H

#include <sys/types.h>

#include "base/error.h"

struct fl_child {
	pid_t pid; /* 0 if there is none, or it has been reaped */
	int channel;
	const char *name;
	int exit_status; /* as a shell would give it */
};

/* The child waits for fl_child_run(). It has our signal mask and descriptors as they are now. */
enum fl_status fl_child_fork(struct fl_child *child, char *const *argv, struct fl_error *err);
/* Returns once the exec has succeeded or failed. */
enum fl_status fl_child_run(struct fl_child *child, struct fl_error *err);
/* Wait for it to end. One that was never run exits at once. */
void fl_child_reap(struct fl_child *child);

#endif
