// SPDX-License-Identifier: GPL-2.0
#include <linux/mmap_lock.h>
#include <linux/sizes.h>

#include "files.h"
#include "places.h"
#include "writer.h"

const struct fl_code *fl_code_cached(const struct fl_slot *slot, unsigned long ip)
{
	const struct fl_code *code;

	for (code = slot->codes; code < slot->codes + FL_CODES; code++)
		if (ip - code->mapping.base < code->size)
			return code;
	return NULL;
}

/*
 * New code always faults before it runs, so this is where a library that has taken another's
 * address is noticed. Other threads look again after their next context switch or ring page.
 */
static void drop_stale_code(struct fl_slot *slot, const struct vm_area_struct *vma)
{
	int i;

	for (i = 0; i < FL_CODES; i++) {
		struct fl_code *code = &slot->codes[i];

		if (code->mapping.base >= vma->vm_end ||
		    code->mapping.base + code->size <= vma->vm_start)
			continue;
		code->size = 0;
		slot->code_size = 0;
	}
}

static const struct fl_code *remember_code(struct fl_slot *slot, const struct fl_code *old,
					   struct vm_area_struct *vma, unsigned long ip)
{
	int index = old ? old - slot->codes : slot->next_code++ % FL_CODES;
	struct fl_code *code = &slot->codes[index];

	drop_stale_code(slot, vma);
	local_irq_disable();
	slot->code_size = 0;
	slot->codes_in_page &= ~BIT(index);
	local_irq_enable();
	fl_mapping_describe(&code->mapping, vma, ip,
			    fl_maps_file(vma) ? fl_file_id(vma->vm_file, true) : 0);
	code->size = min_t(u64, vma->vm_end - code->mapping.base, SZ_4G);
	return code;
}

/* A fault under its VMA's own lock does not have mmap_lock, and must never wait for it. */
static bool try_mmap_lock(struct mm_struct *mm)
{
	/* On PREEMPT_RT unlocking can take a sleeping lock. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && !preemptible())
		return false;
	return mmap_read_trylock(mm);
}

/* Falls back on what was there before, if the address space cannot be read now. */
static const struct fl_code *find_code(struct fl_slot *slot, unsigned long ip,
				       struct vm_area_struct *faulting, unsigned int fault_flags)
{
	const struct fl_code *code = fl_code_cached(slot, ip);
	bool needs_lock = fault_flags & FAULT_FLAG_VMA_LOCK;
	struct mm_struct *mm = faulting->vm_mm;
	struct vm_area_struct *vma;

	if (code && (slot->codes_in_page & BIT(code - slot->codes)))
		return code;
	if (ip >= faulting->vm_start && ip < faulting->vm_end)
		return remember_code(slot, code, faulting, ip);
	if (needs_lock && !try_mmap_lock(mm))
		return code;
	vma = vma_lookup(mm, ip);
	code = vma ? remember_code(slot, code, vma, ip) : NULL;
	if (needs_lock)
		mmap_read_unlock(mm);
	return code;
}

static noinline void name_executable(struct fl_slot *slot)
{
	slot->exe = fl_exe_file_id();
	slot->exe_known = true;
	/* The page's task record may lack it; its mappings stay good. */
	this_cpu_write(fl_buffer.task_in_page, false);
}

/* A process faults in one file's mappings one after another, so the latest place may know it. */
static __always_inline u32 data_file_id(const struct fl_slot *slot, struct file *file)
{
	const struct fl_place *latest = slot->latest_file;

	if (latest && latest->mapping.file && fl_place_is_of(latest, file))
		return latest->mapping.file;
	return fl_file_id(file, false);
}

static __always_inline void describe_place(struct fl_slot *slot, struct fl_mapping *mapping,
					   struct vm_area_struct *vma, unsigned long address)
{
	u32 file = fl_maps_file(vma) ? data_file_id(slot, vma->vm_file) : 0;

	if (unlikely(!slot->exe_known))
		name_executable(slot);
	if (vma->vm_flags & VM_EXEC)
		drop_stale_code(slot, vma);
	fl_mapping_describe(mapping, vma, address, file);
}

/* On success the caller notes that the page has the mapping, and then calls fl_write_end(). */
static __always_inline bool write_mapping(struct fl_slot *slot, u8 type,
					  const struct fl_mapping *mapping)
{
	struct fl_rec_mapping *record = fl_write_context_begin(slot, type, mapping->flags,
							       sizeof(*record));

	if (!record)
		return false;
	record->file = mapping->file;
	record->base = mapping->base;
	record->offset = mapping->offset;
	return true;
}

static bool bind_place(struct fl_slot *slot, struct fl_place *place, long key,
		       struct vm_area_struct *vma)
{
	u32 index = place - slot->places;
	bool written;

	if (place->key == key && (key >= 0 || fl_place_has_file(place, vma)))
		return true;
	place->key = FL_NO_PLACE;
	place->word = index << FL_BRIEF_PLACE_SHIFT;
	describe_place(slot, &place->mapping, vma, slot->faults[0].address);
	place->path = vma->vm_file ? fl_path_key(vma->vm_file) : 0;
	if (vma->vm_file) {
		slot->latest_file = place;
		place->pgoff = vma->vm_pgoff;
		place->vm_flags = vma->vm_flags;
		place->inode = file_inode(vma->vm_file)->i_ino;
		place->generation = file_inode(vma->vm_file)->i_generation;
	}

	local_irq_disable();
	written = write_mapping(slot, FL_REC_PLACE + index, &place->mapping);
	if (written) {
		place->key = key;
		fl_write_end();
	}
	local_irq_enable();
	return written;
}

static bool bind_code(struct fl_slot *slot, const struct fl_code *code)
{
	u32 index = code - slot->codes;
	bool in_page;

	local_irq_disable();
	in_page = slot->codes_in_page & BIT(index);
	if (!in_page && write_mapping(slot, FL_REC_CODE + index, &code->mapping)) {
		slot->codes_in_page |= BIT(index);
		fl_write_end();
		in_page = true;
	}
	if (in_page) {
		slot->code_base = code->mapping.base;
		slot->code_size = code->size;
		slot->code_word = FL_REC_BRIEF | index << FL_BRIEF_CODE_SHIFT;
		/* An NMI that turned the page since the test must not be undone. */
		barrier();
		if (!READ_ONCE(slot->codes_in_page))
			slot->code_size = 0;
	}
	local_irq_enable();
	return in_page;
}

bool fl_places_bind(struct fl_slot *slot, struct vm_area_struct *vma, unsigned int fault_flags)
{
	struct fl_fault *fault = &slot->faults[0];
	long key = fl_place_key(vma, fault->address);
	struct fl_place *place = fl_place_of(slot, key);

	if (!bind_place(slot, place, key, vma))
		return false;
	if (fault->ip - slot->code_base >= slot->code_size) {
		const struct fl_code *code = find_code(slot, fault->ip, vma, fault_flags);

		if (!code || !bind_code(slot, code))
			return false;
	}
	fl_fault_bind(slot, place);
	return true;
}

void fl_places_describe(struct fl_slot *slot, struct fl_fault *fault, struct vm_area_struct *vma,
			unsigned int fault_flags)
{
	const struct fl_code *code;

	describe_place(slot, &fault->details.place, vma, fault->address);
	if (!(fault_flags & FAULT_FLAG_USER) || fault->details.code.flags)
		return;
	code = find_code(slot, fault->ip, vma, fault_flags);
	if (code)
		fault->details.code = code->mapping;
}

void fl_places_reset(struct fl_slot *slot)
{
	int i;

	for (i = 0; i < FL_CODES; i++)
		slot->codes[i].size = 0;
	slot->latest_file = NULL;
	slot->exe_known = false;
	fl_writer_forget_task(slot);
}
