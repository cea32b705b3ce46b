// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/reorder.h"

#include "model/copy.h"

/* The held part moves along the array, and is moved back when it reaches the end. */
#define ROOM (2 * FL_REORDER_WINDOW)

static void release_down_to(struct fl_reorder *reorder, size_t count)
{
	struct fl_sink *to = reorder->to;

	while (reorder->end - reorder->first > count) {
		void *earliest = reorder->held[reorder->first++].copy;

		if (to->wait)
			to->wait(to, earliest);
		else
			to->settled(to, earliest);
		free(earliest);
	}
}

static void hold(struct fl_sink *sink, const struct fl_origin *origin, u64 start_ns, void *copy)
{
	struct fl_reorder *reorder = container_of(sink, struct fl_reorder, sink);
	struct fl_held *held = reorder->held;
	size_t at;

	/* Each input's times start again from 0. */
	release_down_to(reorder, origin->recording == reorder->recording ? FL_REORDER_WINDOW : 0);
	reorder->recording = origin->recording;
	if (reorder->end == ROOM) {
		reorder->end -= reorder->first;
		memmove(held, held + reorder->first, reorder->end * sizeof(*held));
		reorder->first = 0;
	}
	/* Nearly all belong at the end or close to it, so this beats a heap. */
	for (at = reorder->end++; at > reorder->first && held[at - 1].start_ns > start_ns; at--)
		held[at] = held[at - 1];
	held[at] = (struct fl_held){ start_ns, copy };
}

static void take_op(struct fl_sink *sink, const struct fl_operation *op)
{
	hold(sink, &op->origin, op->event->time.start_ns, fl_operation_copy(op));
}

static void take_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	hold(sink, &wait->origin, wait->event->time.start_ns, fl_wait_copy(wait));
}

void fl_reorder_init(struct fl_reorder *reorder, struct fl_sink *to)
{
	*reorder = (struct fl_reorder){ .sink = *to,
					.to = to,
					.held = fl_calloc(ROOM, sizeof(*reorder->held)) };
	if (to->wait)
		reorder->sink.wait = take_wait;
	else
		reorder->sink.settled = take_op;
}

void fl_reorder_finish(struct fl_reorder *reorder)
{
	release_down_to(reorder, 0);
	free(reorder->held);
}
