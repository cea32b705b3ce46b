// SPDX-License-Identifier: GPL-2.0
/* Where a fault begins, and where a bad one ends without reaching handle_mm_fault(). */
#include <asm/trapnr.h>
#include <trace/events/signal.h>

#include "../fault.h"
#include "hooks.h"
#include "probes.h"

/* Both page-fault tracepoints fire before the exception has turned interrupts on. */

static noinline void begin_user_fault_slowly(struct fl_slot *slot, unsigned long address,
					     struct pt_regs *regs, unsigned long error_code)
{
	/* The task has been in user mode, so whatever looks open is over. */
	fl_faults_abandon(slot);
	fl_fault_begin(&slot->faults[0], 0, address, regs->ip, error_code, fl_now());
}

static void on_user_fault(void *data, unsigned long address, struct pt_regs *regs,
			  unsigned long error_code)
{
	struct fl_slot *slot = fl_current_slot();

	if (!slot)
		return;
	/* With no call of its own, the common case has no register to save. */
	if (fl_tsc_in_use() && likely(!fl_in_fault(slot)))
		fl_fault_begin(&slot->faults[0], 0, address, regs->ip, error_code, rdtsc());
	else
		begin_user_fault_slowly(slot, address, regs, error_code);
}

static void on_kernel_fault(void *data, unsigned long address, struct pt_regs *regs,
			    unsigned long error_code)
{
	struct fl_slot *slot = fl_current_slot();

	if (slot)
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
	fl_with_current_slot(slot, fl_faults_abandon(slot));
}

static int on_fixup(struct kprobe *kprobe, struct pt_regs *probed)
{
	const struct pt_regs *regs = (void *)regs_get_kernel_argument(probed, 0);

	if ((int)regs_get_kernel_argument(probed, 1) == X86_TRAP_PF)
		fl_with_current_slot(slot, fl_fault_end_by_fixup(slot, regs->ip));
	return 0;
}

static struct fl_tracepoint tracepoints[] = { FL_TRACEPOINT(page_fault_user, on_user_fault),
					      FL_TRACEPOINT(page_fault_kernel, on_kernel_fault),
					      FL_TRACEPOINT(signal_generate, on_signal_sent),
					      FL_TRACEPOINT(signal_deliver, on_signal_delivered),
					      {} };

static struct fl_marker markers[] = { { "fixup_exception", on_fixup, .reads_arguments = true },
				      {} };

static int attach(const struct fl_hook_setup *setup)
{
	return fl_probes_attach(tracepoints, markers, setup->info);
}

static void detach(void)
{
	fl_probes_detach(tracepoints, markers);
}

const struct fl_hook_ops fl_fault_entry_hook = { .attach = attach, .detach = detach };
