// SPDX-License-Identifier: GPL-2.0
#include "base/heap.h"

void fl_heap_push(struct fl_heap *heap, u64 key, u64 tiebreak, void *value)
{
	const struct fl_heap_entry entry = { key, tiebreak, value };
	size_t i = heap->entries.count;

	fl_vec_push(&heap->entries);
	for (; i && fl_heap_precedes(&entry, &heap->entries.items[(i - 1) / 2]); i = (i - 1) / 2)
		heap->entries.items[i] = heap->entries.items[(i - 1) / 2];
	heap->entries.items[i] = entry;
}

void *fl_heap_pop(struct fl_heap *heap)
{
	void *value = heap->entries.items[0].value;

	heap->entries.items[0] = heap->entries.items[--heap->entries.count];
	if (heap->entries.count)
		fl_heap_settle(heap);
	return value;
}

void fl_heap_deinit(struct fl_heap *heap)
{
	fl_vec_deinit(&heap->entries);
}
