/* SPDX-License-Identifier: GPL-2.0 */
/* The part of the process tree that fits in a page. */
#ifndef FL_ANALYSIS_OVERVIEW_PROCESSES_H
#define FL_ANALYSIS_OVERVIEW_PROCESSES_H

#include "analysis/latency/process_tree.h"

#define FL_MAX_SHOWN_EXECS 6

struct fl_shown_exec {
	const struct fl_tree_exec *exec;
	u64 phase_ns[FL_EXEC_PHASE_COUNT];
};

struct fl_shown_process {
	const struct fl_tree_node *node;
	/* If its exit is not in a recording that is cut or lost events; otherwise FL_UNKNOWN. */
	u64 last_seen_ns;
	u64 phase_ns[FL_EXEC_PHASE_COUNT]; /* of all its execs */
	u32 exec_count;
	struct fl_shown_exec execs[FL_MAX_SHOWN_EXECS]; /* in time order */
};

struct fl_shown_processes {
	struct fl_process_tree tree; /* the first pass fills it */
	struct fl_sink sink; /* for the second pass */
	FL_VEC(struct fl_shown_process) shown; /* in tree order, with all their ancestors */

	/* Private. These go by recording and pid, as each pass numbers the processes anew. */
	struct fl_map last_seen;
	struct fl_map wanted;
	struct fl_arena storage;
};

void fl_shown_processes_init(struct fl_shown_processes *processes);
/* Between the passes. */
void fl_shown_processes_prepare(struct fl_shown_processes *processes);
/* Show that one, however cheap it was. */
void fl_shown_processes_want(struct fl_shown_processes *processes, const struct fl_origin *origin);
/* After both passes. */
void fl_shown_processes_choose(struct fl_shown_processes *processes);
void fl_shown_processes_deinit(struct fl_shown_processes *processes);

#endif
