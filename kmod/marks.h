/* SPDX-License-Identifier: GPL-2.0 */
/* Marks, which name the sections of a recording. */
#ifndef FL_MARKS_H
#define FL_MARKS_H

#include "slot.h"

/* The current task, whose slot this is, has called faultline_mark(). Interrupts must be off. */
void fl_mark_from_user(struct fl_slot *slot, const char __user *name, size_t size);
/* For the current task, traced or not. Call it under fl_recording_lock. */
int fl_mark_from_kernel(const char *name, size_t size);

#endif
