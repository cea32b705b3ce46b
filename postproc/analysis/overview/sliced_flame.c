// SPDX-License-Identifier: GPL-2.0
#include "analysis/overview/sliced_flame.h"

static int compare_slices(const void *left, const void *right)
{
	const struct fl_frame_slice *a = left, *b = right;

	return FL_COMPARE(a->frame, b->frame) ?: FL_COMPARE(a->slot, b->slot);
}

/* Leaves one slice for each frame and slot. */
static void add_up_slices(struct fl_sliced_flame *sliced)
{
	struct fl_frame_slice *last = NULL;
	size_t count = 0;

	fl_vec_sort(&sliced->slices, compare_slices);
	fl_vec_for_each(slice, &sliced->slices) {
		if (last && !compare_slices(last, slice)) {
			last->weight = fl_add_saturating(last->weight, slice->weight);
		} else {
			last = &sliced->slices.items[count++];
			*last = *slice;
		}
	}
	sliced->slices.count = count;
}

static void gather_slices(struct fl_sliced_flame *sliced, const struct fl_profile *profile)
{
	for (size_t i = 0; i < profile->slices.capacity; i++) {
		const struct fl_map_entry *entry = &profile->slices.entries[i];

		if (entry->value)
			*fl_vec_push(&sliced->slices) = (struct fl_frame_slice){
				.frame = sliced->flame.frame_of_node[entry->key[0]],
				.slot = entry->key[1],
				.weight = *(const u64 *)entry->value,
			};
	}
	add_up_slices(sliced);
}

/* Move the slices of each frame that weighs at most @narrow to its nearest wider ancestor. */
static void merge_narrow_slices(struct fl_sliced_flame *sliced, u64 narrow)
{
	const struct fl_flame *flame = &sliced->flame;
	u32 *keeper_at_depth = fl_calloc(flame->depth + 1, sizeof(*keeper_at_depth));
	u32 *keeper = fl_calloc(flame->frames.count, sizeof(*keeper));

	for (u32 i = 1; i < flame->frames.count; i++) {
		const struct fl_flame_frame *frame = &flame->frames.items[i];

		keeper[i] = frame->total > narrow ? i : keeper_at_depth[frame->depth - 1];
		keeper_at_depth[frame->depth] = keeper[i];
	}
	fl_vec_for_each(slice, &sliced->slices)
		slice->frame = keeper[slice->frame];
	add_up_slices(sliced);
	sliced->slices_merged = true;
	free(keeper);
	free(keeper_at_depth);
}

void fl_sliced_flame_init(struct fl_sliced_flame *sliced, const struct fl_profile *profile,
			  size_t max_frames, size_t max_slices)
{
	u64 narrow;

	*sliced = (struct fl_sliced_flame){ .unit = profile->unit };
	if (profile->tree.nodes.count == 1)
		return;
	fl_flame_init(&sliced->flame, &profile->tree,
		      &(struct fl_flame_options){ .max_frames = max_frames });
	gather_slices(sliced, profile);
	sliced->slices_merged = sliced->flame.merged;
	narrow = sliced->flame.frames.items[0].total / max_slices;
	while (sliced->slices.count > max_slices) {
		narrow = fl_add_saturating(narrow, narrow / 2 + 1);
		merge_narrow_slices(sliced, narrow);
	}
}

void fl_sliced_flame_deinit(struct fl_sliced_flame *sliced)
{
	fl_flame_deinit(&sliced->flame);
	fl_vec_deinit(&sliced->slices);
}
