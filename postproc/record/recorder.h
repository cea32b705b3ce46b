/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session with all that surrounds it: the target, the command, signals and the time limit. It
 * writes no file. Its user calls, in this order:
 *
 *	fl_recorder_init(), fl_recorder_start(), fl_recorder_run_command();
 *	until @over: fl_recorder_wait(), and fl_session_drain() on @session;
 *	fl_recorder_stop(), a last fl_session_drain(), fl_recorder_deinit().
 */
#ifndef FL_RECORD_RECORDER_H
#define FL_RECORD_RECORDER_H

#include "record/child.h"
#include "record/options.h"
#include "record/session.h"
#include "record/settings.h"
#include "record/watch.h"

struct fl_recorder {
	struct fl_context *context;
	const struct fl_record_options *options;
	struct fl_child child;
	struct fl_watch watch;
	struct fl_session session;
	struct fl_settings settings;
	int cgroup; /* the target's directory, or -1 */
	int old_nice;
	u64 deadline_ns;
	u64 checked_ns;
	/* The target has ended or could not be run, the time is up, or we were interrupted. */
	bool over;
};

/*
 * Fork the command, take over SIGINT, SIGTERM, SIGHUP and SIGUSR2, and open the module.
 * fl_recorder_deinit() follows even a failure.
 */
enum fl_status fl_recorder_init(struct fl_recorder *recorder, struct fl_context *context,
				const struct fl_record_options *options, struct fl_error *err);
/* Put the hooks on. */
enum fl_status fl_recorder_start(struct fl_recorder *recorder, struct fl_error *err);
/* Let the command go, if there is one, and start the time limit. See fl_child_check(). */
void fl_recorder_run_command(struct fl_recorder *recorder);

/*
 * Sleep for up to @ns, or until there is something to do, or @other is ready. That may be NULL.
 * True if SIGUSR2 came.
 */
bool fl_recorder_wait(struct fl_recorder *recorder, u64 ns, struct pollfd *other);
/* Take the hooks off. What was recorded can still be read. */
void fl_recorder_stop(struct fl_recorder *recorder);

/* Warn of what @totals, and the file table, show to be missing from the recording. */
void fl_recorder_warn_of_gaps(const struct fl_recorder *recorder, const struct fl_totals *totals);

/* It waits for the command, which is not ours to kill. Gives its exit status, or 0 without one. */
int fl_recorder_deinit(struct fl_recorder *recorder);

#endif
