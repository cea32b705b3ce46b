/* SPDX-License-Identifier: GPL-2.0 */
/* Which parts of one file faulted or were read, and when. Rows widen as higher offsets turn up. */
#ifndef FL_ANALYSIS_OVERVIEW_OFFSET_MAP_H
#define FL_ANALYSIS_OVERVIEW_OFFSET_MAP_H

#include "analysis/overview/slots.h"
#include "base/alloc.h"
#include "event/event.h"

#define FL_OFFSET_ROWS 64

struct fl_offset_cell {
	u32 faults;
	u32 misses; /* those of them that were file-io */
	u64 read_bytes;
};

/* All zeros is empty. */
struct fl_offset_map {
	u32 doublings; /* of the rows, which start as a page each */
	u32 rows; /* up to the last one in use */
	u64 file_size; /* 0 if unknown */
	struct fl_offset_cell *columns[FL_MAX_SLOTS]; /* of FL_OFFSET_ROWS cells; NULL if unused */
};

static inline u64 fl_offset_row_bytes(const struct fl_offset_map *map)
{
	return 4096ULL << map->doublings;
}

/* @fault must have a file and an offset, and @fill a file. */
void fl_offset_map_add_fault(struct fl_offset_map *map, u32 slot,
			     const struct fl_fault_detail *fault);
void fl_offset_map_add_fill(struct fl_offset_map *map, u32 slot, const struct fl_fill_event *fill);
/* How many cells have anything in them. */
size_t fl_offset_map_cells(const struct fl_offset_map *map);
void fl_offset_map_deinit(struct fl_offset_map *map);

#endif
