// SPDX-License-Identifier: GPL-2.0
#include <linux/magic.h>
#include <linux/pgtable.h>

#include "files.h"
#include "mapping.h"

static u32 anon_flags(const struct vm_area_struct *vma)
{
	const struct mm_struct *mm = vma->vm_mm;

	if (vma->vm_flags & VM_GROWSDOWN)
		return FL_MAP_ANON | FL_MAP_STACK;
	/* The test by which /proc/PID/maps says [heap]. */
	if (vma->vm_start < mm->brk && vma->vm_end > mm->start_brk)
		return FL_MAP_ANON | FL_MAP_HEAP;
	return FL_MAP_ANON;
}

static u32 file_flags(const struct vm_area_struct *vma)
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

void fl_mapping_describe(struct fl_mapping *mapping, struct vm_area_struct *vma,
			 unsigned long address, bool as_code)
{
	*mapping = (struct fl_mapping){ .base = max(vma->vm_start, address & ~0xffffffffUL) };
	if (vma_is_anonymous(vma)) {
		mapping->flags = anon_flags(vma);
	} else if (vma->vm_file) {
		mapping->flags = file_flags(vma);
		mapping->file = fl_file_id(vma->vm_file, as_code);
		mapping->offset = (vma->vm_pgoff << PAGE_SHIFT) + (mapping->base - vma->vm_start);
	}
}

enum fl_page_state fl_page_state(struct mm_struct *mm, unsigned long address)
{
	pgd_t *pgdp = pgd_offset(mm, address);
	p4d_t p4d;
	pud_t pud;
	pmd_t pmd;

	if (pgd_none(READ_ONCE(*pgdp)))
		return FL_PAGE_ABSENT;
	/* Each level is read once, and the next is found from that copy. */
	p4d = READ_ONCE(*p4d_offset(pgdp, address));
	if (!p4d_present(p4d))
		return FL_PAGE_ABSENT;
	pud = READ_ONCE(*pud_offset(&p4d, address));
	if (!pud_present(pud))
		return FL_PAGE_ABSENT;
	if (pud_leaf(pud))
		return FL_PAGE_HUGE;
	pmd = READ_ONCE(*pmd_offset(&pud, address));
	if (!pmd_present(pmd))
		return FL_PAGE_ABSENT;
	if (pmd_leaf(pmd))
		return FL_PAGE_HUGE;
	return pte_present(READ_ONCE(*pte_offset_kernel(&pmd, address))) ? FL_PAGE_SMALL :
									   FL_PAGE_ABSENT;
}
