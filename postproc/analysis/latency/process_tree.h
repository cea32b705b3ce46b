/* SPDX-License-Identifier: GPL-2.0 */
/* Who started whom, and what each cost. Its memory grows with the number of processes. */
#ifndef FL_ANALYSIS_LATENCY_PROCESS_TREE_H
#define FL_ANALYSIS_LATENCY_PROCESS_TREE_H

#include "base/arena.h"
#include "base/map.h"
#include "model/model.h"

struct fl_tree_exec {
	struct fl_tree_exec *next; /* of the same process, in time order */
	const char *path; /* interned, like @interpreter; either may be NULL */
	const char *interpreter;
	const char *argv; /* these three are as in struct fl_exec_detail */
	u32 argv_size;
	bool argv_cut;
	u64 loader_ns; /* or FL_UNKNOWN */
	u64 start_ns;
	u64 duration_ns;
	s32 result;
	bool open;
	u32 phase_count;
	struct fl_phase_span phases[];
};

struct fl_process_cost {
	struct fl_fault_total faults;
	u64 execs;
	u64 exec_ns;
};

struct fl_tree_node {
	const struct fl_recording *recording;
	s32 pid;
	s32 ppid;
	const char *comm; /* its last name */
	const char *exe; /* or NULL */
	const char *cgroup; /* its last, or NULL */
	const char *section; /* that of its last successful exec, or else of its end; or NULL */
	s32 ns_pid; /* or 0 */
	u64 start_ns; /* these three are as in struct fl_process */
	u64 end_ns;
	s32 status;
	u32 depth; /* 0 for a process whose parent was not traced or was filtered out */
	struct fl_process_cost own;
	struct fl_process_cost total; /* with all its descendants */
	struct fl_tree_exec *execs;
	const struct fl_tree_exec *last_success; /* or NULL */
	struct fl_tree_node *parent;
	struct fl_tree_node *first_child;
	struct fl_tree_node *next_sibling;
	u64 number; /* its origin.process */
	u64 parent_number;
};

struct fl_process_tree {
	struct fl_sink sink;
	/* After fl_process_tree_finish(), each comes before its children, oldest first. */
	FL_VEC(struct fl_tree_node *) nodes;
	struct fl_map by_number;
	struct fl_arena storage;
};

void fl_process_tree_init(struct fl_process_tree *tree);
void fl_process_tree_finish(struct fl_process_tree *tree);
void fl_process_tree_deinit(struct fl_process_tree *tree);

#endif
