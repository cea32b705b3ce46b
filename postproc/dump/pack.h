/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A reversible rearrangement of ring pages that compresses several times better than they do.
 *
 * Take away its times, and say its addresses and pids in terms of recent ones, and nearly every
 * record is the same as an earlier one. What is left is called its shape. Each shape is stored
 * once, so a program's second run is a repeat of a few numbers, and the times are most of the rest.
 */
#ifndef FL_DUMP_PACK_H
#define FL_DUMP_PACK_H

#include "base/buf.h"
#include "base/cursor.h"

/* docs/dump-format.md describes them. */
enum fl_pack_column {
	FL_PACK_PAGES,
	FL_PACK_SEQUENCE,
	FL_PACK_SHAPES,
	FL_PACK_INDEXES,
	FL_PACK_STRANGERS,
	FL_PACK_SCALES,
	FL_PACK_BITS,
	FL_PACK_COUNT
};

/* The packed form is @index and then each column. All zeros is empty. */
struct fl_packed {
	struct fl_buf index;
	struct fl_buf columns[FL_PACK_COUNT];
	u64 longest; /* the most ticks that any of its records lasted */
};

/* Replace @packed's contents. False if @pages are not well formed, or too many for a chunk. */
bool fl_pack(struct fl_packed *packed, const void *pages, size_t size);
/* Replace @joined's contents with the packed form. */
void fl_packed_join(const struct fl_packed *packed, struct fl_buf *joined);
void fl_packed_deinit(struct fl_packed *packed);

/* Replace @pages's contents. False if @packed is not well formed. */
bool fl_unpack(struct fl_cursor *packed, struct fl_buf *pages);
/* The same for an FL_CHUNK_PACKED_PAGES. */
bool fl_unpack_v1(struct fl_cursor *packed, struct fl_buf *pages);

#endif
