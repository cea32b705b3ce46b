/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a thread has done inside an operation whose own record is still to come. Parts are
 * matched to that record by containment in time, never by order, so that loss can leave a part
 * without its owner but cannot give it the wrong one.
 */
#ifndef FL_MODEL_PENDING_H
#define FL_MODEL_PENDING_H

#include "base/alloc.h"
#include "model/model.h"

/* Of each sort, for one thread. Past it, an operation is told with fewer parts. */
#define FL_MAX_PENDING 65536

struct fl_held_wait {
	struct fl_wait *wait;
	bool delivered;
};

/* One fault or, at the limit, all that came from then on. */
struct fl_inner_faults {
	u64 start_ns;
	struct fl_fault_total total;
};

/* All zeros is empty. Everything is in the order of its end. */
struct fl_pending {
	FL_VEC(struct fl_held_wait) waits;
	FL_VEC(struct fl_attempt_event) attempts;
	FL_VEC(struct fl_inner_faults) faults; /* inside an operation of another type */
};

static inline bool fl_interval_holds(const struct fl_interval *time, u64 ns)
{
	return time->duration_ns != FL_UNKNOWN && ns >= time->start_ns &&
	       ns - time->start_ns <= time->duration_ns;
}

/* Each gives the index from which on everything began inside @time. */
size_t fl_pending_first_wait(const struct fl_pending *pending, const struct fl_interval *time);
size_t fl_pending_first_attempt(const struct fl_pending *pending, const struct fl_interval *time);

void fl_pending_add_fault(struct fl_pending *pending, const struct fl_interval *time);
/* Those that began inside @time. */
struct fl_fault_total fl_pending_faults(const struct fl_pending *pending,
					const struct fl_interval *time);

/* Move the waits and faults of @from to @to, for a thread that has changed its tid. */
void fl_pending_move(struct fl_pending *to, struct fl_pending *from);
void fl_pending_clear(struct fl_pending *pending);
void fl_pending_deinit(struct fl_pending *pending);

#endif
