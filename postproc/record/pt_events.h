/* SPDX-License-Identifier: GPL-2.0 */
/* The perf events behind `record --pt`: each CPU's trace, and the sideband that explains it. */
#ifndef FL_RECORD_PT_EVENTS_H
#define FL_RECORD_PT_EVENTS_H

#include "record/pt_pmu.h"
#include "record/pt_ring.h"

struct fl_pt_cpu {
	s32 number;
	int sideband_fd;
	struct fl_pt_ring sideband;
	FL_VEC(int) trace_fds; /* one a traced thread; the first owns the ring */
	struct fl_pt_ring trace;
};

/* For one CPU: its ring of trace, and each of its two rings of records. */
struct fl_pt_ring_sizes {
	size_t trace;
	size_t records;
};

/* All zeros is closed. */
struct fl_pt_events {
	FL_VEC(struct fl_pt_cpu) cpus; /* those that were online */
	struct fl_pt_ring_sizes sizes;
	struct perf_event_attr attr; /* of the trace */
};

/* The largest that keep the rings of @cpus CPUs within 512 MiB. */
struct fl_pt_ring_sizes fl_pt_ring_sizes(size_t cpus, bool overwrite);

/*
 * Following a process takes an event for each of its threads on each CPU, and a call for each event
 * whenever a ring is emptied. Are there so many that tracing whole CPUs is the lesser evil?
 */
bool fl_pt_too_many_events(size_t threads, size_t cpus);

/*
 * The sideband is of the whole machine, and starts at once. The trace is off. It is of @pid's
 * threads and all that they start, with @events->attr.inherit set. It is of everything if @pid is
 * -1 or has too many threads. Close @events whatever this returns.
 */
enum fl_status fl_pt_events_open(struct fl_pt_events *events, const struct fl_pt_pmu *pmu, s32 pid,
				 bool overwrite, struct fl_error *err);
void fl_pt_events_close(struct fl_pt_events *events);

void fl_pt_cpu_trace(const struct fl_pt_cpu *cpu, bool on);

#endif
