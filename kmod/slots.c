// SPDX-License-Identifier: GPL-2.0
/*
 * A task can only be in the one bucket that its address hashes to, so a lookup reads two cache
 * lines however many tasks there are. A full bucket turns a task away even if others have room;
 * the table is made twice the size asked for, which keeps that rare.
 */
#include <linux/bitmap.h>
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>

#include "memory.h"
#include "slots.h"

#define BUCKET_SIZE 16
#define REFUSED_BITS 16

DEFINE_PER_CPU(struct fl_slot *, fl_running_slot);

static struct {
	struct task_struct **owners;
	struct fl_slot *slots;
	u32 size;
	struct pid *target;
} table __read_mostly;

/* By hash of the tid, so that a task refused each time it runs is counted once. */
static DECLARE_BITMAP(refused, 1 << REFUSED_BITS);

static u32 bucket_of(const struct task_struct *task)
{
	return (hash_ptr(task, 24) * BUCKET_SIZE) & (table.size - 1);
}

struct fl_slot *fl_slot_find(const struct task_struct *task)
{
	u32 first = bucket_of(task);
	u32 i;

	for (i = first; i < first + BUCKET_SIZE; i++)
		if (READ_ONCE(table.owners[i]) == task)
			return &table.slots[i];
	return NULL;
}

/* Clears only what is read before it is written: a slot is large, and forks are frequent. */
static void init_slot(struct fl_slot *slot, struct task_struct *task)
{
	/* A task that has been reaped still runs briefly, but its relatives may be gone. */
	bool alive = pid_alive(task);
	int i;

	for (i = 0; i < FL_FAULT_DEPTH; i++) {
		slot->faults[i].state = FL_STATE_IDLE;
		slot->faults[i].details = (struct fl_fault_details){};
	}
	for (i = 0; i < FL_CODES; i++)
		slot->codes[i].size = 0;
	for (i = 0; i < FL_CONTEXT_LEVELS; i++)
		slot->atomic[i].start = 0;
	fl_slot_forget_page(slot);
	slot->latest_file = NULL;
	slot->nested = 0;
	slot->next_cause = FL_CAUSE_NONE;
	slot->any_atomic = false;
	slot->exec.start = 0;
	slot->wait.start = 0;
	slot->wake.time = 0;
	slot->exe = 0;
	slot->exe_known = false;

	slot->pid = task->tgid;
	slot->tid = task->pid;
	slot->birth = alive ? task->group_leader->start_time : task->start_time;
	slot->ppid = alive ? rcu_dereference(task->real_parent)->tgid : -1;
	memcpy(slot->comm, task->comm, FL_COMM_SIZE);
	/* Pairs with fl_slot_next(). */
	smp_store_release(&slot->task, task);
}

struct fl_slot *fl_slot_add(struct task_struct *task)
{
	u32 first = bucket_of(task);
	u32 i;

	for (i = first; i < first + BUCKET_SIZE; i++) {
		if (READ_ONCE(table.owners[i]) || cmpxchg(&table.owners[i], NULL, task))
			continue;
		rcu_read_lock();
		init_slot(&table.slots[i], task);
		rcu_read_unlock();
		return &table.slots[i];
	}
	i = hash_32(task->pid, REFUSED_BITS);
	if (!test_bit(i, refused))
		set_bit(i, refused);
	return NULL;
}

struct fl_slot *fl_slot_for_running(struct task_struct *task)
{
	struct fl_slot *slot = fl_slot_find(task);

	if (!slot && (!table.target || task_tgid(task) == table.target))
		slot = fl_slot_add(task);
	return slot;
}

void fl_slot_remove(struct fl_slot *slot)
{
	WRITE_ONCE(slot->task, NULL);
	/* We are done with the slot before the next owner starts on it. */
	smp_store_release(&table.owners[slot - table.slots], NULL);
}

struct fl_slot *fl_slot_next(u32 *index)
{
	while (*index < table.size) {
		u32 i = (*index)++;

		/* Pairs with init_slot(). */
		if (READ_ONCE(table.owners[i]) && smp_load_acquire(&table.slots[i].task))
			return &table.slots[i];
	}
	return NULL;
}

u64 fl_slots_refused(void)
{
	return bitmap_weight(refused, 1 << REFUSED_BITS);
}

static struct pid *get_process(pid_t tid)
{
	struct task_struct *task;
	struct pid *process;

	rcu_read_lock();
	task = pid_task(find_vpid(tid), PIDTYPE_PID);
	process = task ? get_pid(task_tgid(task)) : NULL;
	rcu_read_unlock();
	return process;
}

int fl_slots_create(u32 max_tasks, pid_t pid)
{
	table.target = pid ? get_process(pid) : NULL;
	if (pid && !table.target)
		return -ESRCH;
	bitmap_zero(refused, 1 << REFUSED_BITS);
	table.size = max_t(u32, roundup_pow_of_two(max_tasks) * 2, BUCKET_SIZE);
	table.owners = fl_alloc_table(table.size, sizeof(*table.owners), NUMA_NO_NODE);
	table.slots = fl_alloc_table(table.size, sizeof(*table.slots), NUMA_NO_NODE);
	if (table.owners && table.slots)
		return 0;
	fl_slots_destroy();
	return -ENOMEM;
}

void fl_slots_destroy(void)
{
	vfree(table.slots);
	vfree(table.owners);
	put_pid(table.target);
}
