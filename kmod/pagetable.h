/* SPDX-License-Identifier: GPL-2.0 */
/* What the page tables hold for an address. It is inline because every copy on write asks twice. */
#ifndef FL_PAGETABLE_H
#define FL_PAGETABLE_H

#include <linux/mm.h>
#include <linux/pgtable.h>

/* The entry that maps an address, from whichever level has it. */
struct fl_pte {
	pteval_t value; /* 0 if nothing is mapped */
	u8 order; /* it maps PAGE_SIZE << @order bytes, if it maps anything */
};

/* The entry for @address in the table that @upper leads to, whose entries each span 1 << @shift. */
static __always_inline pteval_t fl_entry_below(pteval_t upper, unsigned long address, int shift)
{
	const pteval_t *table = __va(pte_val(native_make_pte(upper)) & PTE_PFN_MASK);

	return READ_ONCE(table[(address >> shift) % PTRS_PER_PTE]);
}

static __always_inline bool fl_entry_leads_to_table(pteval_t entry)
{
	return likely((entry & (_PAGE_PRESENT | _PAGE_PSE)) == _PAGE_PRESENT);
}

/*
 * Walk the page tables without locks, as get_user_pages_fast() does. Interrupts must be off, here
 * and while the page is looked at, and @mm must be the current one or locked.
 *
 * Every level has the same layout on x86-64. The kernel's accessors for each level would more than
 * double the cost, since every one of them allows again for a huge page.
 */
static __always_inline struct fl_pte fl_pte_at(struct mm_struct *mm, unsigned long address)
{
	pteval_t entry = native_pgd_val(READ_ONCE(*pgd_offset(mm, address)));

	if (pgtable_l5_enabled() && (entry & _PAGE_PRESENT))
		entry = fl_entry_below(entry, address, P4D_SHIFT);
	if (unlikely(!(entry & _PAGE_PRESENT)))
		return (struct fl_pte){};
	entry = fl_entry_below(entry, address, PUD_SHIFT);
	if (!fl_entry_leads_to_table(entry))
		return (struct fl_pte){ pud_present(native_make_pud(entry)) ? entry : 0,
					PUD_SHIFT - PAGE_SHIFT };
	entry = fl_entry_below(entry, address, PMD_SHIFT);
	if (!fl_entry_leads_to_table(entry))
		return (struct fl_pte){ pmd_present(native_make_pmd(entry)) ? entry : 0,
					PMD_SHIFT - PAGE_SHIFT };
	entry = fl_entry_below(entry, address, PAGE_SHIFT);
	return (struct fl_pte){ pte_present(native_make_pte(entry)) ? entry : 0 };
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
