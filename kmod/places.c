// SPDX-License-Identifier: GPL-2.0
#include <linux/hugetlb.h>
#include <linux/sizes.h>

#include "exec.h"
#include "places.h"
#include "writer.h"

/* Unrolled, since counting would cost as much as the bodies do. */
#define for_each_code(i) _Pragma("GCC unroll 4") for (i = 0; i < FL_CODES; i++)

/* An index into the slot's codes, or -1. */
static __always_inline int code_at(const struct fl_slot *slot, unsigned long ip)
{
	int i;

	for_each_code(i)
		if (ip - slot->known.codes[i].mapping.base < slot->known.codes[i].size)
			return i;
	return -1;
}

const struct fl_code *fl_code_cached(const struct fl_slot *slot, unsigned long ip)
{
	int index = code_at(slot, ip);

	return index < 0 ? NULL : &slot->known.codes[index];
}

/*
 * New code always faults before it runs, so this is where a library that has taken another's
 * address is noticed. Other threads look again after their next context switch or ring page.
 */
static __always_inline void drop_stale_code(struct fl_slot *slot, const struct vm_area_struct *vma)
{
	unsigned long start = vma->vm_start, end = vma->vm_end;
	int i;

	for_each_code(i) {
		struct fl_code *code = &slot->known.codes[i];

		if (code->mapping.base >= end || code->mapping.base + code->size <= start)
			continue;
		code->size = 0;
		slot->known.code_size = 0;
	}
}

/* In the place of the code at @index, if there is one. Gives where it went. */
static __always_inline int remember_code(struct fl_slot *slot, int index,
					 struct vm_area_struct *vma, unsigned long ip)
{
	u32 file = fl_maps_file(vma) ? fl_code_file_id(vma->vm_file) : 0;
	struct fl_code *code;

	if (index < 0)
		index = slot->known.next_code++ % FL_CODES;
	code = &slot->known.codes[index];
	drop_stale_code(slot, vma);
	local_irq_disable();
	slot->known.code_size = 0;
	slot->known.codes_in_page &= ~BIT(index);
	if (fl_maps_file(vma))
		fl_mapping_of_file(&code->mapping, vma, ip, file);
	else
		fl_mapping_of_memory(&code->mapping, vma, ip);
	code->size = min_t(u64, vma->vm_end - code->mapping.base, SZ_4G);
	local_irq_enable();
	return index;
}

/* As code_at(). Falls back on what was there before, if the address space cannot be read now. */
static __always_inline int find_code(struct fl_slot *slot, unsigned long ip,
				     struct vm_area_struct *vma, unsigned int fault_flags)
{
	struct mm_struct *locked = NULL;
	int index = code_at(slot, ip);

	if (index >= 0 && (slot->known.codes_in_page & BIT(index)))
		return index;
	if (ip < vma->vm_start || ip >= vma->vm_end) {
		locked = fault_flags & FAULT_FLAG_VMA_LOCK ? vma->vm_mm : NULL;
		if (locked && !fl_try_mmap_lock(locked))
			return index;
		vma = vma_lookup(vma->vm_mm, ip);
	}
	index = vma ? remember_code(slot, index, vma, ip) : -1;
	if (locked)
		mmap_read_unlock(locked);
	return index;
}

static noinline void name_executable(struct fl_slot *slot)
{
	slot->program.exe = fl_exe_file_id();
	slot->program.exe_known = true;
	fl_writer_repeat_task();
}

/* A process faults in one file's mappings one after another, so the latest place may know it. */
static __always_inline u32 data_file_id(const struct fl_slot *slot, struct file *file)
{
	const struct fl_place *latest = slot->known.latest_file;

	if (latest && latest->mapping.file && fl_place_is_of(latest, file))
		return latest->mapping.file;
	return fl_data_file_id(file);
}

static __always_inline void describe_place(struct fl_slot *slot, struct fl_mapping *mapping,
					   struct vm_area_struct *vma, unsigned long address)
{
	if (unlikely(!slot->program.exe_known))
		name_executable(slot);
	if (vma->vm_flags & VM_EXEC)
		drop_stale_code(slot, vma);
	if (fl_maps_file(vma))
		fl_mapping_of_file(mapping, vma, address, data_file_id(slot, vma->vm_file));
	else
		fl_mapping_of_memory(mapping, vma, address);
	mapping->advice = fl_advice_of(vma);
}

static __always_inline void remember_file(struct fl_slot *slot, struct fl_place *place,
					  const struct vm_area_struct *vma)
{
	const struct file *file = vma->vm_file;
	const struct inode *inode = file_inode(file);

	place->path = fl_path_key(file);
	place->pgoff = vma->vm_pgoff;
	place->vm_flags = vma->vm_flags;
	place->inode = inode->i_ino;
	place->generation = inode->i_generation;
	slot->known.latest_file = place;
}

bool fl_places_add(struct fl_slot *slot, struct vm_area_struct *vma, long key, u32 index)
{
	struct fl_place *place = &slot->known.places[index];
	bool written;

	/* Only a full record can say how large their pages are. */
	if (key < 0 && (vma_is_dax(vma) || (is_vm_hugetlb_page(vma) && fl_wants(FL_RECORD_CAUSES))))
		return false;
	describe_place(slot, &place->mapping, vma, slot->faults.open[0].address);
	if (vma->vm_file)
		remember_file(slot, place, vma);
	else
		place->path = 0;

	local_irq_disable();
	slot->known.repeat_key = FL_NO_PLACE;
	written = fl_write_mapping(slot, FL_REC_PLACE + index, &place->mapping);
	slot->known.place_keys[index] = written ? key : FL_NO_PLACE;
	if (written)
		fl_write_end();
	local_irq_enable();
	return written;
}

bool fl_places_find_code(struct fl_slot *slot, struct vm_area_struct *vma, unsigned int fault_flags)
{
	int index = find_code(slot, slot->faults.open[0].ip, vma, fault_flags);
	const struct fl_code *code;
	bool in_page;

	if (unlikely(slot->program.loading))
		fl_exec_check_entry(slot, &slot->faults.open[0]);
	if (index < 0)
		return false;
	code = &slot->known.codes[index];
	local_irq_disable();
	in_page = slot->known.codes_in_page & BIT(index);
	if (!in_page && fl_write_mapping(slot, FL_REC_CODE + index, &code->mapping)) {
		slot->known.codes_in_page |= BIT(index);
		fl_write_end();
		in_page = true;
	}
	if (in_page) {
		slot->known.repeat_key = FL_NO_PLACE;
		slot->known.code_base = code->mapping.base;
		slot->known.code_size = code->size;
		slot->known.code_word = FL_REC_BRIEF | index << FL_BRIEF_CODE_SHIFT;
		/* An NMI that turned the page since the test must not be undone. */
		barrier();
		if (!READ_ONCE(slot->known.codes_in_page))
			slot->known.code_size = 0;
	}
	local_irq_enable();
	return in_page;
}

static noinline void describe_code(struct fl_slot *slot, struct fl_fault *fault,
				   struct vm_area_struct *vma, unsigned int fault_flags)
{
	int index = find_code(slot, fault->ip, vma, fault_flags);

	if (unlikely(slot->program.loading))
		fl_exec_check_entry(slot, fault);
	if (index >= 0)
		fault->details.code = slot->known.codes[index].mapping;
}

void fl_places_describe(struct fl_slot *slot, struct fl_fault *fault, struct vm_area_struct *vma,
			unsigned int fault_flags)
{
	describe_place(slot, &fault->details.place, vma, fault->address);
	if ((fault_flags & FAULT_FLAG_USER) && !fault->details.code.flags)
		describe_code(slot, fault, vma, fault_flags);
}
