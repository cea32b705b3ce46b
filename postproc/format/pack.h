/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A reversible rearrangement of ring pages that compresses several times better than they do:
 * like fields go together, and times and addresses become small differences.
 */
#ifndef FL_FORMAT_PACK_H
#define FL_FORMAT_PACK_H

#include "base/buf.h"
#include "base/cursor.h"

enum fl_column {
	FL_COLUMN_PAGES,
	FL_COLUMN_TAGS,
	FL_COLUMN_DURATIONS_LOW,
	FL_COLUMN_DURATIONS_HIGH,
	FL_COLUMN_GAPS_LOW,
	FL_COLUMN_GAPS_HIGH,
	FL_COLUMN_SITES,
	FL_COLUMN_TIMES,
	FL_COLUMN_BASES,
	FL_COLUMN_MAPPINGS,
	FL_COLUMN_FAULTS,
	FL_COLUMN_STACKS,
	FL_COLUMN_OTHERS,
	FL_COLUMN_COUNT
};

/* The packed form is @index and then each column. All zeros is empty. */
struct fl_packed {
	struct fl_buf index;
	struct fl_buf columns[FL_COLUMN_COUNT];
};

/* Replace @packed's contents. False if @pages are not well formed. */
bool fl_pack(struct fl_packed *packed, const void *pages, size_t size);
void fl_packed_deinit(struct fl_packed *packed);

/* Replace @pages's contents. False if @packed is not well formed. */
bool fl_unpack(struct fl_cursor *packed, struct fl_buf *pages);

#endif
