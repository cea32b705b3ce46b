// SPDX-License-Identifier: GPL-2.0
#include "event/leaves.h"

struct leaf {
	struct fl_user_stack stack;
	struct fl_code code;
};

const struct fl_user_stack *fl_leaf_stack(struct fl_leaves *leaves, const struct fl_code *code,
					  s32 pid)
{
	/* No pointer is as small as a pid. */
	u64 owner = code->file ? (uintptr_t)code->file : (u32)pid;
	u64 place = code->file ? code->offset : code->address;
	struct leaf *leaf = fl_map_get(&leaves->stacks, owner, place);

	if (!leaf) {
		leaf = fl_arena_alloc(&leaves->arena, sizeof(*leaf));
		leaf->code = *code;
		leaf->stack = (struct fl_user_stack){
			.frames = &leaf->code, .depth = 1, .cut = true, .pid = code->file ? 0 : pid
		};
		fl_map_put(&leaves->stacks, owner, place, leaf);
	}
	return &leaf->stack;
}

void fl_leaves_deinit(struct fl_leaves *leaves)
{
	fl_map_deinit(&leaves->stacks);
	fl_arena_deinit(&leaves->arena);
}
