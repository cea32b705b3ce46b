// SPDX-License-Identifier: GPL-2.0
#include "analysis/pages/extents.h"

#define FEWEST_TO_SORT 64

static int compare_starts(const void *left, const void *right)
{
	const struct fl_extent *a = left, *b = right;

	return FL_COMPARE(a->start, b->start);
}

void fl_extents_sort(struct fl_extents *set)
{
	struct fl_extent *last = NULL;

	if (set->sorted == set->list.count)
		return;
	fl_vec_sort(&set->list, compare_starts);
	set->sorted = 0;
	fl_vec_for_each(extent, &set->list) {
		if (last && extent->start <= last->end) {
			last->end = FL_MAX(last->end, extent->end);
			last->first_ns = FL_MIN(last->first_ns, extent->first_ns);
		} else {
			last = &set->list.items[set->sorted++];
			*last = *extent;
		}
	}
	set->list.count = set->sorted;
}

void fl_extents_add(struct fl_extents *set, struct fl_extent extent)
{
	if (extent.start >= extent.end)
		return;
	*fl_vec_push(&set->list) = extent;
	/* Joining whenever the list has doubled keeps it in proportion to the distinct ranges. */
	if (set->list.count >= 2 * set->sorted + FEWEST_TO_SORT)
		fl_extents_sort(set);
}

void fl_extents_deinit(struct fl_extents *set)
{
	fl_vec_deinit(&set->list);
	set->sorted = 0;
}

void fl_extents_unite(struct fl_extents *set, const struct fl_extents *other)
{
	fl_vec_for_each(extent, &other->list)
		fl_extents_add(set, *extent);
}

/* The index of the first range that has a byte at or after @start. */
static size_t first_reaching(struct fl_extents *set, u64 start)
{
	size_t low = 0;
	size_t high;

	fl_extents_sort(set);
	for (high = set->list.count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (set->list.items[middle].end <= start)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool starts_before(const struct fl_extents *set, size_t index, u64 end)
{
	return index < set->list.count && set->list.items[index].start < end;
}

static struct fl_extent clipped(struct fl_extent extent, u64 start, u64 end)
{
	extent.start = FL_MAX(extent.start, start);
	extent.end = FL_MIN(extent.end, end);
	return extent;
}

void fl_extents_intersect(struct fl_extents *set, struct fl_extents *other)
{
	struct fl_extents both = {};

	fl_extents_sort(other);
	fl_vec_for_each(limit, &other->list) {
		for (size_t i = first_reaching(set, limit->start);
		     starts_before(set, i, limit->end); i++)
			fl_extents_add(&both,
				       clipped(set->list.items[i], limit->start, limit->end));
	}
	fl_extents_deinit(set);
	*set = both;
}

u64 fl_extents_bytes_within(struct fl_extents *set, u64 start, u64 end)
{
	u64 bytes = 0;

	for (size_t i = first_reaching(set, start); starts_before(set, i, end); i++) {
		struct fl_extent part = clipped(set->list.items[i], start, end);

		bytes += part.end - part.start;
	}
	return bytes;
}

u64 fl_extents_bytes(struct fl_extents *set)
{
	return fl_extents_bytes_within(set, 0, UINT64_MAX);
}

u64 fl_extents_bytes_shared(struct fl_extents *set, struct fl_extents *other)
{
	u64 bytes = 0;

	fl_extents_sort(other);
	fl_vec_for_each(extent, &other->list)
		bytes += fl_extents_bytes_within(set, extent->start, extent->end);
	return bytes;
}
