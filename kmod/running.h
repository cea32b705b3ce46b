/* SPDX-License-Identifier: GPL-2.0 */
/* The slot of the task that is running. The scheduler's hook keeps it. */
#ifndef FL_RUNNING_H
#define FL_RUNNING_H

#include "slot.h"

/* NULL if the task is not traced, and whenever nothing is recording. */
DECLARE_PER_CPU(struct fl_slot *, fl_running_slot);

/*
 * The result is the same on whichever CPU the task goes on to run. It stays valid while
 * interrupts are off, under rcu_read_lock(), in a probe, and until the task next sleeps.
 */
static __always_inline struct fl_slot *fl_current_slot(void)
{
	return this_cpu_read(fl_running_slot);
}

/* Keeps that result valid while a file is named, which can sleep on PREEMPT_RT alone. */
static __always_inline void fl_slot_hold(void)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		rcu_read_lock();
}

static __always_inline void fl_slot_release(void)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		rcu_read_unlock();
}

/* If the running task is traced, run the statement with interrupts off and its slot in @slot. */
#define fl_with_current_slot(slot, ...)       \
	do {                                  \
		unsigned long irq_flags;      \
		struct fl_slot *slot;         \
                                              \
		local_irq_save(irq_flags);    \
		slot = fl_current_slot();     \
		if (slot)                     \
			__VA_ARGS__;          \
		local_irq_restore(irq_flags); \
	} while (0)

#endif
