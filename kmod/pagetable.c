// SPDX-License-Identifier: GPL-2.0
#include <linux/pgtable.h>

#include "pagetable.h"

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
