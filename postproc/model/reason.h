/* SPDX-License-Identifier: GPL-2.0 */
/* Why a task left the CPU, in plain words. */
#ifndef FL_MODEL_REASON_H
#define FL_MODEL_REASON_H

#include "event/event.h"

#define FL_REASON_MMAP_LOCK "mmap_lock"
#define FL_REASON_PAGE_LOCK "page lock"
#define FL_REASON_DISK_READ "disk read"
#define FL_REASON_USERFAULTFD "userfaultfd"
#define FL_REASON_RECLAIM "reclaim"
#define FL_REASON_PREEMPTED "preempted"
#define FL_REASON_UNKNOWN "unknown"

/* Interned: one of the above, or else the function that asked to block. */
const char *fl_wait_reason(struct fl_context *context, const struct fl_wait_event *wait);

/* The innermost function that is not part of the scheduler or of a lock, or NULL. */
const struct fl_function *fl_wait_blocker(struct fl_context *context,
					  const struct fl_wait_event *wait);

#endif
