// SPDX-License-Identifier: GPL-2.0
/*
 * A task can only be in the one bucket that its address hashes to, so a lookup reads two cache
 * lines however many tasks there are. A full bucket turns a task away even if others have room;
 * the table is made twice the size asked for, which keeps that rare.
 */
#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/threads.h>

#include "memory.h"
#include "slots.h"

#define BUCKET_SIZE 16

static u32 bucket_of(const struct fl_slots *table, const struct task_struct *task)
{
	return (hash_ptr(task, 24) * BUCKET_SIZE) & (table->size - 1);
}

struct fl_slot *fl_slot_find(const struct fl_slots *table, const struct task_struct *task)
{
	u32 first = bucket_of(table, task);
	u32 i;

	for (i = first; i < first + BUCKET_SIZE; i++)
		if (READ_ONCE(table->owners[i]) == task)
			return &table->slots[i];
	return NULL;
}

struct fl_slot *fl_slot_claim(struct fl_slots *table, struct task_struct *task, pid_t tid)
{
	u32 first = bucket_of(table, task);
	u32 i;

	for (i = first; i < first + BUCKET_SIZE; i++) {
		if (READ_ONCE(table->owners[i]) || cmpxchg(&table->owners[i], NULL, task))
			continue;
		fl_slot_reset(&table->slots[i]);
		return &table->slots[i];
	}
	if (!test_bit(tid, table->refused) && !test_and_set_bit(tid, table->refused))
		atomic64_inc(&table->refusals);
	return NULL;
}

void fl_slot_remove(struct fl_slots *table, struct fl_slot *slot)
{
	WRITE_ONCE(slot->task, NULL);
	/* We are done with the slot before the next owner starts on it. */
	smp_store_release(&table->owners[slot - table->slots], NULL);
}

struct fl_slot *fl_slot_next(const struct fl_slots *table, u32 *index)
{
	while (*index < table->size) {
		u32 i = (*index)++;

		/* Pairs with fl_slot_publish(). */
		if (READ_ONCE(table->owners[i]) && smp_load_acquire(&table->slots[i].task))
			return &table->slots[i];
	}
	return NULL;
}

/*
 * What a slot has open. Its task fills in each interval before the release that opens it, and
 * closes it before it changes anything for the next, so equal stamps mean that a copy is whole.
 */
struct stamp {
	struct task_struct *task;
	u64 faults[FL_FAULT_DEPTH]; /* these are starts, or 0 */
	u64 operation;
	u64 wait;
	u8 phase_count;
};

static void take_stamp(struct stamp *stamp, const struct fl_slot *slot)
{
	int depth;

	stamp->task = READ_ONCE(slot->task);
	for (depth = 0; depth < FL_FAULT_DEPTH; depth++) {
		const struct fl_fault *fault = &slot->faults.open[depth];
		/* Pairs with fl_fault_open(). */
		bool idle = smp_load_acquire(&fault->state) & FL_STATE_IDLE;

		stamp->faults[depth] = idle ? 0 : READ_ONCE(fault->start);
	}
	/* Pairs with fl_operation_start(). */
	stamp->operation = smp_load_acquire(&slot->operation.start);
	stamp->phase_count = READ_ONCE(slot->operation.phase_count);
	stamp->wait = READ_ONCE(slot->wait.start);
}

static bool stayed_open(u64 before, u64 after, u64 now)
{
	return before && before == after && before <= now;
}

bool fl_slot_copy(struct fl_slot *copy, const struct fl_slot *slot, u64 now)
{
	struct stamp before, after;
	int depth;

	take_stamp(&before, slot);
	/* These two keep the copy between the stamps. */
	smp_rmb();
	data_race(memcpy(copy, slot, sizeof(*copy)));
	smp_rmb();
	take_stamp(&after, slot);

	for (depth = 0; depth < FL_FAULT_DEPTH; depth++)
		if (!stayed_open(before.faults[depth], after.faults[depth], now))
			copy->faults.open[depth].state = FL_STATE_IDLE;
	if (!stayed_open(before.operation, after.operation, now))
		fl_operation_reset(&copy->operation);
	copy->operation.phase_count = before.phase_count;
	if (!stayed_open(before.wait, after.wait, now))
		copy->wait.start = 0;
	return before.task && before.task == after.task;
}

int fl_slots_init(struct fl_slots *table, u32 max_tasks)
{
	*table = (struct fl_slots){
		.size = max_t(u32, roundup_pow_of_two(max_tasks) * 2, BUCKET_SIZE),
	};
	table->owners = fl_alloc_table(table->size, sizeof(*table->owners), NUMA_NO_NODE);
	table->slots = fl_alloc_table(table->size, sizeof(*table->slots), NUMA_NO_NODE);
	table->refused = fl_alloc_table(BITS_TO_LONGS(PID_MAX_LIMIT), sizeof(long), NUMA_NO_NODE);
	if (table->owners && table->slots && table->refused)
		return 0;
	fl_slots_deinit(table);
	return -ENOMEM;
}

void fl_slots_deinit(struct fl_slots *table)
{
	vfree(table->refused);
	vfree(table->slots);
	vfree(table->owners);
}
