// SPDX-License-Identifier: GPL-2.0
#include "wakeup.h"
#include "writer.h"

void fl_fill_task_record(struct fl_rec_task *record, const struct fl_slot *slot)
{
	const struct fl_identity *identity = &slot->identity;

	record->head = (struct fl_rec_head){ FL_REC_TASK, 0, fl_task_record_size() };
	record->pid = identity->pid;
	record->tid = identity->tid;
	record->ppid = identity->ppid;
	record->birth = identity->birth;
	record->exe = slot->program.exe;
	record->cpu = slot->cpu;
	memcpy(record->comm, identity->comm, FL_COMM_SIZE);
	if (fl_wants(FL_RECORD_IDENTITY))
		*(struct fl_task_tail *)(record + 1) = identity->tail;
}

static noinline bool turn_page(struct fl_buffer *buffer, struct fl_slot *slot)
{
	struct fl_ring *ring = &buffer->ring;
	bool completes_page = ring->next;
	u64 now = fl_now();
	bool opened = fl_ring_turn_page(ring, now);

	buffer->brief_deadline = now + FL_BRIEF_TIME_RANGE;
	fl_writer_forget_task(slot);
	if (completes_page && !fl_wants(FL_RECORD_OVERWRITE) && fl_ring_wants_reader(ring))
		fl_wake_reader();
	return opened;
}

bool fl_writer_prepare_page(struct fl_slot *slot, size_t size)
{
	struct fl_buffer *buffer = this_cpu_ptr(&fl_buffer);
	struct fl_ring *ring = &buffer->ring;

	if (!fl_ring_fits(ring, fl_task_record_size() + size) && !turn_page(buffer, slot)) {
		fl_ring_leave(ring);
		return false;
	}
	fl_fill_task_record(fl_ring_take(ring, fl_task_record_size()), slot);
	buffer->task_in_page = true;
	return true;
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
