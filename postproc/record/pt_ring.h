/* SPDX-License-Identifier: GPL-2.0 */
/* A perf event's shared memory: a ring of records and, for PT, a ring of trace. */
#ifndef FL_RECORD_PT_RING_H
#define FL_RECORD_PT_RING_H

#include "base/buf.h"
#include "base/error.h"
#include "perfdata/format.h"

/* All zeros is unmapped. Sizes are powers of two. */
struct fl_pt_ring {
	struct perf_event_mmap_page *control;
	const u8 *records;
	size_t records_size;
	const u8 *trace;
	size_t trace_size;
};

/* Bytes of a ring, in two parts if they wrap. */
struct fl_pt_span {
	const u8 *part[2];
	size_t size[2];
	u64 offset; /* in all that the ring has held */
};

/* @trace_size is 0 for no trace. With @overwrite the trace never fills, and loses its oldest. */
enum fl_status fl_pt_ring_map(struct fl_pt_ring *ring, int fd, size_t records_size,
			      size_t trace_size, bool overwrite, struct fl_error *err);
void fl_pt_ring_unmap(struct fl_pt_ring *ring);

/* Move the new records, which are always whole, to @out. */
void fl_pt_ring_take_records(struct fl_pt_ring *ring, struct fl_buf *out);

/* The new trace. It stays put until it is handed back to the kernel. */
struct fl_pt_span fl_pt_ring_new_trace(const struct fl_pt_ring *ring);
void fl_pt_ring_release_trace(struct fl_pt_ring *ring, const struct fl_pt_span *span);
/* All that an overwriting ring holds, oldest first. The event must be stopped. */
struct fl_pt_span fl_pt_ring_snapshot(const struct fl_pt_ring *ring);

/* Set @info's conversion from the TSC to the records' time. False if the kernel has none. */
bool fl_pt_ring_clock(const struct fl_pt_ring *ring, struct fl_perf_pt_info *info);

#endif
