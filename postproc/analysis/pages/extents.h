/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of a file's bytes, kept as ranges, so that a huge range costs no more than a small one. */
#ifndef FL_ANALYSIS_PAGES_EXTENTS_H
#define FL_ANALYSIS_PAGES_EXTENTS_H

#include "base/alloc.h"

struct fl_extent {
	u64 start;
	u64 end; /* the first byte past it */
	u64 first_ns; /* the earliest time at which any part of it was added */
};

/*
 * All zeros is empty. Adding leaves the list in any order. Every other function first sorts it and
 * joins the ranges that meet, and so changes even a set that it only reads.
 */
struct fl_extents {
	FL_VEC(struct fl_extent) list;
	size_t sorted; /* how many there were when they were last sorted and joined */
};

void fl_extents_add(struct fl_extents *set, struct fl_extent extent);
void fl_extents_sort(struct fl_extents *set);
void fl_extents_deinit(struct fl_extents *set);

void fl_extents_unite(struct fl_extents *set, const struct fl_extents *other);
/* Keep only what @other has too. */
void fl_extents_intersect(struct fl_extents *set, struct fl_extents *other);

u64 fl_extents_bytes(struct fl_extents *set);
/* How many of the bytes from @start up to, but not including, @end are in @set. */
u64 fl_extents_bytes_within(struct fl_extents *set, u64 start, u64 end);
u64 fl_extents_bytes_shared(struct fl_extents *set, struct fl_extents *other);

#endif
