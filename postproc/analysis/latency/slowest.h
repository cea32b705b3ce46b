/* SPDX-License-Identifier: GPL-2.0 */
/* The N slowest operations. Of two that took equally long, the first seen ranks higher. */
#ifndef FL_ANALYSIS_LATENCY_SLOWEST_H
#define FL_ANALYSIS_LATENCY_SLOWEST_H

#include "base/heap.h"
#include "model/copy.h"

/* The caller sets @limit. Other fields start as zero. */
struct fl_slowest {
	u64 limit;
	u64 least_ns; /* what it takes to get in */
	u64 admitted;
	struct fl_heap heap;
};

/* Takes over @copy. */
void fl_slowest_admit(struct fl_slowest *slowest, u64 duration_ns, void *copy);

static inline bool fl_slowest_wants(const struct fl_slowest *slowest, u64 duration_ns)
{
	return duration_ns >= slowest->least_ns && duration_ns != FL_UNKNOWN && slowest->limit;
}

/* It keeps a copy. What has no known duration is left out. */
static inline void fl_slowest_add(struct fl_slowest *slowest, const struct fl_operation *op)
{
	if (unlikely(fl_slowest_wants(slowest, op->event->time.duration_ns)))
		fl_slowest_admit(slowest, op->event->time.duration_ns, fl_operation_copy(op));
}

/* Call this before fl_slowest_at(). More can be added afterwards. */
void fl_slowest_sort(struct fl_slowest *slowest);
void fl_slowest_deinit(struct fl_slowest *slowest);

static inline size_t fl_slowest_count(const struct fl_slowest *slowest)
{
	return slowest->heap.entries.count;
}

/* The slowest is at 0. */
static inline const struct fl_operation *fl_slowest_at(const struct fl_slowest *slowest,
						       size_t index)
{
	return slowest->heap.entries.items[fl_slowest_count(slowest) - 1 - index].value;
}

#endif
