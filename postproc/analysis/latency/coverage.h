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
	u32 lacks; /* enum fl_content: what one of them does not have */
};

/* @recording has been read to its end. */
void fl_coverage_add(struct fl_coverage *coverage, const struct fl_recording *recording);
void fl_coverage_deinit(struct fl_coverage *coverage);

enum fl_gap_effect {
	FL_GAP_BY_DESIGN, /* a flight recorder keeps only the end */
	FL_GAP_IN_NAMES,
	FL_GAP_IN_TOTALS,
	FL_GAP_IN_FILE, /* damage, of which the reader has warned already */
};

/* One way in which a recording is incomplete, with the remedy where there is one. */
struct fl_gap {
	enum fl_gap_effect effect;
	struct fl_error message;
};

struct fl_gaps {
	struct fl_gap items[9];
	size_t count;
};

/* These take a recording that has been read to its end. */
void fl_find_gaps(struct fl_gaps *gaps, const struct fl_recording *recording);
/* Whether its lost_events has all that is missing from it. */
bool fl_recording_counts_its_loss(const struct fl_recording *recording);

#endif
