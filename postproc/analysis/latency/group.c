// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/group.h"

const struct fl_sums *fl_group_sums(const struct fl_group *group)
{
	static const struct fl_sums none;

	return group->sums ?: &none;
}

static struct fl_sums *own_sums(struct fl_group *group)
{
	if (!group->sums)
		group->sums = fl_calloc(1, sizeof(*group->sums));
	return group->sums;
}

static void add_work(struct fl_op_work *to, const struct fl_op_work *from)
{
	to->reclaim_ns += from->reclaim_ns;
	to->compact_ns += from->compact_ns;
	to->readahead_ns += from->readahead_ns;
	to->read_bytes += from->read_bytes;
}

static void add_exec(struct fl_group *group, const struct fl_operation *op)
{
	const struct fl_exec_detail *exec = &op->event->exec;
	struct fl_sums *sums = group->sums;

	fl_fault_total_merge(&sums->faults_after, &op->faults_after);
	if (op->loader_ns != FL_UNKNOWN)
		fl_fault_total_add(&sums->loader, op->loader_ns);
	if (exec->interpreter && exec->path && group->name && !strcmp(group->name, exec->path))
		sums->interpreter = fl_intern(op->origin.recording->context, exec->interpreter);
}

static FL_NOINLINE void add_to_sums(struct fl_group *group, const struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;
	struct fl_sums *sums = own_sums(group);
	u64 ns = event->time.duration_ns == FL_UNKNOWN ? 0 : event->time.duration_ns;

	if (event->time.open) {
		group->open++;
		sums->longest_open_ns = FL_MAX(sums->longest_open_ns, ns);
	}
	if (event->work)
		add_work(&sums->work, event->work);
	if (event->type == FL_OP_FAULT) {
		sums->retried += event->fault.retries > 0;
		sums->major += !!(event->fault.flags & FL_WAS_MAJOR);
		return;
	}
	if (fl_op_failed(event)) {
		sums->failed++;
		sums->failed_ns += ns;
	}
	for (u32 i = 0; i < event->phase_count; i++)
		sums->phase_ns[event->phases[i].phase] += event->phases[i].duration_ns;
	fl_fault_total_merge(&sums->faults_inside, &op->faults_inside);
	if (event->type == FL_OP_EXEC)
		add_exec(group, op);
	else if (BIT(event->type) & FL_MAPPING_OPS)
		sums->length = fl_add_saturating(sums->length, event->mapping.length);
	else if (event->type == FL_OP_READ)
		sums->length = fl_add_saturating(sums->length, event->read.length);
}

void fl_group_add_op(struct fl_group *group, const struct fl_operation *op)
{
	fl_group_add_time(group, &op->event->time);
	if (op->event->type != FL_OP_FAULT || !fl_fault_is_plain(op->event))
		add_to_sums(group, op);
}

void fl_group_add_costs(struct fl_group *group, const struct fl_costs *costs)
{
	struct fl_sums *sums = own_sums(group);

	fl_group_add_time(group, &(struct fl_interval){ .duration_ns = costs->cpu_ns });
	for (int part = 0; part < FL_COST_COUNT; part++)
		sums->cost_ns[part] += costs->parts_ns[part];
	sums->cost_blocked_ns += costs->blocked_ns;
	sums->io_wait_ns = fl_add_saturating(sums->io_wait_ns, costs->io_wait_ns);
	sums->partial += costs->partial;
}

static void merge_sums(struct fl_sums *to, const struct fl_sums *from)
{
	to->longest_open_ns = FL_MAX(to->longest_open_ns, from->longest_open_ns);
	to->failed += from->failed;
	to->failed_ns += from->failed_ns;
	to->retried += from->retried;
	to->major += from->major;
	to->length = fl_add_saturating(to->length, from->length);
	add_work(&to->work, &from->work);
	for (int phase = 0; phase < FL_PHASE_COUNT; phase++)
		to->phase_ns[phase] += from->phase_ns[phase];
	fl_fault_total_merge(&to->faults_inside, &from->faults_inside);
	fl_fault_total_merge(&to->faults_after, &from->faults_after);
	fl_fault_total_merge(&to->loader, &from->loader);
	for (int part = 0; part < FL_COST_COUNT; part++)
		to->cost_ns[part] += from->cost_ns[part];
	to->cost_blocked_ns += from->cost_blocked_ns;
	to->io_wait_ns = fl_add_saturating(to->io_wait_ns, from->io_wait_ns);
	to->partial += from->partial;
}

void fl_group_merge(struct fl_group *to, const struct fl_group *from)
{
	if (from->count && to->host != from->host)
		to->host = to->count ? NULL : from->host;
	to->lacks |= from->lacks;
	to->count += from->count;
	to->open += from->open;
	to->blocked_ns += from->blocked_ns;
	to->runnable_ns += from->runnable_ns;
	to->estimated_ns += from->estimated_ns;
	fl_histogram_merge(&to->latency, &from->latency);
	if (from->sums)
		merge_sums(own_sums(to), from->sums);
}

void fl_group_deinit(struct fl_group *group)
{
	fl_histogram_deinit(&group->latency);
	free(group->sums);
	*group = (struct fl_group){};
}
