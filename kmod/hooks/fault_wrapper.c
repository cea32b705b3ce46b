// SPDX-License-Identifier: GPL-2.0
/* What the direct hook runs in place of handle_mm_fault(), for a traced task. */
#include "../fault.h"
#include "direct.h"

#if FL_HAVE_DIRECT_HOOK

static_assert(__same_type(handle_mm_fault, fl_handle_mm_fault_body));

/*
 * Whatever is uncommon is a function of its own, reached by a tail call.
 * The common case then makes no call but the one, and has no register to save.
 */

static __always_inline vm_fault_t leave_wrapper(vm_fault_t result)
{
	local_irq_enable();
	fl_wrapper_leave();
	return result;
}

static noinline vm_fault_t leave_uncommon(struct fl_slot *slot, vm_fault_t result, u64 now)
{
	fl_fault_leave(slot, result, now);
	return leave_wrapper(result);
}

static noinline vm_fault_t leave_without_tsc(struct fl_slot *slot, vm_fault_t result)
{
	fl_fault_leave(slot, result, fl_now());
	return leave_wrapper(result);
}

static __always_inline vm_fault_t follow_attempt(struct vm_area_struct *vma, unsigned long address,
						 unsigned int flags, struct pt_regs *regs)
{
	struct fl_slot *slot;
	vm_fault_t result;
	u64 now;

	result = fl_handle_mm_fault_body(vma, address, flags, regs);
	local_irq_disable();
	slot = fl_current_slot();
	if (unlikely(!slot))
		return leave_wrapper(result);
	if (!fl_tsc_in_use())
		return leave_without_tsc(slot, result);
	now = rdtsc();
	if (unlikely(!fl_fault_leave_fast(slot, result, now)))
		return leave_uncommon(slot, result, now);
	return leave_wrapper(result);
}

static noinline vm_fault_t wrap_uncommon(struct vm_area_struct *vma, unsigned long address,
					 unsigned int flags, struct pt_regs *regs)
{
	vm_fault_t result;

	fl_wrapper_enter();
	if (fl_fault_enter(vma, address, flags, regs))
		return follow_attempt(vma, address, flags, regs);
	result = fl_handle_mm_fault_body(vma, address, flags, regs);
	fl_wrapper_leave();
	return result;
}

/* The page has a place at @index under the key of this VMA, which is not anonymous. */
static noinline vm_fault_t wrap_file(struct vm_area_struct *vma, unsigned long address,
				     unsigned int flags, struct pt_regs *regs, struct fl_slot *slot,
				     u32 index)
{
	if (unlikely(!fl_place_has_file(&slot->known.places[index], vma)))
		return wrap_uncommon(vma, address, flags, regs);
	fl_fault_bind(slot, index);
	fl_wrapper_enter();
	return follow_attempt(vma, address, flags, regs);
}

/* Until a task has counted itself in it does not sleep, so Tasks RCU protects this and @slot. */
__noendbr vm_fault_t fl_fault_wrapper(struct vm_area_struct *vma, unsigned long address,
				      unsigned int flags, struct pt_regs *regs,
				      struct fl_slot *slot)
{
	long key = fl_place_key(vma, slot->faults.open[0].address);

	if (!fl_fault_is_common(slot))
		return wrap_uncommon(vma, address, flags, regs);
	if (likely(key == slot->known.repeat_key)) {
		slot->faults.open[0].word |= slot->known.repeat_word;
	} else {
		u32 index = fl_place_index(key);

		if (slot->known.place_keys[index] != key)
			return wrap_uncommon(vma, address, flags, regs);
		if (key < 0)
			return wrap_file(vma, address, flags, regs, slot, index);
		fl_fault_bind_for_run(slot, index, key);
	}
	fl_wrapper_enter();
	return follow_attempt(vma, address, flags, regs);
}

#endif
