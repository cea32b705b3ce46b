// SPDX-License-Identifier: GPL-2.0
#include "base/heap.h"

static bool precedes(const struct fl_heap_entry *a, const struct fl_heap_entry *b)
{
	return a->key != b->key ? a->key < b->key : a->tiebreak < b->tiebreak;
}

void fl_heap_push(struct fl_heap *heap, u64 key, u64 tiebreak, void *value)
{
	const struct fl_heap_entry entry = { key, tiebreak, value };
	size_t i = heap->entries.count;

	fl_vec_push(&heap->entries);
	for (; i && precedes(&entry, &heap->entries.items[(i - 1) / 2]); i = (i - 1) / 2)
		heap->entries.items[i] = heap->entries.items[(i - 1) / 2];
	heap->entries.items[i] = entry;
}

void fl_heap_settle(struct fl_heap *heap)
{
	struct fl_heap_entry *items = heap->entries.items;
	size_t i = 0;

	for (size_t child = 1; child < heap->entries.count; i = child, child = 2 * i + 1) {
		struct fl_heap_entry sinking;

		if (child + 1 < heap->entries.count && precedes(&items[child + 1], &items[child]))
			child++;
		if (!precedes(&items[child], &items[i]))
			break;
		sinking = items[i];
		items[i] = items[child];
		items[child] = sinking;
	}
}

u64 fl_heap_second_key(const struct fl_heap *heap)
{
	u64 key = UINT64_MAX;

	for (size_t child = 1; child < FL_MIN(heap->entries.count, 3); child++)
		key = FL_MIN(key, heap->entries.items[child].key);
	return key;
}

void *fl_heap_pop(struct fl_heap *heap)
{
	void *value = heap->entries.items[0].value;

	heap->entries.items[0] = heap->entries.items[--heap->entries.count];
	fl_heap_settle(heap);
	return value;
}

void fl_heap_deinit(struct fl_heap *heap)
{
	fl_vec_deinit(&heap->entries);
}
