/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of one traced task.
 *
 * Only the CPU that runs the task changes its slot, with interrupts off unless a field says
 * otherwise. The exceptions are @wake, which the waker writes, and @comm. Other CPUs read a slot
 * without a lock to list what is open, and check afterwards that it did not move on.
 */
#ifndef FL_SLOT_H
#define FL_SLOT_H

#include <linux/cache.h>
#include <linux/percpu.h>
#include <linux/sched.h>

#include "mapping.h"

/* A fault handler can itself fault, or call get_user_pages(). Deeper ones count as missed. */
#define FL_FAULT_DEPTH 3
/* Task, softirq, hardirq, NMI. */
#define FL_CONTEXT_LEVELS 4
#define FL_SHORT_PATH 256

/* Above the fl_fault_facts in fl_fault.state. */
enum fl_fault_state {
	FL_STATE_MAYBE_HUGE = 1 << 26,
	FL_STATE_VMA_LOCK = 1 << 27,
	FL_STATE_IN_HANDLER = 1 << 28,
	FL_STATE_NOT_BRIEF = 1 << 29,
	FL_STATE_IDLE = 1 << 30,
};

#define FL_FACTS_MASK (FL_STATE_MAYBE_HUGE - 1)

/* Ticks off the CPU. */
struct fl_off_cpu {
	u64 blocked;
	u64 runnable;
};

struct fl_fault {
	u32 state; /* 0 while a brief record would say everything */
	u32 word; /* as in that record. FL_REC_BRIEF means: in the handler, mappings in the caches
		   */
	u64 start;
	u64 address;
	u64 ip;

	/* All zero unless @state says otherwise, so that the brief path need not touch them. */
	struct fl_fault_details {
		struct fl_off_cpu off_cpu;
		u64 attempt_start;
		u64 attempt_end;
		u32 retries;
		struct mm_struct *mm;
		struct fl_mapping place;
		struct fl_mapping code;
	} details;
};

/* A fault that cannot be handled, because its context cannot sleep. */
struct fl_atomic_fault {
	u64 start; /* 0 if there is none */
	u64 address;
	u64 ip;
	u32 facts;
};

#define FL_NO_PLACE (-1L)

/* A VMA that a ring page has described, and what it takes beside its key to recognise it again. */
struct fl_place {
	struct fl_mapping mapping;
	unsigned long path; /* see fl_path_key(); 0 without a file */
	unsigned long pgoff;
	unsigned long vm_flags;
	u64 inode;
	u32 generation;
};

/* A VMA that the task has run instructions in. */
struct fl_code {
	struct fl_mapping mapping;
	u64 size;
};

struct fl_exec {
	u64 start; /* 0 if there is none */
	struct fl_off_cpu off_cpu;
	const char __user *user_path;
	s32 old_tid;
	u8 flags;
	u8 step_count;
	u8 path_size;
	u8 interpreter_size;
	u64 steps[FL_MAX_PHASES];
	char path[FL_SHORT_PATH];
	char interpreter[FL_SHORT_PATH];
};

struct fl_wait {
	u64 start; /* 0 if there is none */
	u8 flags;
	u8 cause;
	u16 depth;
	s32 frames[FL_MAX_STACK];
};

struct fl_wake {
	u64 time; /* 0 if the task has not been woken since it last ran */
	s32 pid;
	s32 tid;
	bool by_irq;
	char comm[FL_COMM_SIZE];
};

struct fl_slot {
	/* The latest fault's code, for the next to match; the size is 0 if the page lacks it. */
	u64 code_base;
	u64 code_size;
	u32 code_word;
	u32 nested; /* faults open above the first */
	struct fl_fault faults[FL_FAULT_DEPTH];
	long place_keys[FL_PLACES]; /* see fl_place_key(); FL_NO_PLACE if the page lacks it */
	struct fl_place places[FL_PLACES];
	const struct fl_place *latest_file; /* or NULL; its key may have been forgotten */
	struct fl_code codes[FL_CODES];
	u8 codes_in_page; /* a bit each */
	u8 next_code;
	u8 next_cause; /* what the task is about to block on, if a probe has said */
	bool exe_known;
	bool any_atomic;
	bool reading_path;

	struct task_struct *task;
	u64 birth;
	s32 pid;
	s32 tid;
	s32 ppid;
	u32 exe;
	u32 cpu;
	char comm[FL_COMM_SIZE];

	struct fl_atomic_fault atomic[FL_CONTEXT_LEVELS];
	struct fl_exec exec;
	struct fl_wait wait;
	struct fl_wake wake;
	u64 stall_reported; /* the start of what the watchdog has last triggered on */
} ____cacheline_aligned;

/* The running task's slot; NULL if it is not traced, and whenever nothing is recording. */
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

static inline bool fl_in_fault(const struct fl_slot *slot)
{
	return !(READ_ONCE(slot->faults[0].state) & FL_STATE_IDLE);
}

/* FL_CONTEXT_FAULT and FL_CONTEXT_EXEC. */
static inline u8 fl_slot_context(const struct fl_slot *slot)
{
	return (fl_in_fault(slot) ? FL_CONTEXT_FAULT : 0) |
	       (slot->exec.start ? FL_CONTEXT_EXEC : 0);
}

/* The ring page that the task writes to next will not have its mappings. */
static inline void fl_slot_forget_page(struct fl_slot *slot)
{
	int i;

	/* This happens at every context switch. */
#pragma GCC unroll 16
	for (i = 0; i < FL_PLACES; i++)
		slot->place_keys[i] = FL_NO_PLACE;
	slot->codes_in_page = 0;
	slot->code_size = 0;
	if (fl_in_fault(slot))
		slot->faults[0].state |= FL_STATE_NOT_BRIEF;
}

#endif
