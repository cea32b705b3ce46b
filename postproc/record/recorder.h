/* SPDX-License-Identifier: GPL-2.0 */
/* What the two modes of recording share. */
#ifndef FL_RECORD_RECORDER_H
#define FL_RECORD_RECORDER_H

#include "record/child.h"
#include "record/dump_file.h"
#include "record/pt.h"
#include "record/record.h"
#include "record/session.h"
#include "record/watch.h"

struct fl_recorder {
	const struct fl_record_options *options;
	struct fl_child child;
	struct fl_watch watch;
	struct fl_session session;
	struct fl_dump_file file;
	struct fl_pt_recorder *pt; /* or NULL */
	u64 deadline_ns;
	bool over; /* the target has ended, the time is up, or we were interrupted */
};

/* Sleep for up to @ns, or until there is something to do. True if that is SIGUSR2. */
bool fl_recorder_wait(struct fl_recorder *recorder, u64 ns);
/* Take the hooks off. What was recorded can still be read. */
void fl_recorder_stop(struct fl_recorder *recorder);

/* Start recorder->file with the description and the notes. @trigger may be NULL. */
enum fl_status fl_recorder_begin_dump(struct fl_recorder *recorder, const char *trigger,
				      struct fl_error *err);
/* End it with the snapshot at @fd, which is closed, and the trailer; and publish it. */
enum fl_status fl_recorder_end_dump(struct fl_recorder *recorder, int fd, struct fl_error *err);
/* Pack it, close it, and say what it holds. */
void fl_recorder_finish_dump(struct fl_recorder *recorder, const char *trigger);

/* Each runs from the moment that the command has started until the last dump is finished. */
enum fl_status fl_record_stream(struct fl_recorder *recorder, struct fl_error *err);
enum fl_status fl_record_flight(struct fl_recorder *recorder, struct fl_error *err);

#endif
