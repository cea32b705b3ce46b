// SPDX-License-Identifier: GPL-2.0
/* Where a fault begins, and where a bad one ends without reaching handle_mm_fault(). */
#include <asm/trapnr.h>
#include <trace/events/signal.h>

#include "../fault.h"
#include "hooks.h"

/* Both page-fault tracepoints fire before the exception has turned interrupts on. */

static noinline void begin_user_fault_slowly(struct fl_slot *slot, unsigned long address,
					     struct pt_regs *regs, unsigned long error_code)
{
	/* The task has been in user mode, so whatever looks open is over. */
	fl_faults_abandon(slot, fl_now());
	fl_fault_begin(&slot->faults.open[0], 0, address, regs->ip, error_code, fl_now());
}

static void on_user_fault(void *data, unsigned long address, struct pt_regs *regs,
			  unsigned long error_code)
{
	struct fl_slot *slot = fl_current_slot();
	struct fl_fault *fault;

	if (!slot)
		return;
	fault = &slot->faults.open[0];
	/* With no call of its own, the common case has no register to save. */
	if (!fl_tsc_in_use() || unlikely(fault->state != FL_STATE_IDLE))
		return begin_user_fault_slowly(slot, address, regs, error_code);
	fault->ip = regs->ip;
	fault->address = address;
	fl_store_tsc(&fault->start);
	fl_fault_open(fault, 0, error_code);
}

/*
 * Inside the scheduler the running slot is already the next task's. Another tracer can fault there,
 * as it reads the user stack of the task that is leaving.
 */
static bool is_own(const struct fl_slot *slot)
{
	return slot && slot->task == current;
}

static void on_kernel_fault(void *data, unsigned long address, struct pt_regs *regs,
			    unsigned long error_code)
{
	struct fl_slot *slot = fl_current_slot();

	if (is_own(slot))
		fl_fault_begin_kernel(slot, address, regs, error_code);
}

static void on_signal_sent(void *data, int signal, struct kernel_siginfo *info,
			   struct task_struct *task, int group, int result)
{
	if (task == current && in_task() && (signal == SIGSEGV || signal == SIGBUS))
		fl_with_current_slot(slot, fl_fault_end_by_signal(slot));
}

/* A signal that came just after an attempt returned means that the retry never will. */
static void on_signal_delivered(void *data, int signal, struct kernel_siginfo *info,
				struct k_sigaction *action)
{
	fl_with_current_slot(slot, fl_faults_abandon(slot, fl_now()));
}

static bool on_fixup(const struct fl_site *site, unsigned long regs, unsigned long trap)
{
	if ((int)trap == X86_TRAP_PF && is_own(fl_current_slot()))
		fl_with_current_slot(slot,
				     fl_fault_end_by_fixup(slot, ((struct pt_regs *)regs)->ip));
	return false;
}

static bool on_refusal(const struct fl_site *site, unsigned long first, unsigned long second)
{
	struct fl_slot *slot;

	fl_slot_hold();
	slot = fl_current_slot();
	if (is_own(slot))
		fl_fault_refused(slot);
	fl_slot_release();
	return false;
}

static struct fl_tracepoint tracepoints[] = { FL_TRACEPOINT(page_fault_user, on_user_fault),
					      FL_TRACEPOINT(page_fault_kernel, on_kernel_fault),
					      FL_TRACEPOINT(signal_generate, on_signal_sent),
					      FL_TRACEPOINT(signal_deliver, on_signal_delivered),
					      {} };

static const struct fl_site sites[] = {
	{ "fixup_exception", on_fixup, .flags = FL_SITE_ARGUMENTS | FL_SITE_ANY_CONTEXT },
	{ "__bad_area_nosemaphore", on_refusal },
	{},
};

const struct fl_hooks fl_fault_entry_hooks = { tracepoints, sites };
