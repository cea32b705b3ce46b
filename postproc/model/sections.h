/* SPDX-License-Identifier: GPL-2.0 */
/* The recent marks of a recording, for telling which section a time lies in. */
#ifndef FL_MODEL_SECTIONS_H
#define FL_MODEL_SECTIONS_H

#include "model/model.h"

struct fl_mark {
	u64 time_ns;
	const char *name;
};

/* All zeros is empty. */
struct fl_sections {
	struct fl_mark latest;
	FL_VEC(struct fl_mark) earlier;
	struct fl_origin origin; /* of @latest */
	struct fl_task task;
};

const char *fl_earlier_section(const struct fl_sections *sections, u64 ns);

/* NULL before the first mark, and for a time that thousands of marks have followed. */
static inline const char *fl_section_at(const struct fl_sections *sections, u64 ns)
{
	return likely(ns >= sections->latest.time_ns) ? sections->latest.name :
							fl_earlier_section(sections, ns);
}

/* Each hands @sink the section that has ended, if there is one. */
void fl_sections_mark(struct fl_sections *sections, struct fl_sink *sink,
		      const struct fl_origin *origin, const struct fl_event *mark);
void fl_sections_end(struct fl_sections *sections, struct fl_sink *sink, u64 end_ns);

#endif
