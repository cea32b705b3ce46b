/* SPDX-License-Identifier: GPL-2.0 */
/* Marks, which name the sections of a recording. */
#ifndef FL_MARKS_H
#define FL_MARKS_H

#include "recording.h"

#define FL_STACKS_AFTER_MARK 8

/* Whether the task's next fault should have its stack, for being early in a section. */
static __always_inline bool fl_section_wants_stack(struct fl_slot *slot)
{
	u32 marks = atomic_read(&fl_recording.marks);

	if (unlikely(slot->section.number != marks))
		slot->section = (struct fl_section){ marks, FL_STACKS_AFTER_MARK };
	return unlikely(slot->section.stacks_due);
}

/* The current task, whose slot this is, has called faultline_mark(). Interrupts must be off. */
void fl_mark_from_user(struct fl_slot *slot, const char __user *name, size_t size);
/* For the current task, traced or not. Call it under fl_recording_lock. */
int fl_mark_from_kernel(const char *name, size_t size);

#endif
