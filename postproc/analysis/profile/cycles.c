// SPDX-License-Identifier: GPL-2.0
/* Tarjan's algorithm, with its call stack on the heap: a chain of calls can be of any length. */
#include "analysis/profile/cycles.h"

struct visit {
	u32 order; /* when it was first reached, from 1 */
	u32 low; /* the earliest unassigned function that it is known to reach */
	size_t next_arc;
	bool assigned; /* to a component */
};

struct search {
	struct fl_callgraph *graph;
	struct visit *visits; /* by index */
	u32 reached;
	FL_VEC(struct fl_routine *) path;
	FL_VEC(struct fl_routine *) unassigned;
};

static void enter(struct search *search, struct fl_routine *routine)
{
	struct visit *visit = &search->visits[routine->index];

	visit->order = visit->low = ++search->reached;
	*fl_vec_push(&search->path) = routine;
	*fl_vec_push(&search->unassigned) = routine;
}

/* The component is @head and all that was reached after it and is still unassigned. */
static void assign_component(struct search *search, const struct fl_routine *head)
{
	struct fl_routine *cycle = NULL;
	struct fl_routine *member;

	if (search->unassigned.items[search->unassigned.count - 1] != head) {
		cycle = fl_arena_alloc(&search->graph->storage, sizeof(*cycle));
		*fl_vec_push(&search->graph->by_total) = cycle;
	}
	do {
		member = search->unassigned.items[--search->unassigned.count];
		search->visits[member->index].assigned = true;
		member->cycle = cycle;
		if (cycle)
			*fl_vec_push(&cycle->members) = member;
	} while (member != head);
}

static void search_from(struct search *search, struct fl_routine *start)
{
	enter(search, start);
	while (search->path.count) {
		struct fl_routine *routine = search->path.items[search->path.count - 1];
		struct visit *visit = &search->visits[routine->index];
		struct fl_routine *callee;
		const struct visit *below;

		if (visit->next_arc == routine->callees.count) {
			search->path.count--;
			if (visit->low == visit->order)
				assign_component(search, routine);
			continue;
		}
		/* An arc to a new function is looked at again once that function is done. */
		callee = routine->callees.items[visit->next_arc]->callee;
		below = &search->visits[callee->index];
		if (!below->order) {
			enter(search, callee);
			continue;
		}
		if (!below->assigned)
			visit->low = FL_MIN(visit->low, below->low);
		visit->next_arc++;
	}
}

void fl_find_cycles(struct fl_callgraph *graph)
{
	size_t functions = graph->by_total.count;
	struct search search = {
		.graph = graph,
		.visits = fl_calloc(functions + 1, sizeof(*search.visits)),
	};

	for (size_t i = 0; i < functions; i++)
		if (!search.visits[i + 1].order)
			search_from(&search, graph->by_total.items[i]);
	fl_vec_deinit(&search.path);
	fl_vec_deinit(&search.unassigned);
	free(search.visits);
}
