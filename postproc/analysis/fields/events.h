/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of raw events, by type. */
#ifndef FL_ANALYSIS_FIELDS_EVENTS_H
#define FL_ANALYSIS_FIELDS_EVENTS_H

#include "analysis/fields/field.h"

/* An event dressed as the model would pass it on, so that its entity's getters can read it. */
struct fl_event_subject {
	struct fl_operation op;
	struct fl_wait wait;
};

/* Point @subject at @event. @room must last while it is read. */
void fl_subject_set_event(struct fl_subject *subject, struct fl_event_subject *room,
			  const struct fl_event *event);

/*
 * The fields of one type of event, ending with {}, for the caller to free. A heading is how the
 * field is spelled in an event's `detail`, and is NULL for one that is left out there.
 */
struct fl_field *fl_event_fields(enum fl_event_type type);

/* FL_UNKNOWN for an event that has none. */
u64 fl_event_duration(const struct fl_event *event);

#endif
