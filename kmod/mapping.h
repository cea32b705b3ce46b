/* SPDX-License-Identifier: GPL-2.0 */
/* What a VMA maps. It is inline because a new process meets a new VMA at every other fault. */
#ifndef FL_MAPPING_H
#define FL_MAPPING_H

#include <linux/magic.h>
#include <linux/mm.h>
#include <faultline/records.h>

/* Up to 4 GiB of a VMA, copied so that it outlives the VMA's lock. */
struct fl_mapping {
	u64 base;
	u64 offset;
	u32 file;
	u32 flags;
};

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
