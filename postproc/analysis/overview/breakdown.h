/* SPDX-License-Identifier: GPL-2.0 */
/* The report's tables: which keys there are, and which groups get a row of their own. */
#ifndef FL_ANALYSIS_OVERVIEW_BREAKDOWN_H
#define FL_ANALYSIS_OVERVIEW_BREAKDOWN_H

#include "analysis/latency/summary.h"

enum fl_breakdown_by {
	/* Of faults. */
	FL_BY_KIND,
	FL_BY_FILE,
	FL_BY_EXE,
	FL_BY_CALLER,
	FL_BY_WHY,
	FL_BY_DROPPER,
	FL_BY_SECTION,
	FL_BY_CGROUP,
	/* Of other operations, and of waits. */
	FL_BY_EXEC_PATH,
	FL_BY_OP,
	FL_BY_FILE_READ,
	FL_BY_WAIT_REASON,
	FL_BREAKDOWNS
};

#define FL_NO_ROW (~0U)

/* The first @named groups have a row each, in their order. Any others share one more row. */
struct fl_breakdown {
	const char *name; /* in the page; for most, the key of `--by` */
	struct fl_groups *groups;
	u32 named;
	u32 rows;
	u32 choosable; /* how many of the first rows deserve a view */
	struct fl_map row_of_group;
};

struct fl_breakdowns {
	struct fl_breakdown by[FL_BREAKDOWNS];
	/* The groupings that a summary lacks. The first pass must feed reads.sink too. */
	struct fl_groups callers;
	struct fl_groups droppers;
	struct fl_groups reads;
};

/* Before the first pass. Neither may move afterwards. */
void fl_breakdowns_init(struct fl_breakdowns *breakdowns, struct fl_summary *summary);
/* After that pass and fl_summary_update(). */
void fl_breakdowns_choose_rows(struct fl_breakdowns *breakdowns);
void fl_breakdowns_deinit(struct fl_breakdowns *breakdowns);

/* FL_NO_ROW if the breakdown does not count it. */
u32 fl_breakdown_row_of_op(struct fl_breakdown *breakdown, const struct fl_operation *op);
u32 fl_breakdown_row_of_wait(struct fl_breakdown *breakdown, const struct fl_wait *wait);

#endif
