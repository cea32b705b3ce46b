/* SPDX-License-Identifier: GPL-2.0 */
/* One PERF_RECORD_SAMPLE, taken apart. The cursors point into the record's bytes. */
#ifndef FL_PERFDATA_SAMPLE_H
#define FL_PERFDATA_SAMPLE_H

#include "event/names.h"
#include "perfdata/attrs.h"
#include "symbols/thread_state.h"

/* Who made a record, when and where. A sample begins with this, and other records end in it. */
struct fl_perf_origin {
	s32 pid; /* FL_NO_ID, like @tid and @cpu, if it was not recorded */
	s32 tid;
	s32 cpu;
	u64 time; /* 0 if it was not recorded */
	u64 address; /* of the data that a sample is about, or 0 */
};

/* A field that was not recorded is 0, or empty. */
struct fl_perf_sample {
	struct fl_perf_event *event;
	u16 misc;
	struct fl_perf_origin origin;
	u64 ip;
	u64 period;
	struct fl_cursor counts; /* see fl_perf_next_count() */
	struct fl_cursor chain; /* addresses, leaf first, among PERF_CONTEXT_* marks */
	struct fl_cursor raw; /* a tracepoint's arguments */
	struct fl_cursor branches; /* struct perf_branch_entry, newest first */
	u64 abi; /* of @registers */
	struct fl_cursor registers; /* user mode's */
	struct fl_cursor stack; /* user mode's, from its stack pointer up */
};

/* Returns false if the record is malformed. */
bool fl_perf_read_sample(const struct fl_perf_attrs *attrs, u16 misc, struct fl_cursor body,
			 struct fl_perf_sample *sample);
/* From the end of the @body of any other record of the kernel's. */
struct fl_perf_origin fl_perf_read_trailer(const struct fl_perf_attrs *attrs,
					   struct fl_cursor body);

/*
 * With `-e '{a,b}:S'`, a sample holds the running count of each event of a group, and stands for a
 * sample of each. Takes the next count from @sample->counts, and returns false at their end.
 */
bool fl_perf_next_count(struct fl_perf_sample *sample, u64 *id, u64 *count);

/* False if @sample has no user registers to unwind from. They must be x86's. */
bool fl_perf_thread_state(const struct fl_perf_sample *sample, struct fl_thread_state *state);

#endif
