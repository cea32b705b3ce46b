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

/* For a slot that may be a copy, whose wait is open. */

/* Add the wait, up to @now, to each fault and the operation that it lies inside. */
void fl_wait_charge(struct fl_slot *slot, u64 now);
size_t fl_wait_size(const struct fl_wait *wait);
/* The record's head and time are filled in before this. */
void fl_wait_fill(struct fl_rec_wait *record, const struct fl_wait *wait);

#endif
