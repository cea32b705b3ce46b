/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting for whatever a recorder must react to. */
#ifndef FL_RECORD_WATCH_H
#define FL_RECORD_WATCH_H

#include <signal.h>
#include <sys/types.h>

#include "base/error.h"

enum fl_happening {
	FL_HAPPENED_NOTHING, /* the time is up, or the module has something */
	FL_HAPPENED_EXIT, /* of the process that is watched */
	FL_HAPPENED_INTERRUPT, /* SIGINT, SIGTERM or SIGHUP */
	FL_HAPPENED_REQUEST, /* SIGUSR2 */
};

struct fl_watch {
	int signals;
	int process; /* -1 if there is none */
	sigset_t old_mask;
	int signal_to_pass_on; /* an interrupt that was sent to us alone; else 0 */
};

/* Takes over the signals until fl_watch_deinit(), which follows even a failure. @pid may be 0. */
enum fl_status fl_watch_init(struct fl_watch *watch, pid_t pid, struct fl_error *err);
void fl_watch_deinit(struct fl_watch *watch);

/* Sleep until something happens, @fd is readable, or fl_now_ns() reaches @until_ns. */
enum fl_happening fl_watch_wait(struct fl_watch *watch, int fd, u64 until_ns);

#endif
