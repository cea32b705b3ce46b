// SPDX-License-Identifier: GPL-2.0
#include "perfdata/space.h"

/* A PT trace's clock lags the sideband's, so code can seem to run just before it was mapped. */
#define LATER_SPACES 4

/* Narrows [*low, *high) to what the mappings that are passed over leave visible. */
static const struct fl_perf_mapping *search(const struct fl_perf_space *space, u64 address,
					    u64 *low, u64 *high)
{
	size_t count = space->mappings.count;

	for (; space; count = space->inherited, space = space->parent) {
		while (count--) {
			const struct fl_perf_mapping *mapping = &space->mappings.items[count];

			if (fl_perf_mapping_has(mapping, address))
				return mapping;
			if (mapping->end <= address)
				*low = FL_MAX(*low, mapping->end);
			else
				*high = FL_MIN(*high, mapping->start);
		}
	}
	return NULL;
}

bool fl_perf_space_find(const struct fl_perf_space *space, u64 address,
			struct fl_perf_mapping *found)
{
	u64 low = 0, high = UINT64_MAX;

	for (int later = 0; space && later <= LATER_SPACES; later++, space = space->next) {
		const struct fl_perf_mapping *mapping = search(space, address, &low, &high);

		if (mapping) {
			*found = *mapping;
			fl_perf_mapping_clip(found, low, high);
			return true;
		}
	}
	return false;
}

enum fl_perf_fit fl_perf_space_fit(const struct fl_perf_space *space,
				   const struct fl_perf_mapping *mapping)
{
	u64 low = 0, high = UINT64_MAX;
	const struct fl_perf_mapping *old = search(space, mapping->start, &low, &high);

	if (high < mapping->end)
		return FL_PERF_FIT_REPLACES;
	if (!old)
		return FL_PERF_FIT_FREE;
	if (old->file == mapping->file && old->end >= mapping->end &&
	    fl_perf_mapping_offset(old, mapping->start) == mapping->offset)
		return FL_PERF_FIT_REPEATS;
	return FL_PERF_FIT_REPLACES;
}
