/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table's rows slot by slot, so that the page can add up any stretch of time. Things count in
 * the slot in which they start.
 */
#ifndef FL_ANALYSIS_OVERVIEW_SERIES_H
#define FL_ANALYSIS_OVERVIEW_SERIES_H

#include "analysis/latency/histogram.h"
#include "analysis/overview/slots.h"
#include "base/alloc.h"
#include "event/operation.h"

/* Latency bin N starts at 2^(N / FL_BINS_PER_OCTAVE) ns. */
#define FL_BINS_PER_OCTAVE 8

struct fl_slot_tally {
	u64 count;
	u64 total_ns;
	u64 blocked_ns;
	u64 max_ns;
};

/* The bins from the lowest that is in use to the highest. */
struct fl_slot_bins {
	u32 first;
	u32 count;
	u64 *counts;
};

struct fl_series {
	struct fl_slot_tally slots[FL_MAX_SLOTS];
	u64 total_ns;
	/* Only with fl_series_add_latency(). */
	struct fl_slot_bins *bins; /* by slot */
	struct fl_histogram latency;
};

/* All zeros is empty. */
struct fl_series_list {
	FL_VEC(struct fl_series *) rows; /* NULL for a row that has nothing */
	struct fl_series *folded; /* see fl_series_list_fold(); or NULL */
};

struct fl_series *fl_series_of_row(struct fl_series_list *list, u32 row);
void fl_series_add(struct fl_series *series, u32 slot, const struct fl_interval *time);
void fl_series_add_latency(struct fl_series *series, u32 slot, u64 duration_ns);

/*
 * Keep the @most rows with the most time, and add up the rest in @list->folded. So too any row from
 * @named on, which is itself of several groups. The list must have no latencies.
 */
void fl_series_list_fold(struct fl_series_list *list, u32 named, u32 most);
/* How many numbers it takes to write it down. */
size_t fl_series_list_size(const struct fl_series_list *list);
void fl_series_list_deinit(struct fl_series_list *list);

#endif
