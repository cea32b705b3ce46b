/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each thread's operations, phases, waits and calls. A row is only known at its end, and its caller
 * perhaps later still, so rows wait in a sorter until the input is over. walk.h reads them back.
 */
#ifndef FL_ANALYSIS_TIMELINE_TIMELINE_H
#define FL_ANALYSIS_TIMELINE_TIMELINE_H

#include "analysis/timeline/details.h"
#include "analysis/timeline/row.h"
#include "analysis/timeline/threads.h"
#include "model/filter.h"

struct fl_timeline_options {
	/* Rows get all their arguments, and moments are kept. Otherwise a row has one phrase. */
	bool for_export;
	bool keep_thunks;
	const struct fl_filter *filter; /* the one that the model will apply, or NULL */
};

struct fl_timeline {
	struct fl_sink sink;
	struct fl_timeline_options options;
	/* Set it before each pass. The events of a merged input name only the part that they are
	 * from. */
	struct fl_recording *input;
	struct fl_timeline_threads threads;
	u64 row_count; /* without sections and moments */
	u64 wake_count;

	struct fl_details details;
	struct fl_row_codec codec;
	struct fl_buf record;
	struct fl_spill spill;
	struct fl_lane by_time; /* the moments of all threads, and for a walk by time their rows */
};

/* Run the model on @timeline->sink, finish, and then walk. The readers must outlive it. */
void fl_timeline_init(struct fl_timeline *timeline, const struct fl_timeline_options *options);
enum fl_status fl_timeline_finish(struct fl_timeline *timeline, struct fl_error *err);
void fl_timeline_deinit(struct fl_timeline *timeline);

/* Add a row to @timeline->by_time. Rows that start together sort by @rank. */
void fl_timeline_add_by_time(struct fl_timeline *timeline, const struct fl_timeline_thread *thread,
			     const struct fl_row *row, u64 rank);

#endif
