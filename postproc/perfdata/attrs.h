/* SPDX-License-Identifier: GPL-2.0 */
/* The events that a perf.data was recorded with, and which of them a record belongs to. */
#ifndef FL_PERFDATA_ATTRS_H
#define FL_PERFDATA_ATTRS_H

#include "base/arena.h"
#include "base/cursor.h"
#include "base/map.h"
#include "perfdata/format.h"

struct fl_perf_event {
	struct perf_event_attr attr;
	const char *name; /* interned, with its modifiers: "cycles:u" */
	u64 samples;
};

/* All zeros is empty. */
struct fl_perf_attrs {
	FL_VEC(struct fl_perf_event *) events; /* in the file's order */
	struct fl_map by_id;
	struct fl_arena arena;
};

/* The event gets the name that perf would give it by default, until the file gives another. */
void fl_perf_attrs_add(struct fl_context *context, struct fl_perf_attrs *attrs,
		       const struct perf_event_attr *attr, struct fl_cursor ids);
void fl_perf_attrs_deinit(struct fl_perf_attrs *attrs);

/* The event of the record with this @body. NULL only if there is no event at all. */
struct fl_perf_event *fl_perf_event_of(const struct fl_perf_attrs *attrs, struct fl_cursor body,
				       bool is_sample);

/* The room that a set of PERF_SAMPLE_* fields takes, if each is one word. */
static inline size_t fl_perf_size_of(u64 fields)
{
	return sizeof(u64) * __builtin_popcountll(fields);
}

#endif
