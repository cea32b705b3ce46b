/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Measures how well a dump's clock and a PT trace's agree. Both see each page fault: the trace
 * when the processor takes the exception, and the module a moment later, at the same instruction.
 */
#ifndef FL_INPUT_CLOCK_CHECK_H
#define FL_INPUT_CLOCK_CHECK_H

#include "base/arena.h"
#include "base/map.h"
#include "event/reader.h"

struct fl_counter_list {
	struct fl_counter *items;
	size_t count;
	size_t capacity;
};

/* The caller sets @demand. Other fields start as zero. */
struct fl_clock_check {
	const struct fl_demand *demand;
	struct fl_map exceptions; /* the time of the latest, by tid and instruction */
	struct fl_map traced_since; /* by tid */
	struct fl_arena times;
	const struct fl_task *last_task;
	u64 last_branch_ns;
	u64 faults; /* that the trace should show */
	u64 matched;
	FL_VEC(s64) leads; /* from the exception to the fault's start, for the first MAX_LEADS */
};

void fl_clock_check_note(struct fl_clock_check *check, const struct fl_event *event,
			 bool trace_ended);

/* Give it both inputs' events, in time order. */
static inline void fl_clock_check_feed(struct fl_clock_check *check, const struct fl_event *event,
				       bool trace_ended)
{
	if (event->type == FL_EVENT_BRANCH) {
		check->last_branch_ns = event->time_ns;
		if (likely(event->branch.kind <= FL_BRANCH_JUMP && event->task == check->last_task))
			return;
	}
	fl_clock_check_note(check, event, trace_ended);
}

/* Print the result, and add it to @recording's clock_note and to @counters. */
void fl_clock_check_report(struct fl_clock_check *check, struct fl_recording *recording,
			   struct fl_counter_list *counters);
void fl_clock_check_deinit(struct fl_clock_check *check);

#endif
