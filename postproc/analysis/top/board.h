/* SPDX-License-Identifier: GPL-2.0 */
/* What the live view knows: a summary of this interval, one of the whole run, and recent events. */
#ifndef FL_ANALYSIS_TOP_BOARD_H
#define FL_ANALYSIS_TOP_BOARD_H

#include "analysis/latency/summary.h"

#define FL_RECENT_MAX 32

enum fl_top_period { FL_TOP_INTERVAL, FL_TOP_WHOLE_RUN, FL_TOP_PERIODS };
enum fl_top_list { FL_TOP_SLOW, FL_TOP_EXECS, FL_TOP_LISTS };

enum fl_top_grouping {
	FL_TOP_PROGRAM,
	FL_TOP_CGROUP,
	FL_TOP_FILE,
	FL_TOP_KIND,
	FL_TOP_WHY,
	FL_TOP_CALLER,
	FL_TOP_GROUPINGS
};

/* By enum fl_top_grouping, and then NULL. */
extern const char *const fl_top_grouping_names[];

struct fl_recent_op {
	struct fl_operation *op; /* a copy */
	bool starting; /* an exec whose start-up is not over */
};

/* The latest FL_RECENT_MAX operations of some sort. */
struct fl_recent_ops {
	struct fl_recent_op items[FL_RECENT_MAX]; /* by number, modulo the size */
	u64 added;
};

struct fl_board {
	struct fl_sink sink; /* for the model */
	u64 slow_ns;
	u64 interval_start_ns;
	struct fl_summary summaries[FL_TOP_PERIODS];
	struct fl_recent_ops lists[FL_TOP_LISTS];
};

/* An operation that lasts @slow_ns is slow. The board must not move, nor outlive its recording. */
void fl_board_init(struct fl_board *board, u64 slow_ns);
void fl_board_deinit(struct fl_board *board);

/* Call this before reading the summaries. */
void fl_board_update(struct fl_board *board);
void fl_board_begin_interval(struct fl_board *board, u64 start_ns);

const struct fl_groups *fl_board_groups(const struct fl_board *board, enum fl_top_period period,
					enum fl_top_grouping grouping);
/* Add up all that is neither a fault nor an exec. @total is the caller's to deinit. */
void fl_board_other_ops(const struct fl_board *board, enum fl_top_period period,
			struct fl_group *total);
/* What @op is to be compared with, in the whole run; or NULL. */
const struct fl_group *fl_board_peers(struct fl_board *board, const struct fl_operation *op);

static inline u32 fl_recent_count(const struct fl_recent_ops *recent)
{
	return FL_MIN(recent->added, FL_RECENT_MAX);
}

/* The latest is at 0. */
static inline const struct fl_recent_op *fl_recent_at(const struct fl_recent_ops *recent, u32 index)
{
	return &recent->items[(recent->added - 1 - index) % FL_RECENT_MAX];
}

#endif
