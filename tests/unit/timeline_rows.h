/* SPDX-License-Identifier: GPL-2.0 */
/* A thread's rows as a list, for tests. */
#ifndef FL_TESTS_TIMELINE_ROWS_H
#define FL_TESTS_TIMELINE_ROWS_H

#include "analysis/timeline/walk.h"

struct row_collector {
	struct fl_timeline_visitor visitor;
	struct fl_row_list rows;
};

static inline void collect_row(struct fl_timeline_visitor *visitor,
			       const struct fl_timeline_thread *thread, const struct fl_row *row)
{
	*fl_vec_push(&container_of(visitor, struct row_collector, visitor)->rows) = *row;
}

/* They last as long as @timeline, which has been finished. Their arguments do not. */
static inline const struct fl_row_list *rows_of(struct fl_timeline *timeline, size_t thread)
{
	struct row_collector collector = { .visitor.begin = collect_row };
	struct fl_row_list *kept = fl_arena_alloc(&timeline->threads.storage, sizeof(*kept));
	struct fl_error err;

	if (fl_walk_thread(timeline, timeline->threads.in_order.items[thread], &collector.visitor,
			   &err))
		abort();
	kept->count = collector.rows.count;
	if (kept->count)
		kept->items = fl_arena_copy(&timeline->threads.storage, collector.rows.items,
					    kept->count * sizeof(*kept->items));
	fl_vec_deinit(&collector.rows);
	return kept;
}

#endif
