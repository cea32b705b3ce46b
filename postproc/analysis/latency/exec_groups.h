/* SPDX-License-Identifier: GPL-2.0 */
/* Execs added up, with their phases and the faults inside and after them. */
#ifndef FL_ANALYSIS_LATENCY_EXEC_GROUPS_H
#define FL_ANALYSIS_LATENCY_EXEC_GROUPS_H

#include "analysis/latency/groups.h"

/* For an fl_groups whose group_size is that of this struct. */
struct fl_exec_group {
	struct fl_group group;
	const char *interpreter; /* interned: the last one seen for the group's path, or NULL */
	u64 failed;
	u64 failed_ns;
	u64 open;
	u64 phase_ns[FL_EXEC_PHASE_COUNT];
	struct fl_fault_total faults_inside;
	struct fl_fault_total faults_after;
};

static inline struct fl_exec_group *fl_exec_group_of(const struct fl_group *group)
{
	return container_of(group, struct fl_exec_group, group);
}

static inline bool fl_exec_failed(const struct fl_op_event *exec)
{
	return !exec->time.open && exec->result;
}

/* Add up the time in each phase. Returns BIT(enum fl_phase) of those that the exec reached. */
u32 fl_exec_phase_totals(const struct fl_op_event *exec, u64 ns[FL_EXEC_PHASE_COUNT]);

/* @exec comes from the exec_settled callback. */
void fl_exec_group_add(struct fl_exec_group *group, const struct fl_operation *exec);

enum fl_exec_key { FL_EXECS_BY_PATH, FL_EXECS_BY_HOST };

/* As users type them. It ends in NULL. */
extern const char *const fl_exec_key_names[];

struct fl_exec_groups {
	struct fl_sink sink;
	enum fl_exec_key key;
	struct fl_groups groups; /* of struct fl_exec_group */
};

/* End it with fl_groups_deinit(). */
void fl_exec_groups_init(struct fl_exec_groups *grouping, enum fl_exec_key key);

#endif
