/* SPDX-License-Identifier: GPL-2.0 */
/* The bounded table of traced tasks. Nothing here locks, allocates or sleeps once it exists. */
#ifndef FL_SLOTS_H
#define FL_SLOTS_H

#include "slot.h"

struct fl_slots {
	struct task_struct **owners;
	struct fl_slot *slots;
	u32 size;
	unsigned long *refused; /* a bit for each tid that found no room */
	atomic64_t refusals;
};

int fl_slots_init(struct fl_slots *table, u32 max_tasks);
void fl_slots_deinit(struct fl_slots *table);

struct fl_slot *fl_slot_find(const struct fl_slots *table, const struct task_struct *task);
/*
 * A slot, reset, for @task, which has none and is not running elsewhere. Readers see it after
 * fl_slot_publish(). NULL if there is no room, which is counted once for the task @tid.
 */
struct fl_slot *fl_slot_claim(struct fl_slots *table, struct task_struct *task, pid_t tid);
void fl_slot_remove(struct fl_slots *table, struct fl_slot *slot);

static inline void fl_slot_publish(struct fl_slot *slot, struct task_struct *task)
{
	/* Pairs with fl_slot_next(). */
	smp_store_release(&slot->task, task);
}

static inline bool fl_slots_refused(const struct fl_slots *table, pid_t tid)
{
	return atomic64_read(&table->refusals) && test_bit(tid, table->refused);
}

/* A new task has @tid, so what happened to the last one says nothing of it. */
static inline void fl_slots_forget_tid(struct fl_slots *table, pid_t tid)
{
	if (fl_slots_refused(table, tid))
		clear_bit(tid, table->refused);
}

/* The first slot in use at or after *@index, which is moved past it; or NULL. */
struct fl_slot *fl_slot_next(const struct fl_slots *table, u32 *index);

/*
 * Copy a slot whose task may be running, without a lock. Whatever is open in @copy was open, and
 * is whole: a fault, an operation or a wait that began after @now or changed meanwhile is closed.
 * False if the slot has passed to another task.
 */
bool fl_slot_copy(struct fl_slot *copy, const struct fl_slot *slot, u64 now);

#endif
