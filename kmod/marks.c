// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <faultline/mark.h>

#include "marks.h"
#include "running.h"
#include "tasks.h"
#include "user_memory.h"
#include "writer.h"

static_assert(FAULTLINE_MARK_MAX == FL_MARK_SIZE - 1);

static void write_mark(struct fl_slot *slot, const char *name, size_t size)
{
	struct fl_rec_mark *record = fl_write_begin(slot, FL_REC_MARK, 0, sizeof(*record) + size,
						    fl_now());

	if (record) {
		record->fields_size = sizeof(*record);
		record->name_size = size;
		memcpy((void *)record + sizeof(*record), name, size);
		fl_write_end();
	}
	atomic_inc(&fl_recording.marks);
	/* Its next fault must leave the inline path, to find that a section has begun. */
	fl_slot_forget_page(slot);
	fl_trigger_check_mark(slot, name, size);
}

void fl_mark_from_user(struct fl_slot *slot, const char __user *name, size_t size)
{
	char copy[FAULTLINE_MARK_MAX];

	size = min(size, sizeof(copy));
	if (!size)
		return;
	if (fl_read_user(slot, copy, name, size))
		write_mark(slot, copy, size);
	else
		fl_count_missed(1);
}

int fl_mark_from_kernel(const char *name, size_t size)
{
	struct fl_slot *stand_in, *slot;

	lockdep_assert_held(&fl_recording_lock);
	if (fl_recording.state != FL_RUNNING || !fl_wants(FL_RECORD_MARKS))
		return -ENODATA;
	stand_in = kzalloc(sizeof(*stand_in), GFP_KERNEL);
	if (!stand_in)
		return -ENOMEM;
	fl_slot_reset(stand_in);

	local_irq_disable();
	slot = fl_current_slot();
	if (!slot) {
		slot = stand_in;
		slot->cpu = smp_processor_id();
		fl_task_identify(slot, current);
	}
	write_mark(slot, name, size);
	fl_writer_forget_task(slot);
	local_irq_enable();
	kfree(stand_in);
	return 0;
}
