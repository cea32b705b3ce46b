// SPDX-License-Identifier: GPL-2.0
#include "model/tee.h"

#define FOR_EACH_CALLBACK(X)                \
	X(costs, struct fl_costs)           \
	X(section, struct fl_section)       \
	X(fill, struct fl_fill)             \
	X(wait, struct fl_wait)             \
	X(sample, struct fl_sample)         \
	X(span, struct fl_span)             \
	X(call_total, struct fl_call_total) \
	X(process, struct fl_process)       \
	X(event, struct fl_event)

#define DEFINE_FORWARDER(callback, type)                                            \
	static void forward_##callback(struct fl_sink *sink, const type *item)      \
	{                                                                           \
		const struct fl_tee *tee = container_of(sink, struct fl_tee, sink); \
                                                                                    \
		for (size_t i = 0; i < tee->count; i++)                             \
			if (tee->sinks[i]->callback)                                \
				tee->sinks[i]->callback(tee->sinks[i], item);       \
	}

FOR_EACH_CALLBACK(DEFINE_FORWARDER)

#define DEFINE_OP_FORWARDER(callback)                                                             \
	static void forward_##callback(struct fl_sink *sink, const struct fl_operation *op)       \
	{                                                                                         \
		const struct fl_tee *tee = container_of(sink, struct fl_tee, sink);               \
                                                                                                  \
		for (size_t i = 0; i < tee->count; i++)                                           \
			if (tee->sinks[i]->callback && tee->sinks[i]->ops & BIT(op->event->type)) \
				tee->sinks[i]->callback(tee->sinks[i], op);                       \
	}

DEFINE_OP_FORWARDER(operation)
DEFINE_OP_FORWARDER(settled)

/* A callback that no sink has stays NULL, so that the model still skips the work for it. */
#define CONNECT(callback, type) \
	if (sink->callback)     \
		tee->sink.callback = forward_##callback;

static void connect_sink(struct fl_tee *tee, const struct fl_sink *sink)
{
	const bool wants_all_events = tee->sink.event && !tee->sink.event_types;

	FOR_EACH_CALLBACK(CONNECT)
	CONNECT(operation, struct fl_operation)
	CONNECT(settled, struct fl_operation)
	tee->sink.ops |= sink->ops;
	tee->sink.charge_stacks |= sink->charge_stacks;
	tee->sink.find_causes |= sink->find_causes;
	if (sink->event)
		tee->sink.event_types = !sink->event_types || wants_all_events ?
						0 :
						tee->sink.event_types | sink->event_types;
	tee->sink.needs_no_history &= sink->needs_no_history;
	tee->sink.keep_thunks |= sink->keep_thunks;
	tee->sink.spans_from_samples |= sink->spans_from_samples;
}

void fl_tee_init(struct fl_tee *tee, struct fl_sink *const *sinks, size_t count)
{
	*tee = (struct fl_tee){ .sink.needs_no_history = true, .sinks = sinks, .count = count };
	for (size_t i = 0; i < count; i++)
		connect_sink(tee, sinks[i]);
}
