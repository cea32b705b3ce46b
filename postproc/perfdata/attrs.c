// SPDX-License-Identifier: GPL-2.0
#include "perfdata/attrs.h"

#include <stdio.h>

#include "base/context.h"

/* An event has an id for each CPU and thread. The bound is for a corrupt list. */
#define MAX_IDS (1U << 22)

/* The names come last in the file, so a perf that was killed leaves none. */
static const char *default_name(struct fl_context *context, const struct perf_event_attr *attr)
{
	static const char *const common[][PERF_COUNT_SW_DUMMY + 1] = {
		[PERF_TYPE_HARDWARE] = { "cycles", "instructions", "cache-references",
					 "cache-misses", "branches", "branch-misses" },
		[PERF_TYPE_SOFTWARE] = { "cpu-clock", "task-clock", "page-faults",
					 "context-switches", "cpu-migrations", "minor-faults",
					 "major-faults" },
	};
	/* On a processor with two kinds of core, the high half says which. */
	u64 config = attr->type == PERF_TYPE_HARDWARE ? (u32)attr->config : attr->config;
	char name[48];

	if (attr->type < ARRAY_SIZE(common) && config < ARRAY_SIZE(common[0]) &&
	    common[attr->type][config])
		return fl_intern(context, common[attr->type][config]);
	snprintf(name, sizeof(name), "type%u-0x%llx", attr->type, attr->config);
	return fl_intern(context, name);
}

void fl_perf_attrs_add(struct fl_context *context, struct fl_perf_attrs *attrs,
		       const struct perf_event_attr *attr, struct fl_cursor ids)
{
	struct fl_perf_event *event = fl_arena_alloc(&attrs->arena, sizeof(*event));
	u64 id;

	event->attr = *attr;
	event->name = default_name(context, attr);
	*fl_vec_push(&attrs->events) = event;
	while (attrs->by_id.count < MAX_IDS && fl_cursor_read(&ids, &id))
		fl_map_put(&attrs->by_id, id, 0, event);
}

void fl_perf_attrs_deinit(struct fl_perf_attrs *attrs)
{
	fl_vec_deinit(&attrs->events);
	fl_map_deinit(&attrs->by_id);
	fl_arena_deinit(&attrs->arena);
}

/* Every event keeps its id in the same place. Records that perf makes up have none. */
struct fl_perf_event *fl_perf_event_of(const struct fl_perf_attrs *attrs, struct fl_cursor body,
				       bool is_sample)
{
	struct fl_perf_event *first = attrs->events.count ? attrs->events.items[0] : NULL;
	u64 fields, before = 0, after = 0, id;

	if (attrs->events.count < 2)
		return first;
	fields = first->attr.sample_type;
	if (!(fields & PERF_SAMPLE_IDENTIFIER)) {
		if (!(fields & PERF_SAMPLE_ID))
			return first;
		before = fl_perf_size_of(fields & (PERF_SAMPLE_IP | PERF_SAMPLE_TID |
						   PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
		after = fl_perf_size_of(fields & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
	}
	if (!fl_cursor_take(&body,
			    is_sample ? before : fl_cursor_left(&body) - after - sizeof(id)) ||
	    !fl_cursor_read(&body, &id))
		return first;
	return fl_map_get(&attrs->by_id, id, 0) ?: first;
}
