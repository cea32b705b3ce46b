// SPDX-License-Identifier: GPL-2.0
#include "analysis/overview/processes.h"

#include "base/heap.h"

#define MAX_COSTLIEST 1000

static void take_operation(struct fl_sink *sink, const struct fl_operation *op)
{
	struct fl_shown_processes *processes = container_of(sink, struct fl_shown_processes, sink);
	const struct fl_interval *time = &op->event->time;
	u64 *last_ns = fl_map_get(&processes->last_seen, (uintptr_t)op->origin.recording,
				  op->origin.task->pid);

	if (last_ns && time->duration_ns != FL_UNKNOWN)
		*last_ns = FL_MAX(*last_ns, fl_add_saturating(time->start_ns, time->duration_ns));
}

void fl_shown_processes_init(struct fl_shown_processes *processes)
{
	*processes = (struct fl_shown_processes){};
	fl_process_tree_init(&processes->tree);
}

static bool may_have_ended_unseen(const struct fl_tree_node *node)
{
	const struct fl_recording *recording = node->recording;

	return node->end_ns == FL_UNKNOWN &&
	       (recording->damage || recording->lost_events > recording->overwritten_events);
}

void fl_shown_processes_prepare(struct fl_shown_processes *processes)
{
	fl_process_tree_finish(&processes->tree);
	fl_vec_for_each(item, &processes->tree.nodes) {
		const struct fl_tree_node *node = *item;
		u64 start_ns = node->start_ns == FL_UNKNOWN ? 0 : node->start_ns;

		if (!may_have_ended_unseen(node))
			continue;
		fl_map_put(&processes->last_seen, (uintptr_t)node->recording, node->pid,
			   fl_arena_copy(&processes->storage, &start_ns, sizeof(start_ns)));
		processes->sink = (struct fl_sink){ .operation = take_operation,
						    .ops = FL_ALL_OPS };
	}
}

void fl_shown_processes_want(struct fl_shown_processes *processes, const struct fl_origin *origin)
{
	fl_map_put(&processes->wanted, (uintptr_t)origin->recording, origin->task->pid, processes);
}

static void add_phases(u64 phase_ns[FL_EXEC_PHASE_COUNT], const struct fl_tree_exec *exec)
{
	for (u32 i = 0; i < exec->phase_count; i++)
		if (exec->phases[i].phase < FL_EXEC_PHASE_COUNT)
			phase_ns[exec->phases[i].phase] += exec->phases[i].duration_ns;
}

/* The last that succeeded, the slowest, and the latest of the others. */
static void choose_execs(struct fl_shown_process *shown)
{
	const struct fl_tree_node *node = shown->node;
	const struct fl_tree_exec *slowest = node->execs;
	u64 remaining = node->own.execs;

	for (const struct fl_tree_exec *exec = node->execs; exec; exec = exec->next) {
		add_phases(shown->phase_ns, exec);
		if (exec->duration_ns > slowest->duration_ns)
			slowest = exec;
	}
	for (const struct fl_tree_exec *exec = node->execs; exec; exec = exec->next, remaining--) {
		if (node->own.execs > FL_MAX_SHOWN_EXECS && remaining > FL_MAX_SHOWN_EXECS - 2 &&
		    exec != slowest && exec != node->last_success)
			continue;
		shown->execs[shown->exec_count].exec = exec;
		add_phases(shown->execs[shown->exec_count++].phase_ns, exec);
	}
}

static void show(struct fl_shown_processes *processes, const struct fl_tree_node *node)
{
	struct fl_shown_process *shown = fl_vec_push(&processes->shown);
	const u64 *last_ns = fl_map_get(&processes->last_seen, (uintptr_t)node->recording,
					node->pid);

	shown->node = node;
	shown->last_seen_ns = last_ns && may_have_ended_unseen(node) ? *last_ns : FL_UNKNOWN;
	choose_execs(shown);
}

static void mark_with_ancestors(struct fl_map *chosen, const struct fl_tree_node *node)
{
	for (; node && !fl_map_get(chosen, node->number, 0); node = node->parent)
		fl_map_put(chosen, node->number, 0, (void *)node);
}

void fl_shown_processes_choose(struct fl_shown_processes *processes)
{
	struct fl_heap costliest = {};
	struct fl_map chosen = {};

	fl_vec_for_each(item, &processes->tree.nodes) {
		struct fl_tree_node *node = *item;

		/* With its descendants', so that the ancestors of the costliest are among them. */
		fl_heap_push(&costliest,
			     fl_add_saturating(node->total.faults.total_ns, node->total.exec_ns),
			     ~node->number, node);
		if (costliest.entries.count > MAX_COSTLIEST)
			fl_heap_pop(&costliest);
		if (fl_map_get(&processes->wanted, (uintptr_t)node->recording, node->pid))
			mark_with_ancestors(&chosen, node);
	}
	fl_vec_for_each(entry, &costliest.entries)
		mark_with_ancestors(&chosen, entry->value);
	fl_vec_for_each(node, &processes->tree.nodes)
		if (fl_map_get(&chosen, (*node)->number, 0))
			show(processes, *node);
	fl_map_deinit(&chosen);
	fl_heap_deinit(&costliest);
}

void fl_shown_processes_deinit(struct fl_shown_processes *processes)
{
	fl_vec_deinit(&processes->shown);
	fl_map_deinit(&processes->last_seen);
	fl_map_deinit(&processes->wanted);
	fl_arena_deinit(&processes->storage);
	fl_process_tree_deinit(&processes->tree);
}
