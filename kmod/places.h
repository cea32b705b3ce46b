/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A slot remembers which of its task's mappings the open ring page has described, so that a
 * fault can name them by two small indexes: a place for its address, and code for its ip.
 */
#ifndef FL_PLACES_H
#define FL_PLACES_H

#include <linux/log2.h>

#include "mapping.h"

/*
 * Differs between any two 4 GiB windows of the VMAs that one address space has at one time. It is
 * negative, as the kernel's addresses are, unless the VMA is anonymous.
 */
static __always_inline long fl_place_key(const struct vm_area_struct *vma, u64 address)
{
	return (vma->vm_start + (address >> 32)) ^ (unsigned long)vma->vm_ops;
}

static __always_inline u32 fl_place_index(long key)
{
	/* The golden ratio twice: in the low 20 bits for page numbers, and in all for windows. */
	return (u32)key * 0x61c61c89U >> (32 - ilog2(FL_PLACES));
}

/*
 * Tells apart the ways to one inode, and inodes of one number in snapshots or images. It changes
 * with any rename, since that may have changed the file's path.
 */
static __always_inline unsigned long fl_path_key(const struct file *file)
{
	return (unsigned long)file->f_path.dentry + 2 * (unsigned long)file->f_path.mnt +
	       fl_rename_count();
}

/*
 * After munmap() and mmap() the same address, VMA, struct file and even dentry may well be another
 * file's, so the inode is compared too, by its number.
 */
static __always_inline bool fl_place_is_of(const struct fl_place *place, const struct file *file)
{
	return place->path == fl_path_key(file) && place->inode == file_inode(file)->i_ino &&
	       place->generation == file_inode(file)->i_generation;
}

/* The rest of the test for a VMA that is not anonymous, once its key has matched. */
static __always_inline bool fl_place_has_file(const struct fl_place *place,
					      const struct vm_area_struct *vma)
{
	if (unlikely(!vma->vm_file))
		return !place->path;
	return fl_place_is_of(place, vma->vm_file) && place->pgoff == vma->vm_pgoff &&
	       place->vm_flags == vma->vm_flags;
}

/* Whether the page has the code that the task's first fault came from, as the latest. */
static __always_inline bool fl_code_is_latest(const struct fl_slot *slot)
{
	return slot->faults.open[0].ip - slot->known.code_base < slot->known.code_size;
}

/* Name a place, and the latest code, in the task's first fault. */
static __always_inline void fl_fault_bind(struct fl_slot *slot, u32 index)
{
	slot->faults.open[0].word |= slot->known.code_word | index << FL_BRIEF_PLACE_SHIFT;
}

/* The same for an anonymous place, whose @key a run of faults will then find at one glance. */
static __always_inline void fl_fault_bind_for_run(struct fl_slot *slot, u32 index, long key)
{
	slot->known.repeat_key = key;
	slot->known.repeat_word = slot->known.code_word | index << FL_BRIEF_PLACE_SHIFT;
	slot->faults.open[0].word |= slot->known.repeat_word;
}

/* These four need @vma, which faulted, to be locked; fl_slot_hold(); and interrupts on. */

/* Put in the page the place of the task's first fault; or its code, and make that the latest. */
bool fl_places_add(struct fl_slot *slot, struct vm_area_struct *vma, long key, u32 index);
bool fl_places_find_code(struct fl_slot *slot, struct vm_area_struct *vma,
			 unsigned int fault_flags);

/* Put the mappings of the task's first fault in the page, and in its word. False if that failed. */
static __always_inline bool fl_places_bind(struct fl_slot *slot, struct vm_area_struct *vma,
					   unsigned int fault_flags)
{
	long key = fl_place_key(vma, slot->faults.open[0].address);
	u32 index = fl_place_index(key);
	bool in_page = slot->known.place_keys[index] == key &&
		       (key >= 0 || fl_place_has_file(&slot->known.places[index], vma));

	if (!in_page && !fl_places_add(slot, vma, key, index))
		return false;
	if (!fl_code_is_latest(slot) && !fl_places_find_code(slot, vma, fault_flags))
		return false;
	fl_fault_bind(slot, index);
	return true;
}

/* Describe the mappings of a fault that will have a full record. */
void fl_places_describe(struct fl_slot *slot, struct fl_fault *fault, struct vm_area_struct *vma,
			unsigned int fault_flags);

/* What the task is known to have mapped at @ip, without looking; or NULL. For any context. */
const struct fl_code *fl_code_cached(const struct fl_slot *slot, unsigned long ip);

#endif
