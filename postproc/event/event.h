/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one type that every input is turned into. Times are nanoseconds from the recording's
 * start. Anything with a duration arrives at its end, so a fault's waits and attempts come
 * before it, and an exec's faults before the exec. What was still open arrives last.
 */
#ifndef FL_EVENT_EVENT_H
#define FL_EVENT_EVENT_H

#include "event/names.h"

/* In order of precedence. */
enum fl_kind {
	FL_KIND_INVALID,
	FL_KIND_UFFD,
	FL_KIND_SWAP,
	FL_KIND_NUMA,
	FL_KIND_HUGE,
	FL_KIND_FILE_IO,
	FL_KIND_FILE_COW,
	FL_KIND_COW,
	FL_KIND_SHMEM,
	FL_KIND_FILE_WRITE,
	FL_KIND_FILE,
	FL_KIND_ANON,
	FL_KIND_OTHER,
	FL_KIND_COUNT
};

enum fl_mode { FL_MODE_USER, FL_MODE_KERNEL, FL_MODE_GUP };
enum fl_access { FL_ACCESS_READ, FL_ACCESS_WRITE, FL_ACCESS_EXECUTE };

enum fl_region {
	FL_REGION_UNKNOWN, /* the access never reached a mapping */
	FL_REGION_FILE,
	FL_REGION_ANON,
	FL_REGION_HEAP,
	FL_REGION_STACK,
	FL_REGION_SPECIAL, /* the vDSO and its like */
};

/* In their usual order. An exec can be in one phase more than once. */
enum fl_phase {
	FL_PHASE_PREPARE,
	FL_PHASE_OPEN,
	FL_PHASE_ARGS,
	FL_PHASE_HEADER,
	FL_PHASE_TEARDOWN,
	FL_PHASE_MAP,
	FL_PHASE_FINISH,
	FL_PHASE_COUNT
};

/* The names that users see and type. */
const char *fl_kind_name(enum fl_kind kind);
const char *fl_mode_name(enum fl_mode mode);
const char *fl_access_name(enum fl_access access);
const char *fl_region_name(enum fl_region region);
const char *fl_phase_name(enum fl_phase phase);

/* What the thread was doing. A fault inside an exec has both bits. */
enum fl_inside { FL_IN_FAULT = BIT(0), FL_IN_EXEC = BIT(1) };

/* Time on and off the CPU. The three parts add up to the duration exactly. */
struct fl_interval {
	u64 start_ns;
	u64 duration_ns; /* FL_UNKNOWN, like its parts, if the end was not seen */
	u64 cpu_ns;
	u64 blocked_ns;
	u64 runnable_ns;
	bool open; /* it had not ended: the duration is until the recording's end */
};

/* Whole in itself, whatever was lost around it. */
struct fl_fault_event {
	struct fl_interval time;
	u64 address;
	struct fl_code ip; /* unknown for FL_MODE_GUP */
	const struct fl_file *file; /* behind @address, or NULL */
	u64 offset; /* of @address in @file, or FL_UNKNOWN */
	u64 last_attempt_ns; /* when the last attempt began */
	u32 retries;
	enum fl_kind kind;
	enum fl_mode mode;
	enum fl_access access;
	enum fl_region region;
	u8 inside; /* FL_IN_EXEC; FL_IN_FAULT if nested in another fault */
};

/* An attempt that the kernel went on to retry. */
struct fl_attempt_event {
	u64 start_ns;
	u64 duration_ns;
	bool major; /* it started I/O */
	bool vma_lock; /* under the mapping's own lock instead of mmap_lock */
};

/* What the module saw at the moment of blocking. The stack may say more. */
enum fl_wait_hint {
	FL_HINT_NONE,
	FL_HINT_MMAP_LOCK,
	FL_HINT_PAGE_LOCK, /* for a page that holds its data already */
	FL_HINT_PAGE_READ, /* for a page that is being read */
	FL_HINT_RECLAIM,
};

/* One stretch off the CPU: blocked and then runnable, or preempted and only runnable. */
struct fl_wait_event {
	struct fl_interval time; /* cpu_ns is 0 */
	bool preempted; /* it never blocked, and has no stack or waker */
	bool iowait;
	bool woken_by_interrupt;
	u8 inside;
	enum fl_wait_hint hint;
	s32 waker_pid; /* or FL_NO_ID */
	s32 waker_tid; /* or FL_NO_ID */
	const char *waker_comm; /* interned, or NULL */
	struct fl_stack stack; /* its leaf is __schedule() */
};

struct fl_phase_span {
	enum fl_phase phase;
	u64 start_ns;
	u64 duration_ns;
};

/* Whole in itself. The event's task is the thread afterwards, with its new name. */
struct fl_exec_event {
	struct fl_interval time;
	const char *path; /* as the caller gave it; NULL if unreadable; not interned */
	const char *interpreter; /* of a script, or NULL; not interned */
	s32 result; /* 0, or a negative errno; meaningless while open */
	s32 old_tid; /* not the task's tid, if a thread that was not the leader succeeded */
	const struct fl_phase_span *phases; /* back to back, covering the whole duration */
	u32 phase_count;
};

/* The event's task is the parent. */
struct fl_fork_event {
	s32 pid; /* the parent's, for a new thread */
	s32 tid;
	u64 birth;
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
	FL_EVENT_TYPE_COUNT
};

const char *fl_event_type_name(enum fl_event_type type);

struct fl_event {
	enum fl_event_type type;
	s32 cpu; /* or FL_NO_ID */
	u64 time_ns; /* or FL_UNKNOWN, in inputs without time */
	struct fl_recording *recording;
	const struct fl_task *task; /* never NULL; its fields may be unknown */
	union {
		struct fl_fault_event fault;
		struct fl_attempt_event attempt;
		struct fl_wait_event wait;
		struct fl_exec_event exec;
		struct fl_fork_event fork;
		struct fl_exit_event exit;
		struct fl_rename_event rename;
		struct fl_sample_event sample;
		struct fl_call_event call;
		struct fl_branch_event branch;
		struct fl_gap_event gap;
		struct fl_lost_event lost;
	};
};

/* For events that belong to no known thread. */
extern const struct fl_task fl_no_task;

#endif
