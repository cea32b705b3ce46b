/* SPDX-License-Identifier: GPL-2.0 */
/*
 * [FL_RECORD_STACKS] What it takes to unwind a user stack later: registers, the stack's bytes, and
 * the process's code. These are the only records that lean on earlier pages.
 *
 * BYTES. The module and the reader each keep, for every CPU, an image of FL_STACK_IMAGE_SIZE bytes,
 * in which the user's byte at address A is at A % FL_STACK_IMAGE_SIZE. Before a stack, the module
 * writes the words in which it differs from the image, whichever thread that came from. So the
 * reader applies every FL_REC_STACK_WORDS in ring order, and finds each stack in the image.
 *
 * The image is good from a record with FL_WORDS_RESET, for as long as the CPU's pages follow one
 * another with no gap in their sequence numbers. A stack that comes while it is not good has only
 * its registers. Dropped events do it no harm. The module resets at the first stack after a flush,
 * and after every FL_STACK_RESET_PAGES pages or a sixteenth of the ring, whichever is less. Pages
 * of FL_NO_CPU have an image of their own, which is reset for each stack.
 *
 * CODE. A stack names a code map: every executable mapping that its process had at that moment.
 * All maps with one id are the same, whichever CPU has them. A CPU writes a map before the first
 * stack that needs it since the last reset. If it cannot lock the address space then, as for a
 * sample or a wait, the map comes later, in any CPU's pages or a snapshot's; rarely, never. It
 * also comes later, just after the subject, if that is a call which only proved to need a stack.
 * A snapshot names a map's files by the paths that its reader sees, which may not be the task's.
 */
#ifndef FAULTLINE_STACKS_H
#define FAULTLINE_STACKS_H

#include <faultline/records.h>

#define FL_STACK_IMAGE_SIZE (64U << 10)
#define FL_STACK_RESET_PAGES 32
#define FL_STACK_RED_ZONE 128
#define FL_MAX_CODE_RANGES 4096

#define FL_WORDS_RESET (1 << 0) /* first fill the image with zeros; there may be no words */

/* Followed by __u64s, to the end of the record. They never run past the end of the image. */
struct fl_rec_stack_words {
	struct fl_rec_head head;
	__u32 offset; /* in the image, in bytes; a multiple of 8 */
};

/* In DWARF's order: ax, dx, cx, bx, si, di, bp, sp, r8 to r15, and the instruction pointer. */
#define FL_STACK_REGISTERS 17
#define FL_REGISTER_SP 7
#define FL_REGISTER_IP 16

enum fl_user_stack_flags {
	FL_STACK_TOP = 1 << 0, /* the bytes reach the place where the thread's stack began */
	FL_STACK_HOLES = 1 << 1, /* some pages were not in memory, and read as zeros */
	FL_STACK_SYSCALL = 1 << 2, /* the instruction pointer is just after a system call */
	FL_STACK_32_BIT = 1 << 3,
};

enum fl_stack_subject {
	FL_SUBJECT_FAULT,
	FL_SUBJECT_OPERATION,
	FL_SUBJECT_EXEC,
	FL_SUBJECT_WAIT, /* one outside any of those; a wait inside one shares its stack */
	FL_SUBJECT_SAMPLE, /* only under FL_RECORD_ALL_STACKS */
};

/*
 * Why a stack was taken. Faults and operations are sampled apart, each in proportion to duration.
 * One with any other reason was outside that draw, and stands for itself alone. So the weights of
 * the sampled faults estimate the total duration of the faults that have a sampled stack or none;
 * scale them to that total. The same goes for operations. Faults inside an exec or an exit have no
 * user stack, nor have those with FL_FAULT_ATOMIC; they are outside the draw too.
 */
enum fl_stack_reason {
	FL_TAKEN_SAMPLED,
	FL_TAKEN_ALL, /* FL_RECORD_ALL_STACKS */
	/*
	 * The next three come out of an allowance for each CPU, which bounds their cost. While it
	 * is spent, what would have had one goes into the draw.
	 */
	FL_TAKEN_SLOW, /* for an exec or an exit: the process is large, so it will be */
	FL_TAKEN_BLOCKED,
	FL_TAKEN_DROPS_PAGES, /* a call that may give pages back, and not the loader's */
	FL_TAKEN_OPEN, /* in a snapshot: the thread is blocked in its subject */
	/* One of a thread's first faults in a section, which may be its only ones. From the
	   allowance. */
	FL_TAKEN_AFTER_MARK,
};

/*
 * It comes before its subject's record, which is the one of this thread and sort whose start (for a
 * sample, whose time) is @subject_start. Mostly that is the CPU's next event, and a brief fault is
 * always in the same page as its stack. But an exec's, an exit's and a wait's stack is taken at its
 * start, and either of the two records can be lost without the other.
 *
 * The record leaves out each register that has its bit set in @repeated, and is that much shorter.
 * Such a register is as it was in the page's previous stack, or 0 in the first.
 */
struct fl_rec_user_stack {
	struct fl_rec_head head;
	__u8 subject; /* fl_stack_subject */
	__u8 reason; /* fl_stack_reason */
	__u16 repeated;
	__u64 time;
	__u64 subject_start;
	__u64 weight; /* the ticks that it stands for if it was sampled, or else 0 */
	__u64 code_map; /* an id, never 0 */
	/* The image holds @size bytes from @address, which is mostly a red zone below the pointer.
	 */
	__u64 address;
	__u32 size; /* at most FL_STACK_IMAGE_SIZE; this and @address are multiples of 8 */
	__u32 uid; /* the thread's effective one, in the initial namespace */
	__u64 registers[FL_STACK_REGISTERS];
};

enum fl_code_range_flags {
	FL_CODE_FILE = 1 << 0, /* without this or the next, it is anonymous, as a JIT's code is */
	FL_CODE_VDSO = 1 << 1,
};

struct fl_code_range {
	__u64 start;
	__u64 end;
	__u64 offset; /* of @start in the file */
	__u32 file; /* an id with FL_FILE_CODE; 0 if there is none, or the file table was full */
	__u32 flags;
};

enum fl_code_map_flags {
	FL_CODE_MAP_LAST = 1 << 0, /* the map's last piece */
	FL_CODE_MAP_CUT = 1 << 1, /* with that: too many ranges, or mappings of any sort */
};

/*
 * A piece of a map, followed by its ranges in order of address, to the end of the record. Other
 * records can come between the pieces, and they can be on different CPUs.
 */
struct fl_rec_code_map {
	struct fl_rec_head head;
	__u8 fields_size; /* where the ranges start */
	__u8 range_size; /* of each */
	__u16 first; /* how many ranges the earlier pieces have */
	__u64 id;
};

/*
 * Finishing a dump takes out the three records above, and puts this directly before each subject.
 * head.flags is the fl_stack_reason. The module never writes it.
 */
struct fl_rec_stack_id {
	struct fl_rec_head head;
	__u32 id; /* in FL_STREAM_USER_STACKS */
};

#endif
