/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The parts of perf.data that the perf tool defines. The kernel's own records are in
 * <linux/perf_event.h>. `record --pt` writes the piped form. Both forms are read.
 */
#ifndef FL_PERFDATA_FORMAT_H
#define FL_PERFDATA_FORMAT_H

#include <linux/perf_event.h>

#include "base/types.h"

#define FL_PERF_MAGIC "PERFILE2"
#define FL_PERF_BIG_ENDIAN_MAGIC "2ELIFREP"
#define FL_PERF_PIPED_HEADER_SIZE 16

struct fl_perf_section {
	u64 offset;
	u64 size;
};

/* A piped file has only the first two fields. */
struct fl_perf_file_header {
	char magic[8];
	u64 size;
	u64 attr_size; /* an attr and the section that lists its ids */
	struct fl_perf_section attrs;
	struct fl_perf_section data;
	struct fl_perf_section event_types;
	u64 features[4]; /* a bit for each section that follows the data */
};

enum fl_perf_record_type {
	FL_PERF_FIRST_TOOL_RECORD = 64,
	FL_PERF_ATTR = 64,
	FL_PERF_TRACING_DATA = 66,
	FL_PERF_BUILD_ID = 67,
	FL_PERF_ID_INDEX = 69,
	FL_PERF_AUXTRACE_INFO = 70,
	FL_PERF_AUXTRACE = 71,
	FL_PERF_EVENT_UPDATE = 78,
	FL_PERF_TIME_CONV = 79,
	FL_PERF_FEATURE = 80,
	FL_PERF_COMPRESSED = 81,
	FL_PERF_COMPRESSED2 = 83,
};

enum fl_perf_feature {
	FL_PERF_FEATURE_BUILD_ID = 2,
	FL_PERF_FEATURE_HOSTNAME = 3,
	FL_PERF_FEATURE_OSRELEASE = 4,
	FL_PERF_FEATURE_ARCH = 6,
	FL_PERF_FEATURE_NRCPUS = 7,
	FL_PERF_FEATURE_CPUID = 9,
	FL_PERF_FEATURE_CMDLINE = 11,
	FL_PERF_FEATURE_EVENT_DESC = 12,
};

#define FL_PERF_UPDATE_NAME 2
#define FL_PERF_KERNEL_NAME "[kernel.kallsyms]"
#define FL_PERF_VDSO_NAME "[vdso]"

/* In a build id record's misc: the byte after the id gives its size. */
#define FL_PERF_MISC_BUILD_ID_SIZE BIT(15)
#define FL_PERF_BUILD_ID_SIZE 20

/* The body of FL_PERF_AUXTRACE. The trace follows, and the record's size does not count it. */
struct fl_perf_auxtrace {
	u64 size; /* padded to 8 bytes */
	u64 offset; /* in all that this buffer has produced */
	u64 reference; /* the whole TSC when it was read */
	u32 index; /* of the buffer */
	s32 tid;
	s32 cpu; /* -1 for a thread's buffer */
	u32 reserved;
};

#define FL_PERF_AUXTRACE_INTEL_PT 1

enum fl_perf_switch_source {
	FL_PERF_SWITCH_NONE,
	FL_PERF_SWITCH_TRACEPOINT,
	FL_PERF_SWITCH_TASK,
	FL_PERF_SWITCH_CPU_WIDE,
};

/* The body of FL_PERF_AUXTRACE_INFO. Old files stop early. Masks are over the attr's config. */
struct fl_perf_pt_info {
	u32 type;
	u32 reserved;
	u64 pmu_type;
	u64 time_shift;
	u64 time_mult;
	u64 time_zero;
	u64 has_time_zero;
	u64 tsc_mask;
	u64 noretcomp_mask;
	u64 switch_source;
	u64 snapshot;
	u64 per_cpu;
	u64 mtc_mask;
	u64 mtc_period_mask;
	u64 tsc_ctc_numerator;
	u64 tsc_ctc_denominator;
	u64 cyc_mask;
	u64 max_nonturbo_ratio;
	u64 filter_size; /* of the text that follows */
};

#endif
