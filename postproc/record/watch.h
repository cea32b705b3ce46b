/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting for whatever a recorder must react to. */
#ifndef FL_RECORD_WATCH_H
#define FL_RECORD_WATCH_H

#include <poll.h>
#include <signal.h>
#include <sys/types.h>

#include "base/alloc.h"
#include "base/error.h"

#define FL_MAX_WATCHED_FDS 4

enum fl_happening {
	FL_HAPPENED_NOTHING, /* the time is up, a descriptor is ready, or a handler has run */
	FL_HAPPENED_EXIT, /* of the last of the processes that are watched */
	FL_HAPPENED_INTERRUPT, /* SIGINT, SIGTERM or SIGHUP */
	FL_HAPPENED_REQUEST, /* SIGUSR2 */
};

struct fl_watch {
	bool has_signals;
	int signals;
	sigset_t old_mask;
	FL_VEC(int) processes; /* pidfds, of those not yet seen to have exited */
	int signal_to_pass_on; /* an interrupt that was sent to us alone; else 0 */
};

/* Takes over the signals until fl_watch_deinit(), which is safe on all zeros, and a second time. */
enum fl_status fl_watch_init(struct fl_watch *watch, struct fl_error *err);
enum fl_status fl_watch_process(struct fl_watch *watch, pid_t pid, struct fl_error *err);
void fl_watch_deinit(struct fl_watch *watch);

/* Sleep until something happens, one of @fds is ready, or fl_now_ns() reaches @until_ns. */
enum fl_happening fl_watch_wait(struct fl_watch *watch, struct pollfd fds[FL_MAX_WATCHED_FDS],
				u64 until_ns);

#endif
