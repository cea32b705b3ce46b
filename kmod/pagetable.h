/* SPDX-License-Identifier: GPL-2.0 */
/* What the page tables hold for an address. It is inline because every copy on write asks twice. */
#ifndef FL_PAGETABLE_H
#define FL_PAGETABLE_H

#include <linux/mm.h>
#include <linux/pgtable.h>

/* The entry that maps an address, from whichever level has it. */
struct fl_pte {
	pteval_t value; /* 0 if nothing is mapped */
	u8 order; /* it maps PAGE_SIZE << @order bytes */
};

/*
 * Walk the page tables without locks, as get_user_pages_fast() does. Interrupts must be off, here
 * and while the page is looked at, and @mm must be the current one or locked.
 */
static __always_inline struct fl_pte fl_pte_at(struct mm_struct *mm, unsigned long address)
{
	pgd_t *pgdp = pgd_offset(mm, address);
	p4d_t p4d;
	pud_t pud;
	pmd_t pmd;
	pte_t pte;

	if (pgd_none(READ_ONCE(*pgdp)))
		return (struct fl_pte){};
	/* Each level is read once, and the next is found from that copy. */
	p4d = READ_ONCE(*p4d_offset(pgdp, address));
	if (!p4d_present(p4d))
		return (struct fl_pte){};
	pud = READ_ONCE(*pud_offset(&p4d, address));
	if (!pud_present(pud))
		return (struct fl_pte){};
	if (pud_leaf(pud))
		return (struct fl_pte){ native_pud_val(pud), PUD_SHIFT - PAGE_SHIFT };
	pmd = READ_ONCE(*pmd_offset(&pud, address));
	if (!pmd_present(pmd))
		return (struct fl_pte){};
	if (pmd_leaf(pmd))
		return (struct fl_pte){ native_pmd_val(pmd), PMD_SHIFT - PAGE_SHIFT };
	pte = READ_ONCE(*pte_offset_kernel(&pmd, address));
	return (struct fl_pte){ pte_present(pte) ? native_pte_val(pte) : 0 };
}

/* A page that NUMA balancing or mprotect() has made inaccessible is present too. */
static __always_inline bool fl_pte_present(struct fl_pte pte)
{
	return pte.value;
}

static __always_inline bool fl_pte_accessible(struct fl_pte pte)
{
	return pte.value & _PAGE_PRESENT;
}

static __always_inline bool fl_pte_read_only(struct fl_pte pte)
{
	return (pte.value & (_PAGE_PRESENT | _PAGE_RW)) == _PAGE_PRESENT;
}

/* Of an entry that is not PROT_NONE, in which the number would be inverted. */
static __always_inline unsigned long fl_pte_pfn(struct fl_pte pte, unsigned long address)
{
	unsigned long within = (1UL << pte.order) - 1;

	return (PHYS_PFN(pte_val(native_make_pte(pte.value)) & PTE_PFN_MASK) & ~within) |
	       (address >> PAGE_SHIFT & within);
}

/* Ordinary memory that can be read now: not the zero page, nor a device's. */
static __always_inline bool fl_pte_is_readable_memory(struct fl_pte pte)
{
	return (pte.value & (_PAGE_PRESENT | _PAGE_USER | _PAGE_SPECIAL)) ==
	       (_PAGE_PRESENT | _PAGE_USER);
}

static __always_inline struct folio *fl_pte_folio(struct fl_pte pte)
{
	unsigned long pfn = fl_pte_pfn(pte, 0);

	/* Older kernels do not mark a device's huge mappings as special. */
	if (!fl_pte_is_readable_memory(pte) || (pte.order && !pfn_valid(pfn)))
		return NULL;
	return page_folio(pfn_to_page(pfn));
}

static __always_inline bool fl_pte_is_anonymous(struct fl_pte pte)
{
	struct folio *folio = fl_pte_folio(pte);

	return folio && folio_test_anon(folio);
}

/* The order of the anonymous folio that it maps a part of, or 0. */
static inline u8 fl_pte_anonymous_order(struct fl_pte pte)
{
	struct folio *folio = fl_pte_folio(pte);

	return folio && folio_test_anon(folio) ? folio_order(folio) : 0;
}

#endif
