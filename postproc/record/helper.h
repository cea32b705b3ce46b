/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A process that does what may never return, such as reading a traced program's file. A task that
 * waits for a FUSE daemon can be beyond even SIGKILL, and a thread in that state would keep its
 * whole process from ending. So the work goes to a process that can be left behind: it holds
 * neither the recording, nor the standard streams, nor the working directory.
 */
#ifndef FL_RECORD_HELPER_H
#define FL_RECORD_HELPER_H

#include <sys/types.h>

#include "base/types.h"

/* All zeros is not running. */
struct fl_helper {
	pid_t pid;
	int socket; /* carries whole messages, both ways */
};

/* Runs in the helper, which exits when it returns. */
typedef void fl_helper_main(int socket, void *argument);

/* The helper keeps only the descriptors in @keep, which gets sorted. False, with errno, if not. */
bool fl_helper_start(struct fl_helper *helper, fl_helper_main *run, void *argument, int *keep,
		     size_t keep_count);
/* Kill it. One that does not die at once is left behind. */
void fl_helper_stop(struct fl_helper *helper);
/* The CPU time that it has used, or FL_UNKNOWN. */
u64 fl_helper_cpu_ns(const struct fl_helper *helper);

/* Send a message, with a copy of @fd unless that is -1. */
bool fl_helper_send(int socket, const void *message, size_t size, int fd);
/* As recv(). *@fd is the descriptor that came with the message, or -1. */
ssize_t fl_helper_receive(int socket, void *message, size_t size, int flags, int *fd);

/* In a helper: call @run in a child that has only this user's rights, and wait for it. */
void fl_helper_run_as(uid_t uid, gid_t gid, fl_helper_main *run, int socket, void *argument);

#endif
