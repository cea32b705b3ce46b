/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads any segment's packets into items with libipt's query decoder, which knows each processor
 * mode, transactions and the errata. Such a segment can be huge, so it is read a batch at a time.
 */
#ifndef FL_PT_QUERIES_H
#define FL_PT_QUERIES_H

#include "base/buf.h"
#include "pt/items.h"

/* All zeros is idle. */
struct fl_pt_queries {
	struct pt_query_decoder *decoder; /* NULL once the last item has been added */
	int status;
	struct fl_buf bytes; /* the segment, with the packets that libipt should not see blanked */
	struct fl_pt_survey survey;
	size_t overflows; /* that libipt has reported */
	u64 tsc;
	bool in_guest;
};

/* @tsc is the time at the segment's start. */
void fl_pt_queries_begin(struct fl_pt_queries *queries, const struct fl_pt_segment *segment,
			 const struct pt_config *config, u64 tsc);
/* Append items until there are about @limit. Returns whether the last one is among them. */
bool fl_pt_queries_read(struct fl_pt_queries *queries, struct fl_pt_items *items, size_t limit);
void fl_pt_queries_deinit(struct fl_pt_queries *queries);

#endif
