/* SPDX-License-Identifier: GPL-2.0 */
/* Records of a process's life outside its faults. records.h has the rules that they follow. */
#ifndef FAULTLINE_OPERATIONS_H
#define FAULTLINE_OPERATIONS_H

#include <faultline/records.h>

#define FL_MAX_ARGUMENTS_SIZE 1024
#define FL_MAX_LOOKUP_PATH 255
#define FL_MARK_SIZE 64 /* with the NUL */

/*
 * What each puts in struct fl_rec_operation. Addresses, lengths and flags are the system call's own
 * arguments, not rounded or checked. Unless it says otherwise, @result is what the call returned,
 * and a failure is from -4095 to -1.
 */
enum fl_operation_type {
	FL_OPERATION_NONE,
	/*
	 * Any form of fork or clone, in the parent; a vfork lasts until the child lets it go on.
	 * head.flags has fl_fork_flags. @result is the child's tid, as in its struct fl_rec_fork.
	 * @flags is the low half of the clone flags. @length is the parent's resident bytes,
	 * roughly.
	 */
	FL_OPERATION_FORK,
	/*
	 * Of one thread, from do_exit() to its last moment on a CPU; its FL_REC_EXIT follows.
	 * @result is the wait status, and @length the process's resident bytes at the start,
	 * roughly.
	 */
	FL_OPERATION_EXIT,
	/*
	 * @address (the hint), @length, @mode (PROT_*), @flags (MAP_*), and for a file @file and
	 * @offset. @result is where it went. With MAP_FIXED it drops whatever was there.
	 */
	FL_OPERATION_MMAP,
	FL_OPERATION_MUNMAP, /* @address, @length */
	/* The old @address and @length, @new_length, @flags (MREMAP_*). @result is the new address.
	 */
	FL_OPERATION_MREMAP,
	FL_OPERATION_MPROTECT, /* @address, @length, @mode (PROT_*); pkey_mprotect() too */
	FL_OPERATION_MADVISE, /* @address, @length, @mode (MADV_*) */
	FL_OPERATION_BRK, /* @address is the old break and @result the new, which is the old on
			     failure */

	/* The rest are [FL_RECORD_READS], and are never begun inside an exec or a fault. */

	/* Any read through the page cache, even of what was there: @file, @offset, @length. */
	FL_OPERATION_READ,
	/* A walk along a path, for open(), stat() or the like, that blocked. It has the path. */
	FL_OPERATION_LOOKUP,
	FL_OPERATION_READDIR, /* a read of the directory @file that blocked */

	FL_OPERATION_LIMIT = 16 /* no type will ever reach this */
};

/* The phases of forks and exits. One that did not happen, or could not be probed, is left out. */
enum fl_operation_phase {
	FL_OPERATION_PHASE_PREPARE,
	FL_OPERATION_PHASE_COPY_MEMORY, /* the mappings and their page tables */
	FL_OPERATION_PHASE_WAIT_FOR_CHILD, /* of a vfork */
	FL_OPERATION_PHASE_FREE_MEMORY,
	FL_OPERATION_PHASE_CLOSE_FILES,
	FL_OPERATION_PHASE_FINISH,
};

/* In head.flags, above fl_fork_flags. */
enum fl_operation_flags {
	FL_OPERATION_PATH_CUT = 1 << 6,
	FL_OPERATION_OPEN = 1 << 7, /* it had not ended by @time, and has no result */
};

/*
 * [FL_RECORD_OPERATIONS] Written at its end, so after the faults, waits and samples inside it.
 * Operations never lie inside each other, nor inside an exec or a fault.
 *
 * Only the first @fields_size bytes of this structure are there, and the fields that are left out
 * are zero: the common call has 56 or 72. After them come @phase_count __u64s, in the form of an
 * exec's but with an fl_operation_phase, and then @path_size bytes of path as the task gave it.
 */
struct fl_rec_operation {
	struct fl_rec_head head;
	__u8 type; /* fl_operation_type */
	__u8 phase_count; /* at most FL_MAX_PHASES */
	__u16 fields_size; /* a multiple of FL_RECORD_ALIGN, and at least 56 */
	__u64 time;
	__u64 start;
	__s64 result;
	__u64 address;
	__u64 length;
	__u32 mode;
	__u32 flags;

	__u32 file; /* 0 if there is none, or the file table was full */
	__u32 path_size;
	__u64 offset;

	__u64 new_length;
	__u64 blocked; /* these two include the waits of faults inside it */
	__u64 runnable;
	struct fl_work work;
};

enum fl_program_flags {
	FL_PROGRAM_HAS_LOADER = 1 << 0, /* without it, the program starts as the exec returns */
	FL_PROGRAM_HAS_ARGUMENTS = 1 << 1, /* FL_RECORD_ARGUMENTS, and they could be read */
	FL_PROGRAM_ARGUMENTS_CUT = 1 << 2,
};

/*
 * [FL_RECORD_OPERATIONS] An exec has succeeded; its FL_REC_EXEC follows, unless it began before the
 * recording. Followed by @arguments_size bytes: the new program's argv, each ended by a NUL, though
 * not the last if they were cut. A script's has the interpreter first, as in /proc/PID/cmdline.
 */
struct fl_rec_program {
	struct fl_rec_head head;
	__u16 fields_size; /* where the arguments start */
	__u16 arguments_size; /* at most FL_MAX_ARGUMENTS_SIZE */
	__u64 time;
	__u64 cpu_time_ns; /* the thread's, as in struct fl_rec_cpu_time, when the exec began */
	__u32 argument_count; /* before any cut */
	__u32 reserved;
};

enum fl_cpu_time_moment {
	/* The thread existed before it was traced. One born under tracing starts at 0 instead. */
	FL_MOMENT_FIRST_SEEN,
	/*
	 * The loader is done: the first fetch from the program's own code has faulted. The record
	 * is written inside that fault, and so before the fault's own. @time is the fault's start.
	 */
	FL_MOMENT_ENTRY,
	/*
	 * The program's own code is seen to be running, but its first instruction did not fault. So
	 * the loader ended at some earlier time. An exec has at most one of these two.
	 */
	FL_MOMENT_AFTER_ENTRY,
	FL_MOMENT_EXIT, /* just before its FL_REC_EXIT */
	FL_MOMENT_LEFT, /* it has left the target cgroup, and is traced no longer */
	FL_MOMENT_SNAPSHOT, /* for each live thread, in the pages that list what is open */
};

/*
 * [FL_RECORD_OPERATIONS] The scheduler's count of the thread's time on a CPU since its birth, which
 * is what getrusage() adds up. It is exact at an exit, and for a thread that is off the CPU.
 */
struct fl_rec_cpu_time {
	struct fl_rec_head head;
	__u32 moment; /* fl_cpu_time_moment */
	__u64 time;
	__u64 cpu_time_ns;
	__u64 io_wait; /* ticks blocked for I/O outside faults and operations, while it was traced
			*/
};

enum fl_cache_fill_flags {
	FL_FILL_IN_FAULT = 1 << 0,
	FL_FILL_REFAULT = 1 << 1, /* reclaim had evicted every one of these pages */
};

/*
 * [FL_RECORD_CAUSES] The task has brought a run of a file's pages into the page cache in order to
 * read them, read-ahead included. Those of faults and execs are always recorded, and any others
 * under FL_RECORD_READS. It comes before the record of the fault or operation that it is part of.
 */
struct fl_rec_cache_fill {
	struct fl_rec_head head;
	__u32 file; /* 0 if the file table was full */
	__u64 time;
	__u64 offset;
	__u64 length; /* whole pages, so it may pass the end of the file */
};

/* [FL_RECORD_MARKS] Followed by @name_size bytes, without a NUL, which may be any others. */
struct fl_rec_mark {
	struct fl_rec_head head;
	__u16 fields_size; /* where the name starts */
	__u16 name_size; /* from 1, and below FL_MARK_SIZE */
	__u64 time;
};

#endif
