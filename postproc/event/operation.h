/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An operation is something that a thread asked of the kernel, and that took time: a fault, an
 * exec, a fork, an exit, a mapping call, a read. Each is an interval, its phases, and a detail
 * that depends on its type.
 */
#ifndef FL_EVENT_OPERATION_H
#define FL_EVENT_OPERATION_H

#include "event/names.h"

enum fl_op {
	FL_OP_FAULT,
	FL_OP_EXEC,
	FL_OP_FORK,
	FL_OP_EXIT,
	FL_OP_MMAP,
	FL_OP_MUNMAP,
	FL_OP_MREMAP,
	FL_OP_MPROTECT,
	FL_OP_MADVISE,
	FL_OP_BRK,
	FL_OP_READ, /* through the page cache, outside any fault */
	FL_OP_LOOKUP, /* a path look-up that blocked */
	FL_OP_READDIR, /* a read of a directory that blocked */
	FL_OP_OTHER, /* from a later release; it has no detail */
	FL_OP_COUNT
};

/* Sets of types. */
#define FL_ALL_OPS (BIT(FL_OP_COUNT) - 1)
#define FL_MAPPING_OPS (BIT(FL_OP_BRK + 1) - BIT(FL_OP_MMAP))
#define FL_READ_OPS (BIT(FL_OP_READ) | BIT(FL_OP_LOOKUP) | BIT(FL_OP_READDIR))

/* Each type's phases are in their usual order. An operation can be in a phase more than once. */
enum fl_phase {
	/* Of an exec. */
	FL_PHASE_PREPARE,
	FL_PHASE_OPEN,
	FL_PHASE_ARGS,
	FL_PHASE_HEADER,
	FL_PHASE_TEARDOWN,
	FL_PHASE_MAP,
	FL_PHASE_FINISH,
	/* What has no name of its own, or one from a later release. */
	FL_PHASE_OTHER,
	/* Of forks and exits, which also prepare and finish. */
	FL_PHASE_COPY_MEMORY,
	FL_PHASE_WAIT_FOR_CHILD,
	FL_PHASE_FREE_MEMORY,
	FL_PHASE_CLOSE_FILES,
	FL_PHASE_COUNT
};

#define FL_EXEC_PHASE_COUNT FL_PHASE_OTHER

struct fl_phase_span {
	enum fl_phase phase;
	u64 start_ns;
	u64 duration_ns;
};

/* What the thread was doing. A fault inside an exec has two bits. */
enum fl_inside {
	FL_IN_FAULT = BIT(0),
	FL_IN_EXEC = BIT(1),
	FL_IN_CALL = BIT(2), /* an operation of any other type */
};

/* Time on and off the CPU. The three parts add up to the duration exactly. */
struct fl_interval {
	u64 start_ns;
	u64 duration_ns; /* FL_UNKNOWN, like its parts, if the end was not seen */
	u64 cpu_ns;
	u64 blocked_ns;
	u64 runnable_ns;
	bool open; /* it had not ended: the duration is until the recording's end */
};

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

enum fl_mode { FL_MODE_USER, FL_MODE_KERNEL, FL_MODE_GUP, FL_MODE_COUNT };
enum fl_access { FL_ACCESS_READ, FL_ACCESS_WRITE, FL_ACCESS_EXECUTE };

enum fl_region {
	FL_REGION_UNKNOWN, /* the access never reached a mapping */
	FL_REGION_FILE,
	FL_REGION_ANON,
	FL_REGION_HEAP,
	FL_REGION_STACK,
	FL_REGION_SPECIAL, /* the vDSO and its like */
};

/* Why a page was missing. docs/causes.md defines each. */
enum fl_why {
	FL_WHY_UNKNOWN, /* shown as null */
	FL_WHY_FIRST,
	FL_WHY_MUNMAP,
	FL_WHY_BRK,
	FL_WHY_MADVISE,
	FL_WHY_MREMAP, /* the process shrank a mapping, or moved the page away */
	FL_WHY_MMAP, /* the process mapped something else over it */
	FL_WHY_EVICTED,
	FL_WHY_ZERO_PAGE,
	FL_WHY_FORK_COPY,
	FL_WHY_FORK_REUSE,
	FL_WHY_FILE_WRITE, /* a write to a file's page that was mapped for reading only */
	FL_WHY_NUMA_HINT,
	FL_WHY_BAD_ACCESS,
	FL_WHY_OTHER, /* it had been used, and none of the above is known to have taken it */
	FL_WHY_COUNT
};

/* What the kernel was seen to do, beyond what the kind says. */
enum fl_fault_flags {
	FL_WAS_PRESENT = BIT(0), /* the page was mapped, but not for this access */
	FL_WAS_MAJOR = BIT(1), /* it started I/O */
	FL_WAS_HANDLED = BIT(2), /* it reached handle_mm_fault(), and so had an attempt */
	FL_WAS_FIXED_UP = BIT(3), /* the kernel's own access failed, as it is allowed to */
	FL_WAS_ATOMIC = BIT(4), /* that access was made with faults off; it is mostly tried again */
	FL_WAS_REFAULT = BIT(5), /* the page had been reclaimed */
	FL_WAS_ZERO_PAGE = BIT(6),
	FL_WAS_COPIED = BIT(7), /* a write-protected page was copied */
	FL_WAS_REUSED = BIT(8), /* a write-protected page was made writable */
	FL_WAS_FILE_PAGE = BIT(9), /* the write-protected page was a file's */
	FL_WAS_SHARED = BIT(10), /* the mapping is shared */
};

/* What the kernel did on an operation's behalf, apart from any faults inside it. The times do not
 * overlap. */
struct fl_op_work {
	u64 reclaim_ns;
	u64 compact_ns;
	u64 readahead_ns;
	u64 read_bytes;
};

#define FL_SMALL_PAGE_SHIFT 12

struct fl_fault_detail {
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
	u16 flags; /* enum fl_fault_flags */
	u8 advice; /* FL_ADVICE_* in <faultline/records.h> */
	u8 page_shift; /* the page's size is 1 << this; 0 if it is not known */
};

/* The event's task is the thread afterwards, with its new name. No string is interned. */
struct fl_exec_detail {
	const char *path; /* as the caller gave it; NULL if unreadable */
	const char *interpreter; /* of a script, or NULL */
	s32 old_tid; /* not the task's tid, if a thread that was not the leader succeeded */
	const char *argv; /* strings one after another, each with its NUL; NULL if not recorded */
	u32 argv_size;
	bool argv_cut;
	bool has_loader;
};

/* The event's task is the parent. */
struct fl_fork_detail {
	s32 child_tid; /* or FL_NO_ID */
	bool vfork;
	bool thread;
	u64 resident_bytes; /* the parent's, roughly */
};

/* Of all the FL_MAPPING_OPS. */
struct fl_mapping_detail {
	/* The range that was mapped or acted on. For brk, what lies between the two breaks. */
	u64 address;
	u64 length;
	/* For mremap, the range afterwards. For brk, the new break and 0. */
	u64 new_address;
	u64 new_length;
	u32 argument; /* the protection of mmap and mprotect, or the advice of madvise */
	u32 flags; /* of mmap and mremap */
	const struct fl_file *file; /* of mmap, or NULL */
	u64 offset; /* in @file */
};

/* Of the FL_READ_OPS. */
struct fl_read_detail {
	const struct fl_file *file; /* or NULL */
	u64 offset; /* the range asked for, or FL_UNKNOWN */
	u64 length;
	const char *path; /* of a look-up, or NULL; not interned */
};

/* Whole in itself, whatever was lost around it. */
struct fl_op_event {
	enum fl_op type;
	u8 inside; /* enum fl_inside: the operations that this one is nested in */
	/* Its stack was drawn by chance, and so can stand in for those that have none. */
	bool sampled;
	u8 phase_count;
	s32 result; /* 0, or a negative errno; an exit's status; meaningless while open */
	struct fl_interval time;
	const struct fl_phase_span *phases; /* back to back, covering the whole duration */
	const struct fl_op_work *work; /* NULL if the recording does not say */
	const struct fl_user_stack *user_stack; /* or NULL */
	union {
		struct fl_fault_detail fault;
		struct fl_exec_detail exec;
		struct fl_fork_detail fork;
		struct fl_mapping_detail mapping;
		struct fl_read_detail read;
	};
};

/* The file that an operation was about, or NULL. An exec has only a path. */
const struct fl_file *fl_op_file(const struct fl_op_event *op);

/* The names that users see and type. That of FL_WHY_UNKNOWN is NULL. */
const char *fl_op_name(enum fl_op type);
const char *fl_phase_name(enum fl_phase phase);
const char *fl_kind_name(enum fl_kind kind);
const char *fl_mode_name(enum fl_mode mode);
const char *fl_access_name(enum fl_access access);
const char *fl_region_name(enum fl_region region);
const char *fl_why_name(enum fl_why why);

#endif
