/* SPDX-License-Identifier: GPL-2.0 */
/* The records of a piped perf.data that do not come from the kernel. */
#ifndef FL_PERFDATA_WRITER_H
#define FL_PERFDATA_WRITER_H

#include "base/buf.h"
#include "perfdata/format.h"

/* Of all our events, so that a record's trailer can be read without knowing whose it is. */
#define FL_PT_SAMPLE_TYPE \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* The header, this machine's description, and then the trace's settings. */
void fl_pt_add_preamble(struct fl_buf *out, const struct perf_event_attr *attr,
			const struct fl_perf_pt_info *info);
/* What goes before @size bytes of a CPU's trace. Returns how many zeros must follow them. */
size_t fl_pt_add_trace_header(struct fl_buf *out, u32 index, s32 cpu, u64 offset, size_t size);

/*
 * The names and code of a process that is running already, or with @pid -1 of all, as the kernel
 * would have reported them. @proc is "/proc".
 */
void fl_pt_add_processes(struct fl_buf *out, const char *proc, s32 pid);

struct fl_pt_ids {
	s32 *items;
	size_t count;
	size_t capacity;
};

/* Append the threads of @pid. */
void fl_pt_list_threads(const char *proc, s32 pid, struct fl_pt_ids *tids);

#endif
