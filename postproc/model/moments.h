/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Events that have no duration: samples, branches, and the edges of calls. Those that pass the
 * filter go to the sink as samples, and to the stack builder.
 */
#ifndef FL_MODEL_MOMENTS_H
#define FL_MODEL_MOMENTS_H

#include "model/scope.h"
#include "model/tasks.h"

struct fl_moments {
	const struct fl_filter *filter;
	struct fl_sink *sink;
	u32 types; /* what fl_moments_take() is for */
	const struct fl_scope *scope; /* or NULL */

	struct fl_spans *spans; /* or NULL */
	u32 span_types; /* what @spans is fed */
};

void fl_moments_init(struct fl_moments *moments, const struct fl_recording *recording,
		     const struct fl_filter *filter, struct fl_sink *sink);

/* Tests all but the task. *@window is set if there is a scope. */
bool fl_moment_passes(const struct fl_moments *moments, const struct fl_origin *origin, u64 time_ns,
		      const struct fl_window **window);
void fl_moments_take(struct fl_moments *moments, struct fl_thread *thread,
		     const struct fl_origin *origin, const struct fl_event *event);
void fl_moments_take_loss(struct fl_moments *moments, const struct fl_event *event);

/* End a thread's open calls: at @exit_ns or, if that is 0, where they were last seen. */
void fl_moments_end_thread(struct fl_moments *moments, struct fl_recording *recording,
			   struct fl_thread *thread, u64 exit_ns);
/* End every thread's. */
void fl_moments_end(struct fl_moments *moments, struct fl_recording *recording,
		    struct fl_tasks *tasks);

#endif
