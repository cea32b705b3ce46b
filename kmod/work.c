// SPDX-License-Identifier: GPL-2.0
#include "work.h"

static void charge_innermost(struct fl_slot *slot, u64 now)
{
	struct fl_work_stack *stack = &slot->work;
	struct fl_work *work = fl_work_account(slot);
	/* The task may have moved to a CPU whose clock is a little behind. */
	u64 ticks = max(now, stack->since) - stack->since;

	stack->since = now;
	if (!stack->depth || !work)
		return;
	switch (stack->types[min_t(u32, stack->depth, FL_WORK_DEPTH) - 1]) {
	case FL_WORK_RECLAIM:
		work->reclaim += ticks;
		break;
	case FL_WORK_COMPACT:
		work->compact += ticks;
		break;
	case FL_WORK_READAHEAD:
		work->readahead += ticks;
		break;
	}
}

void fl_work_begin(struct fl_slot *slot, enum fl_work_type type, u64 now)
{
	struct fl_work_stack *stack = &slot->work;

	charge_innermost(slot, now);
	if (stack->depth < FL_WORK_DEPTH)
		stack->types[stack->depth] = type;
	stack->depth++;
}

void fl_work_end(struct fl_slot *slot, u64 now)
{
	charge_innermost(slot, now);
	if (slot->work.depth)
		slot->work.depth--;
}
