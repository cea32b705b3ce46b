// SPDX-License-Identifier: GPL-2.0
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "cgroups.h"
#include "cpu_time.h"
#include "fault.h"
#include "operation.h"
#include "tasks.h"
#include "wait.h"
#include "writer.h"

DEFINE_PER_CPU(struct fl_slot *, fl_running_slot);

static u64 address_space_of(const struct task_struct *task)
{
	return task->mm && !(task->flags & PF_KTHREAD) ? task->mm->context.ctx_id : 0;
}

static void find_cgroup(struct fl_slot *slot, struct task_struct *task)
{
	if (fl_wants(FL_RECORD_IDENTITY))
		slot->identity.tail.cgroup = fl_cgroup_file_id(task,
							       fl_recording.target.cgroup_root);
}

void fl_task_identify(struct fl_slot *slot, struct task_struct *task)
{
	const struct fl_target *target = &fl_recording.target;
	struct fl_identity *identity = &slot->identity;
	const struct pid *process;
	bool alive;

	rcu_read_lock();
	/* A task that has been reaped still runs briefly, but its relatives may be gone. */
	alive = pid_alive(task);
	process = alive ? task_tgid(task) : NULL;
	identity->pid = fl_target_pid(target, task);
	identity->tid = fl_target_tid(target, task);
	identity->global_tid = task->pid;
	identity->birth = alive ? task->group_leader->start_time : task->start_time;
	identity->ppid = alive ? fl_target_pid(target, rcu_dereference(task->real_parent)) : -1;
	identity->tail = (struct fl_task_tail){
		.address_space = address_space_of(task),
		.ns_pid = process ? process->numbers[process->level].nr : 0,
	};
	rcu_read_unlock();
	memcpy(identity->comm, task->comm, FL_COMM_SIZE);
	find_cgroup(slot, task);
}

static struct fl_slot *add_slot(struct task_struct *task)
{
	struct fl_slot *slot = fl_slot_claim(&fl_recording.slots, task, task->pid);

	if (slot) {
		fl_task_identify(slot, task);
		slot->section.number = atomic_read(&fl_recording.marks);
		fl_slot_publish(slot, task);
	}
	return slot;
}

static void inherit_program(struct fl_slot *slot, struct task_struct *child,
			    const struct fl_slot *parent)
{
	unsigned long sp = task_pt_regs(child)->sp;

	slot->program.exe = parent->program.exe;
	slot->program.exe_known = parent->program.exe_known;
	slot->program.stack_top = sp == task_pt_regs(current)->sp ? parent->program.stack_top : sp;
}

static void write_birth(struct fl_slot *parent, struct task_struct *child, u8 flags)
{
	const struct fl_target *target = &fl_recording.target;
	struct fl_rec_fork *record = fl_write_begin(parent, FL_REC_FORK, flags, sizeof(*record),
						    fl_now());

	if (!record)
		return;
	record->tid = fl_target_tid(target, child);
	record->pid = fl_target_pid(target, child);
	record->birth = flags & FL_FORK_THREAD ? parent->identity.birth : child->start_time;
	fl_write_end();
}

void fl_task_born(struct fl_slot *parent, struct task_struct *child, u64 clone_flags)
{
	struct fl_slots *slots = &fl_recording.slots;
	u8 flags = fl_fork_flags(clone_flags);
	struct fl_slot *slot = NULL;

	fl_slots_forget_tid(slots, child->pid);
	/* A task that was only refused for want of room passes on the claim to a slot. */
	if (!parent && !fl_slots_refused(slots, current->pid))
		return;
	if (fl_target_admits(&fl_recording.target, child)) {
		slot = add_slot(child);
		flags |= slot ? 0 : FL_FORK_UNTRACED;
	}
	if (!parent)
		return;
	if (slot)
		inherit_program(slot, child, parent);
	write_birth(parent, child, fl_wants(FL_RECORD_OPERATIONS) ? flags : flags & FL_FORK_THREAD);
	if (fl_in_operation(parent, FL_OPERATION_FORK))
		fl_fork_made_child(parent, fl_target_tid(&fl_recording.target, child), flags);
}

/* For a task that was not born under tracing. */
static struct fl_slot *adopt(struct task_struct *task)
{
	const struct fl_target *target = &fl_recording.target;
	bool wanted = fl_slots_refused(&fl_recording.slots, task->pid) ?
			      fl_target_admits(target, task) :
			      fl_target_has(target, task);
	struct fl_slot *slot = wanted ? add_slot(task) : NULL;

	if (slot)
		slot->first_run = true;
	return slot;
}

/* Leaving the target waits until nothing is open, so that no interval loses its end. */
static noinline void follow_move(struct fl_slot *slot, struct task_struct *task)
{
	bool was_outside = slot->outside;

	/* Fully ordered: a move that comes after our look at the cgroup sets it again. */
	xchg(&slot->moved, false);
	if (fl_target_admits(&fl_recording.target, task)) {
		find_cgroup(slot, task);
		slot->first_run |= was_outside;
		slot->outside = false;
	} else if (fl_is_busy(slot)) {
		WRITE_ONCE(slot->moved, true);
	} else if (!was_outside) {
		fl_cpu_time_write(slot, FL_MOMENT_LEFT, fl_now());
		slot->outside = true;
	}
}

void fl_task_enter_cpu(struct task_struct *task)
{
	struct fl_slot *slot = fl_slot_find(&fl_recording.slots, task) ?: adopt(task);

	/* An NMI must never find one task's slot with another's record in the page. */
	__this_cpu_write(fl_running_slot, NULL);
	barrier();
	fl_writer_forget_task(slot);
	if (!slot)
		return;
	slot->cpu = smp_processor_id();
	slot->buffer = this_cpu_ptr(&fl_buffer);
	if (!slot->cpu_time.running_since)
		fl_cpu_time_resume(slot, task);
	if (slot->wait.start)
		fl_wait_end(slot);
	slot->wait.wake.time = 0;
	if (unlikely(READ_ONCE(slot->moved))) {
		follow_move(slot, task);
		fl_writer_forget_task(slot);
	}
	if (unlikely(slot->outside)) {
		slot->cpu_time.running_since = 0;
		return;
	}
	barrier();
	__this_cpu_write(fl_running_slot, slot);
	if (unlikely(slot->first_run)) {
		slot->first_run = false;
		fl_cpu_time_write(slot, FL_MOMENT_FIRST_SEEN, fl_now());
	}
}

void fl_task_leave_cpu(struct fl_slot *slot, bool blocked)
{
	if (unlikely(slot->faults.any_atomic))
		fl_atomic_faults_abandon(slot, fl_now());
	fl_cpu_time_pause(slot, current, blocked);
	if (fl_is_busy(slot) ||
	    (blocked && fl_wants(FL_RECORD_ALL_WAITS) && !is_idle_task(current)))
		fl_wait_begin(slot, blocked);
	else if (blocked)
		slot->wait.next_cause =
			FL_CAUSE_NONE; /* it was for this sleep, which is not recorded */
}

static void write_death(struct fl_slot *slot)
{
	const struct signal_struct *signal = current->signal;
	int status = signal->flags & SIGNAL_GROUP_EXIT ? signal->group_exit_code :
							 current->exit_code;
	u64 now = fl_now();

	if (unlikely(slot->faults.any_atomic))
		fl_atomic_faults_abandon(slot, now);
	fl_faults_abandon(slot, now);
	if (fl_in_operation(slot, FL_OPERATION_EXIT))
		fl_operation_end(slot, status, now);
	fl_cpu_time_pause(slot, current, false);
	fl_cpu_time_write(slot, FL_MOMENT_EXIT, now);
	fl_write_instant(slot, FL_REC_EXIT, atomic_read(&signal->live) ? 0 : FL_EXIT_LAST, status,
			 now);
}

void fl_task_retire(struct fl_slot *slot)
{
	if (slot)
		write_death(slot);
	else
		slot = fl_slot_find(&fl_recording.slots,
				    current); /* it may be outside the target */
	__this_cpu_write(fl_running_slot, NULL);
	if (slot)
		fl_slot_remove(&fl_recording.slots, slot);
}

static void follow_tid(struct fl_slot *slot)
{
	if (slot->identity.global_tid == current->pid)
		return;
	slot->identity.global_tid = current->pid;
	slot->identity.tid = fl_target_tid(&fl_recording.target, current);
	fl_writer_forget_task(slot);
}

void fl_task_rename(struct fl_slot *slot, struct task_struct *task, const char *comm)
{
	struct fl_slot *renamed = task == current ? slot : fl_slot_find(&fl_recording.slots, task);
	char padded[FL_COMM_SIZE];
	struct fl_rec_rename *record;

	strscpy_pad(padded, comm, sizeof(padded));
	/* An exec renames the task just after making it the leader. */
	follow_tid(slot);
	record = fl_write_begin(slot, FL_REC_RENAME, 0, sizeof(*record), fl_now());
	if (record) {
		record->tid = fl_target_tid(&fl_recording.target, task);
		record->pid = fl_target_pid(&fl_recording.target, task);
		memcpy(record->comm, padded, sizeof(padded));
		fl_write_end();
	}
	if (renamed)
		memcpy(renamed->identity.comm, padded, sizeof(padded));
	fl_writer_repeat_task();
}

void fl_task_replaced(struct fl_slot *slot)
{
	follow_tid(slot);
	slot->identity.tail.address_space = address_space_of(current);
	fl_known_mappings_reset(&slot->known);
	slot->program = (struct fl_program){ .exe = slot->program.exe };
	fl_writer_repeat_task();
}
