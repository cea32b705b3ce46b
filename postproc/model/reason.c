// SPDX-License-Identifier: GPL-2.0
#include "model/reason.h"

#include <fnmatch.h>

/* What a function's presence on a blocked task's stack says. */
enum role {
	ROLE_KNOWN = BIT(0), /* the rest has been worked out */
	ROLE_PRIMITIVE = BIT(1), /* how the task blocked, which does not say why */
	ROLE_RWSEM = BIT(2),
	ROLE_MM_LOCKER = BIT(3), /* the only rwsem that it takes itself is mmap_lock */
	ROLE_USERFAULTFD = BIT(4),
	ROLE_RECLAIM = BIT(5),
	ROLE_READ = BIT(6),
	ROLE_PAGE_LOCK = BIT(7),
};

/* Globs for names without their leading underscores and compiler suffixes. */
static const struct {
	u8 role;
	const char *globs;
} roles[] = {
	{ ROLE_PRIMITIVE,
	  "schedule schedule_timeout* schedule_preempt_disabled schedule_hrtimeout* "
	  "schedule_rtlock io_schedule* blk_io_schedule preempt_schedule* cond_resched* "
	  "mutex_lock* rt_mutex_* rtlock_* rt_spin_lock* rt_read_lock rt_write_lock "
	  "wait_for_completion* wait_for_common* wait_woken bit_wait* wait_on_bit* "
	  "out_of_line_wait_on_bit* folio_wait_bit* percpu_rwsem_wait percpu_down_* down "
	  "down_common down_interruptible down_killable down_timeout" },
	{ ROLE_PRIMITIVE | ROLE_RWSEM, "rwsem_down_* rwbase_* down_read* down_write*" },
	{ ROLE_MM_LOCKER,
	  "do_user_addr_fault lock_mm_and_find_vma get_mmap_lock_carefully "
	  "upgrade_mmap_lock_carefully mmap_read_lock* mmap_write_lock* vm_mmap_pgoff vm_munmap "
	  "do_mprotect_pkey vm_brk_flags do_sys_brk do_madvise mm_populate exit_mm "
	  "access_remote_vm get_user_pages_unlocked" },
	{ ROLE_USERFAULTFD, "handle_userfault" },
	{ ROLE_RECLAIM,
	  "try_to_free_pages do_try_to_free_pages try_to_free_mem_cgroup_pages shrink_node "
	  "shrink_lruvec shrink_slab throttle_direct_reclaim reclaim_throttle node_reclaim "
	  "mem_cgroup_handle_over_high" },
	{ ROLE_READ,
	  "read_pages filemap_read_folio filemap_update_page folio_put_wait_locked swap_readpage* "
	  "swap_read_folio* bread_gfp ext4_bread* ext4_read_bh* xfs_buf_read_map "
	  "read_extent_buffer_pages" },
	{ ROLE_PAGE_LOCK, "folio_lock folio_lock_killable folio_lock_or_retry "
			  "lock_folio_maybe_drop_mmap migration_entry_wait*" },
};

static bool matches_any(struct fl_context *context, const char *globs, const char *name)
{
	while (*globs) {
		size_t length = strcspn(globs, " ");

		if (!fnmatch(fl_intern_bytes(context, globs, length), name, 0))
			return true;
		globs += length + (globs[length] == ' ');
	}
	return false;
}

/* "do_thing" for "do_thing.isra.0". */
static const char *without_suffix(struct fl_context *context, const char *name)
{
	return fl_intern_bytes(context, name, strcspn(name, "."));
}

static u8 role_of(struct fl_context *context, const struct fl_function *function)
{
	u8 *role = fl_cached(context, roles, function->id, sizeof(*role));
	const char *name;

	if (*role)
		return *role;
	*role = ROLE_KNOWN;
	name = without_suffix(context, function->name + strspn(function->name, "_"));
	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		if (matches_any(context, roles[i].globs, name))
			*role |= roles[i].role;
	return *role;
}

const struct fl_function *fl_wait_blocker(struct fl_context *context,
					  const struct fl_wait_event *wait)
{
	for (u32 i = 0; i < wait->stack.depth; i++)
		if (!(role_of(context, wait->stack.frames[i].function) & ROLE_PRIMITIVE))
			return wait->stack.frames[i].function;
	return NULL;
}

/* A wait for the disk inside reclaim is reclaim's, so the order of the tests matters. */
const char *fl_wait_reason(struct fl_context *context, const struct fl_wait_event *wait)
{
	const struct fl_function *blocker = NULL;
	bool on_mmap_lock = wait->cause == FL_CAUSE_MMAP_LOCK;
	u8 seen = 0;

	if (wait->preempted)
		return fl_intern(context, FL_REASON_PREEMPTED);
	for (u32 i = 0; i < wait->stack.depth; i++) {
		const struct fl_function *function = wait->stack.frames[i].function;
		u8 role = role_of(context, function);

		if (!blocker && !(role & ROLE_PRIMITIVE)) {
			blocker = function;
			on_mmap_lock |= (seen & ROLE_RWSEM) && (role & ROLE_MM_LOCKER);
		}
		seen |= role;
	}
	if (on_mmap_lock)
		return fl_intern(context, FL_REASON_MMAP_LOCK);
	if (wait->cause == FL_CAUSE_RECLAIM || seen & ROLE_RECLAIM)
		return fl_intern(context, FL_REASON_RECLAIM);
	if (seen & ROLE_USERFAULTFD)
		return fl_intern(context, FL_REASON_USERFAULTFD);
	if (wait->cause == FL_CAUSE_PAGE_READ || seen & ROLE_READ)
		return fl_intern(context, FL_REASON_DISK_READ);
	if (wait->cause == FL_CAUSE_PAGE_LOCK || seen & ROLE_PAGE_LOCK)
		return fl_intern(context, FL_REASON_PAGE_LOCK);
	if (!blocker || blocker->flags & FL_FUNCTION_UNKNOWN)
		return fl_intern(context, FL_REASON_UNKNOWN);
	return without_suffix(context, blocker->name);
}
