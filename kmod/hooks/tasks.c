// SPDX-License-Identifier: GPL-2.0
/* Forks and renames. Exits are in sched.c, since a task can fault until its last switch. */
#include <trace/events/task.h>

#include "../clock.h"
#include "../slots.h"
#include "../writer.h"
#include "hooks.h"
#include "probes.h"

static void trace_child(struct fl_slot *parent, struct task_struct *task)
{
	struct fl_slot *child = fl_slot_add(task);
	struct fl_rec_fork *record;

	if (child) {
		child->exe = parent->exe;
		child->exe_known = parent->exe_known;
	}
	record = fl_write_begin(parent, FL_REC_FORK, 0, sizeof(*record), fl_now());
	if (!record)
		return;
	record->tid = task->pid;
	record->pid = task->tgid;
	record->birth = task->tgid == parent->pid ? parent->birth : task->start_time;
	fl_write_end();
}

/* sched_process_fork would miss the threads that io_uring makes. The child has not run yet. */
static void on_new_task(void *data, struct task_struct *task, fl_clone_flags_t flags)
{
	/* The idle task of a CPU that comes online again is not new. */
	if (task->pid)
		fl_with_current_slot(slot, trace_child(slot, task));
}

static void rename_task(struct fl_slot *slot, struct task_struct *task, const char *comm)
{
	struct fl_slot *renamed = fl_slot_find(task);
	char padded[FL_COMM_SIZE];
	struct fl_rec_rename *record;

	strscpy_pad(padded, comm, sizeof(padded));
	/* An exec renames the task just after making it the leader. */
	if (slot->tid != current->pid) {
		slot->tid = current->pid;
		fl_writer_forget_task(slot);
	}
	record = fl_write_begin(slot, FL_REC_RENAME, 0, sizeof(*record), fl_now());
	if (record) {
		record->tid = task->pid;
		record->pid = task->tgid;
		memcpy(record->comm, padded, sizeof(padded));
		fl_write_end();
	}
	if (renamed)
		memcpy(renamed->comm, padded, sizeof(padded));
	fl_writer_forget_task(slot);
}

static void on_rename(void *data, struct task_struct *task, const char *comm)
{
	fl_with_current_slot(slot, rename_task(slot, task, comm));
}

static struct fl_tracepoint tracepoints[] = { FL_TRACEPOINT(task_newtask, on_new_task),
					      FL_TRACEPOINT(task_rename, on_rename),
					      {} };

static int attach(const struct fl_hook_setup *setup)
{
	return fl_tracepoints_attach(tracepoints);
}

static void detach(void)
{
	fl_tracepoints_detach(tracepoints);
}

const struct fl_hook_ops fl_tasks_hook = { .attach = attach, .detach = detach };
