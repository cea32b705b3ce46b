/* SPDX-License-Identifier: GPL-2.0 */
/* A process's executable mappings, listed when a stack needs them and named by an id until then. */
#ifndef FL_CODE_MAP_H
#define FL_CODE_MAP_H

#include <linux/hash.h>
#include <linux/mm.h>

#include "buffers.h"
#include "recording.h"
#include "running.h"

#define FL_RANGES_IN_PIECE 8

static inline atomic_t *fl_code_changes(const struct mm_struct *mm)
{
	return &fl_recording.code_changes[mm->context.ctx_id % FL_CODE_CHANGE_COUNTERS];
}

/*
 * The count of executable pages notices code that goes. But it can come back to an earlier value,
 * and leaves out writable code, so each mmap() and mprotect() of code is counted too. Address
 * spaces that share a counter only cause each other's maps to be written again.
 */
static inline u64 fl_code_map_id(const struct mm_struct *mm)
{
	u64 id = mm->context.ctx_id * GOLDEN_RATIO_64 + atomic_read(fl_code_changes(mm));

	return (id * GOLDEN_RATIO_64 + READ_ONCE(mm->exec_vm)) * GOLDEN_RATIO_64 ?: 1;
}

/* Where the task's CPU remembers having written @id. Interrupts must be off for this and the next.
 */
static inline u64 *fl_code_map_entry(struct fl_slot *slot, u64 id)
{
	return &slot->buffer->stacks.code_maps[id >> (64 - ilog2(FL_KNOWN_CODE_MAPS))];
}

/* Whether a stack of the current task's, taken now, would find its map already there. */
bool fl_code_map_is_written(struct fl_slot *slot);

/* Write the current task's map, unless its lock is taken or the allowance is spent. Needs
 * fl_slot_hold() and interrupts on.
 */
void fl_code_map_write(struct fl_slot *slot);
void fl_code_map_write_if_missing(bool for_stack);

/*
 * With interrupts on: write the current task's map if an earlier stack is owed it, or if a stack is
 * about to be taken, @for_stack, and would be.
 */
static __always_inline void fl_code_map_prepare(bool for_stack)
{
	const struct fl_slot *slot = fl_current_slot();

	if (slot && unlikely(for_stack || slot->program.owed_code_map))
		fl_code_map_write_if_missing(for_stack);
}

/* Reads a map from a locked address space, a piece at a time. */
struct fl_code_reader {
	struct vma_iterator vmas;
	u64 id;
	u32 visited;
	u16 first;
	u16 count;
	u8 flags; /* fl_code_map_flags */
	struct fl_code_range ranges[FL_RANGES_IN_PIECE];
};

void fl_code_reader_init(struct fl_code_reader *reader, struct mm_struct *mm);
/* Gives the size of the next piece's record, or 0 after the last. It names files. */
size_t fl_code_reader_next(struct fl_code_reader *reader);
/* The record's head is filled in before this. */
void fl_code_reader_fill(const struct fl_code_reader *reader, struct fl_rec_code_map *record);

#endif
