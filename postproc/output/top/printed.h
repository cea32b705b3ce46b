/* SPDX-License-Identifier: GPL-2.0 */
/* The live view without a screen: a table, or a line of JSON, for one period. */
#ifndef FL_OUTPUT_TOP_PRINTED_H
#define FL_OUTPUT_TOP_PRINTED_H

#include "analysis/top/board.h"
#include "output/table/table.h"

struct fl_top_choice {
	enum fl_top_period period;
	enum fl_top_grouping grouping;
	enum fl_table_format format; /* text or JSON */
	size_t width; /* of the terminal that it goes to, or 0 */
	u64 limit; /* on the groups; 0 for none */
};

/* @board is up to date. */
void fl_write_top(FILE *out, const struct fl_board *board, const struct fl_recording *recording,
		  const struct fl_top_choice *choice);

/* Append what the keys show of @group, as one name. It is not yet made visible. */
void fl_add_group_name(struct fl_buf *out, const struct fl_groups *groups,
		       const struct fl_group *group);

/* @amount for each second of @duration_ns, rounded; 0 if no time has passed. */
static inline u64 fl_per_second(u64 amount, u64 duration_ns)
{
	return duration_ns ? (u64)((double)amount * FL_NS_PER_SEC / duration_ns + 0.5) : 0;
}

#endif
