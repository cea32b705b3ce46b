/* SPDX-License-Identifier: GPL-2.0 */
/* The model itself, which is fed events from a file or from a live ring. */
#ifndef FL_MODEL_FEED_H
#define FL_MODEL_FEED_H

#include "model/filter.h"
#include "model/model.h"

struct fl_model;
struct fl_scope;

/*
 * @sink is handed whatever passes @filter, which is NULL for everything. All three outlive the
 * model. Its memory grows with the live tasks and their pages, not with the events.
 */
struct fl_model *fl_model_begin(struct fl_recording *recording, const struct fl_filter *filter,
				struct fl_sink *sink);
/* The BIT(enum fl_event_type)s that it needs. Others do no harm. */
u32 fl_model_types(const struct fl_model *model);
/* Give it each event in time order. */
void fl_model_feed(struct fl_model *model, const struct fl_event *event);
/* Hand on what is still open or held back, and free @model. */
void fl_model_end(struct fl_model *model);

/*
 * A filter on faults also limits samples and calls to those inside the faults, which takes a pass
 * of its own: see scope.h. This gives the event types that it would limit, or 0. Without a scope
 * from fl_model_limit(), which comes before the first event, they are not limited.
 */
u32 fl_model_scoped_types(const struct fl_model *model);
void fl_model_limit(struct fl_model *model, const struct fl_scope *scope);

#endif
