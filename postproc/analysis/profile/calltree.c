// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/calltree.h"

#include "base/map.h"

#define FIRST_INDEX_SIZE 1024

void fl_calltree_init(struct fl_calltree *tree, struct fl_context *context)
{
	*tree = (struct fl_calltree){ .context = context, .index_size = FIRST_INDEX_SIZE };
	tree->index = fl_calloc(tree->index_size, sizeof(*tree->index));
	fl_vec_push(&tree->nodes)->offset = FL_UNKNOWN;
}

void fl_calltree_deinit(struct fl_calltree *tree)
{
	fl_vec_deinit(&tree->nodes);
	free(tree->index);
}

/* The root is nobody's child, so its number marks a free entry. */
static u32 *probe(const struct fl_calltree *tree, u32 parent, const struct fl_function *function,
		  u64 offset)
{
	for (size_t i = fl_hash_pair((uintptr_t)function ^ (u64)parent << 32, offset);; i++) {
		u32 *entry = &tree->index[i & (tree->index_size - 1)];
		const struct fl_node *node = fl_calltree_node(tree, *entry);

		if (*entry == FL_ROOT || (node->function == function && node->parent == parent &&
					  node->offset == offset))
			return entry;
	}
}

static void grow_index(struct fl_calltree *tree)
{
	free(tree->index);
	tree->index_size *= 4;
	tree->index = fl_calloc(tree->index_size, sizeof(*tree->index));
	for (u32 id = 1; id < tree->nodes.count; id++) {
		const struct fl_node *node = fl_calltree_node(tree, id);

		*probe(tree, node->parent, node->function, node->offset) = id;
	}
}

u32 fl_calltree_lookup(struct fl_calltree *tree, u32 parent, const struct fl_function *function,
		       u64 offset)
{
	u32 *entry = probe(tree, parent, function, offset);
	u32 id = *entry;

	if (id == FL_ROOT) {
		id = *entry = tree->nodes.count;
		*fl_vec_push(&tree->nodes) = (struct fl_node){ .function = function,
							       .offset = offset,
							       .parent = parent };
		if (tree->nodes.count > tree->index_size / 2)
			grow_index(tree);
	}
	fl_calltree_node(tree, parent)->recent_child = id;
	return id;
}

u64 fl_calltree_sum(struct fl_calltree *tree)
{
	struct fl_node *nodes = tree->nodes.items;

	for (size_t id = 0; id < tree->nodes.count; id++)
		nodes[id].total = nodes[id].self;
	for (size_t id = tree->nodes.count - 1; id > FL_ROOT; id--) {
		struct fl_node *parent = &nodes[nodes[id].parent];

		parent->total = fl_add_saturating(parent->total, nodes[id].total);
	}
	return nodes[FL_ROOT].total;
}

static int compare_siblings(const void *left, const void *right, void *tree)
{
	const struct fl_node *a = fl_calltree_node(tree, *(const u32 *)left);
	const struct fl_node *b = fl_calltree_node(tree, *(const u32 *)right);

	return strcmp(a->function->name, b->function->name) ?:
		       strcmp(a->function->module ?: "", b->function->module ?: "") ?:
		       FL_COMPARE(a->offset, b->offset) ?:
		       FL_COMPARE(a->function->flags, b->function->flags);
}

void fl_children_init(struct fl_children *children, const struct fl_calltree *tree)
{
	size_t count = tree->nodes.count;
	u32 *first = fl_calloc(count + 1, sizeof(*first));
	u32 *nodes = fl_calloc(count, sizeof(*nodes));

	/* A counting sort by parent: first[] holds each run's end, and is counted back down. */
	for (u32 id = 1; id < count; id++)
		first[fl_calltree_node(tree, id)->parent]++;
	for (size_t id = 1; id <= count; id++)
		first[id] += first[id - 1];
	for (u32 id = 1; id < count; id++)
		nodes[--first[fl_calltree_node(tree, id)->parent]] = id;
	for (size_t id = 0; id < count; id++)
		qsort_r(nodes + first[id], first[id + 1] - first[id], sizeof(*nodes),
			compare_siblings, (void *)tree);
	*children = (struct fl_children){ first, nodes };
}

void fl_children_deinit(struct fl_children *children)
{
	free(children->first);
	free(children->nodes);
}

u32 *fl_calltree_preorder(const struct fl_calltree *tree)
{
	u32 *order = fl_calloc(tree->nodes.count, sizeof(*order));
	u32 *pending = fl_calloc(tree->nodes.count, sizeof(*pending));
	struct fl_children children;
	size_t pending_count = 0;
	size_t done = 0;

	fl_children_init(&children, tree);
	pending[pending_count++] = FL_ROOT;
	while (pending_count) {
		u32 id = pending[--pending_count];

		order[done++] = id;
		for (u32 i = children.first[id + 1]; i > children.first[id]; i--)
			pending[pending_count++] = children.nodes[i - 1];
	}
	fl_children_deinit(&children);
	free(pending);
	return order;
}

struct ranked {
	u64 weight;
	u32 rank; /* in preorder, so that the order of the input does not matter */
	u32 id;
};

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left;
	const struct ranked *b = right;

	return FL_COMPARE(a->weight, b->weight) ?: FL_COMPARE(a->rank, b->rank);
}

u32 *fl_calltree_by_weight(const struct fl_calltree *tree, size_t *count)
{
	u32 *order = fl_calltree_preorder(tree);
	FL_VEC(struct ranked) leaves = {};

	for (u32 rank = 0; rank < tree->nodes.count; rank++) {
		const struct fl_node *node = fl_calltree_node(tree, order[rank]);

		if (node->count || node->self)
			*fl_vec_push(&leaves) = (struct ranked){ node->self, rank, order[rank] };
	}
	fl_vec_sort(&leaves, compare_ranked);
	*count = leaves.count;
	for (size_t i = 0; i < leaves.count; i++)
		order[i] = leaves.items[i].id;
	fl_vec_deinit(&leaves);
	return order;
}
