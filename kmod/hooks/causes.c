// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's uncommon paths, which say what kind a fault is, what was done to get its page, and
 * what a task is about to wait for. The common fault passes through none of them.
 */
#include <linux/pagemap.h>
#include <trace/events/filemap.h>
#include <trace/events/lock.h>

#include "../fault.h"
#include "../fills.h"
#include "hooks.h"

/* Reclaim inside a fault is about other pages. */
static bool is_reclaiming(void)
{
	return current->flags & PF_MEMALLOC;
}

static bool on_fault_path(const struct fl_site *site, unsigned long first, unsigned long second)
{
	u8 retry_reason = site->value == FL_FAULT_UFFD ? FL_RETRY_UFFD : 0;

	if (!is_reclaiming())
		fl_with_current_slot(slot, fl_fault_note(slot, site->value, retry_reason));
	return false;
}

static bool on_huge_path(const struct fl_site *site, unsigned long first, unsigned long second)
{
	fl_with_current_slot(slot, {
		if (fl_in_fault(slot) && !is_reclaiming())
			slot->faults.open[slot->faults.nested].state |= FL_STATE_MAYBE_HUGE;
	});
	return false;
}

/* A page that is locked and has no data yet is being read. */
static bool on_page_wait(const struct fl_site *site, unsigned long folio, unsigned long bit)
{
	u8 cause = folio_test_uptodate((struct folio *)folio) ? FL_CAUSE_PAGE_LOCK :
								FL_CAUSE_PAGE_READ;

	fl_with_current_slot(slot, {
		slot->wait.next_cause = (int)bit == PG_locked ? cause : FL_CAUSE_NONE;
		if ((int)bit == PG_locked && !is_reclaiming())
			fl_fault_note(slot, 0,
				      cause == FL_CAUSE_PAGE_READ ? FL_RETRY_READ :
								    FL_RETRY_PAGE_LOCK);
	});
	return false;
}

static void note_contention(const void *lock, enum fl_wait_cause cause)
{
	if (current->mm && lock == &current->mm->mmap_lock)
		fl_with_current_slot(slot, slot->wait.next_cause = cause);
}

static void on_contention_begin(void *data, void *lock, unsigned int flags)
{
	note_contention(lock, FL_CAUSE_MMAP_LOCK);
}

static void on_contention_end(void *data, void *lock, int result)
{
	note_contention(lock, FL_CAUSE_NONE);
}

static bool begin_work(const struct fl_site *site, unsigned long first, unsigned long second)
{
	bool begun = false;

	fl_with_current_slot(slot, {
		begun = fl_is_busy(slot);
		if (begun)
			fl_work_begin(slot, site->value, fl_now());
	});
	return begun;
}

static void end_work(const struct fl_site *site, long result)
{
	fl_with_current_slot(slot, fl_work_end(slot, fl_now()));
}

static bool begin_readahead(const struct fl_site *site, unsigned long control, unsigned long second)
{
	struct file *file = ((struct readahead_control *)control)->file;
	struct fl_slot *traced = fl_current_slot();
	u32 id = 0;

	if (!traced || (!fl_is_busy(traced) && !fl_wants(FL_RECORD_READS)))
		return false;
	if (file && (fl_slot_context(traced) || fl_wants(FL_RECORD_READS)))
		id = fl_read_file_id(file);
	fl_with_current_slot(slot, {
		slot->fills.readahead_file = id;
		fl_work_begin(slot, FL_WORK_READAHEAD, fl_now());
	});
	return true;
}

static void end_readahead(const struct fl_site *site, long result)
{
	fl_with_current_slot(slot, {
		u64 now = fl_now();

		fl_work_end(slot, now);
		if (!slot->work.depth) {
			slot->fills.readahead_file = 0;
			fl_fills_flush(slot, now);
		}
	});
}

static void on_cache_fill(void *data, struct folio *folio)
{
	if (fl_current_slot() && in_task())
		fl_with_current_slot(slot, fl_fills_add(slot, folio));
}

static bool on_refault(const struct fl_site *site, unsigned long folio, unsigned long shadow)
{
	fl_with_current_slot(slot, fl_fills_refault(slot, (struct folio *)folio));
	return false;
}

static bool is_page(unsigned long argument)
{
	return pfn_valid(page_to_pfn((struct page *)argument));
}

/* By the kernel's age it has a page or a folio, as its first argument or its second. */
static bool on_swap_read(const struct fl_site *site, unsigned long first, unsigned long second)
{
	unsigned long page = is_page(first) ? first : second;

	fl_with_current_slot(slot, {
		struct fl_work *work = fl_work_account(slot);

		if (work && is_page(page))
			work->read_bytes += folio_size(page_folio((struct page *)page));
		fl_fault_note(slot, 0, FL_RETRY_READ);
	});
	return false;
}

static struct fl_tracepoint tracepoints[] = {
	FL_TRACEPOINT(contention_begin, on_contention_begin),
	FL_TRACEPOINT(contention_end, on_contention_end),
	FL_TRACEPOINT(mm_filemap_add_to_page_cache, on_cache_fill, FL_RECORD_CAUSES),
	{},
};

#define CAUSES FL_RECORD_CAUSES
#define IF_BUILT(option) (IS_ENABLED(option) ? 0 : FL_SITE_MAY_LACK)

static const struct fl_site sites[] = {
	{ "handle_userfault", on_fault_path, .value = FL_FAULT_UFFD,
	  .flags = IF_BUILT(CONFIG_USERFAULTFD) },
	{ "do_swap_page", on_fault_path, .value = FL_FAULT_SWAP_ENTRY },
	{ "swap_cache_get_folio", on_fault_path, .value = FL_FAULT_SWAP_LOOKUP,
	  .flags = IF_BUILT(CONFIG_SWAP) },
	{ "task_numa_fault", on_fault_path, .value = FL_FAULT_NUMA,
	  .flags = IF_BUILT(CONFIG_NUMA_BALANCING) },
	{ "do_huge_pmd_anonymous_page", on_huge_path,
	  .flags = IF_BUILT(CONFIG_TRANSPARENT_HUGEPAGE) },
	{ "do_set_pmd", on_huge_path, .flags = IF_BUILT(CONFIG_TRANSPARENT_HUGEPAGE) },
	{ "folio_wait_bit_common", on_page_wait, .flags = FL_SITE_ARGUMENTS | FL_SITE_ANY_CONTEXT },

	/* An anonymous fault asks this just before it tries for a multi-size page. */
	{ "vma_thp_gfp_mask", on_huge_path, NULL, 0, CAUSES,
	  IF_BUILT(CONFIG_TRANSPARENT_HUGEPAGE) },
	{ "workingset_refault", on_refault, NULL, 0, CAUSES, FL_SITE_ARGUMENTS },
	{ "swap_readpage", on_swap_read, NULL, 0, CAUSES, FL_SITE_ARGUMENTS | FL_SITE_MAY_LACK },
	{ "swap_read_folio", on_swap_read, NULL, 0, CAUSES, FL_SITE_ARGUMENTS | FL_SITE_MAY_LACK },
	{ "try_to_free_pages", begin_work, end_work, FL_WORK_RECLAIM, CAUSES },
	{ "try_to_free_mem_cgroup_pages", begin_work, end_work, FL_WORK_RECLAIM, CAUSES,
	  IF_BUILT(CONFIG_MEMCG) },
	{ "try_to_compact_pages", begin_work, end_work, FL_WORK_COMPACT, CAUSES,
	  IF_BUILT(CONFIG_COMPACTION) },
	{ "swapin_readahead", begin_work, end_work, FL_WORK_READAHEAD, CAUSES,
	  IF_BUILT(CONFIG_SWAP) },
	{ "swap_cluster_readahead", begin_work, end_work, FL_WORK_READAHEAD, CAUSES,
	  IF_BUILT(CONFIG_SWAP) },
	{ "page_cache_ra_order", begin_readahead, end_readahead, 0, CAUSES, FL_SITE_ARGUMENTS },
	{ "page_cache_ra_unbounded", begin_readahead, end_readahead, 0, CAUSES, FL_SITE_ARGUMENTS },
	{},
};

const struct fl_hooks fl_cause_hooks = { tracepoints, sites };
