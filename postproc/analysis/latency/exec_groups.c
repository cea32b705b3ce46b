// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/exec_groups.h"

#include "analysis/latency/labels.h"
#include "base/context.h"

const char *const fl_exec_key_names[] = { "path", "host", NULL };

u32 fl_exec_phase_totals(const struct fl_op_event *exec, u64 ns[FL_EXEC_PHASE_COUNT])
{
	u32 reached = 0;

	memset(ns, 0, FL_EXEC_PHASE_COUNT * sizeof(*ns));
	for (u32 i = 0; i < exec->phase_count; i++) {
		ns[exec->phases[i].phase] += exec->phases[i].duration_ns;
		reached |= BIT(exec->phases[i].phase);
	}
	return reached;
}

void fl_exec_group_add(struct fl_exec_group *group, const struct fl_operation *exec)
{
	const struct fl_op_event *event = exec->event;

	fl_group_add(&group->group, &exec->origin, &event->time);
	if (event->exec.interpreter && group->group.name == fl_exec_label(event))
		group->interpreter = fl_intern(FL_GLOBAL, event->exec.interpreter);
	if (fl_exec_failed(event)) {
		group->failed++;
		group->failed_ns += event->time.duration_ns;
	}
	group->open += event->time.open;
	for (u32 i = 0; i < event->phase_count; i++)
		group->phase_ns[event->phases[i].phase] += event->phases[i].duration_ns;
	fl_fault_total_merge(&group->faults_inside, &exec->faults_inside);
	fl_fault_total_merge(&group->faults_after, &exec->faults_after);
}

static void take_exec(struct fl_sink *sink, const struct fl_operation *exec)
{
	struct fl_exec_groups *grouping = container_of(sink, struct fl_exec_groups, sink);
	const char *name = grouping->key == FL_EXECS_BY_PATH ? fl_exec_label(exec->event) :
							       exec->origin.recording->host;

	fl_exec_group_add(fl_exec_group_of(fl_groups_get(&grouping->groups, name)), exec);
}

void fl_exec_groups_init(struct fl_exec_groups *grouping, enum fl_exec_key key)
{
	*grouping = (struct fl_exec_groups){
		.sink.exec_settled = take_exec,
		.key = key,
		.groups.group_size = sizeof(struct fl_exec_group),
	};
}
