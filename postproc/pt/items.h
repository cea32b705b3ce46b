/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An ordinary segment's packets, boiled down to what steers the flow, each with its time.
 * Ordinary is 64-bit host code with no transactions, power events or errata in it.
 */
#ifndef FL_PT_ITEMS_H
#define FL_PT_ITEMS_H

#include "pt/segment.h"

enum fl_pt_item_type {
	FL_PT_ITEM_BITS, /* conditional jumps and compressed returns; the oldest is the highest */
	FL_PT_ITEM_TARGET,
	FL_PT_ITEM_SOURCE, /* of an interrupt: a target or a stop follows */
	FL_PT_ITEM_START,
	FL_PT_ITEM_STOP, /* its value is 0 if the trace does not say where the code went */
	FL_PT_ITEM_OVERFLOW, /* its value is where tracing goes on, or 0 if it is off */
	FL_PT_ITEM_BAD, /* its value is the offset of what is no packet; nothing follows */
	FL_PT_ITEM_END,
};

struct fl_pt_item {
	u64 value;
	u64 tsc;
	u8 type;
	u8 bits;
};

/* The last item is always FL_PT_ITEM_END, or FL_PT_ITEM_BAD. */
struct fl_pt_items {
	struct fl_pt_item *items;
	size_t count;
	size_t capacity;
};

/* Returns false if the segment is not ordinary. @tsc is the time at its start. */
bool fl_pt_read_items(const struct fl_pt_segment *segment, const struct pt_config *config, u64 tsc,
		      struct fl_pt_items *items);

#endif
