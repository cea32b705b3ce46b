// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/reorder.h"

#include "model/copy.h"

static void release_down_to(struct fl_reorder *reorder, size_t count)
{
	struct fl_sink *to = reorder->to;

	while (reorder->held.entries.count > count) {
		void *earliest = fl_heap_pop(&reorder->held);

		if (to->fault)
			to->fault(to, earliest);
		else if (to->wait)
			to->wait(to, earliest);
		else
			to->exec_settled(to, earliest);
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

static void take_fault(struct fl_sink *sink, const struct fl_operation *fault)
{
	hold(sink, &fault->origin, fault->event->time.start_ns, fl_operation_copy(fault));
}

static void take_exec(struct fl_sink *sink, const struct fl_operation *exec)
{
	hold(sink, &exec->origin, exec->event->time.start_ns, fl_operation_copy(exec));
}

static void take_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	hold(sink, &wait->origin, wait->event->time.start_ns, fl_wait_copy(wait));
}

void fl_reorder_init(struct fl_reorder *reorder, struct fl_sink *to)
{
	*reorder = (struct fl_reorder){
		.sink.fault = to->fault ? take_fault : NULL,
		.sink.exec_settled = to->exec_settled ? take_exec : NULL,
		.sink.wait = to->wait ? take_wait : NULL,
		.to = to,
	};
}

void fl_reorder_finish(struct fl_reorder *reorder)
{
	release_down_to(reorder, 0);
	fl_heap_deinit(&reorder->held);
}
