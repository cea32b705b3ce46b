// SPDX-License-Identifier: GPL-2.0
#include "clock.h"
#include "wakeup.h"
#include "writer.h"

void fl_fill_task_record(struct fl_rec_task *record, const struct fl_slot *slot)
{
	record->head = (struct fl_rec_head){ FL_REC_TASK, 0, sizeof(*record) };
	record->pid = slot->pid;
	record->tid = slot->tid;
	record->ppid = slot->ppid;
	record->birth = slot->birth;
	record->exe = slot->exe;
	record->cpu = slot->cpu;
	memcpy(record->comm, slot->comm, FL_COMM_SIZE);
}

static noinline bool turn_page(struct fl_buffer *buffer, struct fl_slot *slot)
{
	struct fl_ring *ring = &buffer->ring;
	bool completes_page = ring->next;
	u64 now = fl_now();
	bool opened = fl_ring_turn_page(ring, now);

	buffer->brief_deadline = now + FL_BRIEF_TIME_RANGE;
	fl_writer_forget_task(slot);
	if (completes_page && fl_ring_wants_reader(ring))
		fl_wake_reader();
	return opened;
}

/* On success the ring is entered, describes the task, and has room for @size bytes. */
static __always_inline bool make_room(struct fl_buffer *buffer, struct fl_slot *slot, size_t size)
{
	struct fl_ring *ring = &buffer->ring;

	lockdep_assert_irqs_disabled();
	if (!fl_ring_enter(ring))
		return false;
	if (!fl_ring_fits(ring, sizeof(struct fl_rec_task) + size) && !turn_page(buffer, slot)) {
		fl_ring_leave(ring);
		return false;
	}
	if (!buffer->task_in_page) {
		fl_fill_task_record(fl_ring_take(ring, sizeof(struct fl_rec_task)), slot);
		buffer->task_in_page = true;
	}
	return true;
}

void *fl_write_begin(struct fl_slot *slot, u8 type, u8 flags, size_t size, u64 time)
{
	struct fl_buffer *buffer = this_cpu_ptr(&fl_buffer);
	struct fl_rec_instant *record;

	size = ALIGN(size, FL_RECORD_ALIGN);
	if (!make_room(buffer, slot, size)) {
		fl_ring_drop(&buffer->ring);
		return NULL;
	}
	record = fl_ring_take_event(&buffer->ring, size);
	fl_record_init(record, type, flags, size);
	record->time = time;
	buffer->brief_deadline = time + FL_BRIEF_TIME_RANGE;
	return record;
}

void *fl_write_context_begin(struct fl_slot *slot, u8 type, u8 flags, size_t size)
{
	struct fl_buffer *buffer = this_cpu_ptr(&fl_buffer);
	struct fl_rec_head *head;

	if (!make_room(buffer, slot, size))
		return NULL;
	head = fl_ring_take(&buffer->ring, size);
	*head = (struct fl_rec_head){ type, flags, size };
	return head;
}

void fl_write_instant(struct fl_slot *slot, u8 type, u8 flags, s32 value, u64 time)
{
	struct fl_rec_instant *record = fl_write_begin(slot, type, flags, sizeof(*record), time);

	if (!record)
		return;
	record->value = value;
	fl_write_end();
}

void fl_write_span(struct fl_slot *slot, u8 type, u8 flags, s32 function, u64 start, u64 time)
{
	struct fl_rec_span *record = fl_write_begin(slot, type, flags, sizeof(*record), time);

	if (!record)
		return;
	record->function = function;
	record->start = start;
	fl_write_end();
}
