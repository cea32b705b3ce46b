/* SPDX-License-Identifier: GPL-2.0 */
/* Stacks of one frame, for operations of which only the instruction is known. */
#ifndef FL_EVENT_LEAVES_H
#define FL_EVENT_LEAVES_H

#include "event/names.h"

/* All zeros is empty. */
struct fl_leaves {
	struct fl_map stacks;
	struct fl_arena arena;
};

/* A cut stack that lasts as long as @leaves. @pid says whose @code is, if it is in no file. */
const struct fl_user_stack *fl_leaf_stack(struct fl_leaves *leaves, const struct fl_code *code,
					  s32 pid);
void fl_leaves_deinit(struct fl_leaves *leaves);

#endif
