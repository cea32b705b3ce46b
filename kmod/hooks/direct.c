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
typeof(handle_mm_fault) fl_handle_mm_fault_body, fl_direct_wrapper;

/* Tasks whose stack leads back into the wrapper. They migrate, so only the sum has a meaning. */
static DEFINE_PER_CPU(long, in_wrapper);

static struct ftrace_ops ops;

/* Guards the two below. */
static DEFINE_MUTEX(pin_lock);
static bool attached;
static bool pinned; /* we hold a reference to the module */

static __always_inline vm_fault_t follow_attempt(struct vm_area_struct *vma, unsigned long address,
						 unsigned int flags, struct pt_regs *regs)
{
	vm_fault_t result = fl_handle_mm_fault_body(vma, address, flags, regs);
	struct fl_slot *slot;

	local_irq_disable();
	slot = fl_current_slot();
	if (likely(slot))
		fl_fault_leave(slot, result, fl_now());
	local_irq_enable();
	return result;
}

/* Apart, so that the common case need not keep its arguments across a call. */
static noinline vm_fault_t wrap_slowly(struct vm_area_struct *vma, unsigned long address,
				       unsigned int flags, struct pt_regs *regs)
{
	vm_fault_t result;

	this_cpu_inc(in_wrapper);
	if (fl_fault_enter_slow(vma, address, flags, regs))
		result = follow_attempt(vma, address, flags, regs);
	else
		result = fl_handle_mm_fault_body(vma, address, flags, regs);
	this_cpu_dec(in_wrapper);
	return result;
}

/* Until it counts itself in, this does not sleep, so Tasks RCU protects it and the slot. */
vm_fault_t fl_direct_wrapper(struct vm_area_struct *vma, unsigned long address, unsigned int flags,
			     struct pt_regs *regs)
{
	struct fl_slot *slot = fl_current_slot();
	vm_fault_t result;

	if (unlikely(!slot || !fl_fault_enter_fast(slot, vma, address, regs)))
		return wrap_slowly(vma, address, flags, regs);
	this_cpu_inc(in_wrapper);
	result = follow_attempt(vma, address, flags, regs);
	this_cpu_dec(in_wrapper);
	return result;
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
