/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stack builder: turns branches, samples, and the entries and exits of `record --calls` into
 * spans and call totals. One thread's spans always nest. docs/calls.md gives the rules.
 */
#ifndef FL_MODEL_CALLS_SPANS_H
#define FL_MODEL_CALLS_SPANS_H

#include "model/model.h"

/* Calls nested deeper than this are left out, with a warning. Their time goes to the caller. */
#define FL_MAX_CALL_DEPTH 8192

struct fl_spans;

/* The BIT(enum fl_event_type)s to feed it. 0 if @sink wants no calls or @recording has none. */
u32 fl_spans_demand(const struct fl_sink *sink, const struct fl_recording *recording);

/* Calls shorter than @min_duration_ns are left out, and their time goes to the caller. */
struct fl_spans *fl_spans_create(struct fl_context *context, struct fl_sink *sink,
				 u64 min_duration_ns);
/* Give it events of the demanded types, each thread's in time order. */
void fl_spans_feed(struct fl_spans *spans, const struct fl_origin *origin,
		   const struct fl_event *event);
/* End what is open on a thread, and forget the thread. It need not have been fed. */
void fl_spans_end_thread(struct fl_spans *spans, const struct fl_origin *origin, u64 time_ns);
/* End each thread at its last event, and free @spans. */
void fl_spans_finish(struct fl_spans *spans);

#endif
