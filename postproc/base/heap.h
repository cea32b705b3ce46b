/* SPDX-License-Identifier: GPL-2.0 */
/* A binary min-heap, for merging streams by time and for keeping the N largest of something. */
#ifndef FL_BASE_HEAP_H
#define FL_BASE_HEAP_H

#include "base/alloc.h"

struct fl_heap_entry {
	u64 key;
	u64 tiebreak; /* orders equal keys, so that results are repeatable */
	void *value;
};

/* All zeros is empty. The least entry is entries.items[0]. */
struct fl_heap {
	FL_VEC(struct fl_heap_entry) entries;
};

static inline struct fl_heap_entry *fl_heap_top(const struct fl_heap *heap)
{
	return heap->entries.count ? heap->entries.items : NULL;
}

void fl_heap_push(struct fl_heap *heap, u64 key, u64 tiebreak, void *value);
/* Remove the least entry, which must exist, and give its value. */
void *fl_heap_pop(struct fl_heap *heap);
/* Restore the order after the caller has changed the top entry. */
void fl_heap_settle(struct fl_heap *heap);
/* The least key but for the top's; UINT64_MAX if there is no other. */
u64 fl_heap_second_key(const struct fl_heap *heap);
void fl_heap_deinit(struct fl_heap *heap);

#endif
