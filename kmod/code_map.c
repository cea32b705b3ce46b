// SPDX-License-Identifier: GPL-2.0
#include "code_map.h"
#include "files.h"
#include "mapping.h"
#include "user_stack.h"
#include "writer.h"

/* A walk must end soon, since it may run with preemption off. Few processes may have more. */
#define MAX_MAPPINGS 65536

void fl_code_reader_init(struct fl_code_reader *reader, struct mm_struct *mm)
{
	VMA_ITERATOR(vmas, mm, 0);

	reader->vmas = vmas;
	reader->id = fl_code_map_id(mm);
	reader->visited = 0;
	reader->first = 0;
	reader->count = 0;
	reader->flags = 0;
}

static struct fl_code_range range_of(struct vm_area_struct *vma)
{
	struct fl_code_range range = { .start = vma->vm_start, .end = vma->vm_end };

	if (fl_maps_file(vma)) {
		range.offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
		range.file = fl_code_file_id(vma->vm_file);
		range.flags = FL_CODE_FILE;
	} else if (vma->vm_start == (unsigned long)vma->vm_mm->context.vdso) {
		range.flags = FL_CODE_VDSO;
	}
	return range;
}

size_t fl_code_reader_next(struct fl_code_reader *reader)
{
	if (reader->flags & FL_CODE_MAP_LAST)
		return 0;
	reader->first += reader->count;
	reader->count = 0;
	while (reader->count < FL_RANGES_IN_PIECE && !reader->flags) {
		struct vm_area_struct *vma = vma_next(&reader->vmas);

		if (!vma)
			reader->flags = FL_CODE_MAP_LAST;
		else if (reader->visited++ == MAX_MAPPINGS)
			reader->flags = FL_CODE_MAP_LAST | FL_CODE_MAP_CUT;
		else if (!(vma->vm_flags & VM_EXEC))
			continue;
		else if (reader->first + reader->count == FL_MAX_CODE_RANGES)
			reader->flags = FL_CODE_MAP_LAST | FL_CODE_MAP_CUT;
		else
			reader->ranges[reader->count++] = range_of(vma);
	}
	return sizeof(struct fl_rec_code_map) + reader->count * sizeof(struct fl_code_range);
}

void fl_code_reader_fill(const struct fl_code_reader *reader, struct fl_rec_code_map *record)
{
	struct fl_code_range *ranges = (void *)record + sizeof(*record);
	int i;

	record->fields_size = sizeof(*record);
	record->range_size = sizeof(*ranges);
	record->first = reader->first;
	record->id = reader->id;
	for (i = 0; i < reader->count; i++)
		ranges[i] = reader->ranges[i];
}

bool fl_code_map_is_written(struct fl_slot *slot)
{
	u64 id = fl_code_map_id(current->mm);

	/* With no room in the ring, there is no point in listing anything. */
	return !fl_stack_image_refresh(slot) || *fl_code_map_entry(slot, id) == id;
}

static bool write_piece(struct fl_slot *slot, const struct fl_code_reader *reader, size_t size)
{
	struct fl_rec_code_map *record = NULL;

	local_irq_disable();
	if (fl_current_slot())
		record = fl_write_context(slot, FL_REC_CODE_MAP, reader->flags, size);
	if (record) {
		fl_code_reader_fill(reader, record);
		fl_write_end();
		if (reader->flags & FL_CODE_MAP_LAST) {
			*fl_code_map_entry(slot, reader->id) = reader->id;
			slot->program.owed_code_map = 0;
		}
	}
	local_irq_enable();
	return record;
}

void fl_code_map_write(struct fl_slot *slot)
{
	struct mm_struct *mm = current->mm;
	struct fl_code_reader reader;
	bool affordable;
	size_t size;

	if (!fl_try_mmap_lock(mm))
		return;
	local_irq_disable();
	affordable = fl_code_map_afford(this_cpu_ptr(&fl_buffer.stacks),
					min(READ_ONCE(mm->map_count), MAX_MAPPINGS));
	local_irq_enable();
	fl_code_reader_init(&reader, mm);
	while (affordable && (size = fl_code_reader_next(&reader)) &&
	       write_piece(slot, &reader, size))
		;
	mmap_read_unlock(mm);
}

void fl_code_map_write_if_missing(bool for_stack)
{
	struct fl_slot *slot;
	bool missing = false;

	if (!fl_wants(FL_RECORD_STACKS) || !fl_has_user_mode())
		return;
	fl_slot_hold();
	local_irq_disable();
	slot = fl_current_slot();
	if (slot) {
		/* What was owed cannot be paid once the code has changed. */
		bool owed = slot->program.owed_code_map == fl_code_map_id(current->mm);

		missing = (owed || for_stack) && !fl_code_map_is_written(slot);
		if (!missing)
			slot->program.owed_code_map = 0;
	}
	local_irq_enable();
	if (missing)
		fl_code_map_write(slot);
	fl_slot_release();
}
