// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/hot.h"

#include "analysis/profile/frame_names.h"
#include "base/map.h"

static const char *row_name(struct fl_context *context, const struct fl_function *function,
			    enum fl_hot_key key)
{
	/* A process is a leaf only for samples that have no frames. */
	if (fl_frame_is(function, FL_NAMES_PROCESS))
		function = fl_no_stack(context);
	if (key == FL_HOT_FUNCTION || function->flags & FL_FUNCTION_LABEL)
		return fl_frame_label(context, function);
	return fl_intern(context, fl_module_of(function) ?: "[unknown]");
}

static int compare_rows(const void *left, const void *right)
{
	const struct fl_hot_row *a = left;
	const struct fl_hot_row *b = right;

	if (a->weight != b->weight)
		return FL_COMPARE(a->weight, b->weight);
	return strcmp(a->name, b->name) ?: strcmp(a->host ?: "", b->host ?: "");
}

void fl_hot_init(struct fl_hot *hot, const struct fl_calltree *tree, enum fl_hot_key key)
{
	const char **hosts = fl_calloc(tree->nodes.count, sizeof(*hosts));
	u64 total = fl_calltree_node(tree, FL_ROOT)->total;
	struct fl_map rows = {};

	*hot = (struct fl_hot){};
	/* Room for the most there can be, so that the map's pointers stay good. */
	fl_vec_reserve(&hot->rows, tree->nodes.count);
	for (u32 id = 1; id < tree->nodes.count; id++) {
		const struct fl_node *node = fl_calltree_node(tree, id);
		struct fl_hot_row *row;
		const char *name;

		hosts[id] = fl_frame_is(node->function, FL_NAMES_HOST) ? node->function->name :
									 hosts[node->parent];
		if (!node->count && !node->self)
			continue;
		name = row_name(tree->context, node->function, key);
		row = fl_map_get(&rows, (uintptr_t)name, (uintptr_t)hosts[id]);
		if (!row) {
			row = fl_vec_push(&hot->rows);
			*row = (struct fl_hot_row){ .host = hosts[id], .name = name };
			fl_map_put(&rows, (uintptr_t)name, (uintptr_t)hosts[id], row);
		}
		row->weight = fl_add_saturating(row->weight, node->self);
		row->percent = total ? 100.0 * row->weight / total : 0;
	}
	fl_vec_sort(&hot->rows, compare_rows);
	fl_map_deinit(&rows);
	free(hosts);
}

void fl_hot_deinit(struct fl_hot *hot)
{
	fl_vec_deinit(&hot->rows);
}
