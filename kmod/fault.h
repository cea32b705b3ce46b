/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fault from its exception to its record. The inline functions are the whole cost of the
 * common fault; whatever makes one uncommon sets a bit in its state, and sends it to fault.c.
 */
#ifndef FL_FAULT_H
#define FL_FAULT_H

#include "buffers.h"
#include "clock.h"
#include "fault_stack.h"
#include "places.h"
#include "running.h"

#define FL_UNCOMMON_RESULTS (VM_FAULT_ERROR | VM_FAULT_MAJOR | VM_FAULT_RETRY)
#define FL_FAULT_MAX_SIZE (sizeof(struct fl_rec_fault) + sizeof(struct fl_fault_tail))

/* These need interrupts off. */

void fl_fault_begin_kernel(struct fl_slot *slot, unsigned long address, struct pt_regs *regs,
			   unsigned long error_code);
/*
 * On return from handle_mm_fault(), for a caller that had interrupts on. They may be on again for
 * a while, so @slot must not be used afterwards.
 */
void fl_fault_leave(struct fl_slot *slot, vm_fault_t result, u64 now);
/* A bad access has ended in a signal, or in the exception fixup for @ip. */
void fl_fault_end_by_signal(struct fl_slot *slot);
void fl_fault_end_by_fixup(struct fl_slot *slot, unsigned long ip);
/* Add facts, and a reason for a retry unless that is 0, to the innermost fault if there is one. */
void fl_fault_note(struct fl_slot *slot, u32 facts, u8 retry_reason);

/* These need them on. */

/* For any attempt. Returns whether its return must be reported. */
bool fl_fault_enter(struct vm_area_struct *vma, unsigned long address, unsigned int flags,
		    struct pt_regs *regs);
/* An access is being refused before it has reached handle_mm_fault(). */
void fl_fault_refused(struct fl_slot *slot);

/* The record of @fault, which ends at @end. Its head and time are filled in before that. */
size_t fl_fault_size(const struct fl_fault *fault, u64 end, u64 now);
void fl_fault_fill(struct fl_rec_fault *record, const struct fl_slot *slot,
		   const struct fl_fault *fault, u64 end);

/*
 * On entry to handle_mm_fault(): may the fault be brief, if the page has its place? If not,
 * fl_fault_enter() must be asked. That is also for a fault on a page that is present, whose page
 * table is worth a look.
 *
 * This can be interrupted or preempted anywhere: what would spoil its findings also sets
 * FL_STATE_NOT_BRIEF, which fl_fault_leave_fast() looks at. And a fault that awaits its first
 * attempt can only be the caller's, so there is no need to tell get_user_pages() apart.
 */
static __always_inline bool fl_fault_is_common(const struct fl_slot *slot)
{
	return likely(
		!(slot->faults.open[0].word_and_state & ~(u64)(FL_FAULT_WRITE | FL_FAULT_FETCH)) &&
		fl_code_is_latest(slot));
}

/* Take @duration from the CPU's budget, unless that would use it up. */
static __always_inline bool fl_brief_budget_spend(struct fl_buffer *buffer, u64 duration)
{
	bool enough;

	/* The compiler would take five instructions where this takes two. */
	asm("subq %2, %0" : "+m"(buffer->brief_budget), "=@cca"(enough) : "r"(duration));
	if (unlikely(!enough))
		buffer->brief_budget += duration;
	return enough;
}

/* The ring has been entered. */
static __always_inline bool fl_brief_fits(const struct fl_buffer *buffer, u64 now)
{
	return now < buffer->brief_deadline &&
	       fl_ring_fits(&buffer->ring, sizeof(struct fl_rec_brief));
}

/* Record the task's first fault in the entered ring, and close it. */
static __always_inline void fl_brief_write(struct fl_ring *ring, struct fl_fault *fault,
					   u64 duration, u64 now)
{
	struct fl_rec_brief *record = fl_ring_take_event(ring, sizeof(*record));

	record->word = fault->word | (u32)duration << FL_BRIEF_DURATION_SHIFT;
	record->end = now;
	record->address = fault->address;
	record->ip = fault->ip;
	fault->state = FL_STATE_IDLE;
}

/*
 * On return from handle_mm_fault(), with interrupts off, if the entry was accepted. False means
 * that fl_fault_leave() must follow. The task may have slept into another recording; its slot
 * there has no fault open, and neither function writes anything.
 */
static __always_inline bool fl_fault_leave_fast(struct fl_slot *slot, vm_fault_t result, u64 now)
{
	struct fl_fault *fault = &slot->faults.open[0];
	struct fl_buffer *buffer = slot->buffer;
	struct fl_ring *ring = &buffer->ring;
	u64 duration = now - fault->start;

	/* No writer can be beneath us. Enter before the tests, so that no NMI turns the page. */
	fl_ring_enter_outermost(ring);
	if (unlikely((fault->state | (__force u32)(result & FL_UNCOMMON_RESULTS)) ||
		     !fl_brief_fits(buffer, now) || !fl_brief_budget_spend(buffer, duration))) {
		fl_ring_leave(ring);
		return false;
	}
	fl_brief_write(ring, fault, duration, now);
	fl_ring_leave(ring);
	return true;
}

#endif
