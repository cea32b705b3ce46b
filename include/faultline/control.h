/* SPDX-License-Identifier: GPL-2.0 */
/*
 * debugfs faultline/control. A recording belongs to the open file that started it, and ends
 * when that is closed.
 *
 * mmap()  The ring of CPU n is at offset n * ring_pages * FL_PAGE_SIZE, and is read-only. The
 *         page with sequence number s is at index s % ring_pages.
 * poll()  POLLIN when a ring is a quarter full, a file awaits FL_IOC_FILE, or a trigger has fired.
 */
#ifndef FAULTLINE_CONTROL_H
#define FAULTLINE_CONTROL_H

#include <linux/ioctl.h>
#include <faultline/dump.h>

#define FL_MIN_RING_PAGES 4
#define FL_MAX_RING_PAGES (1U << 17)
#define FL_MAX_SAMPLE_HZ 10000
#define FL_MAX_TRIGGER_NS (24 * 3600 * 1000000000ULL)
#define FL_MAX_TASKS (1U << 18)
#define FL_MAX_FILES (1U << 19)
#define FL_MAX_FUNCTIONS 1024
#define FL_MAX_FUNCTIONS_SIZE (64U << 10)

#define FL_DEFAULT_RING_PAGES ((4U << 20) / FL_PAGE_SIZE)
#define FL_DEFAULT_SAMPLE_HZ 997
#define FL_DEFAULT_TASKS 2048
#define FL_DEFAULT_TASKS_SYSTEM_WIDE 8192
#define FL_DEFAULT_FILES 32768

struct fl_config {
	__u32 version; /* FL_FORMAT_VERSION */
	__u32 flags; /* FL_RECORD_OVERWRITE, FL_RECORD_ALL_WAITS */
	__u32 hook;
	__u32 sample_hz; /* 0 for none */
	__u32 ring_pages;
	__u32 max_tasks;
	__u32 max_files;
	__s32 pid; /* a process and its future descendants; 0 for everything */
	__u64 trigger_ns; /* 0 for none; needs FL_RECORD_OVERWRITE */
	__u64 functions; /* the address of kernel function names, each ended by a NUL */
	__u32 functions_size;
	__u32 reserved; /* 0 */
};

struct fl_ring_position {
	__u32 cpu;
	__u32 reserved;
	__u64 consumed; /* in: pages before this one may be written over */
	__u64 produced; /* out: pages before this one are complete */
};

struct fl_file_request {
	struct fl_file_info info; /* in: the id */
	__s32 fd; /* out: the file, opened for reading, once, if it is code; else -1 */
	__u32 reserved;
	char path[FL_PATH_MAX];
};

struct fl_symbol_request {
	__u64 address; /* in */
	char text[1016]; /* out: "name+0x1a/0x40", then " [module]" if it has one; or "0x..." */
};

#define FL_IOC_TYPE 0xf1

/*
 * EBUSY     Another recording exists.
 * EPROTO    The version differs.
 * EINVAL    A field is out of range.
 * ESRCH     There is no such process.
 * ENODEV    kernel.ftrace_enabled is 0.
 * EADDRINUSE  FL_HOOK_DIRECT was asked for, and another direct call, such as BPF's, has the site.
 * ENOENT    The kernel lacks a tracepoint or function that is needed; its log names it.
 */
#define FL_IOC_START _IOW(FL_IOC_TYPE, 1, struct fl_config)
/* Unhook, and complete every page. What is still open can then be read from `snapshot`. */
#define FL_IOC_STOP _IO(FL_IOC_TYPE, 2)
#define FL_IOC_INFO _IOR(FL_IOC_TYPE, 3, struct fl_info)
#define FL_IOC_TOTALS _IOR(FL_IOC_TYPE, 4, struct fl_totals)
/* For stream mode. */
#define FL_IOC_ADVANCE _IOWR(FL_IOC_TYPE, 5, struct fl_ring_position)
/* Complete the pages that are partly filled. */
#define FL_IOC_FLUSH _IO(FL_IOC_TYPE, 6)
/* ENOENT if that id is not in use yet. */
#define FL_IOC_FILE _IOWR(FL_IOC_TYPE, 7, struct fl_file_request)
/*
 * A trigger shields recent history from being overwritten. This says how many triggers the
 * reader has saved; if that is all of them, the shield is lifted.
 */
#define FL_IOC_REARM _IOW(FL_IOC_TYPE, 8, __u64)
/* Needs no recording. For the few hundred addresses of a dump, it beats reading /proc/kallsyms. */
#define FL_IOC_SYMBOL _IOWR(FL_IOC_TYPE, 9, struct fl_symbol_request)

#endif
