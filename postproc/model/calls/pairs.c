// SPDX-License-Identifier: GPL-2.0
#include "model/calls/pairs.h"

/* Bounds memory when the ends of faults are lost too. */
#define MAX_HELD_CALLS (1 << 20)

static int compare_calls(const void *left, const void *right)
{
	const struct fl_call_pair *a = left, *b = right;

	return FL_COMPARE(a->start_ns, b->start_ns)	?:
		       FL_COMPARE(b->end_ns, a->end_ns) ?:
							  FL_COMPARE(a->order, b->order);
}

/* End the calls being played that are over by @time_ns. */
static void end_calls(struct fl_call_pairs *pairs, struct fl_call_track *track, u64 time_ns)
{
	for (; pairs->running.count; pairs->running.count--) {
		const struct fl_call_pair *call =
			&pairs->calls.items[pairs->running.items[pairs->running.count - 1]];

		if (call->end_ns > time_ns)
			break;
		fl_call_track_end(track, call->end_ns, call->open);
	}
}

static void play(struct fl_call_pairs *pairs, struct fl_call_track *track)
{
	if (pairs->unsorted)
		fl_vec_sort(&pairs->calls, compare_calls);
	pairs->running.count = 0;
	fl_vec_for_each(call, &pairs->calls) {
		if (call->end_ns == FL_UNKNOWN)
			continue;
		end_calls(pairs, track, call->start_ns);
		/* A start that falls in what was played before can only be shown later. */
		fl_call_track_begin(track, call->function, call->start_ns,
				    call->start_ns < track->now_ns);
		*fl_vec_push(&pairs->running) = call - pairs->calls.items;
	}
	end_calls(pairs, track, FL_UNKNOWN);
	pairs->calls.count = 0;
	pairs->unsorted = false;
	pairs->over_ns = 0;
}

static void add_call(struct fl_call_pairs *pairs, const struct fl_call_event *call, u64 end_ns)
{
	u32 order = pairs->calls.count;

	*fl_vec_push(&pairs->calls) = (struct fl_call_pair){ call->function, call->start_ns, end_ns,
							     order, false };
}

static void call_exits(struct fl_call_pairs *pairs, const struct fl_call_event *exit, u64 time_ns)
{
	/* Whatever began after it should have ended first, so those exits are lost. */
	while (pairs->running.count) {
		struct fl_call_pair *call =
			&pairs->calls.items[pairs->running.items[pairs->running.count - 1]];

		if (call->start_ns < exit->start_ns)
			break;
		pairs->running.count--;
		if (call->start_ns == exit->start_ns && call->function == exit->function) {
			call->end_ns = time_ns;
			return;
		}
	}
	add_call(pairs, exit, time_ns);
	pairs->unsorted = true;
}

void fl_call_pairs_feed(struct fl_call_pairs *pairs, struct fl_call_track *track,
			const struct fl_event *event, u64 time_ns)
{
	bool is_call = event->type == FL_EVENT_CALL_ENTER || event->type == FL_EVENT_CALL_EXIT;

	/* Not at the fault's end itself, which may come just before its outermost call's exit. */
	if ((is_call && pairs->over_ns && event->call.start_ns >= pairs->over_ns) ||
	    pairs->calls.count >= MAX_HELD_CALLS)
		play(pairs, track);

	switch (event->type) {
	case FL_EVENT_CALL_ENTER:
		*fl_vec_push(&pairs->running) = pairs->calls.count;
		add_call(pairs, &event->call, FL_UNKNOWN);
		break;
	case FL_EVENT_CALL_EXIT:
		call_exits(pairs, &event->call, time_ns);
		break;
	case FL_EVENT_FAULT:
		if (!event->op.inside && !event->op.time.open)
			pairs->over_ns = time_ns;
		break;
	default:
		if (!event->op.time.open)
			pairs->over_ns = time_ns;
	}
}

void fl_call_pairs_deinit(struct fl_call_pairs *pairs, struct fl_call_track *track, u64 time_ns)
{
	if (!pairs->over_ns) {
		fl_vec_for_each(index, &pairs->running) {
			pairs->calls.items[*index].end_ns = time_ns;
			pairs->calls.items[*index].open = true;
		}
	}
	play(pairs, track);
	fl_vec_deinit(&pairs->calls);
	fl_vec_deinit(&pairs->running);
}
