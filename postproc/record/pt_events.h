/* SPDX-License-Identifier: GPL-2.0 */
/* The perf events behind `record --pt`: on each CPU, the trace and the sideband that explains it.
 */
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

/* All zeros is closed. */
struct fl_pt_events {
	FL_VEC(struct fl_pt_cpu) cpus; /* those that were online */
	struct perf_event_attr attr; /* of the trace */
};

/*
 * The sideband is of the whole machine, and starts at once. The trace is of @pid's threads and all
 * that they start, or with -1 of everything, and is off. Close @events whatever this returns.
 */
enum fl_status fl_pt_events_open(struct fl_pt_events *events, const struct fl_pt_pmu *pmu, s32 pid,
				 bool overwrite, struct fl_error *err);
void fl_pt_events_close(struct fl_pt_events *events);

void fl_pt_cpu_trace(const struct fl_pt_cpu *cpu, bool on);

#endif
