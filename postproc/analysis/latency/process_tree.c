// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/process_tree.h"

#include "base/context.h"

static struct fl_tree_node *node_of(struct fl_process_tree *tree, const struct fl_origin *origin)
{
	struct fl_tree_node *node = fl_map_get(&tree->by_number, origin->process, 0);

	if (!node) {
		node = fl_arena_alloc(&tree->storage, sizeof(*node));
		node->number = origin->process;
		node->recording = origin->recording;
		node->pid = origin->task->pid;
		node->ppid = origin->task->ppid;
		node->start_ns = node->end_ns = FL_UNKNOWN;
		fl_map_put(&tree->by_number, origin->process, 0, node);
		*fl_vec_push(&tree->nodes) = node;
	}
	return node;
}

static void take_exec(struct fl_sink *sink, const struct fl_operation *exec)
{
	struct fl_process_tree *tree = container_of(sink, struct fl_process_tree, sink);
	struct fl_tree_node *node = node_of(tree, &exec->origin);
	struct fl_context *context = exec->origin.recording->context;
	const struct fl_op_event *event = exec->event;
	struct fl_tree_exec *kept = fl_arena_alloc(
		&tree->storage, sizeof(*kept) + event->phase_count * sizeof(*event->phases));

	kept->path = event->exec.path ? fl_intern(context, event->exec.path) : NULL;
	kept->interpreter = event->exec.interpreter ? fl_intern(context, event->exec.interpreter) :
						      NULL;
	if (event->exec.argv)
		kept->argv = fl_arena_copy(&tree->storage, event->exec.argv, event->exec.argv_size);
	kept->argv_size = event->exec.argv_size;
	kept->argv_cut = event->exec.argv_cut;
	kept->loader_ns = exec->loader_ns;
	kept->start_ns = event->time.start_ns;
	kept->duration_ns = event->time.duration_ns;
	kept->result = event->result;
	kept->open = event->time.open;
	kept->phase_count = event->phase_count;
	for (u32 i = 0; i < event->phase_count; i++)
		kept->phases[i] = event->phases[i];
	/* Newest first, until the tree is finished. */
	kept->next = node->execs;
	node->execs = kept;
	if (!kept->open && !kept->result) {
		node->last_success = kept;
		node->section = exec->origin.section;
	}
	node->own.execs++;
	node->own.exec_ns += kept->duration_ns;
}

static void take_process(struct fl_sink *sink, const struct fl_process *process)
{
	struct fl_process_tree *tree = container_of(sink, struct fl_process_tree, sink);
	struct fl_tree_node *node = node_of(tree, &process->origin);
	const struct fl_task *task = process->origin.task;

	node->ppid = task->ppid;
	node->comm = task->comm;
	node->exe = task->exe ? task->exe->path : NULL;
	node->cgroup = task->cgroup;
	node->ns_pid = task->ns_pid;
	if (!node->last_success)
		node->section = process->origin.section;
	node->start_ns = process->start_ns;
	node->end_ns = process->end_ns;
	node->status = process->status;
	node->own.faults = process->faults;
	node->parent_number = process->parent;
}

void fl_process_tree_init(struct fl_process_tree *tree)
{
	*tree = (struct fl_process_tree){
		.sink = { .settled = take_exec, .ops = BIT(FL_OP_EXEC), .process = take_process },
	};
}

static void add_cost(struct fl_process_cost *to, const struct fl_process_cost *from)
{
	fl_fault_total_merge(&to->faults, &from->faults);
	to->execs += from->execs;
	to->exec_ns += from->exec_ns;
}

static struct fl_tree_exec *reversed(struct fl_tree_exec *list)
{
	struct fl_tree_exec *result = NULL;

	while (list) {
		struct fl_tree_exec *next = list->next;

		list->next = result;
		result = list;
		list = next;
	}
	return result;
}

static int compare_newest_first(const void *a, const void *b)
{
	const struct fl_tree_node *const *x = a, *const *y = b;

	return FL_COMPARE((*y)->number, (*x)->number);
}

/* Returns the oldest root. Taking only older processes as parents rules out cycles. */
static struct fl_tree_node *link_nodes(struct fl_process_tree *tree)
{
	struct fl_tree_node *roots = NULL;

	fl_vec_sort(&tree->nodes, compare_newest_first);
	fl_vec_for_each(item, &tree->nodes) {
		struct fl_tree_node *node = *item;
		struct fl_tree_node **siblings = &roots;

		node->execs = reversed(node->execs);
		add_cost(&node->total, &node->own);
		if (node->parent_number < node->number)
			node->parent = fl_map_get(&tree->by_number, node->parent_number, 0);
		if (node->parent) {
			add_cost(&node->parent->total, &node->total);
			siblings = &node->parent->first_child;
		}
		node->next_sibling = *siblings;
		*siblings = node;
	}
	return roots;
}

void fl_process_tree_finish(struct fl_process_tree *tree)
{
	struct fl_tree_node *node = link_nodes(tree);

	for (size_t i = 0; node; i++) {
		tree->nodes.items[i] = node;
		node->depth = node->parent ? node->parent->depth + 1 : 0;
		if (node->first_child) {
			node = node->first_child;
			continue;
		}
		while (node->parent && !node->next_sibling)
			node = node->parent;
		node = node->next_sibling;
	}
}

void fl_process_tree_deinit(struct fl_process_tree *tree)
{
	fl_vec_deinit(&tree->nodes);
	fl_map_deinit(&tree->by_number);
	fl_arena_deinit(&tree->storage);
}
