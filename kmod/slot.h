/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of one traced task, in parts. A slot is large and is used again by the next task, so
 * each part has a reset that clears only what is read before it is written.
 *
 * Only the CPU that runs the task changes its slot, with interrupts off unless a field says
 * otherwise. The exceptions are @wake, which the waker writes, and the task's name and cgroup.
 * Other CPUs read a slot through fl_slot_copy().
 */
#ifndef FL_SLOT_H
#define FL_SLOT_H

#include <linux/cache.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <faultline/operations.h>

/* A fault handler can itself fault, or call get_user_pages(). Deeper ones count as missed. */
#define FL_FAULT_DEPTH 3
/* Task, softirq, hardirq, NMI. */
#define FL_CONTEXT_LEVELS 4
#define FL_SHORT_PATH 256
#define FL_WAKER_STACK 32
#define FL_WORK_DEPTH 4

/* Where the time of a fault or an operation has gone so far, in ticks. */
struct fl_spent {
	u64 blocked;
	u64 runnable;
	struct fl_work work;
};

/* Up to 4 GiB of a VMA, copied so that it outlives the VMA's lock. */
struct fl_mapping {
	u64 base;
	u64 offset;
	u32 file;
	u16 flags; /* fl_mapping_flags */
	u16 advice; /* fl_advice_flags */
};

enum fl_fault_state {
	FL_STATE_IDLE = 1 << 0,
	FL_STATE_NOT_BRIEF = 1 << 1,
	FL_STATE_IN_HANDLER = 1 << 2,
	FL_STATE_VMA_LOCK = 1 << 3,
	/* The page table must be read at its end. It may prove brief all the same. */
	FL_STATE_MAYBE_HUGE = 1 << 4,
	FL_STATE_MAYBE_COPIED = 1 << 5,
};

struct fl_fault {
	union {
		struct {
			/* A brief record's. FL_REC_BRIEF: in the handler, and the page has its
			 * mappings. */
			u32 word;
			u32 state; /* 0 while a brief record would say everything */
		};
		u64 word_and_state;
	};
	u64 start;
	u64 address;
	u64 ip;

	/* Set at each attempt of a write to a page that is present, and stale otherwise. */
	u32 write_fact;
	unsigned long old_pfn;

	/* All zero unless @state says otherwise, so that the brief path need not touch them. */
	struct fl_fault_details {
		u32 facts;
		u32 retries;
		u8 retry_reason; /* an FL_RETRY_* bit, should this attempt not be the last */
		u8 page_order;
		u64 attempt_start;
		u64 attempt_end;
		struct mm_struct *mm;
		struct fl_mapping place;
		struct fl_mapping code;
		struct fl_spent spent;
	} details;
};

/* A fault that cannot be handled, because its context cannot sleep. */
struct fl_atomic_fault {
	u64 start; /* 0 if there is none */
	u64 address;
	u64 ip;
	u32 facts;
};

struct fl_faults {
	struct fl_fault open[FL_FAULT_DEPTH];
	u32 nested; /* how many are open above the first */
	bool any_atomic;
	struct fl_atomic_fault atomic[FL_CONTEXT_LEVELS];
};

static inline void fl_faults_reset(struct fl_faults *faults)
{
	int i;

	for (i = 0; i < FL_FAULT_DEPTH; i++) {
		/* Details are left over only if the last owner had this one open. */
		if (faults->open[i].state != FL_STATE_IDLE)
			faults->open[i].details = (struct fl_fault_details){};
		faults->open[i].state = FL_STATE_IDLE;
	}
	for (i = 0; i < FL_CONTEXT_LEVELS; i++)
		faults->atomic[i].start = 0;
	faults->nested = 0;
	faults->any_atomic = false;
}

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

/* The task's mappings that were seen lately, and which of them the open ring page has. */
struct fl_known_mappings {
	/* The latest fault's code, for the next to match; the size is 0 if the page lacks it. */
	u64 code_base;
	u64 code_size;
	u32 code_word;
	/* An anonymous place that was lately named with that code, and the word that names both. */
	u32 repeat_word;
	long repeat_key; /* means nothing while @code_size is 0 */
	u8 codes_in_page; /* a bit each */
	u8 next_code;
	long place_keys[FL_PLACES]; /* see fl_place_key(); FL_NO_PLACE if the page lacks it */
	struct fl_place places[FL_PLACES];
	const struct fl_place *latest_file; /* or NULL; its key may have been forgotten */
	struct fl_code codes[FL_CODES];
};

static inline void fl_known_mappings_forget_page(struct fl_known_mappings *known)
{
	int i;

	/* This happens at every context switch. */
#pragma GCC unroll 16
	for (i = 0; i < FL_PLACES; i++)
		known->place_keys[i] = FL_NO_PLACE;
	known->codes_in_page = 0;
	known->code_size = 0;
}

static inline void fl_known_mappings_reset(struct fl_known_mappings *known)
{
	int i;

	fl_known_mappings_forget_page(known);
	for (i = 0; i < FL_CODES; i++)
		known->codes[i].size = 0;
	known->latest_file = NULL;
}

/* An exec is an operation in the slot, though it has a record of its own. */
#define FL_OPERATION_EXEC FL_OPERATION_LIMIT

/* Anything with an interval, other than a fault. A task is in one at most. */
struct fl_operation {
	u64 start; /* 0 if there is none */
	u8 type; /* fl_operation_type, or FL_OPERATION_EXEC */
	u8 flags; /* its record's head.flags */
	u8 phase_count;
	u8 path_size;
	u8 interpreter_size;
	bool drops_pages;
	struct fl_spent spent;
	union {
		struct fl_call_details {
			s64 result;
			u64 address;
			u64 length;
			u32 mode;
			u32 flags;
			u32 file;
			u64 offset;
			u64 new_length;
		} call;
		struct {
			const char __user *user_path;
			u64 cpu_time_ns;
			s32 old_tid;
		} exec;
	};
	u64 phases[FL_MAX_PHASES];
	char path[FL_SHORT_PATH];
	char interpreter[FL_SHORT_PATH];
};

static inline void fl_operation_reset(struct fl_operation *operation)
{
	WRITE_ONCE(operation->start, 0);
}

struct fl_wait {
	u64 start; /* 0 if there is none */
	u8 flags;
	u8 cause;
	u8 next_cause; /* what the task is about to block on, if a probe has said */
	u8 operation;
	u16 depth;
	s32 frames[FL_MAX_STACK];

	struct fl_wake {
		u64 time; /* 0 if the task has not been woken since it last ran */
		s32 pid;
		s32 tid;
		bool by_irq;
		char comm[FL_COMM_SIZE];
		struct fl_wait_tail waker; /* the fields that are the waker's */
		s32 frames[FL_WAKER_STACK];
	} wake;
};

static inline void fl_wait_reset(struct fl_wait *wait)
{
	wait->start = 0;
	wait->next_cause = FL_CAUSE_NONE;
	wait->wake.time = 0;
}

enum fl_work_type { FL_WORK_RECLAIM, FL_WORK_COMPACT, FL_WORK_READAHEAD };

/* The kernel's work that the task is inside, outermost first. */
struct fl_work_stack {
	u64 since; /* when the innermost was last charged */
	u32 depth; /* may pass FL_WORK_DEPTH */
	u8 types[FL_WORK_DEPTH];
};

static inline void fl_work_stack_reset(struct fl_work_stack *work)
{
	work->depth = 0;
}

/* Pages that the task has put in the page cache, and that no record has yet. */
struct fl_fills {
	u32 readahead_file; /* the id of what is being read ahead, or 0 */
	struct fl_fill {
		const struct address_space *mapping; /* only compared with */
		u32 file;
		u8 flags;
		pgoff_t first;
		pgoff_t count; /* 0 if there is none */
	} run, latest; /* The latest folio stays apart until it is known whether it refaulted. */
};

static inline void fl_fills_reset(struct fl_fills *fills)
{
	fills->readahead_file = 0;
	fills->run.count = 0;
	fills->latest.count = 0;
}

/* What the task runs. */
struct fl_program {
	u32 exe;
	bool exe_known;
	bool loading; /* it has a loader, and its own code has not run yet */
	unsigned long loader_base;
	unsigned long stack_top; /* 0 if it is not known */
	u64 owed_code_map; /* one that a stack has named and no record has; or 0 */
};

static inline void fl_program_reset(struct fl_program *program)
{
	*program = (struct fl_program){};
}

struct fl_identity {
	u64 birth;
	s32 pid;
	s32 tid;
	s32 ppid;
	s32 global_tid; /* in the initial namespace, whichever the others are in */
	char comm[FL_COMM_SIZE];
	struct fl_task_tail tail;
};

struct fl_cpu_time {
	u64 total_ns; /* the scheduler's count, when the task last came to a CPU or left one */
	u64 running_since; /* 0 while it is off the CPU */
	unsigned long switches; /* its count of context switches when it last left one */
	u64 io_wait;
	u64 io_wait_since; /* 0 unless it is blocked for I/O outside faults and operations */
};

static inline void fl_cpu_time_reset(struct fl_cpu_time *time)
{
	*time = (struct fl_cpu_time){};
}

/* A section may have too few faults for the draw to find any, so its first ones get stacks. */
struct fl_section {
	u32 number; /* of the latest mark that the task has heard of */
	u32 stacks_due;
};

static inline void fl_section_reset(struct fl_section *section)
{
	*section = (struct fl_section){};
}

struct fl_buffer;

struct fl_slot {
	struct fl_buffer *buffer; /* of the CPU that the task last ran on */
	struct fl_faults faults;
	struct fl_known_mappings known;

	struct task_struct *task; /* NULL until the slot is ready. Only compared with */
	u32 cpu;
	bool first_run; /* it has not run since it began to be traced */
	bool moved; /* to another cgroup, since that was last looked at */
	bool outside; /* of the target cgroup, so not traced for now */
	u8 reading_user; /* 1 + the context level that is reading user memory for us, or 0 */
	u64 stall_reported; /* the start of what the watchdog has last triggered on */
	struct fl_identity identity;
	struct fl_program program;
	struct fl_cpu_time cpu_time;
	struct fl_section section;
	struct fl_work_stack work;
	struct fl_fills fills;
	struct fl_operation operation;
	struct fl_wait wait;
} ____cacheline_aligned;

/* All but @task and @identity. */
static inline void fl_slot_reset(struct fl_slot *slot)
{
	slot->first_run = false;
	slot->moved = false;
	slot->outside = false;
	slot->reading_user = 0;
	fl_faults_reset(&slot->faults);
	fl_known_mappings_reset(&slot->known);
	fl_program_reset(&slot->program);
	fl_cpu_time_reset(&slot->cpu_time);
	fl_section_reset(&slot->section);
	fl_work_stack_reset(&slot->work);
	fl_fills_reset(&slot->fills);
	fl_operation_reset(&slot->operation);
	fl_wait_reset(&slot->wait);
}

static inline bool fl_in_fault(const struct fl_slot *slot)
{
	return !(READ_ONCE(slot->faults.open[0].state) & FL_STATE_IDLE);
}

/* In a fault or an operation. */
static inline bool fl_is_busy(const struct fl_slot *slot)
{
	return fl_in_fault(slot) || READ_ONCE(slot->operation.start);
}

static inline bool fl_in_operation(const struct fl_slot *slot, u8 type)
{
	return slot->operation.start && slot->operation.type == type;
}

/* The fl_operation_type that the task is in, or 0, which it is for an exec too. */
static inline u8 fl_slot_operation(const struct fl_slot *slot)
{
	return slot->operation.start ? slot->operation.type % FL_OPERATION_LIMIT : 0;
}

/* FL_CONTEXT_FAULT and FL_CONTEXT_EXEC. */
static inline u8 fl_slot_context(const struct fl_slot *slot)
{
	return (fl_in_fault(slot) ? FL_CONTEXT_FAULT : 0) |
	       (fl_in_operation(slot, FL_OPERATION_EXEC) ? FL_CONTEXT_EXEC : 0);
}

/* The ring page that the task writes to next will not have its mappings. */
static inline void fl_slot_forget_page(struct fl_slot *slot)
{
	fl_known_mappings_forget_page(&slot->known);
	if (fl_in_fault(slot))
		slot->faults.open[0].state |= FL_STATE_NOT_BRIEF;
}

#endif
