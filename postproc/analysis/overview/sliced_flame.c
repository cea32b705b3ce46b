// SPDX-License-Identifier: GPL-2.0
#include "analysis/overview/sliced_flame.h"

#define MAX_FRAMES 3000
#define MAX_SLICES 25000

static void gather_slices(struct fl_sliced_flame *sliced, const struct fl_profile *profile)
{
	size_t frames = sliced->flame.frames.count;
	u64(*weights)[FL_MAX_SLOTS] = fl_calloc(frames, sizeof(*weights));

	for (size_t i = 0; i < profile->slices.capacity; i++) {
		const struct fl_map_entry *entry = &profile->slices.entries[i];
		u64 *weight;

		if (!entry->value)
			continue;
		weight = &weights[sliced->flame.frame_of_node[entry->key[0]]][entry->key[1]];
		*weight = fl_add_saturating(*weight, *(const u64 *)entry->value);
	}
	sliced->slices.count = 0;
	for (u32 frame = 0; frame < frames; frame++)
		for (u32 slot = 0; slot < FL_MAX_SLOTS; slot++)
			if (weights[frame][slot])
				*fl_vec_push(&sliced->slices) = (struct fl_flame_slice){
					frame, slot, weights[frame][slot]
				};
	free(weights);
}

void fl_sliced_flame_init(struct fl_sliced_flame *sliced, const struct fl_profile *profile)
{
	struct fl_flame_options options = { .max_frames = MAX_FRAMES };

	*sliced = (struct fl_sliced_flame){ .unit = profile->unit };
	if (profile->tree.nodes.count == 1)
		return;
	for (;;) {
		fl_flame_init(&sliced->flame, &profile->tree, &options);
		gather_slices(sliced, profile);
		if (sliced->slices.count <= MAX_SLICES)
			return;
		options.max_frames = sliced->flame.frames.count * 3 / 4;
		fl_flame_deinit(&sliced->flame);
	}
}

void fl_sliced_flame_deinit(struct fl_sliced_flame *sliced)
{
	fl_flame_deinit(&sliced->flame);
	fl_vec_deinit(&sliced->slices);
}
