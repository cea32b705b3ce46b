/* SPDX-License-Identifier: GPL-2.0 */
/* The one recording, from its start until its memory is given back. */
#ifndef FL_RECORDING_H
#define FL_RECORDING_H

#include <linux/mutex.h>
#include <faultline/control.h>

#include "files.h"
#include "slots.h"
#include "target.h"
#include "trigger.h"

#define FL_CODE_CHANGE_COUNTERS 1024

enum fl_recording_state { FL_NO_RECORDING, FL_RUNNING, FL_STOPPED };

/* All zeros while there is none. What each CPU has for itself is in its struct fl_buffer. */
struct fl_recording {
	/* Hooks only read these, which are set before the first is attached. */
	struct fl_info info;
	struct fl_target target;
	bool tracing; /* the scheduler's hook gives tasks their slots */

	enum fl_recording_state state;
	const struct file *owner; /* NULL for one started through `enable` */
	u64 end_time; /* once stopped */
	int hotplug_state; /* of the rings */

	struct fl_slots slots;
	struct fl_files files;
	struct fl_trigger trigger;
	atomic_t marks;
	atomic_t troubles; /* FL_TOTALS_* flags */
	atomic64_t missed; /* what never became an event, as a probe or a slot had no room for it */
	atomic_t code_changes[FL_CODE_CHANGE_COUNTERS] ____cacheline_aligned;
};

/* What a recording is asked to be, in kernel memory. */
struct fl_request {
	struct fl_setup setup;
	const char *functions; /* what setup.config.functions points at */
	const s32 *pids; /* and setup.pids */
};

/* Guards fl_recording against all but the hooks, and is held across the four functions below. */
extern struct mutex fl_recording_lock;
extern struct fl_recording fl_recording;

/* Replaces a recording that is stopped and has no owner. */
int fl_recording_start(const struct fl_request *request, const struct file *owner);
/* Does nothing unless it is running. What was recorded can still be read. */
void fl_recording_stop(void);
/* Stop it if need be, and free it. */
void fl_recording_discard(void);
void fl_recording_totals(struct fl_totals *totals);

/* Whether the recording has any of these fl_recording_flags. */
static __always_inline bool fl_wants(u32 flags)
{
	return fl_recording.info.flags & flags;
}

static inline void fl_count_missed(u64 count)
{
	atomic64_add(count, &fl_recording.missed);
}

/* Call it once the interval has its record. */
static __always_inline void fl_trigger_check(enum fl_trigger_cause cause,
					     const struct fl_slot *slot, u64 start, u64 end)
{
	if (unlikely(end - start >= fl_recording.trigger.threshold) && end > start)
		fl_trigger_fire(cause, slot, end - start);
}

#endif
