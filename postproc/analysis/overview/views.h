/* SPDX-License-Identifier: GPL-2.0 */
/* The second pass: it hands each operation and wait to every view that it belongs in. */
#ifndef FL_ANALYSIS_OVERVIEW_VIEWS_H
#define FL_ANALYSIS_OVERVIEW_VIEWS_H

#include "analysis/overview/view.h"

/* A key that some view has one value of. */
struct fl_view_key {
	const struct fl_breakdown *breakdown;
	/* NULL for a type that lacks the field, and so is in none of the key's views. */
	const struct fl_field *op_fields[FL_OP_COUNT];
	const struct fl_field *wait_field;
};

struct fl_views {
	struct fl_sink sink;
	struct fl_slots slots;
	struct fl_breakdowns *breakdowns;
	FL_VEC(struct fl_view *) all; /* the view of everything first */
	struct fl_operation *slowest_of_slot[FL_MAX_SLOTS]; /* faults; NULL where there was none */

	/* Private. */
	FL_VEC(struct fl_view_key) keys;
	struct fl_map by_value;
	struct fl_map file_numbers;
	struct fl_subject subject;
	struct fl_arena storage;
};

/* @breakdowns have their rows, and must outlive @views. Every view still needs its profiles. */
void fl_views_init(struct fl_views *views, struct fl_breakdowns *breakdowns,
		   const struct fl_slots *slots);
/* After the pass, whatever came of it. Views that the page has no room for are destroyed. */
void fl_views_finish(struct fl_views *views);
void fl_views_deinit(struct fl_views *views);

/* Fills @holders, the view of everything first, and gives how many there are. */
size_t fl_views_holding(struct fl_views *views, const struct fl_operation *op,
			struct fl_view *holders[FL_BREAKDOWNS]);

/* The number of the offset map of a row of files, or FL_NO_FILE. */
u32 fl_views_file_of_row(const struct fl_views *views, enum fl_breakdown_by by, u32 row);

#endif
