// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/summary.h"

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
	bool coarse; /* it is filled from the coarse cells */
} groupings[] = {
	{ MEMBER(kinds), &fl_fault_entity, "kind", .coarse = true },
	{ MEMBER(programs), &fl_fault_entity, "exe", .coarse = true },
	{ MEMBER(hosts), &fl_fault_entity, "host", .coarse = true },
	{ MEMBER(whys), &fl_fault_entity, "why", .coarse = true },
	{ MEMBER(droppers), &fl_fault_entity, "dropped_by,why", was_given_back, .coarse = true },
	{ MEMBER(causes), &fl_fault_entity, "why,dropped_by", .coarse = true },
	{ MEMBER(sections), &fl_fault_entity, "section", .coarse = true },
	{ MEMBER(cgroups), &fl_fault_entity, "cgroup", .coarse = true },
	{ MEMBER(callers), &fl_fault_entity, "caller,caller_module" },
	{ MEMBER(files), &fl_fault_entity, "file" },
	{ MEMBER(files_read), &fl_fault_entity, "file" },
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

static void merge_coarse_cell(struct fl_summary *summary, const struct fl_cell *cell)
{
	enum fl_kind kind = cell->example->event->fault.kind;

	fl_group_merge(&summary->faults, &cell->group);
	for (size_t i = 0; i < ARRAY_SIZE(groupings); i++)
		if (groupings[i].coarse)
			fl_groups_merge(member(summary, i), cell->example, &cell->group);
	if (!summary->by_kind[kind])
		summary->by_kind[kind] = fl_groups_find_op(&summary->kinds, cell->example);
}

/* A job can have thousands of callers. Most groupings need only the sum over them. */
static void merge_cell(struct fl_summary *summary, const struct fl_cell *cell)
{
	const struct fl_fault_total total = { cell->group.count, cell->group.latency.total_ns };
	struct fl_cell_key key = cell->key;
	struct fl_cell *coarse;

	key.caller = 0;
	coarse = *fl_cells_probe(&summary->coarse_cells, &key) ?:
			 fl_cells_create(&summary->coarse_cells, &key, cell->example);
	fl_group_merge(&coarse->group, &cell->group);
	fl_vec_for_each(groups, &summary->by_cell)
		fl_groups_merge(*groups, cell->example, &cell->group);
	if (cell->example->event->user_stack)
		fl_fault_total_merge(&summary->faults_with_stacks, &total);
}

static void merge_cells(struct fl_summary *summary)
{
	fl_vec_for_each(cell, &summary->cells.all)
		merge_cell(summary, *cell);
	fl_vec_for_each(cell, &summary->coarse_cells.all)
		merge_coarse_cell(summary, *cell);
	fl_cells_clear(&summary->cells);
	fl_cells_clear(&summary->coarse_cells);
	fl_map_clear(&summary->file_groups);
}

static struct fl_cell *cell_of(struct fl_summary *summary, const struct fl_operation *fault)
{
	struct fl_cell_key key = fl_cell_key_of(fault);

	if (summary->recording != fault->origin.recording ||
	    summary->cells.all.count == FL_MAX_CELLS)
		merge_cells(summary);
	summary->recording = fault->origin.recording;
	return *fl_cells_probe(&summary->cells, &key) ?:
							fl_cells_create(&summary->cells, &key, fault);
}

/* Files are not in a cell's key, since there would then be a cell for each caller on each file. */
static FL_NOINLINE void add_any_fault(struct fl_summary *summary, const struct fl_operation *fault)
{
	const struct fl_fault_detail *detail = &fault->event->fault;

	fl_group_add_op(&cell_of(summary, fault)->group, fault);
	fl_map_put(&summary->file_groups, (uintptr_t)detail->file, detail->region,
		   fl_groups_add_op(&summary->files, fault));
	if (detail->kind == FL_KIND_FILE_IO)
		fl_groups_add_op(&summary->files_read, fault);
	fl_slowest_add(&summary->slowest_faults, fault);
}

/* The same for most faults, in a fraction of the time. False if @fault needs more. */
static inline bool add_usual_fault(struct fl_summary *summary, const struct fl_operation *fault)
{
	const struct fl_fault_detail *detail = &fault->event->fault;
	struct fl_cell_key key = fl_cell_key_of(fault);
	struct fl_cell *cell = *fl_cells_probe(&summary->cells, &key);
	u64 ns = fault->event->time.duration_ns;
	struct fl_group *file;

	if (!cell || summary->recording != fault->origin.recording ||
	    !fl_fault_is_plain(fault->event) || detail->kind == FL_KIND_FILE_IO ||
	    fl_slowest_wants(&summary->slowest_faults, ns))
		return false;
	file = fl_map_get(&summary->file_groups, (uintptr_t)detail->file, detail->region);
	if (!file)
		return false;
	fl_group_add_plain_fault(&cell->group, ns, fl_bucket_of(ns));
	fl_group_add_plain_fault(file, ns, fl_bucket_of(ns));
	return true;
}

static void add_named(struct fl_groups *groups, const char *name, const struct fl_origin *origin,
		      u64 ns)
{
	fl_group_add(fl_groups_keyed(groups, (uintptr_t)name, 0, name), origin,
		     &(struct fl_interval){ .duration_ns = ns });
}

static FL_NOINLINE void add_exec(struct fl_summary *summary, const struct fl_operation *exec)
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

static void take_op(struct fl_sink *sink, const struct fl_operation *op)
{
	struct fl_summary *summary = summary_of(sink);

	/* A fault whose cause was not recorded is evidence of nothing. */
	if (op->event->type != FL_OP_FAULT || (op->origin.recording->content & FL_HAS_CAUSES))
		fl_evidence_take_op(&summary->evidence, op);
	if (unlikely(op->event->inside & FL_IN_EXEC) && op->event->type == FL_OP_FAULT)
		fl_fault_total_add(&summary->faults_in_execs, op->event->time.duration_ns);
	if (unlikely(op->event->type == FL_OP_EXEC))
		add_exec(summary, op);
	else if (unlikely(op->event->type != FL_OP_FAULT))
		fl_groups_add_op(&summary->ops, op);
	else if (unlikely(!add_usual_fault(summary, op)))
		add_any_fault(summary, op);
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
	fl_evidence_take_costs(&summary->evidence, costs);
}

static void take_fill(struct fl_sink *sink, const struct fl_fill *fill)
{
	fl_evidence_take_fill(&summary_of(sink)->evidence, fill);
}

static void take_section(struct fl_sink *sink, const struct fl_section *section)
{
	add_named(&summary_of(sink)->section_times, section->origin.section, &section->origin,
		  section->duration_ns);
}

void fl_summary_attach(struct fl_summary *summary, struct fl_groups *groups)
{
	*fl_vec_push(&summary->by_cell) = groups;
}

void fl_summary_init(struct fl_summary *summary, u64 slowest)
{
	*summary = (struct fl_summary){
		.sink = { .settled = take_op,
			  .wait = take_wait,
			  .costs = take_costs,
			  .section = take_section,
			  .fill = take_fill,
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
	}
	fl_cells_init(&summary->cells);
	fl_cells_init(&summary->coarse_cells);
	fl_summary_attach(summary, &summary->callers);
	/* Text needs no column for the module: it has that where there is no source line. */
	summary->callers.shown.count--;
}

void fl_summary_update(struct fl_summary *summary)
{
	merge_cells(summary);
	for (size_t i = 0; i < ARRAY_SIZE(groupings); i++)
		fl_groups_sort(member(summary, i));
	fl_vec_for_each(groups, &summary->by_cell)
		fl_groups_sort(*groups);
	fl_slowest_sort(&summary->slowest_faults);
	fl_slowest_sort(&summary->slowest_execs);
}

void fl_summary_deinit(struct fl_summary *summary)
{
	for (size_t i = 0; i < ARRAY_SIZE(groupings); i++)
		fl_groups_deinit(member(summary, i));
	fl_evidence_deinit(&summary->evidence);
	fl_cells_deinit(&summary->cells);
	fl_cells_deinit(&summary->coarse_cells);
	fl_map_deinit(&summary->file_groups);
	fl_vec_deinit(&summary->by_cell);
	fl_group_deinit(&summary->faults);
	fl_group_deinit(&summary->execs);
	fl_group_deinit(&summary->costs);
	fl_slowest_deinit(&summary->slowest_faults);
	fl_slowest_deinit(&summary->slowest_execs);
}
