// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/summary.h"

static bool is_file_read(const struct fl_subject *subject)
{
	return subject->event->fault.kind == FL_KIND_FILE_IO;
}

static bool was_given_back(const struct fl_subject *subject)
{
	return subject->op->drop;
}

static bool holds_up_fault(const struct fl_subject *subject)
{
	return subject->event && subject->event->type == FL_OP_FAULT;
}

static bool holds_up_exec(const struct fl_subject *subject)
{
	return !holds_up_fault(subject) && subject->wait->event->inside == FL_IN_EXEC;
}

#define MEMBER(name) offsetof(struct fl_summary, name)

/* Those without an entity are filled by name. */
static const struct grouping {
	size_t offset;
	const struct fl_entity *entity;
	const char *keys;
	bool (*selects)(const struct fl_subject *subject);
} groupings[] = {
	{ MEMBER(kinds), &fl_fault_entity, "kind" },
	{ MEMBER(files), &fl_fault_entity, "file" },
	{ MEMBER(files_read), &fl_fault_entity, "file", is_file_read },
	{ MEMBER(programs), &fl_fault_entity, "exe" },
	{ MEMBER(hosts), &fl_fault_entity, "host" },
	{ MEMBER(whys), &fl_fault_entity, "why" },
	{ MEMBER(callers), &fl_fault_entity, "caller,caller_module" },
	{ MEMBER(droppers), &fl_fault_entity, "dropped_by,why", was_given_back },
	{ MEMBER(causes), &fl_fault_entity, "why,dropped_by" },
	{ MEMBER(sections), &fl_fault_entity, "section" },
	{ MEMBER(cgroups), &fl_fault_entity, "cgroup" },
	{ MEMBER(exec_paths), &fl_exec_entity, "path" },
	{ MEMBER(phases) },
	{ MEMBER(ops), &fl_op_entity, "op" },
	{ MEMBER(waits), &fl_wait_entity, "reason" },
	{ MEMBER(fault_waits), &fl_wait_entity, "reason", holds_up_fault },
	{ MEMBER(exec_waits), &fl_wait_entity, "reason", holds_up_exec },
	{ MEMBER(program_costs), &fl_cost_entity, "exe" },
	{ MEMBER(section_times) },
};

static struct fl_groups *member(struct fl_summary *summary, size_t index)
{
	return (struct fl_groups *)((char *)summary + groupings[index].offset);
}

static struct fl_summary *summary_of(struct fl_sink *sink)
{
	return container_of(sink, struct fl_summary, sink);
}

static void merge_cells(struct fl_summary *summary)
{
	fl_vec_for_each(item, &summary->cells.all) {
		const struct fl_group *alike = &(*item)->group;
		const struct fl_operation *example = (*item)->example;
		enum fl_kind kind = example->event->fault.kind;

		fl_group_merge(&summary->faults, alike);
		fl_vec_for_each(groups, &summary->of_faults)
			fl_groups_merge(*groups, example, alike);
		if (!summary->by_kind[kind])
			summary->by_kind[kind] = fl_groups_find_op(&summary->kinds, example);
		if (example->event->user_stack)
			fl_fault_total_merge(&summary->faults_with_stacks,
					     &(struct fl_fault_total){ alike->count,
								       alike->latency.total_ns });
	}
	fl_cells_clear(&summary->cells);
}

static FL_NOINLINE struct fl_cell *new_cell(struct fl_summary *summary,
					    const struct fl_operation *fault)
{
	if (!fl_cells_have_room(&summary->cells, fault))
		merge_cells(summary);
	return fl_cells_create(&summary->cells, fault);
}

static void add_named(struct fl_groups *groups, const char *name, const struct fl_origin *origin,
		      u64 ns)
{
	fl_group_add(fl_groups_keyed(groups, (uintptr_t)name, 0, name), origin,
		     &(struct fl_interval){ .duration_ns = ns });
}

static void add_exec(struct fl_summary *summary, const struct fl_operation *exec)
{
	u64 ns[FL_PHASE_COUNT];
	u32 reached = fl_phase_totals(exec->event, ns);

	fl_group_note_recording(&summary->execs, exec->origin.recording);
	fl_group_add_op(&summary->execs, exec);
	fl_groups_add_op(&summary->exec_paths, exec);
	for (int phase = 0; phase < FL_PHASE_COUNT; phase++)
		if (reached & BIT(phase))
			add_named(&summary->phases, fl_phase_name(phase), &exec->origin, ns[phase]);
	fl_slowest_add(&summary->slowest_execs, exec);
}

static FL_NOINLINE void add_other_than_fault(struct fl_summary *summary,
					     const struct fl_operation *op)
{
	if (op->event->type == FL_OP_EXEC)
		add_exec(summary, op);
	else
		fl_groups_add_op(&summary->ops, op);
}

static void take_op(struct fl_sink *sink, const struct fl_operation *op)
{
	struct fl_summary *summary = summary_of(sink);
	struct fl_cell *cell;

	if (unlikely(op->event->type != FL_OP_FAULT)) {
		add_other_than_fault(summary, op);
		return;
	}
	cell = fl_cells_find(&summary->cells, op) ?: new_cell(summary, op);
	fl_group_add_op(&cell->group, op);
	fl_slowest_add(&summary->slowest_faults, op);
}

static void take_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	struct fl_summary *summary = summary_of(sink);

	fl_groups_add_wait(&summary->waits, wait);
	fl_groups_add_wait(&summary->fault_waits, wait);
	fl_groups_add_wait(&summary->exec_waits, wait);
}

static void take_costs(struct fl_sink *sink, const struct fl_costs *costs)
{
	struct fl_summary *summary = summary_of(sink);

	fl_group_note_recording(&summary->costs, costs->origin.recording);
	fl_group_add_costs(&summary->costs, costs);
	fl_groups_add_costs(&summary->program_costs, costs);
}

static void take_section(struct fl_sink *sink, const struct fl_section *section)
{
	add_named(&summary_of(sink)->section_times, section->origin.section, &section->origin,
		  section->duration_ns);
}

void fl_summary_attach(struct fl_summary *summary, struct fl_groups *groups)
{
	*fl_vec_push(&summary->of_faults) = groups;
}

void fl_summary_init(struct fl_summary *summary, u64 slowest)
{
	*summary = (struct fl_summary){
		.sink = { .settled = take_op,
			  .wait = take_wait,
			  .costs = take_costs,
			  .section = take_section,
			  .ops = FL_ALL_OPS,
			  .charge_stacks = true,
			  .find_causes = true },
		.slowest_faults.limit = slowest,
		.slowest_execs.limit = slowest,
	};
	for (size_t i = 0; i < ARRAY_SIZE(groupings); i++) {
		struct fl_groups *groups = member(summary, i);

		if (groupings[i].entity)
			fl_groups_init(groups, groupings[i].entity, groupings[i].keys);
		groups->selects = groupings[i].selects;
		if (groups->entity == &fl_fault_entity)
			fl_summary_attach(summary, groups);
	}
	/* Text needs no column for the module: it has that where there is no source line. */
	summary->callers.shown.count--;
}

void fl_summary_update(struct fl_summary *summary)
{
	merge_cells(summary);
	summary->open_faults = summary->faults.open;
	for (size_t i = 0; i < ARRAY_SIZE(groupings); i++)
		if (groupings[i].entity != &fl_fault_entity)
			fl_groups_sort(member(summary, i));
	fl_vec_for_each(groups, &summary->of_faults)
		fl_groups_sort(*groups);
	fl_slowest_sort(&summary->slowest_faults);
	fl_slowest_sort(&summary->slowest_execs);
}

void fl_summary_deinit(struct fl_summary *summary)
{
	for (size_t i = 0; i < ARRAY_SIZE(groupings); i++)
		fl_groups_deinit(member(summary, i));
	fl_cells_clear(&summary->cells);
	fl_vec_deinit(&summary->of_faults);
	fl_group_deinit(&summary->faults);
	fl_group_deinit(&summary->execs);
	fl_group_deinit(&summary->costs);
	fl_slowest_deinit(&summary->slowest_faults);
	fl_slowest_deinit(&summary->slowest_execs);
}
