// SPDX-License-Identifier: GPL-2.0
#include "fault_stack.h"

void fl_fault_detach_from_caches(struct fl_slot *slot)
{
	struct fl_fault *fault = &slot->faults.open[0];

	fault->details.place = slot->known.places[FL_BRIEF_PLACE(fault->word)].mapping;
	fault->details.code = slot->known.codes[FL_BRIEF_CODE(fault->word)].mapping;
	fault->details.facts |= FL_FAULT_MAPPED;
	fault->state |= FL_STATE_IN_HANDLER;
	/* Only user-mode faults are brief, and they all try the VMA's lock first. */
	if (IS_ENABLED(CONFIG_PER_VMA_LOCK))
		fault->state |= FL_STATE_VMA_LOCK;
	fault->word &= FL_FAULT_ACCESS;
}

void fl_fault_pop(struct fl_slot *slot)
{
	struct fl_fault *fault = &slot->faults.open[slot->faults.nested];

	WRITE_ONCE(fault->state, FL_STATE_IDLE);
	/* Pairs with fl_slot_copy(). */
	smp_wmb();
	fault->details = (struct fl_fault_details){};
	if (slot->faults.nested)
		slot->faults.nested--;
}

void fl_fault_end(struct fl_slot *slot, u32 facts, u64 end, u64 now)
{
	struct fl_fault *fault = &slot->faults.open[slot->faults.nested];

	fault->details.facts |= facts;
	fl_fault_record(slot, fault, end, now);
	fl_fault_pop(slot);
}

/* A retry that never came leaves the last attempt as the end. */
static void abandon_innermost(struct fl_slot *slot, u64 now)
{
	const struct fl_fault *fault = fl_fault_innermost(slot);

	if (fault->details.attempt_end && !(fault->state & FL_STATE_IN_HANDLER))
		fl_fault_end(slot, 0, fault->details.attempt_end, now);
	else
		fl_fault_end(slot, FL_FAULT_END_UNKNOWN, now, now);
}

void fl_faults_abandon(struct fl_slot *slot, u64 now)
{
	while (fl_in_fault(slot))
		abandon_innermost(slot, now);
}

static u32 surroundings(const struct fl_slot *slot)
{
	return (fl_in_operation(slot, FL_OPERATION_EXEC) ? FL_FAULT_IN_EXEC : 0) |
	       (fl_in_fault(slot) ? FL_FAULT_NESTED : 0) |
	       (u32)fl_slot_operation(slot) << FL_FAULT_OPERATION_SHIFT;
}

struct fl_fault *fl_fault_push(struct fl_slot *slot, u32 facts, unsigned long address,
			       unsigned long ip, unsigned long access, u64 now)
{
	struct fl_fault *fault;

	/* Only a handler can cause a fault inside a fault. */
	if (fl_fault_awaiting_handler(slot))
		abandon_innermost(slot, now);
	facts |= surroundings(slot);
	if (fl_in_fault(slot)) {
		if (slot->faults.nested == FL_FAULT_DEPTH - 1)
			return NULL;
		slot->faults.nested++;
	}
	fault = &slot->faults.open[slot->faults.nested];
	fault->details.facts = facts;
	fl_fault_begin(fault, FL_STATE_NOT_BRIEF, address, ip, access, now);
	return fault;
}

void fl_fault_begin_attempt(struct fl_fault *fault, bool vma_lock, u64 now)
{
	if (fault->details.attempt_end) {
		fault->details.attempt_start = now;
		fault->details.retries++;
	}
	fault->details.facts |= FL_FAULT_MAPPED;
	fault->details.retry_reason = 0;
	fault->write_fact = 0;
	fault->state &= ~(FL_STATE_VMA_LOCK | FL_STATE_MAYBE_COPIED);
	fault->state |= FL_STATE_IN_HANDLER | (vma_lock ? FL_STATE_VMA_LOCK : 0);
}

u8 fl_fault_end_attempt(struct fl_fault *fault, u64 now)
{
	fault->details.attempt_end = now;
	fault->state &= ~FL_STATE_IN_HANDLER;
	if (fault->state & FL_STATE_VMA_LOCK)
		return FL_ATTEMPT_VMA_LOCK | (fault->details.retry_reason ?: FL_RETRY_MMAP_LOCK);
	return fault->details.retry_reason;
}

void fl_atomic_fault_end(struct fl_slot *slot, int level, u32 facts, u64 now)
{
	struct fl_atomic_fault *atomic = &slot->faults.atomic[level];
	const struct fl_fault fault = {
		.start = atomic->start,
		.address = atomic->address,
		.ip = atomic->ip,
		.details.facts = atomic->facts | facts,
	};

	atomic->start = 0;
	fl_fault_record(slot, &fault, now, now);
}

void fl_atomic_fault_begin(struct fl_slot *slot, int level, u32 facts, unsigned long address,
			   unsigned long ip, u64 now)
{
	if (slot->faults.atomic[level].start)
		fl_atomic_fault_end(slot, level, FL_FAULT_END_UNKNOWN, now);
	slot->faults.atomic[level] = (struct fl_atomic_fault){ now, address, ip,
							       facts | surroundings(slot) };
	slot->faults.any_atomic = true;
}

void fl_atomic_faults_abandon(struct fl_slot *slot, u64 now)
{
	int level;

	slot->faults.any_atomic = false;
	for (level = 0; level < FL_CONTEXT_LEVELS; level++)
		if (slot->faults.atomic[level].start)
			fl_atomic_fault_end(slot, level, FL_FAULT_END_UNKNOWN, now);
}
