// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/flame.h"

#include "analysis/profile/frame_names.h"
#include "base/map.h"

/* The trees as one, by label, so that a library matches itself under another path. */
struct merged {
	struct fl_calltree tree; /* weighed with the old and the new together */
	FL_VEC(u64) old_self;
	struct fl_map by_function;
	bool reverse;
	bool cut;
};

static const struct fl_function *as_labelled(struct merged *merged,
					     const struct fl_function *function)
{
	const struct fl_function *labelled;

	if (function->flags & FL_FUNCTION_LABEL)
		return function;
	labelled = fl_map_get(&merged->by_function, (uintptr_t)function, 0);
	if (!labelled) {
		labelled = fl_function_get(merged->tree.context,
					   fl_frame_label(merged->tree.context, function), NULL,
					   function->flags);
		fl_map_put(&merged->by_function, (uintptr_t)function, 0, (void *)labelled);
	}
	return labelled;
}

static u32 descend(struct merged *merged, u32 parent, const struct fl_node *node)
{
	return fl_calltree_child(&merged->tree, parent, as_labelled(merged, node->function),
				 FL_UNKNOWN);
}

static u32 descend_reversed(struct merged *merged, const struct fl_calltree *tree, u32 id)
{
	u32 place = FL_ROOT;

	for (u32 depth = 0; id != FL_ROOT && depth < FL_FLAME_MAX_REVERSED_DEPTH; depth++) {
		place = descend(merged, place, fl_calltree_node(tree, id));
		id = fl_calltree_node(tree, id)->parent;
	}
	merged->cut |= id != FL_ROOT;
	return place;
}

/* Gives the merged node of each of @tree's, for the caller to free. */
static u32 *merge(struct merged *merged, const struct fl_calltree *tree, bool old)
{
	u32 *places = fl_calloc(tree->nodes.count, sizeof(*places));

	for (u32 id = 0; id < tree->nodes.count; id++) {
		const struct fl_node *node = fl_calltree_node(tree, id);
		u64 *old_self;

		if (id != FL_ROOT && !merged->reverse)
			places[id] = descend(merged, places[node->parent], node);
		else if (node->self)
			places[id] = descend_reversed(merged, tree, id);
		fl_calltree_add(&merged->tree, places[id], node->self, node->count);
		while (merged->old_self.count < merged->tree.nodes.count)
			fl_vec_push(&merged->old_self);
		old_self = &merged->old_self.items[places[id]];
		*old_self = fl_add_saturating(*old_self, old ? node->self : 0);
	}
	return places;
}

static int compare_falling(const void *left, const void *right)
{
	return FL_COMPARE(*(const u64 *)right, *(const u64 *)left);
}

/* The width that a frame must exceed, so that at most @max_frames do. */
static u64 narrowest(const struct fl_calltree *tree, const u32 *depths, size_t max_frames)
{
	FL_VEC(u64) widths = {};
	u64 limit = 0;

	for (u32 id = 0; id < tree->nodes.count; id++)
		if (depths[id] <= FL_FLAME_MAX_DEPTH)
			*fl_vec_push(&widths) = fl_calltree_node(tree, id)->total;
	if (widths.count > max_frames) {
		fl_vec_sort(&widths, compare_falling);
		limit = widths.items[max_frames];
	}
	fl_vec_deinit(&widths);
	return limit;
}

/* Gives the frame of each merged node, or of its nearest ancestor that has one. */
static u32 *choose_frames(struct fl_flame *flame, const struct merged *merged, size_t max_frames)
{
	const struct fl_calltree *tree = &merged->tree;
	u32 *frame_of = fl_calloc(tree->nodes.count, sizeof(*frame_of));
	u32 *depths = fl_calloc(tree->nodes.count, sizeof(*depths));
	u32 *order = fl_calltree_preorder(tree);
	u64 limit;

	for (u32 id = 1; id < tree->nodes.count; id++)
		depths[id] = depths[fl_calltree_node(tree, id)->parent] + 1;
	limit = narrowest(tree, depths, max_frames);
	fl_vec_push(&flame->frames)->label = fl_intern(tree->context, "all");
	for (size_t i = 0; i < tree->nodes.count; i++) {
		u32 id = order[i];
		const struct fl_node *node = fl_calltree_node(tree, id);
		u64 old_self = merged->old_self.items[id];
		struct fl_flame_frame *frame;

		frame_of[id] = frame_of[node->parent];
		flame->cut |= depths[id] > FL_FLAME_MAX_DEPTH;
		if (id != FL_ROOT && node->total > limit && depths[id] <= FL_FLAME_MAX_DEPTH) {
			frame_of[id] = flame->frames.count;
			frame = fl_vec_push(&flame->frames);
			frame->function = node->function;
			frame->label = node->function->name;
			frame->depth = depths[id];
			flame->depth = FL_MAX(flame->depth, frame->depth);
		} else if (id != FL_ROOT && node->total) {
			flame->merged = true;
		}
		frame = &flame->frames.items[frame_of[id]];
		frame->self = fl_add_saturating(frame->self, node->self - old_self);
		frame->old_self = fl_add_saturating(frame->old_self, old_self);
	}
	free(order);
	free(depths);
	return frame_of;
}

static void sum_frames(struct fl_flame *flame)
{
	/* By depth: what the frames seen so far add to the parent that has yet to be met. */
	struct {
		u64 total;
		u64 old_total;
	} *rows = fl_calloc(flame->depth + 2, sizeof(*rows));

	for (size_t i = flame->frames.count; i--;) {
		struct fl_flame_frame *frame = &flame->frames.items[i];
		typeof(rows) row = &rows[frame->depth];

		frame->total = fl_add_saturating(frame->self, row[1].total);
		frame->old_total = fl_add_saturating(frame->old_self, row[1].old_total);
		row[1].total = row[1].old_total = 0;
		row->total = fl_add_saturating(row->total, frame->total);
		row->old_total = fl_add_saturating(row->old_total, frame->old_total);
	}
	free(rows);
}

static void place_frames(struct fl_flame *flame)
{
	u64 *next_start = fl_calloc(flame->depth + 2, sizeof(*next_start));

	fl_vec_for_each(frame, &flame->frames) {
		frame->start = next_start[frame->depth + 1] = next_start[frame->depth];
		next_start[frame->depth] = fl_add_saturating(frame->start, fl_flame_width(frame));
	}
	free(next_start);
}

void fl_flame_init(struct fl_flame *flame, const struct fl_calltree *tree,
		   const struct fl_flame_options *options)
{
	struct merged merged = { .reverse = options->reverse };
	u32 *frame_of;

	*flame = (struct fl_flame){ .compares = options->old };
	fl_calltree_init(&merged.tree, tree->context);
	if (options->old)
		free(merge(&merged, options->old, true));
	flame->frame_of_node = merge(&merged, tree, false);
	flame->cut = flame->merged = merged.cut;
	fl_calltree_sum(&merged.tree);

	frame_of = choose_frames(flame, &merged, options->max_frames);
	for (u32 id = 0; id < tree->nodes.count; id++)
		flame->frame_of_node[id] = frame_of[flame->frame_of_node[id]];
	sum_frames(flame);
	place_frames(flame);

	free(frame_of);
	fl_map_deinit(&merged.by_function);
	fl_vec_deinit(&merged.old_self);
	fl_calltree_deinit(&merged.tree);
}

void fl_flame_deinit(struct fl_flame *flame)
{
	fl_vec_deinit(&flame->frames);
	free(flame->frame_of_node);
}
