/* SPDX-License-Identifier: GPL-2.0 */
/* Which parts of one file faulted, and when. Rows widen as higher offsets turn up. */
#ifndef FL_ANALYSIS_OVERVIEW_OFFSET_MAP_H
#define FL_ANALYSIS_OVERVIEW_OFFSET_MAP_H

#include "analysis/overview/slots.h"
#include "base/alloc.h"
#include "event/event.h"

#define FL_OFFSET_ROWS 64

struct fl_offset_cell {
	u64 faults;
	u64 reads; /* those of them that were file-io */
};

struct fl_offset_map {
	u32 row_shift; /* a row is 2^this bytes */
	u32 rows; /* up to the last one in use */
	u64 file_size; /* 0 if unknown */
	struct fl_offset_cell cells[FL_MAX_SLOTS][FL_OFFSET_ROWS];
};

/* Release it with free(). */
struct fl_offset_map *fl_offset_map_create(void) FL_ALLOCATOR;
/* @fault must have a file and an offset. */
void fl_offset_map_add(struct fl_offset_map *map, u32 slot, const struct fl_op_event *fault);

#endif
