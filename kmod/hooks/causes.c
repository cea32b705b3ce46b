// SPDX-License-Identifier: GPL-2.0
/*
 * Probes on the kernel's uncommon paths, which say what kind a fault is and what a task is about
 * to wait for. The common fault passes through none of them.
 */
#include <linux/page-flags.h>
#include <trace/events/lock.h>

#include "../fault.h"
#include "hooks.h"
#include "probes.h"

static int on_fault_path(struct kprobe *kprobe, struct pt_regs *probed)
{
	/* Reclaim inside a fault is about other pages. */
	if (!(current->flags & PF_MEMALLOC))
		fl_with_current_slot(slot, fl_fault_mark(slot, fl_marker_value(kprobe)));
	return 0;
}

/* A page that is locked and has no data yet is being read. */
static int on_page_wait(struct kprobe *kprobe, struct pt_regs *probed)
{
	struct folio *folio = (void *)regs_get_kernel_argument(probed, 0);
	struct fl_slot *slot = fl_current_slot();

	if (!slot)
		return 0;
	if ((int)regs_get_kernel_argument(probed, 1) != PG_locked)
		slot->next_cause = FL_CAUSE_NONE;
	else
		slot->next_cause = folio_test_uptodate(folio) ? FL_CAUSE_PAGE_LOCK :
								FL_CAUSE_PAGE_READ;
	return 0;
}

static void note_contention(const void *lock, enum fl_wait_cause cause)
{
	if (current->mm && lock == &current->mm->mmap_lock)
		fl_with_current_slot(slot, slot->next_cause = cause);
}

static void on_contention_begin(void *data, void *lock, unsigned int flags)
{
	note_contention(lock, FL_CAUSE_MMAP_LOCK);
}

static void on_contention_end(void *data, void *lock, int result)
{
	note_contention(lock, FL_CAUSE_NONE);
}

static struct fl_tracepoint tracepoints[] = { FL_TRACEPOINT(contention_begin, on_contention_begin),
					      FL_TRACEPOINT(contention_end, on_contention_end),
					      {} };

static struct fl_marker markers[] = {
	{ "handle_userfault", on_fault_path, FL_FAULT_UFFD },
	{ "do_swap_page", on_fault_path, FL_FAULT_SWAP_ENTRY },
	{ "swap_cache_get_folio", on_fault_path, FL_FAULT_SWAP_LOOKUP },
	{ "task_numa_fault", on_fault_path, FL_FAULT_NUMA },
	{ "do_huge_pmd_anonymous_page", on_fault_path, FL_STATE_MAYBE_HUGE },
	{ "do_set_pmd", on_fault_path, FL_STATE_MAYBE_HUGE },
	{ "folio_wait_bit_common", on_page_wait, .reads_arguments = true },
	{}
};

static int attach(const struct fl_hook_setup *setup)
{
	return fl_probes_attach(tracepoints, markers, setup->info);
}

static void detach(void)
{
	fl_probes_detach(tracepoints, markers);
}

const struct fl_hook_ops fl_causes_hook = { .attach = attach, .detach = detach };
