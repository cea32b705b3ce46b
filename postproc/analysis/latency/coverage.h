/* SPDX-License-Identifier: GPL-2.0 */
/* How a set of recordings was made and what they missed, taken together. */
#ifndef FL_ANALYSIS_LATENCY_COVERAGE_H
#define FL_ANALYSIS_LATENCY_COVERAGE_H

#include "base/alloc.h"
#include "event/reader.h"

/* All zeros is empty. The fields are the sums of the recordings' fields of the same names. */
struct fl_coverage {
	FL_VEC(const struct fl_recording *) recordings;
	const char *host; /* these three are NULL where the recordings differ */
	const char *hook;
	const char *clock;
	u64 duration_ns; /* FL_UNKNOWN if any is */
	u64 lost_events;
	u64 overwritten_events;
	u64 untraced_tasks;
	u64 unnamed_files;
	u64 damage;
};

/* @recording has been read to its end. */
void fl_coverage_add(struct fl_coverage *coverage, const struct fl_recording *recording);
void fl_coverage_deinit(struct fl_coverage *coverage);

#endif
