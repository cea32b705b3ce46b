/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stacks merged from their roots, with a weight on each. Nodes are numbered so that a parent
 * comes before its children: a loop up or down the numbers does the work of a recursive walk,
 * however deep the stacks are.
 */
#ifndef FL_ANALYSIS_PROFILE_CALLTREE_H
#define FL_ANALYSIS_PROFILE_CALLTREE_H

#include "base/alloc.h"
#include "event/names.h"

#define FL_ROOT 0U

struct fl_node {
	const struct fl_function *function; /* NULL for the root */
	u64 offset; /* in the function, or a nameless one's address; FL_UNKNOWN if not kept */
	u32 parent;
	u32 recent_child; /* the last one asked for, which is the likeliest next; or FL_ROOT */
	u64 self; /* the weight of the stacks that end here */
	u64 count; /* how many samples, waits, faults or calls that was */
	u64 total; /* with all descendants; set by fl_calltree_sum() */
};

struct fl_calltree {
	struct fl_context *context; /* that its functions belong to */
	FL_VEC(struct fl_node) nodes;
	u32 *index; /* an open hash table of nodes, by parent, function and offset */
	size_t index_size;
};

void fl_calltree_init(struct fl_calltree *tree, struct fl_context *context);
void fl_calltree_deinit(struct fl_calltree *tree);

/* Good until a node is added. */
static inline struct fl_node *fl_calltree_node(const struct fl_calltree *tree, u32 id)
{
	return &tree->nodes.items[id];
}

u32 fl_calltree_lookup(struct fl_calltree *tree, u32 parent, const struct fl_function *function,
		       u64 offset);

/* Find or add a child of @parent. */
static inline u32 fl_calltree_child(struct fl_calltree *tree, u32 parent,
				    const struct fl_function *function, u64 offset)
{
	u32 recent = fl_calltree_node(tree, parent)->recent_child;
	const struct fl_node *node = fl_calltree_node(tree, recent);

	if (node->function == function && node->offset == offset)
		return recent;
	return fl_calltree_lookup(tree, parent, function, offset);
}

static inline void fl_calltree_add(struct fl_calltree *tree, u32 id, u64 weight, u64 count)
{
	struct fl_node *node = fl_calltree_node(tree, id);

	node->self = fl_add_saturating(node->self, weight);
	node->count += count;
}

/* Set every node's total, and give the root's. */
u64 fl_calltree_sum(struct fl_calltree *tree);

/* The children of node N are nodes[first[N]] up to, but not including, nodes[first[N + 1]]. */
struct fl_children {
	u32 *first;
	u32 *nodes;
};

/* Each node's children are sorted by name, and then by module. */
void fl_children_init(struct fl_children *children, const struct fl_calltree *tree);
void fl_children_deinit(struct fl_children *children);

/* Every node, each followed by its descendants, with siblings by name. The caller frees it. */
u32 *fl_calltree_preorder(const struct fl_calltree *tree) FL_ALLOCATOR;

/* The *@count nodes that stacks end in, lightest first. The caller frees them. */
u32 *fl_calltree_by_weight(const struct fl_calltree *tree, size_t *count) FL_ALLOCATOR;

#endif
