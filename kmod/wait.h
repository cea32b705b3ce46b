/* SPDX-License-Identifier: GPL-2.0 */
/* Time that a task spends off the CPU. */
#ifndef FL_WAIT_H
#define FL_WAIT_H

#include "slot.h"

/* These three need interrupts off. */

/* The task is leaving the CPU, blocked or preempted. */
void fl_wait_begin(struct fl_slot *slot, bool blocked);
/* The current task, or an interrupt, is waking the slot's task. */
void fl_wait_note_waker(struct fl_slot *slot);
/* The task is about to run again, and slot->wait.start is set. */
void fl_wait_end(struct fl_slot *slot);

#define FL_WAIT_MAX_SIZE (sizeof(struct fl_rec_wait) + FL_MAX_STACK * sizeof(s32))

/*
 * Build the record of a wait that is open on any CPU. Gives its size, or 0 if there is none.
 * *@so_far is how it has been spent.
 */
size_t fl_wait_copy_open(const struct fl_slot *slot, u64 now, struct fl_rec_wait *record,
			 struct fl_off_cpu *so_far);

#endif
