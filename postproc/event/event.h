/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one type that every input is turned into. Times are nanoseconds from the recording's
 * start. Anything with a duration arrives at its end, so a fault's waits and attempts come
 * before it, and an exec's faults before the exec. What was still open arrives last.
 */
#ifndef FL_EVENT_EVENT_H
#define FL_EVENT_EVENT_H

#include <faultline/records.h>

#include "event/operation.h"

/* An attempt that the kernel went on to retry. */
struct fl_attempt_event {
	u64 start_ns;
	u64 duration_ns;
	bool major; /* it started I/O */
	bool vma_lock; /* under the mapping's own lock instead of mmap_lock */
	u8 retry; /* why: one of FL_RETRY_* in <faultline/records.h>, or 0 if it is not known */
};

/* One stretch off the CPU: blocked and then runnable, or preempted and only runnable. */
struct fl_wait_event {
	struct fl_interval time; /* cpu_ns is 0 */
	bool preempted; /* it never blocked, and has no stack or waker */
	bool iowait;
	bool woken_by_interrupt;
	u8 inside;
	enum fl_wait_cause cause; /* what the module saw as it blocked; the stack may say more */
	s32 waker_pid; /* or FL_NO_ID */
	s32 waker_tid; /* or FL_NO_ID */
	const char *waker_comm; /* interned, or NULL */
	struct fl_stack stack; /* its leaf is __schedule() */
	const struct fl_user_stack *user_stack; /* or NULL */
	/* Of a wait for mmap_lock: the waker's kernel stack as it let go. Else empty. */
	struct fl_stack waker_stack;
	const char *waker_call; /* the operation or system call that the waker was in, or NULL */
};

/* A task has been made, in the course of an FL_OP_FORK. The event's task is the parent. */
struct fl_fork_event {
	s32 pid; /* the parent's, for a new thread */
	s32 tid;
	u64 birth;
	bool shares_memory; /* a new process has its parent's address space, as after vfork */
	bool untraced; /* the task table was full, so the child's events are missing */
};

/* A thread has left the CPU for the last time. */
struct fl_exit_event {
	s32 status; /* as from wait() */
	bool last; /* no thread of its process is left alive */
};

/* The event's task still has its old name. */
struct fl_rename_event {
	s32 pid; /* of the thread renamed, which need not be the event's */
	s32 tid;
	const char *comm; /* interned */
};

struct fl_sample_event {
	struct fl_stack stack; /* empty for time in user mode, in a dump */
	u64 weight; /* in the recording's sample_unit */
	u8 inside;
	bool user; /* known to have been taken in user mode */
	bool idle;
	bool has_address;
	u64 address; /* of the data that was accessed */
	const struct fl_user_stack *user_stack; /* or NULL */
};

/* From `record --calls`. Loss can take either half of a call. */
struct fl_call_event {
	const struct fl_function *function;
	u64 start_ns; /* of the call, in its exit too */
};

enum fl_branch_kind {
	FL_BRANCH_NONE, /* without FL_TRACE_START or FL_TRACE_END, it only tells the time */
	FL_BRANCH_CALL,
	FL_BRANCH_RETURN,
	FL_BRANCH_JUMP, /* conditional or not */
	FL_BRANCH_INT,
	FL_BRANCH_SYSCALL,
	FL_BRANCH_SYSRET,
	FL_BRANCH_INTERRUPT, /* exceptions too */
	FL_BRANCH_IRET,
	FL_BRANCH_ASYNC,
	FL_BRANCH_TX_ABORT,
	FL_BRANCH_VMENTRY,
	FL_BRANCH_VMEXIT,
};

enum fl_branch_flags {
	FL_TRACE_START = BIT(0),
	FL_TRACE_END = BIT(1),
	FL_IN_TX = BIT(2),
	FL_AFTER_EXEC = BIT(3), /* the thread's first branch since it replaced its program */
};

/*
 * A jump within one function may be left out, but for a thread's first after a gap. Across a
 * context switch, the jump from __switch_to_asm to __switch_to is the outgoing task's last branch.
 */
struct fl_branch_event {
	enum fl_branch_kind kind;
	u32 flags;
	struct fl_frame from;
	struct fl_frame to;
};

/* The branch trace has a hole here, and the thread's stack is no longer known. */
struct fl_gap_event {
	const char *message; /* interned; NULL for a stretch that the demand let it skip */
};

/* The event's CPU dropped or overwrote this many events just before. It has no task. */
struct fl_lost_event {
	u64 count;
};

/* The task has begun a section of the recording, which lasts until the next mark. */
struct fl_mark_event {
	const char *name; /* interned */
};

/* The task has had a range of a file read from the disk into the page cache. */
struct fl_fill_event {
	const struct fl_file *file; /* or NULL */
	u64 offset;
	u64 length; /* whole pages, so it may pass the end of the file */
	bool in_fault;
	bool refault; /* reclaim had evicted every one of these pages */
};

/* When a thread's CPU time was read. */
enum fl_reading {
	FL_READING_OTHER,
	FL_READING_FIRST, /* tracing has begun, on a thread that existed before */
	FL_READING_ENTRY, /* the loader has handed over to the program */
	FL_READING_AFTER_ENTRY, /* it did so at some earlier time, which was not seen */
	FL_READING_LAST, /* the thread, or the tracing of it, ends */
};

/* The scheduler's account of the task. The totals run from its birth. */
struct fl_cpu_time_event {
	enum fl_reading reading;
	u64 taken_ns; /* it can be a little before the event's time */
	u64 total_ns;
	u64 io_wait_ns; /* blocked on I/O outside operations, while traced; or FL_UNKNOWN */
};

/* An exec has succeeded. The model joins this to the exec's own event, which follows. */
struct fl_program_event {
	u64 cpu_before_ns; /* the thread's CPU time when the exec began */
	const char *argv; /* as in struct fl_exec_detail */
	u32 argv_size;
	bool argv_cut;
	bool has_loader;
};

/* From now until @until_ns, events of the event's CPU are missing. FL_EVENT_LOST then counts them.
 */
struct fl_blind_event {
	u64 until_ns;
};

enum fl_event_type {
	FL_EVENT_FAULT,
	FL_EVENT_ATTEMPT,
	FL_EVENT_WAIT,
	FL_EVENT_EXEC_BEGIN, /* no payload */
	FL_EVENT_EXEC,
	FL_EVENT_FORK,
	FL_EVENT_EXIT,
	FL_EVENT_RENAME,
	FL_EVENT_SAMPLE,
	FL_EVENT_CALL_ENTER,
	FL_EVENT_CALL_EXIT,
	FL_EVENT_BRANCH,
	FL_EVENT_GAP,
	FL_EVENT_LOST,
	FL_EVENT_OP, /* an operation that is neither a fault nor an exec */
	FL_EVENT_MARK,
	FL_EVENT_FILL,
	FL_EVENT_CPU_TIME,
	FL_EVENT_PROGRAM,
	FL_EVENT_BLIND, /* only for a pass that asks for it; never handed to a sink */
	FL_EVENT_TYPE_COUNT
};

/* The types whose payload is an operation. */
#define FL_OP_EVENTS (BIT(FL_EVENT_FAULT) | BIT(FL_EVENT_EXEC) | BIT(FL_EVENT_OP))

const char *fl_event_type_name(enum fl_event_type type);

struct fl_event {
	enum fl_event_type type;
	s32 cpu; /* or FL_NO_ID */
	u64 time_ns; /* or FL_UNKNOWN, in inputs without time */
	struct fl_recording *recording;
	const struct fl_task *task; /* never NULL; its fields may be unknown */
	const char *section; /* set by the model for a sink, as in struct fl_origin; else unused */
	union {
		struct fl_op_event op;
		struct fl_attempt_event attempt;
		struct fl_wait_event wait;
		struct fl_fork_event fork;
		struct fl_exit_event exit;
		struct fl_rename_event rename;
		struct fl_sample_event sample;
		struct fl_call_event call;
		struct fl_branch_event branch;
		struct fl_gap_event gap;
		struct fl_lost_event lost;
		struct fl_mark_event mark;
		struct fl_fill_event fill;
		struct fl_cpu_time_event cpu_time;
		struct fl_program_event program;
		struct fl_blind_event blind;
	};
};

/* For events that belong to no known thread. */
extern const struct fl_task fl_no_task;

#endif
