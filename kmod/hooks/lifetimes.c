// SPDX-License-Identifier: GPL-2.0
/* Forks, exits, renames and marks. An exit ends in sched.c, at the task's last switch. */
#include <linux/sched/task.h>
#include <trace/events/task.h>
#include <faultline/mark.h>

#include "../marks.h"
#include "../operation.h"
#include "../running.h"
#include "../tasks.h"
#include "hooks.h"
#include "syscall.h"

/* sched_process_fork would miss the threads that io_uring makes. */
static void on_new_task(void *data, struct task_struct *task, fl_clone_flags_t flags)
{
	unsigned long irq_flags;

	local_irq_save(irq_flags);
	/* The idle task of a CPU that comes online again is not new. */
	if (task->pid && READ_ONCE(fl_recording.tracing))
		fl_task_born(fl_current_slot(), task, flags);
	local_irq_restore(irq_flags);
}

static void on_rename(void *data, struct task_struct *task, const char *comm)
{
	fl_with_current_slot(slot, fl_task_rename(slot, task, comm));
}

static u64 resident_bytes(void)
{
	return current->mm ? (u64)get_mm_rss(current->mm) << PAGE_SHIFT : 0;
}

static_assert(__same_type(kernel_clone, pid_t(struct kernel_clone_args *)));

static bool on_fork(const struct fl_site *site, unsigned long arguments, unsigned long unused)
{
	const struct fl_call_details call = {
		.length = resident_bytes(),
		.flags = ((struct kernel_clone_args *)arguments)->flags,
	};

	return fl_operation_begin(FL_OPERATION_FORK, &call, false);
}

static void on_fork_return(const struct fl_site *site, long result)
{
	/* What it returns is in the caller's namespace, which need not be the recording's. */
	fl_with_current_slot(slot, {
		if ((pid_t)result > 0)
			result = slot->operation.call.result;
	});
	fl_operation_return(FL_OPERATION_FORK, (pid_t)result);
}

static bool on_exit(const struct fl_site *site, unsigned long code, unsigned long unused)
{
	const struct fl_call_details call = { .length = resident_bytes() };

	return fl_operation_begin(FL_OPERATION_EXIT, &call, false);
}

#define PHASE(operation, phase) (FL_OPERATION_##operation << 8 | FL_OPERATION_PHASE_##phase)

/* Phases only go forward: closing a file can free another address space. */
static bool on_phase(const struct fl_site *site, unsigned long first, unsigned long second)
{
	u8 type = site->value >> 8, phase = site->value;

	fl_with_current_slot(slot, {
		if (fl_in_operation(slot, type) && phase > fl_operation_phase(&slot->operation))
			fl_operation_enter_phase(&slot->operation, phase);
	});
	return false;
}

static bool on_prctl(const struct fl_site *site, unsigned long regs, unsigned long unused)
{
	if ((int)fl_syscall_argument(regs, 0) == FAULTLINE_MARK_OPTION)
		fl_with_current_slot(
			slot, fl_mark_from_user(slot, (char __user *)fl_syscall_argument(regs, 1),
						fl_syscall_argument(regs, 2)));
	return false;
}

static struct fl_tracepoint tracepoints[] = {
	FL_TRACEPOINT(task_newtask, on_new_task),
	FL_TRACEPOINT(task_rename, on_rename),
	{},
};

static const struct fl_site sites[] = {
	{ "kernel_clone", on_fork, on_fork_return, 0, FL_RECORD_OPERATIONS, FL_SITE_HOT },
	/* dup_mmap() is often inlined. These are the first and last things that it calls. */
	{ "uprobe_start_dup_mmap", on_phase, NULL, PHASE(FORK, COPY_MEMORY), FL_RECORD_OPERATIONS },
	{ "uprobe_end_dup_mmap", on_phase, NULL, PHASE(FORK, FINISH), FL_RECORD_OPERATIONS },

	{ "do_exit", on_exit, NULL, 0, FL_RECORD_OPERATIONS },
	{ "exit_mmap", on_phase, NULL, PHASE(EXIT, FREE_MEMORY), FL_RECORD_OPERATIONS },
	{ "exit_files", on_phase, NULL, PHASE(EXIT, CLOSE_FILES), FL_RECORD_OPERATIONS },
	/* The files are really closed by the task work that runs just before this. */
	{ "exit_thread", on_phase, NULL, PHASE(EXIT, FINISH), FL_RECORD_OPERATIONS },

	{ "__x64_sys_prctl", on_prctl, NULL, 0, FL_RECORD_MARKS, FL_SITE_ARGUMENTS },
	{},
};

const struct fl_hooks fl_lifetime_hooks = { tracepoints, sites };
