// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/reorder.h"

#include "model/copy.h"

static void release_down_to(struct fl_reorder *reorder, size_t count)
{
	struct fl_sink *to = reorder->to;

	while (reorder->held.entries.count > count) {
		void *earliest = fl_heap_pop(&reorder->held);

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

	/* Each input's times start again from 0. */
	release_down_to(reorder, origin->recording == reorder->recording ? FL_REORDER_WINDOW : 0);
	reorder->recording = origin->recording;
	fl_heap_push(&reorder->held, start_ns, reorder->arrivals++, copy);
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
	*reorder = (struct fl_reorder){ .sink = *to, .to = to };
	if (to->wait)
		reorder->sink.wait = take_wait;
	else
		reorder->sink.settled = take_op;
}

void fl_reorder_finish(struct fl_reorder *reorder)
{
	release_down_to(reorder, 0);
	fl_heap_deinit(&reorder->held);
}
