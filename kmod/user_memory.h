/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading the current task's memory from a hook, with interrupts off. What is not in memory is not
 * brought in, and the fault that finds that out is ours and is not recorded.
 */
#ifndef FL_USER_MEMORY_H
#define FL_USER_MEMORY_H

#include <linux/uaccess.h>

#include "slot.h"

static inline bool fl_is_reading_user(const struct fl_slot *slot)
{
	return unlikely(slot->reading_user) && slot->reading_user == interrupt_context_level() + 1;
}

static inline void fl_user_read_begin(struct fl_slot *slot)
{
	WRITE_ONCE(slot->reading_user, interrupt_context_level() + 1);
	pagefault_disable();
}

static inline void fl_user_read_end(struct fl_slot *slot)
{
	pagefault_enable();
	WRITE_ONCE(slot->reading_user, 0);
}

/* Not copy_from_user_nofault(), whose check of a vmalloc() destination takes a lock. */
static inline bool fl_read_user(struct fl_slot *slot, void *destination, const void __user *source,
				size_t size)
{
	bool whole;

	fl_user_read_begin(slot);
	whole = access_ok(source, size);
	barrier_nospec();
	whole = whole && !raw_copy_from_user(destination, source, size);
	fl_user_read_end(slot);
	return whole;
}

/* As strncpy_from_user(). */
static inline long fl_read_user_string(struct fl_slot *slot, char *destination,
				       const char __user *source, long size)
{
	long length;

	fl_user_read_begin(slot);
	length = strncpy_from_user(destination, source, size);
	fl_user_read_end(slot);
	return length;
}

#endif
