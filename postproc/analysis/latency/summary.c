// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/summary.h"

#include "analysis/latency/labels.h"
#include "base/context.h"

#define MAX_CELLS 4096

/*
 * Faults of one kind, on one file, by one program. A fault is added to its cell alone, which is
 * far cheaper than adding it to each grouping; the cells are merged into those now and then.
 */
struct cell {
	struct fl_group group; /* named after the file */
	const char *program;
	enum fl_kind kind;
};

static struct fl_summary *summary_of(struct fl_sink *sink)
{
	return container_of(sink, struct fl_summary, sink);
}

static void merge_cells(struct fl_summary *summary)
{
	fl_vec_for_each(item, &summary->cells.all) {
		const struct fl_group *group = *item;
		const struct cell *cell = container_of(group, struct cell, group);
		struct fl_group *kind = fl_groups_get(&summary->kinds, fl_kind_label(cell->kind));

		summary->by_kind[cell->kind] = kind;
		fl_group_merge(kind, group);
		fl_group_merge(fl_groups_get(&summary->files, group->name), group);
		fl_group_merge(fl_groups_get(&summary->programs, cell->program), group);
		if (summary->by_host)
			fl_group_merge(fl_groups_get(&summary->hosts, group->host), group);
		if (cell->kind == FL_KIND_FILE_IO)
			fl_group_merge(fl_groups_get(&summary->files_read, group->name), group);
	}
	fl_groups_deinit(&summary->cells);
	memset(summary->recent_cells, 0, sizeof(summary->recent_cells));
}

static struct fl_group *find_cell(struct fl_summary *summary, const char *host, const char *place,
				  const char *program, enum fl_kind kind)
{
	struct cell *cell;

	if (host != summary->cells_host || summary->cells.all.count == MAX_CELLS) {
		merge_cells(summary);
		summary->cells_host = host;
	}
	/* The top byte of a user-space address is free. */
	cell = container_of(fl_groups_keyed(&summary->cells, (uintptr_t)place,
					    (uintptr_t)program | (u64)kind << 56, place),
			    struct cell, group);
	cell->program = program;
	cell->kind = kind;
	return &cell->group;
}

static struct fl_group *cell_of(struct fl_summary *summary, const struct fl_operation *fault)
{
	const char *host = fault->origin.recording->host;
	const char *place = fl_place_label(fault->event);
	const char *program = fl_program_label(fault->origin.task);
	enum fl_kind kind = fault->event->fault.kind;
	u64 hash = fl_hash_pair((uintptr_t)place, (uintptr_t)program + kind);
	struct fl_group **recent = &summary->recent_cells[hash % FL_RECENT_CELLS];
	const struct cell *cell = (const struct cell *)*recent;

	if (unlikely(!cell || cell->group.name != place || cell->program != program ||
		     cell->kind != kind || host != summary->cells_host))
		*recent = find_cell(summary, host, place, program, kind);
	return *recent;
}

static void take_fault(struct fl_sink *sink, const struct fl_operation *fault)
{
	struct fl_summary *summary = summary_of(sink);
	const struct fl_op_event *event = fault->event;
	const struct fl_interval *time = &event->time;

	fl_group_add(cell_of(summary, fault), &fault->origin, time);
	if (unlikely(time->open)) {
		summary->open_faults++;
		summary->longest_open_fault_ns = FL_MAX(summary->longest_open_fault_ns,
							time->duration_ns);
	}
	summary->retried_faults += event->fault.retries > 0;
	fl_slowest_add_fault(&summary->slowest_faults, fault);
}

static void add_phases(struct fl_summary *summary, const struct fl_operation *exec)
{
	u64 ns[FL_EXEC_PHASE_COUNT];
	u32 reached = fl_exec_phase_totals(exec->event, ns);

	for (int phase = 0; phase < FL_EXEC_PHASE_COUNT; phase++) {
		struct fl_group **group = &summary->by_phase[phase];

		if (!(reached & BIT(phase)))
			continue;
		*group = *group ?:
				  fl_groups_get(&summary->phases,
						fl_intern(FL_GLOBAL, fl_phase_name(phase)));
		fl_group_add(*group, &exec->origin,
			     &(struct fl_interval){ .duration_ns = ns[phase] });
	}
}

static void take_exec(struct fl_sink *sink, const struct fl_operation *exec)
{
	struct fl_summary *summary = summary_of(sink);
	const struct fl_interval *time = &exec->event->time;
	struct fl_group *path = fl_groups_get(&summary->exec_paths, fl_exec_label(exec->event));

	fl_exec_group_add(&summary->execs, exec);
	fl_exec_group_add(fl_exec_group_of(path), exec);
	add_phases(summary, exec);
	if (time->open)
		summary->longest_open_exec_ns = FL_MAX(summary->longest_open_exec_ns,
						       time->duration_ns);
	fl_slowest_add_exec(&summary->slowest_execs, exec);
}

static void take_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	struct fl_summary *summary = summary_of(sink);
	const struct fl_wait_event *event = wait->event;

	fl_group_add(fl_groups_get(&summary->waits, wait->reason), &wait->origin, &event->time);
	if (wait->op)
		fl_group_add(fl_groups_get(&summary->fault_waits, wait->reason), &wait->origin,
			     &event->time);
	else if (event->inside == FL_IN_EXEC)
		fl_group_add(fl_groups_get(&summary->exec_waits, wait->reason), &wait->origin,
			     &event->time);
}

void fl_summary_init(struct fl_summary *summary, u64 slowest)
{
	*summary = (struct fl_summary){
		.sink = { .fault = take_fault, .exec_settled = take_exec, .wait = take_wait },
		.cells.group_size = sizeof(struct cell),
		.exec_paths.group_size = sizeof(struct fl_exec_group),
		.slowest_faults.limit = slowest,
		.slowest_execs.limit = slowest,
	};
}

static void for_each_grouping(struct fl_summary *summary, void (*act)(struct fl_groups *groups))
{
	struct fl_groups *const all[] = {
		&summary->kinds,      &summary->files,	&summary->files_read, &summary->programs,
		&summary->exec_paths, &summary->phases, &summary->waits,      &summary->fault_waits,
		&summary->exec_waits, &summary->hosts,
	};

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		act(all[i]);
}

void fl_summary_finish(struct fl_summary *summary)
{
	merge_cells(summary);
	fl_vec_for_each(kind, &summary->kinds.all)
		fl_group_merge(&summary->faults, *kind);
	for_each_grouping(summary, fl_groups_sort);
	fl_slowest_finish(&summary->slowest_faults);
	fl_slowest_finish(&summary->slowest_execs);
}

void fl_summary_deinit(struct fl_summary *summary)
{
	for_each_grouping(summary, fl_groups_deinit);
	fl_groups_deinit(&summary->cells);
	fl_histogram_deinit(&summary->faults.latency);
	fl_histogram_deinit(&summary->execs.group.latency);
	fl_slowest_deinit(&summary->slowest_faults);
	fl_slowest_deinit(&summary->slowest_execs);
}
