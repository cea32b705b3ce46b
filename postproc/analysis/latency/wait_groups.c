// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/wait_groups.h"

#include "analysis/latency/labels.h"

const char *const fl_wait_key_names[] = {
	"reason", "stack", "waker", "file", "comm", "host", NULL
};

static struct fl_wait_group *keyed(struct fl_groups *groups, const char *name, u64 qualifier)
{
	return container_of(fl_groups_keyed(groups, (uintptr_t)name, qualifier, name),
			    struct fl_wait_group, group);
}

static struct fl_group *by_stack(struct fl_groups *groups, const struct fl_wait *wait)
{
	const struct fl_stack *stack = &wait->event->stack;
	struct fl_wait_group *found;
	u64 hash = 0;

	for (u32 i = 0; i < stack->depth; i++)
		hash = fl_hash_pair(hash, stack->frames[i].function->id);
	do
		found = keyed(groups, wait->reason, hash++);
	while (found->group.count && !fl_same_functions(&found->stack, stack));
	if (!found->group.count && stack->depth) {
		found->stack.depth = stack->depth;
		found->stack.frames = fl_arena_copy(&groups->storage, stack->frames,
						    stack->depth * sizeof(*stack->frames));
	}
	return &found->group;
}

/* The task that an interrupt happened to land on had no part in the waking. */
static struct fl_group *by_waker(struct fl_groups *groups, const struct fl_wait_event *wait)
{
	s32 tid = wait->woken_by_interrupt ? FL_NO_ID : wait->waker_tid;
	struct fl_wait_group *found = keyed(groups, fl_waker_label(wait), tid);

	found->waker_tid = tid;
	return &found->group;
}

static struct fl_group *group_of(struct fl_wait_groups *grouping, const struct fl_wait *wait)
{
	struct fl_groups *groups = &grouping->groups;

	switch (grouping->key) {
	case FL_WAITS_BY_REASON:
		return fl_groups_get(groups, wait->reason);
	case FL_WAITS_BY_STACK:
		return by_stack(groups, wait);
	case FL_WAITS_BY_WAKER:
		return by_waker(groups, wait->event);
	case FL_WAITS_BY_FILE:
		return fl_groups_get(groups, wait->op ? fl_place_label(wait->op) : NULL);
	case FL_WAITS_BY_COMM:
		return fl_groups_get(groups, wait->origin.task->comm);
	default:
		return fl_groups_get(groups, wait->origin.recording->host);
	}
}

static void take_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	struct fl_wait_groups *grouping = container_of(sink, struct fl_wait_groups, sink);

	fl_group_add(group_of(grouping, wait), &wait->origin, &wait->event->time);
}

void fl_wait_groups_init(struct fl_wait_groups *grouping, enum fl_wait_key key)
{
	*grouping = (struct fl_wait_groups){
		.sink.wait = take_wait,
		.key = key,
		.groups.group_size = sizeof(struct fl_wait_group),
	};
}
