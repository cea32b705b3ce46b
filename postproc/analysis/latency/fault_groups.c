// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/fault_groups.h"

#include "analysis/latency/labels.h"

const char *const fl_fault_key_names[] = {
	"kind", "file", "exe", "comm", "pid", "ip", "cpu", "host", NULL,
};

static struct fl_fault_group *keyed(struct fl_fault_groups *grouping, u64 a, u64 b,
				    const char *name)
{
	return container_of(fl_groups_keyed(&grouping->groups, a, b, name), struct fl_fault_group,
			    group);
}

static struct fl_group *by_process(struct fl_fault_groups *grouping, const struct fl_origin *origin)
{
	struct fl_fault_group *found = keyed(grouping, origin->process, 0, origin->task->comm);

	found->id = origin->task->pid;
	if (origin->task->tid == origin->task->pid)
		found->group.name = origin->task->comm;
	return &found->group;
}

/* Keyed by name, so that one instruction is one group wherever it was loaded. */
static struct fl_group *by_site(struct fl_fault_groups *grouping, const struct fl_operation *fault)
{
	const struct fl_site *site = fl_sites_get(&grouping->sites, fault);
	struct fl_fault_group *found = keyed(grouping, (uintptr_t)site->symbol,
					     (uintptr_t)site->module, site->symbol);

	if (!found->site) {
		found->site = site;
		found->ip = fault->event->fault.ip.address;
	} else if (found->ip != fault->event->fault.ip.address) {
		found->ip = FL_UNKNOWN;
	}
	return &found->group;
}

static struct fl_group *by_cpu(struct fl_fault_groups *grouping, const struct fl_origin *origin)
{
	struct fl_fault_group *found = keyed(grouping, (uintptr_t)origin->recording->host,
					     origin->cpu, NULL);

	found->id = origin->cpu;
	return &found->group;
}

static struct fl_group *group_of(struct fl_fault_groups *grouping, const struct fl_operation *fault)
{
	const struct fl_origin *origin = &fault->origin;

	switch (grouping->key) {
	case FL_BY_KIND:
		return fl_groups_get(&grouping->groups, fl_kind_label(fault->event->fault.kind));
	case FL_BY_FILE:
		return fl_groups_get(&grouping->groups, fl_place_label(fault->event));
	case FL_BY_EXE:
		return fl_groups_get(&grouping->groups, fl_program_label(origin->task));
	case FL_BY_COMM:
		return fl_groups_get(&grouping->groups, origin->task->comm);
	case FL_BY_PID:
		return by_process(grouping, origin);
	case FL_BY_IP:
		return by_site(grouping, fault);
	case FL_BY_CPU:
		return by_cpu(grouping, origin);
	default:
		return fl_groups_get(&grouping->groups, origin->recording->host);
	}
}

static void take_fault(struct fl_sink *sink, const struct fl_operation *fault)
{
	struct fl_fault_groups *grouping = container_of(sink, struct fl_fault_groups, sink);

	fl_group_add(group_of(grouping, fault), &fault->origin, &fault->event->time);
}

/* A long build has a great many processes, but only those alive need their buckets. */
static void take_process(struct fl_sink *sink, const struct fl_process *process)
{
	struct fl_fault_groups *grouping = container_of(sink, struct fl_fault_groups, sink);
	struct fl_group *group = fl_map_remove(&grouping->groups.by_key, process->origin.process,
					       0);

	if (group)
		fl_histogram_freeze(&group->latency);
}

void fl_fault_groups_init(struct fl_fault_groups *grouping, enum fl_fault_key key)
{
	*grouping = (struct fl_fault_groups){
		.sink.fault = take_fault,
		.sink.process = key == FL_BY_PID ? take_process : NULL,
		.key = key,
		.groups.group_size = sizeof(struct fl_fault_group),
	};
}

void fl_fault_groups_deinit(struct fl_fault_groups *grouping)
{
	fl_groups_deinit(&grouping->groups);
	fl_sites_deinit(&grouping->sites);
}
