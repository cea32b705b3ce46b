/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a finished timeline back, as strictly nested rows. */
#ifndef FL_ANALYSIS_TIMELINE_WALK_H
#define FL_ANALYSIS_TIMELINE_WALK_H

#include "analysis/timeline/timeline.h"

/* A row lasts until the callback returns. */
struct fl_timeline_visitor {
	/* For a moment, this is all. */
	void (*begin)(struct fl_timeline_visitor *visitor, const struct fl_timeline_thread *thread,
		      const struct fl_row *row);
	/* After the ends of the rows inside it. May be NULL. */
	void (*end)(struct fl_timeline_visitor *visitor, const struct fl_timeline_thread *thread,
		    const struct fl_row *row);
};

/* Both go in time order, and fail only if the temporary file does. One thread has no moments. */
enum fl_status fl_walk_thread(struct fl_timeline *timeline, const struct fl_timeline_thread *thread,
			      struct fl_timeline_visitor *visitor, struct fl_error *err);
/* All threads together. It can be done only once. */
enum fl_status fl_walk_timeline(struct fl_timeline *timeline, struct fl_timeline_visitor *visitor,
				struct fl_error *err);

/* Goes through a row's arguments, and then those that stand for its other fields. */
struct fl_row_arguments {
	struct fl_argument current;
	const struct fl_packer *packer;
	const struct fl_row *row;
	struct fl_cursor packed;
	size_t next_field;
};

struct fl_row_arguments fl_arguments_of(const struct fl_timeline *timeline,
					const struct fl_row *row);
/* What is unknown or false is left out. */
bool fl_next_argument(struct fl_row_arguments *arguments);

/* In a timeline that is not for export: what the row's name leaves out, or NULL. */
const char *fl_row_phrase(const struct fl_timeline *timeline, const struct fl_row *row);

#endif
