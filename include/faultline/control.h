/* SPDX-License-Identifier: GPL-2.0 */
/*
 * debugfs faultline/control, and the character device FL_DEVICE_PATH, which is the same but works
 * under lockdown=integrity too. Both need CAP_SYS_ADMIN. A recording belongs to the open file that
 * started it, and ends when that is closed.
 *
 * mmap()  The ring of CPU n is at offset n * ring_pages * FL_PAGE_SIZE, and is read-only. The
 *         page with sequence number s is at index s % ring_pages.
 * poll()  POLLIN when a ring is a quarter full, a file awaits FL_IOC_FILE or FL_IOC_FILE_ENTRY, or
 *         a trigger has fired.
 */
#ifndef FAULTLINE_CONTROL_H
#define FAULTLINE_CONTROL_H

#include <linux/ioctl.h>
#include <faultline/dump.h>
#include <faultline/operations.h>

/* A misc device: where /dev lacks it, /sys/class/misc/faultline/dev has its numbers. */
#define FL_DEVICE_PATH "/dev/faultline"

#define FL_MAX_TARGETS 1024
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
	__u32 flags; /* fl_recording_flags */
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

enum fl_target_flags {
	FL_TARGET_TREE = 1 << 0, /* also the descendants that the processes have already */
	FL_TARGET_CGROUP = 1 << 1, /* @cgroup_fd is set */
};

/*
 * With no process and no cgroup, everything is traced: under FL_RECORD_IDENTITY, everything that
 * the caller's pid namespace can see. Processes and a cgroup cannot be given together.
 */
struct fl_setup {
	__u32 size; /* of this structure. Fields that the module does not know must be 0 */
	__u32 target_flags;
	struct fl_config config; /* its pid, unless 0, is one more process */
	__u64 pids; /* the address of __s32s: processes, with their future descendants */
	__u32 pid_count; /* at most FL_MAX_TARGETS */
	/* A directory of cgroup v2. Tasks are traced while they are in it, or in one below it. */
	__s32 cgroup_fd;
	/* A mark of this name is a trigger. Empty for none; needs FL_RECORD_OVERWRITE and MARKS. */
	char trigger_mark[FL_MARK_SIZE];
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

struct fl_file_entry_request {
	__u32 size; /* in: of this structure */
	/*
	 * out: if the file is code, and only once, an O_PATH descriptor; else -1. Neither making it
	 * nor closing it calls the file system. Opening /proc/self/fd/N does, and may never return.
	 */
	__s32 path_fd;
	__u32 uid; /* out, with @path_fd: who had opened it. A FUSE mount may admit nobody else */
	__u32 gid;
	struct fl_file_info info; /* in: the id */
	char path[FL_PATH_MAX];
};

struct fl_mark_request {
	__u32 size; /* of this structure */
	__u32 reserved; /* 0 */
	char name[FL_MARK_SIZE]; /* ended by a NUL, and not empty */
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
 * ETXTBSY   FL_HOOK_DIRECT was asked for, and a livepatch has replaced handle_mm_fault().
 * EOPNOTSUPP  FL_HOOK_DIRECT was asked for, and this kernel fails its checks; its log says which.
 *           These three are also what fl_info.direct_error holds after FL_HOOK_AUTO fell back.
 * ENOEXEC   Kprobes are switched off, in debugfs kprobes/enabled.
 * EPERM     The kernel is locked down for confidentiality, which forbids tracing.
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
/* ENOENT if that id is not in use yet. It opens the file, so a stuck file system can hold it. */
#define FL_IOC_FILE _IOWR(FL_IOC_TYPE, 7, struct fl_file_request)
/*
 * A trigger shields recent history from being overwritten. This says how many triggers the
 * reader has saved; if that is all of them, the shield is lifted.
 */
#define FL_IOC_REARM _IOW(FL_IOC_TYPE, 8, __u64)
/* Needs no recording. For the few hundred addresses of a dump, it beats reading /proc/kallsyms. */
#define FL_IOC_SYMBOL _IOWR(FL_IOC_TYPE, 9, struct fl_symbol_request)

/*
 * The structures of the rest carry their own size, so their numbers stay the same as they grow.
 * A module that is too old for one gives ENOTTY, or ENODATA.
 */

/*
 * As FL_IOC_START, with a struct fl_setup. Also:
 * E2BIG     A field that this module does not know is set.
 * EBADF     @cgroup_fd is no directory of cgroup v2.
 */
#define FL_IOC_SETUP _IO(FL_IOC_TYPE, 10)
/*
 * As FL_IOC_FILE, with a struct fl_file_entry_request, but it never waits for a file system.
 *
 * Under FL_RECORD_RENEW_FILES, ask for every id in order. When the table is nearly full the module
 * starts a new one, in which ids go on rising, and frees the old once its last id has been asked
 * for. Such ids then give ESTALE, and are in no snapshot, though records may still use them.
 */
#define FL_IOC_FILE_ENTRY _IO(FL_IOC_TYPE, 11)
/* Gives a new descriptor, which reads as debugfs `snapshot` does when opened at this moment. */
#define FL_IOC_SNAPSHOT _IO(FL_IOC_TYPE, 12)
/*
 * Takes a struct fl_mark_request, on any open file, from a task that need not be traced.
 * ENODATA   No recording with FL_RECORD_MARKS is running.
 */
#define FL_IOC_MARK _IO(FL_IOC_TYPE, 13)

#endif
