/* SPDX-License-Identifier: GPL-2.0 */
/* What a report says, gathered in one pass over any number of inputs. */
#ifndef FL_ANALYSIS_LATENCY_SUMMARY_H
#define FL_ANALYSIS_LATENCY_SUMMARY_H

#include "analysis/latency/exec_groups.h"
#include "analysis/latency/slowest.h"

#define FL_RECENT_CELLS 1024

/* Groups are keyed by the names in labels.h. Read it only after fl_summary_finish(). */
struct fl_summary {
	struct fl_sink sink;
	bool by_host; /* set it before the pass to have @hosts filled in */

	struct fl_group faults;
	u64 open_faults;
	u64 longest_open_fault_ns;
	u64 retried_faults;
	struct fl_groups kinds;
	struct fl_groups files; /* and regions, for faults without a file */
	struct fl_groups files_read; /* the file-io faults alone */
	struct fl_groups programs;
	struct fl_groups hosts;
	struct fl_slowest slowest_faults;

	struct fl_exec_group execs;
	u64 longest_open_exec_ns;
	struct fl_groups exec_paths; /* of struct fl_exec_group */
	struct fl_groups phases; /* one value for each exec that reached the phase */
	struct fl_slowest slowest_execs;

	/* By reason. A fault's waits count in @fault_waits even when it lies inside an exec. */
	struct fl_groups waits;
	struct fl_groups fault_waits;
	struct fl_groups exec_waits;

	struct fl_group *by_kind[FL_KIND_COUNT]; /* those of @kinds; NULL where there was none */
	struct fl_group *by_phase[FL_EXEC_PHASE_COUNT]; /* likewise, of @phases */

	/* Private: faults that are not yet in the groups above, and whose they are. */
	struct fl_groups cells;
	const char *cells_host;
	struct fl_group *recent_cells[FL_RECENT_CELLS]; /* a cache of @cells, with no probing */
};

/* It keeps the @slowest slowest faults, and as many execs. */
void fl_summary_init(struct fl_summary *summary, u64 slowest);
/* Call once, after the last input. It adds up the totals and sorts every list. */
void fl_summary_finish(struct fl_summary *summary);
void fl_summary_deinit(struct fl_summary *summary);

#endif
