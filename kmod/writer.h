/* SPDX-License-Identifier: GPL-2.0 */
/* Writing records for the running task to this CPU's ring. Interrupts must be off throughout. */
#ifndef FL_WRITER_H
#define FL_WRITER_H

#include "buffers.h"
#include "clock.h"
#include "recording.h"

static inline size_t fl_task_record_size(void)
{
	return sizeof(struct fl_rec_task) +
	       (fl_wants(FL_RECORD_IDENTITY) ? sizeof(struct fl_task_tail) : 0);
}

void fl_fill_task_record(struct fl_rec_task *record, const struct fl_slot *slot);

/* The entered ring's page lacks the task, or @size bytes. On failure the ring has been left. */
bool fl_writer_prepare_page(struct fl_slot *slot, size_t size);

/* On success the ring is entered, describes the task, and has room for @size bytes. */
static __always_inline bool fl_writer_make_room(struct fl_buffer *buffer, struct fl_slot *slot,
						size_t size)
{
	lockdep_assert_irqs_disabled();
	if (!fl_ring_enter(&buffer->ring))
		return false;
	return likely(buffer->task_in_page && fl_ring_fits(&buffer->ring, size)) ||
	       fl_writer_prepare_page(slot, size);
}

/*
 * Reserve an event of @size bytes, after a task record if the page needs one. The head and the
 * time are filled in and any padding is zeroed. NULL means that it was dropped, and counted;
 * otherwise fl_write_end() must follow.
 */
static __always_inline void *fl_write_begin(struct fl_slot *slot, u8 type, u8 flags, size_t size,
					    u64 time)
{
	struct fl_buffer *buffer = this_cpu_ptr(&fl_buffer);
	struct fl_rec_instant *record;

	size = ALIGN(size, FL_RECORD_ALIGN);
	if (!fl_writer_make_room(buffer, slot, size)) {
		fl_ring_drop(&buffer->ring);
		return NULL;
	}
	record = fl_ring_take_event(&buffer->ring, size);
	*(u64 *)((void *)record + size - sizeof(u64)) = 0;
	record->head = (struct fl_rec_head){ type, flags, size };
	record->time = time;
	buffer->brief_deadline = time + FL_BRIEF_TIME_RANGE;
	return record;
}

static __always_inline void fl_write_end(void)
{
	fl_ring_leave(&this_cpu_ptr(&fl_buffer)->ring);
}

/*
 * The same for context, which has no time and is not counted. @size is a multiple of
 * FL_RECORD_ALIGN.
 */
static __always_inline void *fl_write_context(struct fl_slot *slot, u8 type, u8 flags, size_t size)
{
	struct fl_buffer *buffer = this_cpu_ptr(&fl_buffer);
	struct fl_rec_head *head;

	if (!fl_writer_make_room(buffer, slot, size))
		return NULL;
	head = fl_ring_take(&buffer->ring, size);
	*head = (struct fl_rec_head){ type, flags, size };
	return head;
}

/* On success fl_write_end() must follow. */
static __always_inline bool fl_write_mapping(struct fl_slot *slot, u8 type,
					     const struct fl_mapping *mapping)
{
	size_t tail_size = unlikely(mapping->advice) ? sizeof(struct fl_mapping_tail) : 0;
	struct fl_rec_mapping *record = fl_write_context(slot, type, mapping->flags,
							 sizeof(*record) + tail_size);

	if (!record)
		return false;
	record->file = mapping->file;
	record->base = mapping->base;
	record->offset = mapping->offset;
	if (tail_size)
		*(struct fl_mapping_tail *)(record + 1) =
			(struct fl_mapping_tail){ mapping->advice };
	return true;
}

/* Of the open page, or of its latest event that is not a brief fault. */
static inline u64 fl_writer_latest_time(void)
{
	return max(this_cpu_read(fl_buffer.brief_deadline), FL_BRIEF_TIME_RANGE) -
	       FL_BRIEF_TIME_RANGE;
}

void fl_write_instant(struct fl_slot *slot, u8 type, u8 flags, s32 value, u64 time);
void fl_write_span(struct fl_slot *slot, u8 type, u8 flags, s32 function, u64 start, u64 time);

/* Something in the running task's record has changed. The page's mappings stay good. */
static inline void fl_writer_repeat_task(void)
{
	this_cpu_write(fl_buffer.task_in_page, false);
}

/* The running task, whose slot this is or who has none, is not the one that the page describes. */
static inline void fl_writer_forget_task(struct fl_slot *slot)
{
	__this_cpu_write(fl_buffer.task_in_page, false);
	if (slot)
		fl_slot_forget_page(slot);
}

#endif
