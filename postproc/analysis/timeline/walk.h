/* SPDX-License-Identifier: GPL-2.0 */
/* A finished timeline as beginnings and ends, and a row's details as named values. */
#ifndef FL_ANALYSIS_TIMELINE_WALK_H
#define FL_ANALYSIS_TIMELINE_WALK_H

#include "analysis/timeline/timeline.h"

struct fl_row_edge {
	const struct fl_timeline_thread *thread;
	const struct fl_row *row;
	u64 time_ns;
	bool begins;
};

struct fl_timeline_visitor {
	void (*edge)(struct fl_timeline_visitor *visitor, const struct fl_row_edge *edge);
	/* Before any edge at the same time. */
	void (*wake)(struct fl_timeline_visitor *visitor, const struct fl_wake *wake);
};

/* Both go in time order. One thread has no wakes. */
void fl_walk_thread(const struct fl_timeline_thread *thread, struct fl_timeline_visitor *visitor);
void fl_walk_timeline(const struct fl_timeline *timeline, struct fl_timeline_visitor *visitor);

enum fl_argument_type { FL_ARG_TEXT, FL_ARG_NUMBER, FL_ARG_SIGNED, FL_ARG_ADDRESS, FL_ARG_TRUE };

struct fl_argument {
	const char *key; /* a constant */
	enum fl_argument_type type;
	u64 number;
	const char *text; /* interned, or a constant */
};

struct fl_arguments {
	struct fl_argument items[12];
	size_t count;
};

/* What is unknown is left out. */
void fl_row_arguments(struct fl_arguments *arguments, const struct fl_timeline_thread *thread,
		      const struct fl_row *row);

#endif
