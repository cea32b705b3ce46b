/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sorts more records than fit in memory. Each record joins a lane, and each lane is read back by
 * itself, in order. Past a few megabytes, sorted runs go to a nameless file in $TMPDIR.
 */
#ifndef FL_ANALYSIS_TIMELINE_SPILL_H
#define FL_ANALYSIS_TIMELINE_SPILL_H

#include "base/arena.h"
#include "base/buf.h"
#include "base/cursor.h"

/*
 * A range sorts before the ranges inside it: by rising @from, then falling @to, then rising @rank.
 * Records with equal keys stay in the order in which they were added.
 */
struct fl_spill_key {
	u64 from;
	u64 to;
	u64 rank;
};

/* All zeros is empty. It must not move while it has records, which belong to the spill. */
struct fl_lane {
	struct fl_spill_run *latest_run;
	u64 count;
	u32 run_count;
	bool waiting; /* some of its records are not in a run yet */
};

/* All zeros is empty. */
struct fl_spill {
	FL_VEC(struct fl_spill_entry) unsorted;
	struct fl_buf payloads; /* of @unsorted */

	/* Sorted runs: the first @file_size bytes are in the file, and the rest in @tail. */
	int fd; /* valid once @file_size is not 0 */
	u64 file_size;
	struct fl_buf tail;
	struct fl_arena runs;

	enum fl_status status; /* of the first failure, after which records are dropped */
	struct fl_error err;
};

void fl_spill_add(struct fl_spill *spill, struct fl_lane *lane, const struct fl_spill_key *key,
		  const void *payload, size_t size);
/* Whether every write and read so far has worked. */
enum fl_status fl_spill_check(const struct fl_spill *spill, struct fl_error *err);
void fl_spill_deinit(struct fl_spill *spill);

/* Records may be added to other lanes while one is being read. */
struct fl_lane_reader {
	struct fl_spill_key key;
	struct fl_cursor payload; /* good until the next call */

	struct fl_spill *spill;
	FL_VEC(struct fl_run_reader) runs;
	size_t *order; /* a heap of the indexes of unfinished runs */
	size_t unfinished;
	bool started;
};

void fl_lane_reader_init(struct fl_lane_reader *reader, struct fl_spill *spill,
			 const struct fl_lane *lane);
/* False at the lane's end, and after a failure. */
bool fl_lane_next(struct fl_lane_reader *reader);
void fl_lane_reader_deinit(struct fl_lane_reader *reader);

#endif
