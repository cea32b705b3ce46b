/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state machine of a task's open faults. It reads no clock and knows no ring, so KUnit drives
 * it. Interrupts must be off throughout.
 *
 *   idle -> begun -> in the handler -> ended
 *             ^----------' a retry       ^-- also from begun: a bad access, or abandoned
 *
 * A fault in the handler can have another begin above it.
 */
#ifndef FL_FAULT_STACK_H
#define FL_FAULT_STACK_H

#include "slot.h"

/* Supplied by the user of this file: @fault has ended at @end, which may be before @now. */
void fl_fault_record(struct fl_slot *slot, const struct fl_fault *fault, u64 end, u64 now);

/* Its start, address and ip have been filled in. */
static __always_inline void fl_fault_open(struct fl_fault *fault, u32 state, unsigned long access)
{
	/* Pairs with fl_slot_copy(). */
	smp_store_release(&fault->word_and_state, (u64)state << 32 | (access & FL_FAULT_ACCESS));
}

static __always_inline void fl_fault_begin(struct fl_fault *fault, u32 state, unsigned long address,
					   unsigned long ip, unsigned long access, u64 now)
{
	fault->start = now;
	fault->address = address;
	fault->ip = ip;
	fl_fault_open(fault, state, access);
}

/* If the first fault was to be brief, copy its mappings from the slot's caches into it. */
void fl_fault_detach_from_caches(struct fl_slot *slot);

/* NULL if there is none. It will not be brief after this. */
static __always_inline struct fl_fault *fl_fault_innermost(struct fl_slot *slot)
{
	if (!fl_in_fault(slot))
		return NULL;
	if (slot->faults.open[0].word & FL_REC_BRIEF)
		fl_fault_detach_from_caches(slot);
	slot->faults.open[0].state |= FL_STATE_NOT_BRIEF;
	return &slot->faults.open[slot->faults.nested];
}

/* The innermost fault, if it is between attempts or before the first. */
static __always_inline struct fl_fault *fl_fault_awaiting_handler(struct fl_slot *slot)
{
	struct fl_fault *fault = fl_fault_innermost(slot);

	return fault && !(fault->state & FL_STATE_IN_HANDLER) ? fault : NULL;
}

/* Begin a fault of the kernel's own making. NULL if faults are nested too deep. */
struct fl_fault *fl_fault_push(struct fl_slot *slot, u32 facts, unsigned long address,
			       unsigned long ip, unsigned long access, u64 now);
void fl_fault_begin_attempt(struct fl_fault *fault, bool vma_lock, u64 now);
/* The attempt is over, and another is expected. Gives the flags of its record. */
u8 fl_fault_end_attempt(struct fl_fault *fault, u64 now);
/* Close the innermost fault, without a record. */
void fl_fault_pop(struct fl_slot *slot);
/* Record the innermost fault with @facts added, and close it. */
void fl_fault_end(struct fl_slot *slot, u32 facts, u64 end, u64 now);
/* Record what is open though its end was never seen. */
void fl_faults_abandon(struct fl_slot *slot, u64 now);

/* An atomic fault may have interrupted any of our code, so each context @level has its own. */
void fl_atomic_fault_begin(struct fl_slot *slot, int level, u32 facts, unsigned long address,
			   unsigned long ip, u64 now);
void fl_atomic_fault_end(struct fl_slot *slot, int level, u32 facts, u64 now);
void fl_atomic_faults_abandon(struct fl_slot *slot, u64 now);

#endif
