/* SPDX-License-Identifier: GPL-2.0 */
/* An operation from its start to its record. Interrupts must be off, except where it says. */
#ifndef FL_OPERATION_H
#define FL_OPERATION_H

#include <uapi/linux/sched.h>

#include "slot.h"

#define FL_OPERATION_MAX_SIZE \
	(sizeof(struct fl_rec_operation) + FL_MAX_PHASES * sizeof(u64) + 2 * FL_SHORT_PATH)

/* Get the slot's operation ready for its caller to fill in. fl_operation_start() must follow. */
struct fl_operation *fl_operation_prepare(struct fl_slot *slot, u8 type);
/* Gives the time. With @phased, the operation is in its first phase, which is number 0. */
u64 fl_operation_start(struct fl_slot *slot, bool phased);
/* Does nothing if it is in that phase already. */
void fl_operation_enter_phase(struct fl_operation *operation, u8 phase);
/* Write the record of the slot's operation, which is open, and close it. */
void fl_operation_end(struct fl_slot *slot, s64 result, u64 now);

/* Both of the first two, for a call of the current task's. Interrupts must be on. */
bool fl_operation_begin(u8 type, const struct fl_call_details *call, bool drops_pages);
/* End the current task's operation if it has @type. Interrupts must be on. */
void fl_operation_return(u8 type, s64 result);

/* The record of an operation of any type. Its head and time are filled in before that. */
u8 fl_operation_record_type(const struct fl_operation *operation);
size_t fl_operation_size(const struct fl_operation *operation);
void fl_operation_fill(void *record, const struct fl_operation *operation, s64 result);

static inline u8 fl_operation_phase(const struct fl_operation *operation)
{
	return operation->phases[operation->phase_count - 1];
}

/* Copy as much of a path as a slot holds. Gives its size. */
static inline u8 fl_copy_short_path(char destination[FL_SHORT_PATH], const char *text)
{
	u8 size = strnlen(text, FL_SHORT_PATH - 1);

	memcpy(destination, text, size);
	return size;
}

static inline u8 fl_fork_flags(u64 clone_flags)
{
	return (clone_flags & CLONE_THREAD ? FL_FORK_THREAD : 0) |
	       (clone_flags & CLONE_VFORK ? FL_FORK_VFORK : 0) |
	       (clone_flags & CLONE_VM ? FL_FORK_SHARES_MEMORY : 0);
}

/* The slot's fork has made the task @tid. */
void fl_fork_made_child(struct fl_slot *slot, s32 tid, u8 flags);

#endif
