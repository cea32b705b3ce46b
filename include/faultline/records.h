/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ring pages and the records in them. All little-endian; times are ticks of the recording's clock.
 *
 * A page decodes alone: context records describe the task and its mappings again in every page
 * that needs them. A reader skips record types that it does not know, ignores bytes past the
 * fields that it knows, and takes fields missing from the end of a fault as zero.
 *
 * A released structure never changes its size. What a record has gained since is a tail: a second
 * structure, which is there if head.size leaves room for it, and which may itself grow at its end.
 * A name in brackets, such as [FL_RECORD_CAUSES], is the fl_recording_flags bit without which a
 * thing is never written. struct fl_info says which bits a recording had.
 *
 * operations.h and stacks.h have more records.
 */
#ifndef FAULTLINE_RECORDS_H
#define FAULTLINE_RECORDS_H

#include <linux/types.h>

#define FL_FORMAT_VERSION 1
#define FL_PAGE_SIZE 8192
#define FL_RECORD_ALIGN 8
#define FL_COMM_SIZE 16
#define FL_PATH_MAX 4096
#define FL_MAX_STACK 64
#define FL_MAX_PHASES 12
#define FL_NO_CPU 0xffffffffU

/*
 * The counts run from the recording's start, so whatever is missing between any two pages of a
 * CPU is known exactly, be it dropped, overwritten, or damaged in a file.
 */
struct fl_page {
	__u16 version;
	__u16 size; /* in use, with this header */
	__u32 cpu; /* FL_NO_CPU in pages that list what is still open */
	__u64 sequence;
	__u64 written_before; /* events in this CPU's earlier pages */
	__u64 dropped_before; /* events that this CPU had no room for */
	__u64 first_time;
	__u64 last_time; /* no record in the page is later */
	__u32 events; /* records, other than context */
	__u32 reserved; /* in a finished dump: how many of @events were user stacks, and are gone */
};

enum fl_record_type {
	FL_REC_FAULT = 1,
	FL_REC_ATTEMPT,
	FL_REC_WAIT,
	FL_REC_EXEC_BEGIN,
	FL_REC_EXEC,
	FL_REC_FORK,
	FL_REC_EXIT,
	FL_REC_RENAME,
	FL_REC_SAMPLE,
	FL_REC_CALL_ENTER,
	FL_REC_CALL_EXIT,
	FL_REC_OPERATION, /* this and the next four are in operations.h */
	FL_REC_PROGRAM,
	FL_REC_CPU_TIME,
	FL_REC_CACHE_FILL,
	FL_REC_MARK,
	FL_REC_USER_STACK, /* in stacks.h */

	/* From here to FL_REC_BRIEF: context, which has no time and is no event. */
	FL_REC_CONTEXT = 0x40,
	FL_REC_PLACE = 0x40, /* plus an index below FL_PLACES */
	FL_REC_CODE = 0x50, /* plus an index below FL_CODES */
	FL_REC_TASK = 0x60,
	FL_REC_STACK_WORDS, /* these three are in stacks.h */
	FL_REC_CODE_MAP,
	FL_REC_STACK_ID, /* only in a finished dump */

	FL_REC_BRIEF = 0x80, /* a bit, set in the first byte of struct fl_rec_brief */
};

#define FL_PLACES 16
#define FL_CODES 4

/* Starts every record but a brief fault. Every event has its time at offset 8. */
struct fl_rec_head {
	__u8 type;
	__u8 flags;
	__u16 size; /* with this head; a multiple of FL_RECORD_ALIGN */
};

/*
 * Whose the following records are. Every pid and tid in a recording is the initial namespace's,
 * or [FL_RECORD_IDENTITY] the recorder's namespace's, and then 0 for a task that it cannot see.
 */
struct fl_rec_task {
	struct fl_rec_head head;
	__s32 pid;
	__s32 tid;
	__s32 ppid;
	__u64 birth; /* the process's start time, which tells a reused pid apart */
	__u32 exe; /* a file id, or 0 */
	__u32 cpu;
	char comm[FL_COMM_SIZE];
};

/* [FL_RECORD_IDENTITY] After struct fl_rec_task. */
struct fl_task_tail {
	/*
	 * Names the address space, and is never used again in this boot. Threads, and a vfork or
	 * CLONE_VM child and its parent, have the same. An exec changes it. A task that is exiting
	 * keeps the one that it had. 0 for a kernel thread.
	 */
	__u64 address_space;
	__s32 ns_pid; /* the pid in the task's own namespace; 0 if it is not known */
	__u32 cgroup; /* a file id whose entry has FL_FILE_CGROUP; 0 if it is not known */
};

/* No bit is set for a mapping that is neither anonymous nor of a file, such as the vDSO. */
enum fl_mapping_flags {
	FL_MAP_ANON = 1 << 0,
	FL_MAP_FILE = 1 << 1,
	FL_MAP_HEAP = 1 << 2,
	FL_MAP_STACK = 1 << 3,
	FL_MAP_SHARED = 1 << 4,
	FL_MAP_SHMEM = 1 << 5,
	FL_MAP_PAGE_CACHE = 1 << 6,
	FL_MAP_HUGETLB = 1 << 7,
};

/* Up to 4 GiB of a mapping, for brief faults to refer to. head.flags is fl_mapping_flags. */
struct fl_rec_mapping {
	struct fl_rec_head head;
	__u32 file; /* 0 if there is none, or the file table was full */
	__u64 base;
	__u64 offset; /* of @base in the file */
};

/* What madvise() and mlock() have said of a mapping. */
enum fl_advice_flags {
	FL_ADVICE_SEQUENTIAL = 1 << 0,
	FL_ADVICE_RANDOM = 1 << 1,
	FL_ADVICE_HUGEPAGE = 1 << 2,
	FL_ADVICE_NOHUGEPAGE = 1 << 3,
	FL_ADVICE_LOCKED = 1 << 4,
};

/* [FL_RECORD_CAUSES] After the struct fl_rec_mapping of a place, unless it is all zero. */
struct fl_mapping_tail {
	__u32 advice; /* fl_advice_flags */
	__u32 reserved;
};

/* What was seen of a fault. Its kind is worked out from these offline. */
enum fl_fault_facts {
	/* These three are where the processor's error code has them. */
	FL_FAULT_PRESENT = 1 << 0,
	FL_FAULT_WRITE = 1 << 1,
	FL_FAULT_FETCH = 1 << 4,

	FL_FAULT_KERNEL = 1 << 5,
	FL_FAULT_GUP = 1 << 6,
	FL_FAULT_MAPPED = 1 << 7, /* it reached handle_mm_fault(), so its mapping is known */
	FL_FAULT_INVALID = 1 << 8,
	FL_FAULT_OOM = 1 << 9,
	FL_FAULT_MAJOR = 1 << 10,
	FL_FAULT_READ_WAIT = 1 << 11, /* it waited for a page that was being read */
	FL_FAULT_UFFD = 1 << 12,
	FL_FAULT_SWAP_ENTRY = 1 << 13, /* the page table held a swap or migration entry */
	FL_FAULT_SWAP_LOOKUP = 1 << 14,
	FL_FAULT_NUMA = 1 << 15,
	FL_FAULT_HUGE = 1 << 16,
	FL_FAULT_IN_EXEC = 1 << 17,
	FL_FAULT_NESTED = 1 << 18,
	FL_FAULT_END_UNKNOWN = 1 << 19,
	FL_FAULT_OPEN = 1 << 20,

	/*
	 * [FL_RECORD_CAUSES] What a write found in a page that was present. At most one is set.
	 * With none, it is not known, or another thread had dealt with the page first.
	 */
	FL_FAULT_WAS_ZERO = 1 << 21, /* the zero page, small or huge */
	FL_FAULT_COPIED = 1 << 22, /* an anonymous page, as a fork shares them, and it was copied */
	FL_FAULT_REUSED = 1 << 23, /* an anonymous page, which was only made writable again */
	FL_FAULT_WAS_FILE =
		1 << 24, /* a file's page: copied if the mapping is private, or dirtied */
	/*
	 * [FL_RECORD_CAUSES] Reclaim had evicted the very page that faulted, and this fault brought
	 * it back: one of the kernel's workingset_refault events. If read-ahead had brought it
	 * back, only the FL_REC_CACHE_FILL of that says so.
	 */
	FL_FAULT_REFAULT = 1 << 25,

	/* Both come with FL_FAULT_KERNEL and FL_FAULT_INVALID. */
	FL_FAULT_FIXED_UP = 1 << 26, /* it ended in an exception fixup, and no signal was sent */
	/*
	 * The kernel had disabled page faults, so the address was never looked at and may be good.
	 * Such code mostly brings the page in and tries again.
	 */
	FL_FAULT_ATOMIC = 1 << 27,
};

/* The top of the facts is the fl_operation_type that the fault lies inside, or 0. */
#define FL_FAULT_OPERATION_SHIFT 28
#define FL_FAULT_OPERATION(facts) ((__u32)(facts) >> FL_FAULT_OPERATION_SHIFT)

#define FL_FAULT_ACCESS (FL_FAULT_PRESENT | FL_FAULT_WRITE | FL_FAULT_FETCH)

/*
 * The common fault: from user mode, in one attempt, never off the CPU, with no fact but its
 * access. The three addresses and times keep only their low halves. @address and @ip are within
 * 4 GiB above the base of the place and the code that @word names. @end is within 2^31 ticks of
 * the page's latest full time. Its page is a small one, and it read and reclaimed nothing.
 */
struct fl_rec_brief {
	__u32 word; /* FL_REC_BRIEF, FL_FAULT_ACCESS, and the four fields below */
	__u32 end;
	__u32 address;
	__u32 ip;
};

#define FL_BRIEF_CODE_SHIFT 2
#define FL_BRIEF_WRITE_SHIFT 5
#define FL_BRIEF_PLACE_SHIFT 8
#define FL_BRIEF_DURATION_SHIFT 12
#define FL_BRIEF_CODE(word) ((word) >> FL_BRIEF_CODE_SHIFT & (FL_CODES - 1))
#define FL_BRIEF_PLACE(word) ((word) >> FL_BRIEF_PLACE_SHIFT & (FL_PLACES - 1))
#define FL_BRIEF_DURATION_LIMIT (1U << (32 - FL_BRIEF_DURATION_SHIFT))
#define FL_BRIEF_TIME_RANGE (1ULL << 31)

/*
 * [FL_RECORD_CAUSES] With FL_FAULT_PRESENT and FL_FAULT_WRITE, which of the four facts about a
 * write the fault has. In any other brief fault the field is 0 and means nothing.
 */
enum fl_brief_write { FL_BRIEF_WAS_FILE, FL_BRIEF_WAS_ZERO, FL_BRIEF_COPIED, FL_BRIEF_REUSED };
#define FL_BRIEF_WRITE(word) ((word) >> FL_BRIEF_WRITE_SHIFT & 3)

/*
 * Any other fault. head.flags is the fl_mapping_flags behind @address. A bad access can have them,
 * and a file, without FL_FAULT_MAPPED.
 */
struct fl_rec_fault {
	struct fl_rec_head head;
	__u32 facts;
	__u64 time;
	__u64 start;
	__u64 address;
	__u64 ip;
	__u32 file;
	__u32 code_file;
	__u64 offset;
	__u64 code_offset;
	/* The rest is left out when it is all zero. */
	__u64 blocked;
	__u64 runnable;
	__u64 last_attempt; /* when it began; 0 for the first */
	__u64 end; /* 0 if it is @time */
	__u32 retries;
	__u32 reserved;
};

/*
 * [FL_RECORD_CAUSES] What the kernel did on behalf of a fault or another operation. The three
 * times are in ticks, include any wait within them, and never overlap: reclaim inside read-ahead
 * is reclaim alone. What a fault did is not counted again in the operation around it.
 */
struct fl_work {
	__u64 reclaim; /* direct, or for a cgroup's limit */
	__u64 compact;
	__u64 readahead; /* of a file or of swap: getting pages and starting their reads */
	__u64 read_bytes; /* brought into the page cache, or read from swap */
};

/* [FL_RECORD_CAUSES] After the whole of struct fl_rec_fault, unless it is all zero. */
struct fl_fault_tail {
	struct fl_work work;
	/*
	 * The page that it mapped has 4096 << @page_order bytes, and is aligned to that. It is a
	 * huge page of any sort, or a multi-size anonymous one. Fault-around does not count.
	 */
	__u8 page_order;
	__u8 advice; /* fl_advice_flags */
	__u8 reserved[6];
};

/* In head.flags of FL_REC_ATTEMPT, which is an attempt that had to be made again. */
enum fl_attempt_flags {
	FL_ATTEMPT_MAJOR = 1 << 0,
	FL_ATTEMPT_VMA_LOCK = 1 << 1, /* it ran under the VMA's lock and not mmap_lock */

	/* [FL_RECORD_CAUSES] Why. At most one is set, and with none it is not known. */
	FL_RETRY_READ = 1 << 2, /* it let go of its lock to start a read, or to wait for one */
	FL_RETRY_PAGE_LOCK = 1 << 3, /* it let go of its lock to wait for a locked page */
	FL_RETRY_UFFD = 1 << 4, /* it waited for a userfaultfd handler */
	FL_RETRY_MMAP_LOCK = 1 << 5, /* none of those: the VMA's lock was not enough */
};

/* FL_REC_ATTEMPT, FL_REC_CALL_EXIT. */
struct fl_rec_span {
	struct fl_rec_head head;
	__s32 function; /* for a call: its address, sign-extended */
	__u64 time;
	__u64 start;
};

#define FL_EXIT_LAST (1 << 0)

/* FL_REC_EXEC_BEGIN; FL_REC_EXIT, with the status; FL_REC_CALL_ENTER, with the function. */
struct fl_rec_instant {
	struct fl_rec_head head;
	__s32 value;
	__u64 time;
};

/* In head.flags of waits and samples. */
enum fl_context_flags {
	FL_CONTEXT_FAULT = 1 << 0,
	FL_CONTEXT_EXEC = 1 << 1,
	FL_SAMPLE_USER = 1 << 2,
	FL_SAMPLE_IDLE = 1 << 3,
	FL_WAIT_PREEMPTED = 1 << 4,
	FL_WAIT_IO = 1 << 5,
	FL_WAIT_WOKEN_BY_IRQ = 1 << 6,
	FL_WAIT_OPEN = 1 << 7,
};

enum fl_wait_cause {
	FL_CAUSE_NONE,
	FL_CAUSE_MMAP_LOCK,
	FL_CAUSE_PAGE_LOCK,
	FL_CAUSE_PAGE_READ,
	FL_CAUSE_RECLAIM,
};

/*
 * Followed by @depth frames, leaf first. A frame is an __s32: all kernel text is in the top
 * 2 GiB, so sign extension restores its address.
 */
struct fl_rec_wait {
	struct fl_rec_head head;
	__u16 depth;
	__u16 cause;
	__u64 time;
	__u64 start;
	__u64 woken; /* from @start to @time */
	__s32 waker_pid;
	__s32 waker_tid; /* -1 if it is not known, or was an interrupt */
	char waker_comm[FL_COMM_SIZE];
};

/*
 * After a wait's frames, at the next multiple of FL_RECORD_ALIGN, if the wait lies inside an
 * operation or [FL_RECORD_CAUSES] a task woke it from a wait for mmap_lock. @waker_depth frames of
 * the waker's kernel stack follow, @size bytes from the start of this. They begin in our own probe.
 */
struct fl_wait_tail {
	__u8 size;
	__u8 operation; /* the fl_operation_type that the wait lies inside, or 0 */
	__u8 waker_operation; /* the same for the waker; 0 too if it is not traced */
	__u8 waker_context; /* its FL_CONTEXT_FAULT and FL_CONTEXT_EXEC, if it is traced */
	__u16 waker_depth;
	__s16 waker_syscall; /* the x86-64 number of the system call that it was in, or -1 */
};

/* Followed by @depth frames, as a wait is. */
struct fl_rec_sample {
	struct fl_rec_head head;
	__u16 depth;
	__u16 reserved; /* the fl_operation_type that the sample lies inside, or 0 */
	__u64 time;
};

enum fl_exec_step {
	FL_STEP_PREPARE,
	FL_STEP_OPEN,
	FL_STEP_ARGS,
	FL_STEP_HEADER,
	FL_STEP_TEARDOWN,
	FL_STEP_MAP,
	FL_STEP_FINISH,
	FL_STEP_COUNT
};

enum fl_exec_flags { FL_EXEC_OPEN = 1 << 0, FL_EXEC_HAS_PATH = 1 << 1, FL_EXEC_PATH_CUT = 1 << 2 };

#define FL_STEP_BITS 8

/*
 * Followed by @step_count __u64s, then the path and the interpreter, without NULs. A step is
 * its start in ticks after @start, shifted left by FL_STEP_BITS, plus its fl_exec_step.
 */
struct fl_rec_exec {
	struct fl_rec_head head;
	__s32 result;
	__u64 time;
	__u64 start;
	__u64 blocked;
	__u64 runnable;
	__s32 old_tid;
	__u16 path_size;
	__u8 interpreter_size;
	__u8 step_count;
};

/* In head.flags of struct fl_rec_fork, and of a fork's struct fl_rec_operation. */
enum fl_fork_flags {
	FL_FORK_THREAD = 1 << 0,
	FL_FORK_VFORK = 1 << 1, /* the parent waits until the child execs or exits */
	FL_FORK_SHARES_MEMORY = 1 << 2, /* CLONE_VM, which a thread has too */
	FL_FORK_UNTRACED = 1 << 3, /* the task table was full, so the child's events are missing */
};

/* The birth of a task, written by its parent before the child has run. */
struct fl_rec_fork {
	struct fl_rec_head head;
	__s32 tid;
	__u64 time;
	__u64 birth;
	__s32 pid;
	__u32 reserved;
};

struct fl_rec_rename {
	struct fl_rec_head head;
	__s32 tid;
	__u64 time;
	char comm[FL_COMM_SIZE];
	__s32 pid;
	__u32 reserved;
};

#endif
