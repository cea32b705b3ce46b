// SPDX-License-Identifier: GPL-2.0
#include <linux/ftrace.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <asm/ibt.h>

#include "../fault.h"
#include "direct.h"

#if FL_HAVE_DIRECT_HOOK

#define DRAIN_PERIOD (HZ / 10)

/* See direct_stubs.S. */
void fl_direct_trampoline(void);
vm_fault_t fl_direct_wrapper(struct vm_area_struct *vma, unsigned long address, unsigned int flags,
			     struct pt_regs *regs, struct fl_slot *slot);
vm_fault_t fl_handle_mm_fault_body(struct vm_area_struct *vma, unsigned long address,
				   unsigned int flags, struct pt_regs *regs);

/* Tasks whose stack leads back into the wrapper. They migrate, so only the sum has a meaning. */
static DEFINE_PER_CPU(long, in_wrapper);

static struct ftrace_ops ops;

/* Guards the two below. */
static DEFINE_MUTEX(pin_lock);
static bool attached;
static bool pinned; /* we hold a reference to the module */

/*
 * From here to the wrapper, whatever is uncommon is a function of its own, reached by a tail call.
 * The common case then makes no call but the one, and has no register to save.
 */

static __always_inline vm_fault_t leave_wrapper(vm_fault_t result)
{
	local_irq_enable();
	this_cpu_dec(in_wrapper);
	return result;
}

static noinline vm_fault_t leave_uncommon(struct fl_slot *slot, vm_fault_t result, u64 now)
{
	fl_fault_leave_slow(slot, result, now);
	return leave_wrapper(result);
}

static noinline vm_fault_t leave_without_tsc(struct fl_slot *slot, vm_fault_t result)
{
	fl_fault_leave(slot, result);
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

	this_cpu_inc(in_wrapper);
	if (fl_fault_enter(vma, address, flags, regs))
		return follow_attempt(vma, address, flags, regs);
	result = fl_handle_mm_fault_body(vma, address, flags, regs);
	this_cpu_dec(in_wrapper);
	return result;
}

static __always_inline vm_fault_t wrap_common(struct vm_area_struct *vma, unsigned long address,
					      unsigned int flags, struct pt_regs *regs,
					      struct fl_slot *slot, u32 index)
{
	fl_fault_bind(slot, index);
	this_cpu_inc(in_wrapper);
	return follow_attempt(vma, address, flags, regs);
}

static noinline vm_fault_t wrap_file(struct vm_area_struct *vma, unsigned long address,
				     unsigned int flags, struct pt_regs *regs, struct fl_slot *slot,
				     u32 index)
{
	if (unlikely(!fl_place_has_file(&slot->places[index], vma)))
		return wrap_uncommon(vma, address, flags, regs);
	return wrap_common(vma, address, flags, regs, slot, index);
}

/* Until a task has counted itself in it does not sleep, so Tasks RCU protects this and @slot. */
vm_fault_t fl_direct_wrapper(struct vm_area_struct *vma, unsigned long address, unsigned int flags,
			     struct pt_regs *regs, struct fl_slot *slot)
{
	long key = fl_place_key(vma, slot->faults[0].address);
	u32 index = fl_place_index(key);

	if (!fl_fault_is_common(slot, regs, index, key))
		return wrap_uncommon(vma, address, flags, regs);
	if (unlikely(key < 0))
		return wrap_file(vma, address, flags, regs, slot, index);
	return wrap_common(vma, address, flags, regs, slot, index);
}

/* While detached the counters only fall, so a sum that races with them errs on the high side. */
static bool wrapper_is_empty(void)
{
	long sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(in_wrapper, cpu));
	return !sum;
}

static void unpin_when_empty(struct work_struct *work);
static DECLARE_DELAYED_WORK(drain, unpin_when_empty);

/* Polled: userfaultfd can hold a task for ever, and rmmod should refuse and not hang. */
static void unpin_when_empty(struct work_struct *work)
{
	mutex_lock(&pin_lock);
	if (pinned && !attached) {
		pinned = !wrapper_is_empty();
		if (pinned)
			schedule_delayed_work(&drain, DRAIN_PERIOD);
		else
			module_put(THIS_MODULE);
	}
	mutex_unlock(&pin_lock);
}

int fl_direct_attach(void)
{
	/* The exact address, so that attaching fails if the stubs' idea of the prologue is wrong.
	 */
	unsigned long site = (unsigned long)handle_mm_fault + ENDBR_INSN_SIZE;
	int err;

	mutex_lock(&pin_lock);
	ops = (struct ftrace_ops){};
	err = ftrace_set_filter_ip(&ops, site, 0, 0);
	if (!err)
		err = register_ftrace_direct(&ops, (unsigned long)fl_direct_trampoline);
	if (err) {
		ftrace_free_filter(&ops);
	} else {
		if (!pinned)
			__module_get(THIS_MODULE);
		pinned = true;
		attached = true;
	}
	mutex_unlock(&pin_lock);
	return err == -EBUSY ? -EADDRINUSE : err;
}

void fl_direct_detach(void)
{
	int err = unregister_ftrace_direct(&ops, (unsigned long)fl_direct_trampoline, false);

	/* Tasks that were already past the call site count themselves in, or leave. */
	synchronize_rcu_tasks();
	/* Only if ftrace has shut itself down. The call site may remain, so the module must too. */
	if (WARN_ON(err))
		__module_get(THIS_MODULE);
	else
		ftrace_free_filter(&ops);

	mutex_lock(&pin_lock);
	attached = false;
	mutex_unlock(&pin_lock);
	unpin_when_empty(NULL);
}

void fl_direct_exit(void)
{
	/* Both the worker and the last task run a few instructions after letting the module go. */
	cancel_delayed_work_sync(&drain);
	synchronize_rcu_tasks();
}

#endif
