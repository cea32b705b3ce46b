/* SPDX-License-Identifier: GPL-2.0 */
/* A segment's packets, boiled down to what steers the flow, each with its time. */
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
	FL_PT_ITEM_MODE, /* the code at its value, or what runs next, is in the mode in @bits */
	FL_PT_ITEM_TRANSACTION, /* @bits says what happens at its value, or at once if that is 0 */
	FL_PT_ITEM_GUEST, /* a virtual machine runs until the next target */
	/* Nothing follows these three. */
	FL_PT_ITEM_BAD, /* its value is the offset of what is no packet */
	FL_PT_ITEM_NONSENSE, /* packets in an order that no processor makes */
	FL_PT_ITEM_END,
};

enum fl_pt_transaction { FL_PT_TX_BEGINS, FL_PT_TX_ENDS, FL_PT_TX_ABORTS };

#define FL_PT_MAX_ITEM_BITS 63

struct fl_pt_item {
	u64 value;
	u64 tsc;
	u8 type;
	u8 bits;
};

struct fl_pt_items {
	struct fl_pt_item *items;
	size_t count;
	size_t capacity;
};

/*
 * Read an ordinary segment: 64-bit code of the host, with only branch, timing and overflow packets.
 * Returns false for any other, which is for pt/queries.h. @tsc is the time at its start.
 */
bool fl_pt_read_items(const struct fl_pt_segment *segment, const struct pt_config *config, u64 tsc,
		      struct fl_pt_items *items);

#endif
