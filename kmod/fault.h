/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fault from its exception to its record. The inline functions are the whole cost of the
 * common fault; whatever makes one uncommon sets a bit in its state, and sends it to fault.c.
 */
#ifndef FL_FAULT_H
#define FL_FAULT_H

#include "buffers.h"
#include "clock.h"
#include "places.h"

#define FL_UNCOMMON_RESULTS (VM_FAULT_ERROR | VM_FAULT_MAJOR | VM_FAULT_RETRY)

/* These need interrupts off. */

/* Record what is open though its end was never seen. */
void fl_faults_abandon(struct fl_slot *slot);
void fl_atomic_faults_abandon(struct fl_slot *slot);
void fl_fault_begin_kernel(struct fl_slot *slot, unsigned long address, struct pt_regs *regs,
			   unsigned long error_code);
/* Both ways of leaving, for a caller that is in no hurry. */
void fl_fault_leave(struct fl_slot *slot, vm_fault_t result);
void fl_fault_leave_slow(struct fl_slot *slot, vm_fault_t result, u64 now);
/* A bad access has ended in a signal, or in the exception fixup for @ip. */
void fl_fault_end_by_signal(struct fl_slot *slot);
void fl_fault_end_by_fixup(struct fl_slot *slot, unsigned long ip);
/* Add facts or state to the innermost fault, if there is one. */
void fl_fault_mark(struct fl_slot *slot, u32 bits);

/* Begin an attempt of a fault that will have a full record. This needs them on. */
bool fl_fault_enter_full(struct fl_slot *slot, struct vm_area_struct *vma, unsigned long address,
			 unsigned int flags, struct pt_regs *regs);

/* Build the record of a fault that is open on any CPU. Gives its size, or 0 if there is none. */
size_t fl_fault_copy_open(const struct fl_slot *slot, int depth, u64 now,
			  struct fl_rec_fault *record);

/* At the exception, with interrupts off. */
static __always_inline void fl_fault_begin(struct fl_fault *fault, u32 state, unsigned long address,
					   unsigned long ip, unsigned long error_code, u64 now)
{
	fault->start = now;
	fault->address = address;
	fault->ip = ip;
	fault->word = error_code & FL_FAULT_ACCESS;
	/* Pairs with fl_fault_copy_open(). */
	smp_store_release(&fault->state, state);
}

/*
 * On entry to handle_mm_fault(), while the VMA is still locked: can a brief record name the place
 * at @index, which is where the VMA's @key leads? If it is not anonymous, fl_place_has_file() must
 * agree before fl_fault_bind(). Failing either, fl_fault_enter() must be asked.
 *
 * This can be interrupted or preempted anywhere: what would spoil its findings also sets
 * FL_STATE_NOT_BRIEF, which fl_fault_leave_fast() looks at.
 */
static __always_inline bool fl_fault_is_common(const struct fl_slot *slot,
					       const struct pt_regs *regs, u32 index, long key)
{
	return likely(slot->place_keys[index] == key && !slot->faults[0].state && regs &&
		      fl_code_is_latest(slot));
}

/* For any attempt, with interrupts on. Returns whether its return must be reported. */
static __always_inline bool fl_fault_enter(struct vm_area_struct *vma, unsigned long address,
					   unsigned int flags, struct pt_regs *regs)
{
	struct fl_slot *slot;
	bool followed;

	fl_slot_hold();
	slot = fl_current_slot();
	followed = slot && ((regs && !READ_ONCE(slot->faults[0].state) &&
			     fl_places_bind(slot, vma, flags)) ||
			    fl_fault_enter_full(slot, vma, address, flags, regs));
	fl_slot_release();
	return followed;
}

/*
 * On return from handle_mm_fault(), with interrupts off, if the entry was accepted. False means
 * that fl_fault_leave_slow() must follow. The task may have slept into another recording; its slot
 * there has no fault open, and neither function writes anything.
 */
static __always_inline bool fl_fault_leave_fast(struct fl_slot *slot, vm_fault_t result, u64 now)
{
	struct fl_buffer *buffer = this_cpu_ptr(&fl_buffer);
	struct fl_fault *fault = &slot->faults[0];
	struct fl_ring *ring = &buffer->ring;
	u64 duration = now - fault->start;
	struct fl_rec_brief *record;

	/* No writer can be beneath us. Enter before the tests, so that no NMI turns the page. */
	fl_ring_enter_outermost(ring);
	if (unlikely((fault->state | (__force u32)(result & FL_UNCOMMON_RESULTS)) ||
		     duration >= buffer->brief_duration_limit || now >= buffer->brief_deadline ||
		     !fl_ring_fits(ring, sizeof(*record)))) {
		fl_ring_leave(ring);
		return false;
	}
	record = fl_ring_take_event(ring, sizeof(*record));
	record->word = fault->word | (u32)duration << FL_BRIEF_DURATION_SHIFT;
	record->end = now;
	record->address = fault->address;
	record->ip = fault->ip;
	fault->state = FL_STATE_IDLE;
	fl_ring_leave(ring);
	return true;
}

#endif
