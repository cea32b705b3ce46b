/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The dump: a header, then checksummed chunks, then a trailer. The module's `snapshot` file and
 * the recorder both write it. Checksums are CRC-32C. A reader skips chunk types that it does not
 * know, and structures only ever grow at their end.
 */
#ifndef FAULTLINE_DUMP_H
#define FAULTLINE_DUMP_H

#include <faultline/records.h>

/* The high bit and the line ends show up a transfer that treated the file as text. */
#define FL_DUMP_MAGIC \
	"\x89"        \
	"FLN\r\n\x1a\n"
/*
 * The version of a dump that the recorder has packed; release 0.1.0 wrote 2. Any other dump has
 * FL_FORMAT_VERSION.
 */
#define FL_PACKED_VERSION 3
#define FL_CHUNK_MAGIC 0x4b4843f1U
#define FL_MAX_CHUNK_SIZE (1U << 20) /* packed or unpacked */
#define FL_MAX_CPUS 8192

struct fl_dump_header {
	__u8 magic[8];
	__u32 version;
	__u32 checksum; /* of the bytes before it */
};

enum fl_chunk_type {
	FL_CHUNK_INFO = 1, /* struct fl_info; the first chunk */
	FL_CHUNK_PAGES, /* one CPU's pages in order, each cut to its size */
	FL_CHUNK_FILES, /* struct fl_file_info and its path, repeated */
	FL_CHUNK_TOTALS, /* struct fl_totals, then a struct fl_cpu_totals a CPU */
	FL_CHUNK_TRAILER, /* a __u64: this chunk's own offset */
	/* The rest come only from the recorder; docs/dump-format.md describes them. */
	FL_CHUNK_PACKED_PAGES,
	FL_CHUNK_STREAM, /* the next piece of an fl_stream */
	FL_CHUNK_SHAPED_PAGES, /* from version 2, instead of FL_CHUNK_PACKED_PAGES */
};

/* Runs of bytes that may take many chunks. */
enum fl_stream {
	FL_STREAM_NOTES,
	FL_STREAM_KERNEL_SYMBOLS,
	FL_STREAM_USER_SYMBOLS,
	FL_STREAM_PERF_DATA,
	FL_STREAM_KERNEL_TEXT,
	FL_STREAM_ALL_KERNEL_SYMBOLS,
	FL_STREAM_VDSO,
	FL_STREAM_USER_STACKS,
	FL_STREAM_USER_NAMES,
	FL_STREAM_COUNT
};

#define FL_CHUNK_ZSTD (1 << 0) /* the payload is one zstd frame */
/* Six bits of a page chunk's flags: nothing in it lasted 2^this ticks. 0 if that is not known. */
#define FL_CHUNK_REACH_SHIFT 8

struct fl_chunk {
	__u32 magic;
	__u16 type;
	__u16 flags;
	__u32 size; /* of the payload that follows */
	__u32 cpu; /* of pages; for a stream, its number */
	__u64 first; /* the range of the pages' times, or of the piece's offsets in its stream */
	__u64 last;
	__u32 payload_checksum;
	__u32 checksum; /* of the bytes before it */
};

enum fl_hook { FL_HOOK_AUTO, FL_HOOK_DIRECT, FL_HOOK_KRETPROBE };
enum fl_clock { FL_CLOCK_TSC, FL_CLOCK_MONOTONIC };

enum fl_recording_flags {
	FL_RECORD_OVERWRITE = 1 << 0,
	FL_RECORD_ALL_WAITS = 1 << 1,
	FL_RECORD_CALLS = 1 << 2, /* only in struct fl_info */

	/* Only FL_IOC_SETUP takes the rest. Each is independent of the others, unless it says. */
	FL_RECORD_OPERATIONS = 1 << 3, /* forks, exits, mapping calls, programs and CPU times */
	FL_RECORD_ARGUMENTS = 1 << 4, /* of programs; needs FL_RECORD_OPERATIONS */
	FL_RECORD_CAUSES = 1 << 5, /* why a page was missing, and what was done to get it */
	FL_RECORD_READS = 1 << 6, /* needs FL_RECORD_OPERATIONS and FL_RECORD_CAUSES */
	FL_RECORD_STACKS = 1 << 7, /* user stacks, sampled; needs FL_RECORD_OPERATIONS */
	FL_RECORD_ALL_STACKS = 1 << 8, /* not sampled; needs FL_RECORD_STACKS */
	FL_RECORD_IDENTITY = 1 << 9, /* struct fl_task_tail, and the recorder's own pids */
	FL_RECORD_MARKS = 1 << 10,
	FL_RECORD_RENEW_FILES = 1 << 11, /* see FL_IOC_FILE_ENTRY */
};

struct fl_info {
	__u32 flags;
	__u32 hook;
	__u32 clock;
	__u32 sample_hz;
	__u32 cpu_limit; /* above the highest CPU number */
	__u32 cpus_online;
	__u32 ring_pages;
	__s32 direct_error; /* the negative errno that made FL_HOOK_AUTO fall back */
	__u64 ticks_per_ms;
	__u64 start_time;
	__u64 start_monotonic_ns;
	__u64 start_realtime_ns;
	__u64 anchor; /* handle_mm_fault's address, which ties a symbol table to this boot */
	char host[72];
	char release[72];
	char unprobed[256]; /* optional functions that could not be probed, space-separated */
};

enum fl_file_flags {
	FL_FILE_CODE = 1 << 0, /* mapped for execution */
	FL_FILE_UNLINKED = 1 << 1, /* the kernel has put " (deleted)" after its path */
	/*
	 * No file, but a cgroup of the unified hierarchy. The path is as /proc/PID/cgroup would
	 * show it to the recorder, and the inode is the cgroup's id.
	 */
	FL_FILE_CGROUP = 1 << 2,
	FL_FILE_PATH_TOO_LONG = 1 << 3, /* so it has no path, and a larger table would not help */
	/* It stands for every shared anonymous mapping or memfd of this name, and has no inode. */
	FL_FILE_ANONYMOUS = 1 << 4,
};

/*
 * A later entry with the same id replaces an earlier one. One file can have several ids: as code
 * and as data, under each path that it has had, and in each table of FL_RECORD_RENEW_FILES. Device,
 * inode and generation say whether two entries are one file.
 */
struct fl_file_info {
	__u32 id; /* from 1 */
	__u16 path_size; /* without a NUL */
	__u8 flags;
	__u8 build_id_size; /* the recorder fills this in */
	__u32 device;
	__u32 generation;
	__u64 inode;
	__u64 size;
	__s64 mtime_sec;
	__u32 mtime_nsec;
	__u32 reserved; /* the size of a tail that follows this structure; 0 so far */
	__u8 build_id[32];
};

enum fl_trigger_cause {
	FL_TRIGGER_NONE,
	FL_TRIGGER_FAULT,
	FL_TRIGGER_EXEC,
	FL_TRIGGER_MARK, /* its duration is 0 */
	FL_TRIGGER_OPERATION = 0x10, /* plus an fl_operation_type */
};

#define FL_TOTALS_CLOCK_FAILED (1 << 0) /* the kernel stopped trusting the TSC */
/* Kprobes were switched off for a time, so events are missing that no count includes. */
#define FL_TOTALS_KPROBES_OFF (1 << 1)
/* The same for ftrace, which shuts itself down when it finds an error of its own. */
#define FL_TOTALS_FTRACE_OFF (1 << 2)
/* The machine began to suspend. The TSC may restart then, so tracing ended at @end_time. */
#define FL_TOTALS_SUSPENDED (1 << 3)

struct fl_totals {
	__u32 size; /* of this structure */
	__u32 flags;
	__u64 end_time;
	__u64 events; /* written or dropped, on all CPUs */
	__u64 dropped;
	__u64 missed; /* by a probe, so never an event */
	__u64 untraced_tasks; /* threads that found the task table full, each counted once */
	__u64 unnamed_files; /* lookups that found the table full */
	__u64 triggers;
	__u64 trigger_duration; /* these three are of the latest trigger */
	__u32 trigger_cause;
	__s32 trigger_tid;
	__u32 files; /* the highest file id */
	__u32 reserved;
};

struct fl_cpu_totals {
	__u32 cpu;
	__u32 reserved; /* the size of a tail that follows this structure; 0 so far */
	__u64 written;
	__u64 dropped;
};

#endif
