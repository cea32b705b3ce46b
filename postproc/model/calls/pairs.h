/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Pairs the entries and exits that `record --calls` saw on one thread. An exit carries both times,
 * so a call whose entry was lost is still exact. One whose exit was lost has no duration, and is
 * left out. Either shows only afterwards, so calls are held until their fault or exec is over.
 */
#ifndef FL_MODEL_CALLS_PAIRS_H
#define FL_MODEL_CALLS_PAIRS_H

#include "model/calls/track.h"

struct fl_call_pair {
	const struct fl_function *function;
	u64 start_ns;
	u64 end_ns; /* FL_UNKNOWN until the exit */
	u32 order; /* of arrival */
	bool open;
};

/* All zeros is empty. */
struct fl_call_pairs {
	FL_VEC(struct fl_call_pair) calls;
	FL_VEC(u32) running; /* indexes of the calls that await an exit, outermost first */
	bool unsorted;
	u64 over_ns; /* when the fault or exec that these calls belong to ended; 0 until then */
};

/* Takes FL_EVENT_CALL_ENTER and _EXIT, and FL_EVENT_FAULT and _EXEC as boundaries. */
void fl_call_pairs_feed(struct fl_call_pairs *pairs, struct fl_call_track *track,
			const struct fl_event *event, u64 time_ns);
/* Plays what is held. Calls of a fault or exec that has not ended last until @time_ns. */
void fl_call_pairs_deinit(struct fl_call_pairs *pairs, struct fl_call_track *track, u64 time_ns);

#endif
