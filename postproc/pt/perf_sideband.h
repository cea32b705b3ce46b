/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's records in a perf.data, read into a trace's sideband. */
#ifndef FL_PT_PERF_SIDEBAND_H
#define FL_PT_PERF_SIDEBAND_H

#include "perfdata/records.h"
#include "pt/trace.h"

struct fl_perf_loss {
	s32 cpu;
	s32 tid;
	u64 offset; /* in the trace buffer */
};

/* All zeros but for @trace to begin with. */
struct fl_perf_sideband {
	struct fl_pt_trace *trace;
	FL_VEC(struct perf_event_attr *) attrs;
	struct fl_map attr_by_id;
	FL_VEC(struct fl_perf_loss) losses;
	bool switch_tracepoint; /* kernels before 4.3 have no switch records */
};

void fl_perf_sideband_add_attr(struct fl_perf_sideband *sideband,
			       const struct perf_event_attr *attr, struct fl_cursor ids);
/* Returns false if the record is malformed. Types that do not matter are passed over. */
bool fl_perf_sideband_read(struct fl_perf_sideband *sideband, struct fl_perf_record *record);
void fl_perf_sideband_deinit(struct fl_perf_sideband *sideband);

/* Records from a virtual machine's guest, whose code we do not decode. */
static inline bool fl_perf_from_guest(u16 misc)
{
	misc &= PERF_RECORD_MISC_CPUMODE_MASK;
	return misc == PERF_RECORD_MISC_GUEST_KERNEL || misc == PERF_RECORD_MISC_GUEST_USER;
}

#define FL_PERF_KERNEL_NAME "[kernel.kallsyms]"

#endif
