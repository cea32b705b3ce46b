/* SPDX-License-Identifier: GPL-2.0 */
/* Folios that a task brings into the page cache, gathered into runs. Interrupts must be off. */
#ifndef FL_FILLS_H
#define FL_FILLS_H

#include "work.h"

void fl_fills_add(struct fl_slot *slot, struct folio *folio);
/* The kernel counts @folio, which is new in the page cache or the swap cache, as a refault. */
void fl_fills_refault(struct fl_slot *slot, struct folio *folio);
void fl_fills_write(struct fl_slot *slot, u64 now);

/* Write the runs that have no record yet. */
static __always_inline void fl_fills_flush(struct fl_slot *slot, u64 now)
{
	if (unlikely(slot->fills.latest.count))
		fl_fills_write(slot, now);
}

#endif
