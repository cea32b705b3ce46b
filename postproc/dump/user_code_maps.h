/* SPDX-License-Identifier: GPL-2.0 */
/* The module's code maps: each is the executable mappings that a process had for a time. */
#ifndef FL_DUMP_USER_CODE_MAPS_H
#define FL_DUMP_USER_CODE_MAPS_H

#include <faultline/stacks.h>

#include "base/alloc.h"
#include "base/cursor.h"
#include "base/map.h"

struct fl_code_map {
	u64 id;
	FL_VEC(struct fl_code_range) ranges; /* by address */
	bool is_recent; /* it was written or used since the last fl_code_maps_forget() */
};

/* All zeros is empty. */
struct fl_code_maps {
	struct fl_map by_id;
};

/* Add the piece of a map that is in an FL_REC_CODE_MAP. Pieces can repeat, and be in any order. */
void fl_code_maps_add(struct fl_code_maps *maps, struct fl_cursor record);
/* Both give NULL if there is none. @map may be NULL. */
const struct fl_code_map *fl_code_maps_get(struct fl_code_maps *maps, u64 id);
const struct fl_code_range *fl_code_map_find(const struct fl_code_map *map, u64 address);
/* Drop the maps that are not recent. */
void fl_code_maps_forget(struct fl_code_maps *maps);
void fl_code_maps_deinit(struct fl_code_maps *maps);

#endif
