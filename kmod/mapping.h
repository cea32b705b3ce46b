/* SPDX-License-Identifier: GPL-2.0 */
/* What a VMA maps. It is inline because a new process meets a new VMA at every other fault. */
#ifndef FL_MAPPING_H
#define FL_MAPPING_H

#include <linux/magic.h>
#include <linux/mm.h>

#include "recording.h"

/* For a hook that does not have mmap_lock, and must never wait for it. */
static inline bool fl_try_mmap_lock(struct mm_struct *mm)
{
	/* On PREEMPT_RT unlocking can take a sleeping lock. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && !preemptible())
		return false;
	return mmap_read_trylock(mm);
}

static __always_inline u16 fl_advice_of(const struct vm_area_struct *vma)
{
	unsigned long flags = vma->vm_flags;

	if (likely(!(flags &
		     (VM_SEQ_READ | VM_RAND_READ | VM_HUGEPAGE | VM_NOHUGEPAGE | VM_LOCKED))) ||
	    !fl_wants(FL_RECORD_CAUSES))
		return 0;
	return (flags & VM_SEQ_READ ? FL_ADVICE_SEQUENTIAL : 0) |
	       (flags & VM_RAND_READ ? FL_ADVICE_RANDOM : 0) |
	       (flags & VM_HUGEPAGE ? FL_ADVICE_HUGEPAGE : 0) |
	       (flags & VM_NOHUGEPAGE ? FL_ADVICE_NOHUGEPAGE : 0) |
	       (flags & VM_LOCKED ? FL_ADVICE_LOCKED : 0);
}

static inline u32 fl_anon_flags(const struct vm_area_struct *vma)
{
	const struct mm_struct *mm = vma->vm_mm;

	if (vma->vm_flags & VM_GROWSDOWN)
		return FL_MAP_ANON | FL_MAP_STACK;
	/* The test by which /proc/PID/maps says [heap]. */
	if (vma->vm_start < mm->brk && vma->vm_end > mm->start_brk)
		return FL_MAP_ANON | FL_MAP_HEAP;
	return FL_MAP_ANON;
}

static inline u32 fl_file_flags(const struct vm_area_struct *vma)
{
	const struct inode *inode = file_inode(vma->vm_file);
	u32 flags = FL_MAP_FILE;

	if (vma->vm_flags & VM_MAYSHARE)
		flags |= FL_MAP_SHARED;
	if (vma->vm_flags & VM_HUGETLB)
		flags |= FL_MAP_HUGETLB;
	/* Device nodes are on a tmpfs too. */
	else if (inode->i_sb->s_magic == TMPFS_MAGIC && S_ISREG(inode->i_mode))
		flags |= FL_MAP_SHMEM;
	else if (vma->vm_ops->map_pages || vma->vm_file->f_mapping->a_ops->read_folio)
		flags |= FL_MAP_PAGE_CACHE;
	return flags;
}

/* A private mapping of /dev/zero has a file, and is anonymous all the same. */
static inline bool fl_maps_file(struct vm_area_struct *vma)
{
	return !vma_is_anonymous(vma) && vma->vm_file;
}

/* These describe the part of @vma, which is locked, around @address. @file is its file's id. */

static __always_inline u64 fl_mapping_base(const struct vm_area_struct *vma, unsigned long address)
{
	return max(vma->vm_start, address & ~0xffffffffUL);
}

static __always_inline void fl_mapping_of_file(struct fl_mapping *mapping,
					       struct vm_area_struct *vma, unsigned long address,
					       u32 file)
{
	u64 base = fl_mapping_base(vma, address);
	u64 offset = (vma->vm_pgoff << PAGE_SHIFT) + (base - vma->vm_start);

	*mapping = (struct fl_mapping){ base, offset, file, fl_file_flags(vma) };
}

static __always_inline void fl_mapping_of_memory(struct fl_mapping *mapping,
						 struct vm_area_struct *vma, unsigned long address)
{
	u32 flags = vma_is_anonymous(vma) ? fl_anon_flags(vma) : 0;

	*mapping = (struct fl_mapping){ fl_mapping_base(vma, address), .flags = flags };
}

#endif
