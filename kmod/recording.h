/* SPDX-License-Identifier: GPL-2.0 */
/* The one recording, from its start until its memory is given back. */
#ifndef FL_RECORDING_H
#define FL_RECORDING_H

#include <linux/mutex.h>
#include <faultline/control.h>

struct file;

enum fl_recording_state { FL_NO_RECORDING, FL_RUNNING, FL_STOPPED };

struct fl_recording {
	enum fl_recording_state state;
	const struct file *owner; /* NULL for one started through `enable` */
	struct fl_info info;
	u64 end_time; /* once stopped */
};

/* Guards fl_recording, and is held across each function below. */
extern struct mutex fl_recording_lock;
extern struct fl_recording fl_recording;

/* Replaces a recording that is stopped and has no owner. @functions is in kernel memory. */
int fl_recording_start(const struct fl_config *config, const char *functions,
		       const struct file *owner);
/* Does nothing unless it is running. What was recorded can still be read. */
void fl_recording_stop(void);
/* Stop it if need be, and free it. */
void fl_recording_discard(void);
void fl_recording_totals(struct fl_totals *totals);

#endif
