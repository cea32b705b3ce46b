/* SPDX-License-Identifier: GPL-2.0 */
/* What is behind an address: the mapping, and the page table entry. */
#ifndef FL_MAPPING_H
#define FL_MAPPING_H

#include <linux/mm.h>
#include <faultline/records.h>

/* Up to 4 GiB of a VMA, copied so that it outlives the VMA's lock. */
struct fl_mapping {
	u64 base;
	u64 offset;
	u32 file;
	u32 flags;
};

/*
 * Describe the part of @vma around @address. The VMA must be locked, and interrupts on, since a
 * new file is named here. @as_code says that instructions in it will need symbols.
 */
void fl_mapping_describe(struct fl_mapping *mapping, struct vm_area_struct *vma,
			 unsigned long address, bool as_code);

enum fl_page_state { FL_PAGE_ABSENT, FL_PAGE_SMALL, FL_PAGE_HUGE };

/*
 * Walk the page tables without locks, as get_user_pages_fast() does. Interrupts must be off, and
 * @mm must be the current one or locked.
 */
enum fl_page_state fl_page_state(struct mm_struct *mm, unsigned long address);

#endif
