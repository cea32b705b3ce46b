// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/callgraph.h"

#include "analysis/profile/cycles.h"
#include "analysis/profile/frame_names.h"
#include "base/map.h"

/* What a node of the tree became. Both are NULL for the root, and the arc for its children. */
struct site {
	struct fl_routine *routine;
	struct fl_arc *arc;
	u64 self_below; /* of the descendants reached without leaving its function or cycle */
};

static struct fl_routine *get_routine(struct fl_callgraph *graph, struct fl_map *known,
				      const char *name)
{
	struct fl_routine *routine = fl_map_get(known, (uintptr_t)name, 0);

	if (routine)
		return routine;
	routine = fl_arena_alloc(&graph->storage, sizeof(*routine));
	routine->name = name;
	*fl_vec_push(&graph->by_total) = routine;
	routine->index = graph->by_total.count;
	fl_map_put(known, (uintptr_t)name, 0, routine);
	return routine;
}

static struct fl_arc *get_arc(struct fl_callgraph *graph, struct fl_map *known,
			      struct fl_routine *caller, struct fl_routine *callee)
{
	struct fl_arc *arc = fl_map_get(known, (uintptr_t)caller, (uintptr_t)callee);

	if (arc)
		return arc;
	arc = fl_arena_alloc(&graph->storage, sizeof(*arc));
	arc->caller = caller;
	arc->callee = callee;
	*fl_vec_push(&caller->callees) = arc;
	*fl_vec_push(&callee->callers) = arc;
	fl_map_put(known, (uintptr_t)caller, (uintptr_t)callee, arc);
	return arc;
}

static void link_sites(struct fl_callgraph *graph, const struct fl_calltree *tree,
		       struct site *sites)
{
	struct fl_map routines = {};
	struct fl_map arcs = {};

	for (u32 id = 1; id < tree->nodes.count; id++) {
		const struct fl_node *node = fl_calltree_node(tree, id);
		struct fl_routine *caller = sites[node->parent].routine;

		sites[id].routine = get_routine(graph, &routines,
						fl_frame_label(tree->context, node->function));
		if (caller)
			sites[id].arc = get_arc(graph, &arcs, caller, sites[id].routine);
	}
	fl_map_deinit(&routines);
	fl_map_deinit(&arcs);
}

static void add(u64 *sum, u64 more)
{
	*sum = fl_add_saturating(*sum, more);
}

static void count_entry(struct fl_routine *callee, const struct fl_arc *arc, u64 count)
{
	bool recursive = arc && arc->recursive;

	add(arc && arc->caller == callee ? &callee->from_inside : &callee->from_outside, count);
	if (callee->cycle)
		add(recursive ? &callee->cycle->from_inside : &callee->cycle->from_outside, count);
}

static void weigh_sites(struct fl_callgraph *graph, const struct fl_calltree *tree,
			struct site *sites)
{
	for (u32 id = tree->nodes.count - 1; id > FL_ROOT; id--) {
		const struct fl_node *node = fl_calltree_node(tree, id);
		struct fl_routine *routine = sites[id].routine;
		struct fl_arc *arc = sites[id].arc;
		u64 self = fl_add_saturating(node->self, sites[id].self_below);
		u64 count = graph->has_calls ? node->count : node->total;

		add(&routine->self, node->self);
		if (arc) {
			arc->recursive = arc->caller == routine ||
					 (routine->cycle && arc->caller->cycle == routine->cycle);
			add(&arc->count, count);
		}
		count_entry(routine, arc, count);
		if (arc && arc->recursive) {
			add(&sites[node->parent].self_below, self);
		} else if (arc) {
			add(&arc->self, self);
			add(&arc->children, node->total - self);
			add(&arc->caller->children, node->total);
		}
	}
}

/* A cycle goes by its first member's name, which only has to make the order repeatable. */
static int compare_names(const struct fl_routine *a, const struct fl_routine *b)
{
	return FL_COMPARE(!b->name, !a->name) ?:
						strcmp(a->name ?: a->members.items[0]->name,
			       b->name ?: b->members.items[0]->name);
}

static int by_total(const void *left, const void *right)
{
	const struct fl_routine *a = *(struct fl_routine *const *)left;
	const struct fl_routine *b = *(struct fl_routine *const *)right;

	/* Of two that took as long, the one with less time of its own is likely the caller. */
	return FL_COMPARE(b->self + b->children, a->self + a->children) ?:
		       FL_COMPARE(a->self, b->self)			?:
									  compare_names(a, b);
}

static int by_self(const void *left, const void *right, void *has_calls)
{
	const struct fl_routine *a = *(struct fl_routine *const *)left;
	const struct fl_routine *b = *(struct fl_routine *const *)right;
	int by_calls = *(bool *)has_calls ? FL_COMPARE(b->from_outside, a->from_outside) : 0;

	return FL_COMPARE(b->self, a->self) ?: by_calls ?: compare_names(a, b);
}

static int by_name(const void *left, const void *right)
{
	const struct fl_routine *a = *(struct fl_routine *const *)left;
	const struct fl_routine *b = *(struct fl_routine *const *)right;

	if (a->name && b->name)
		return strcmp(a->name, b->name);
	return FL_COMPARE(a->cycle_number, b->cycle_number);
}

static int by_arc_time(const void *left, const void *right)
{
	const struct fl_arc *a = *(struct fl_arc *const *)left;
	const struct fl_arc *b = *(struct fl_arc *const *)right;

	return FL_COMPARE(b->recursive, a->recursive)				?:
		       FL_COMPARE(a->self + a->children, b->self + b->children) ?:
		       FL_COMPARE(b->caller->index + b->callee->index,
				  a->caller->index + a->callee->index);
}

static int by_arc_time_falling(const void *left, const void *right)
{
	return by_arc_time(right, left);
}

static void sort_routines(struct fl_callgraph *graph)
{
	u32 cycles = 0;
	u32 index = 0;

	fl_vec_sort(&graph->by_total, by_total);
	fl_vec_for_each(item, &graph->by_total) {
		struct fl_routine *routine = *item;

		routine->index = ++index;
		*fl_vec_push(&graph->by_name) = routine;
		if (routine->name)
			*fl_vec_push(&graph->by_self) = routine;
		else
			routine->cycle_number = ++cycles;
	}
	fl_vec_for_each(item, &graph->by_total) {
		fl_vec_sort(&(*item)->callers, by_arc_time);
		fl_vec_sort(&(*item)->callees, by_arc_time_falling);
		fl_vec_sort(&(*item)->members, by_total);
	}
	fl_vec_sort(&graph->by_name, by_name);
	if (graph->by_self.count)
		qsort_r(graph->by_self.items, graph->by_self.count, sizeof(struct fl_routine *),
			by_self, &graph->has_calls);
}

void fl_callgraph_init(struct fl_callgraph *graph, const struct fl_calltree *tree, bool has_calls)
{
	struct site *sites = fl_calloc(tree->nodes.count, sizeof(*sites));

	*graph = (struct fl_callgraph){
		.total = fl_calltree_node(tree, FL_ROOT)->total,
		.has_calls = has_calls,
	};
	link_sites(graph, tree, sites);
	fl_find_cycles(graph);
	weigh_sites(graph, tree, sites);
	free(sites);
	fl_vec_for_each(item, &graph->by_total) {
		const struct fl_routine *routine = *item;

		if (routine->cycle) {
			add(&routine->cycle->self, routine->self);
			add(&routine->cycle->children, routine->children);
		}
	}
	sort_routines(graph);
}

void fl_callgraph_deinit(struct fl_callgraph *graph)
{
	fl_vec_for_each(item, &graph->by_total) {
		fl_vec_deinit(&(*item)->callers);
		fl_vec_deinit(&(*item)->callees);
		fl_vec_deinit(&(*item)->members);
	}
	fl_vec_deinit(&graph->by_total);
	fl_vec_deinit(&graph->by_self);
	fl_vec_deinit(&graph->by_name);
	fl_arena_deinit(&graph->storage);
}
