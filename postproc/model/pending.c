// SPDX-License-Identifier: GPL-2.0
#include "model/pending.h"

static u64 start_of(const struct fl_held_wait *held)
{
	return held->wait->event->time.start_ns;
}

size_t fl_pending_first_wait(const struct fl_pending *pending, const struct fl_interval *time)
{
	size_t first = pending->waits.count;

	while (first && fl_interval_holds(time, start_of(&pending->waits.items[first - 1])))
		first--;
	return first;
}

size_t fl_pending_first_attempt(const struct fl_pending *pending, const struct fl_interval *time)
{
	size_t first = pending->attempts.count;

	while (first && fl_interval_holds(time, pending->attempts.items[first - 1].start_ns))
		first--;
	return first;
}

void fl_pending_add_fault(struct fl_pending *pending, const struct fl_interval *time)
{
	if (pending->faults.count < FL_MAX_PENDING)
		fl_vec_push(&pending->faults)->start_ns = time->start_ns;
	fl_fault_total_add(&pending->faults.items[pending->faults.count - 1].total,
			   time->duration_ns);
}

struct fl_fault_total fl_pending_faults(const struct fl_pending *pending,
					const struct fl_interval *time)
{
	struct fl_fault_total total = {};

	fl_vec_for_each(fault, &pending->faults)
		if (fl_interval_holds(time, fault->start_ns))
			fl_fault_total_merge(&total, &fault->total);
	return total;
}

static int compare_waits(const void *a, const void *b)
{
	return FL_COMPARE(start_of(a), start_of(b));
}

void fl_pending_move(struct fl_pending *to, struct fl_pending *from)
{
	fl_vec_for_each(held, &from->waits)
		*fl_vec_push(&to->waits) = *held;
	fl_vec_sort(&to->waits, compare_waits);
	fl_vec_for_each(fault, &from->faults)
		*fl_vec_push(&to->faults) = *fault;
	from->waits.count = 0;
	from->faults.count = 0;
}

void fl_pending_clear(struct fl_pending *pending)
{
	fl_vec_for_each(held, &pending->waits)
		free(held->wait);
	pending->waits.count = 0;
	pending->attempts.count = 0;
	pending->faults.count = 0;
}

void fl_pending_deinit(struct fl_pending *pending)
{
	fl_pending_clear(pending);
	fl_vec_deinit(&pending->waits);
	fl_vec_deinit(&pending->attempts);
	fl_vec_deinit(&pending->faults);
}
