// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/slowest.h"

void fl_slowest_admit(struct fl_slowest *slowest, u64 duration_ns, void *copy)
{
	if (fl_slowest_count(slowest) == slowest->limit)
		free(fl_heap_pop(&slowest->heap));
	fl_heap_push(&slowest->heap, duration_ns, ~slowest->admitted++, copy);
	if (fl_slowest_count(slowest) == slowest->limit)
		slowest->least_ns = fl_heap_top(&slowest->heap)->key + 1;
}

static int compare_entries(const void *a, const void *b)
{
	const struct fl_heap_entry *x = a, *y = b;

	return FL_COMPARE(x->key, y->key) ?: FL_COMPARE(x->tiebreak, y->tiebreak);
}

/* An array in rising order is still a heap. */
void fl_slowest_sort(struct fl_slowest *slowest)
{
	fl_vec_sort(&slowest->heap.entries, compare_entries);
}

void fl_slowest_deinit(struct fl_slowest *slowest)
{
	fl_vec_for_each(entry, &slowest->heap.entries)
		free(entry->value);
	fl_heap_deinit(&slowest->heap);
}
