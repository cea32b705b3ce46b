/* SPDX-License-Identifier: GPL-2.0 */
/* Writing records for the running task to this CPU's ring. Interrupts must be off throughout. */
#ifndef FL_WRITER_H
#define FL_WRITER_H

#include "buffers.h"
#include "slot.h"

/*
 * Reserve an event of @size bytes, after a task record if the page needs one. The head and the
 * time are filled in and any padding is zeroed. NULL means that it was dropped, and counted;
 * otherwise fl_write_end() must follow.
 */
void *fl_write_begin(struct fl_slot *slot, u8 type, u8 flags, size_t size, u64 time);
/* As above for a context record, which has no time and is not counted. */
void *fl_write_context_begin(struct fl_slot *slot, u8 type, u8 flags, size_t size);

static inline void fl_write_end(void)
{
	fl_ring_leave(&this_cpu_ptr(&fl_buffer)->ring);
}

void fl_write_instant(struct fl_slot *slot, u8 type, u8 flags, s32 value, u64 time);
void fl_write_span(struct fl_slot *slot, u8 type, u8 flags, s32 function, u64 start, u64 time);

/* The running task, whose slot this is or who has none, is not the one that the page describes. */
static inline void fl_writer_forget_task(struct fl_slot *slot)
{
	__this_cpu_write(fl_buffer.task_in_page, false);
	if (slot)
		fl_slot_forget_page(slot);
}

/* For records that are built outside a ring too. Gives the size with its padding. */
static inline size_t fl_record_init(void *record, u8 type, u8 flags, size_t size)
{
	size = ALIGN(size, FL_RECORD_ALIGN);
	*(u64 *)(record + size - sizeof(u64)) = 0;
	*(struct fl_rec_head *)record = (struct fl_rec_head){ type, flags, size };
	return size;
}

void fl_fill_task_record(struct fl_rec_task *record, const struct fl_slot *slot);

#endif
