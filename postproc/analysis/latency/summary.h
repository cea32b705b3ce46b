/* SPDX-License-Identifier: GPL-2.0 */
/* What a report says, gathered in one pass over any number of inputs. */
#ifndef FL_ANALYSIS_LATENCY_SUMMARY_H
#define FL_ANALYSIS_LATENCY_SUMMARY_H

#include "analysis/advice/evidence.h"
#include "analysis/latency/cells.h"
#include "analysis/latency/groups.h"
#include "analysis/latency/slowest.h"

/* Read it after fl_summary_update(). Beside each grouping are its keys. */
struct fl_summary {
	struct fl_sink sink;

	struct fl_group faults;
	struct fl_fault_total faults_with_stacks; /* those that have a user stack of their own */
	struct fl_fault_total faults_in_execs;
	struct fl_groups kinds; /* kind */
	struct fl_groups files; /* file */
	struct fl_groups files_read; /* file, of the file-io faults alone */
	struct fl_groups programs; /* exe */
	struct fl_groups hosts; /* host */
	struct fl_groups whys; /* why */
	struct fl_groups callers; /* caller and caller_module, so that two main()s stay apart */
	struct fl_groups droppers; /* dropped_by and why, of the faults on pages given back */
	struct fl_groups causes; /* why and dropped_by, of all faults */
	struct fl_groups sections; /* section */
	struct fl_groups cgroups; /* cgroup */
	const struct fl_group *by_kind[FL_KIND_COUNT]; /* of @kinds; NULL where there was none */
	struct fl_slowest slowest_faults;

	struct fl_group execs;
	struct fl_groups exec_paths; /* path */
	struct fl_groups phases; /* by name: one value for each exec that reached the phase */
	struct fl_slowest slowest_execs;

	struct fl_groups ops; /* op, of all but faults and execs */

	/* By reason. A fault's waits count in @fault_waits even when it lies inside an exec. */
	struct fl_groups waits;
	struct fl_groups fault_waits;
	struct fl_groups exec_waits;

	struct fl_group costs;
	struct fl_groups program_costs; /* exe */
	struct fl_groups section_times; /* by name: one value for each time that it was marked */

	struct fl_evidence evidence; /* for findings */

	/* Private. */
	const struct fl_recording *recording; /* of the three below */
	struct fl_cells cells;
	struct fl_cells coarse_cells; /* the same without callers, while they are being merged */
	struct fl_map file_groups; /* those of @files, by a fault's file and region */
	FL_VEC(struct fl_groups *) by_cell; /* those filled from @cells */
};

/* It keeps the @slowest slowest faults, and as many execs. It must not move afterwards. */
void fl_summary_init(struct fl_summary *summary, u64 slowest);

/*
 * Fill @groups too, and sort them, at no cost for each fault. Their keys and their selects() may
 * use only what struct fl_cell_key tells apart. They stay the caller's.
 */
void fl_summary_attach(struct fl_summary *summary, struct fl_groups *groups);

/* Bring the totals up to date and sort every list. The pass can go on afterwards. */
void fl_summary_update(struct fl_summary *summary);
void fl_summary_deinit(struct fl_summary *summary);

#endif
