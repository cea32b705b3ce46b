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

static inline bool fl_heap_precedes(const struct fl_heap_entry *a, const struct fl_heap_entry *b)
{
	return likely(a->key != b->key) ? a->key < b->key : a->tiebreak < b->tiebreak;
}

/* Restore the order after the caller has changed the top entry. */
static inline void fl_heap_settle(struct fl_heap *heap)
{
	struct fl_heap_entry *items = heap->entries.items, *hole = items;
	const struct fl_heap_entry *last = items + heap->entries.count - 1;
	const struct fl_heap_entry sinking = *items;

	for (struct fl_heap_entry *child = items + 1; child <= last;) {
		if (child < last && fl_heap_precedes(child + 1, child))
			child++;
		if (!fl_heap_precedes(child, &sinking))
			break;
		*hole = *child;
		hole = child;
		if (hole - items >= last - hole)
			break;
		child += hole - items + 1;
	}
	*hole = sinking;
}

/* The least key but for the top's; UINT64_MAX if there is no other. */
static inline u64 fl_heap_second_key(const struct fl_heap *heap)
{
	const struct fl_heap_entry *items = heap->entries.items;

	if (heap->entries.count > 2)
		return FL_MIN(items[1].key, items[2].key);
	return heap->entries.count == 2 ? items[1].key : UINT64_MAX;
}

void fl_heap_deinit(struct fl_heap *heap);

#endif
