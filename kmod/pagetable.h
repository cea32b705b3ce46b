/* SPDX-License-Identifier: GPL-2.0 */
/* What the page tables hold for an address. */
#ifndef FL_PAGETABLE_H
#define FL_PAGETABLE_H

#include <linux/mm.h>

enum fl_page_state { FL_PAGE_ABSENT, FL_PAGE_SMALL, FL_PAGE_HUGE };

/*
 * Walk the page tables without locks, as get_user_pages_fast() does. Interrupts must be off, and
 * @mm must be the current one or locked.
 */
enum fl_page_state fl_page_state(struct mm_struct *mm, unsigned long address);

#endif
