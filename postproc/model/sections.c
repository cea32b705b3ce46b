// SPDX-License-Identifier: GPL-2.0
#include "model/sections.h"

/* A program may mark every request, for days. Only a very long operation looks back this far. */
#define MAX_MARKS_KEPT 65536

const char *fl_earlier_section(const struct fl_sections *sections, u64 ns)
{
	size_t low = 0, high = sections->earlier.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (sections->earlier.items[middle].time_ns <= ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? sections->earlier.items[low - 1].name : NULL;
}

static void report(const struct fl_sections *sections, struct fl_sink *sink, u64 end_ns)
{
	u64 start_ns = sections->latest.time_ns;

	if (sections->latest.name && sink->section)
		sink->section(sink, &(struct fl_section){ sections->origin, start_ns,
							  FL_MAX(end_ns, start_ns) - start_ns });
}

void fl_sections_mark(struct fl_sections *sections, struct fl_sink *sink,
		      const struct fl_origin *origin, const struct fl_event *mark)
{
	report(sections, sink, mark->time_ns);
	if (sections->earlier.count == MAX_MARKS_KEPT) {
		sections->earlier.count /= 2;
		memcpy(sections->earlier.items, sections->earlier.items + sections->earlier.count,
		       sections->earlier.count * sizeof(struct fl_mark));
	}
	*fl_vec_push(&sections->earlier) = sections->latest;
	sections->latest = (struct fl_mark){ mark->time_ns, mark->mark.name };
	sections->task = *origin->task;
	sections->origin = *origin;
	sections->origin.task = &sections->task;
	sections->origin.section = mark->mark.name;
}

void fl_sections_end(struct fl_sections *sections, struct fl_sink *sink, u64 end_ns)
{
	report(sections, sink, end_ns);
	fl_vec_deinit(&sections->earlier);
}
