/* SPDX-License-Identifier: GPL-2.0 */
/* The N slowest faults, or execs. Of two that took equally long, the first seen ranks higher. */
#ifndef FL_ANALYSIS_LATENCY_SLOWEST_H
#define FL_ANALYSIS_LATENCY_SLOWEST_H

#include "base/heap.h"
#include "model/copy.h"

/* Set @limit, and zero the rest. One list holds faults or execs, not both. */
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

/* These keep a copy. What has no known duration is left out. */
static inline void fl_slowest_add_fault(struct fl_slowest *slowest,
					const struct fl_operation *fault)
{
	if (unlikely(fl_slowest_wants(slowest, fault->event->time.duration_ns)))
		fl_slowest_admit(slowest, fault->event->time.duration_ns, fl_operation_copy(fault));
}

static inline void fl_slowest_add_exec(struct fl_slowest *slowest, const struct fl_operation *exec)
{
	if (fl_slowest_wants(slowest, exec->event->time.duration_ns))
		fl_slowest_admit(slowest, exec->event->time.duration_ns, fl_operation_copy(exec));
}

/* Put the slowest first. Nothing can be added afterwards. */
void fl_slowest_finish(struct fl_slowest *slowest);
void fl_slowest_deinit(struct fl_slowest *slowest);

static inline size_t fl_slowest_count(const struct fl_slowest *slowest)
{
	return slowest->heap.entries.count;
}

/* A const struct fl_operation or fl_exec. @index counts from 0. */
static inline const void *fl_slowest_at(const struct fl_slowest *slowest, size_t index)
{
	return slowest->heap.entries.items[index].value;
}

#endif
