/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The model hands things on as they complete, and people read lists by start. This holds back a
 * fixed number of operations or waits, so only one that outlasts that many comes out late.
 */
#ifndef FL_ANALYSIS_LATENCY_REORDER_H
#define FL_ANALYSIS_LATENCY_REORDER_H

#include "model/model.h"

#define FL_REORDER_WINDOW 16384

struct fl_held {
	u64 start_ns;
	void *copy;
};

struct fl_reorder {
	struct fl_sink sink;
	struct fl_sink *to;
	const struct fl_recording *recording; /* of what is held */
	struct fl_held *held; /* sorted, from @first up to @end */
	size_t first;
	size_t end;
};

/* @to has one callback: settled or wait. */
void fl_reorder_init(struct fl_reorder *reorder, struct fl_sink *to);
/* Hand on what is still held, and free the rest. */
void fl_reorder_finish(struct fl_reorder *reorder);

#endif
