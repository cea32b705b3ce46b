/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything that the HTML report shows. Its size does not grow with the number of faults. A first
 * pass finds out what deserves a row or a story, and a second follows those through time.
 */
#ifndef FL_ANALYSIS_OVERVIEW_OVERVIEW_H
#define FL_ANALYSIS_OVERVIEW_OVERVIEW_H

#include "analysis/overview/processes.h"
#include "analysis/overview/stories.h"
#include "model/filter.h"

struct fl_section_span {
	const char *name;
	u64 start_ns;
	u64 duration_ns;
};

struct fl_overview {
	struct fl_reader *const *readers;
	size_t reader_count;
	const struct fl_filter *filter;
	struct fl_summary summary;
	struct fl_breakdowns breakdowns;
	struct fl_views views;
	struct fl_shown_processes processes;
	struct fl_told_stories stories;
	FL_VEC(struct fl_section_span)
	sections; /* of a lone recording; at least half a slot wide */

	/* Private. */
	struct fl_sink section_sink;
};

/*
 * Read @readers, which must have faults, twice. They and @filter must outlive @overview. Call
 * fl_overview_deinit() after a failure too.
 */
enum fl_status fl_overview_init(struct fl_overview *overview, struct fl_reader *const *readers,
				size_t count, const struct fl_filter *filter, struct fl_error *err);
void fl_overview_deinit(struct fl_overview *overview);

/* Which of the readers it is. */
size_t fl_overview_index_of(const struct fl_overview *overview,
			    const struct fl_recording *recording);

#endif
