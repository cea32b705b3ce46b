// SPDX-License-Identifier: GPL-2.0
#include "model/stand_ins.h"

#include "event/leaves.h"

#define RECENT_STACKS 4
/* A program may name every request. Later names share their samples, or none would have any. */
#define MAX_SECTION_NAMES 64

/* Either every entry is set, or none is. */
struct fl_recent_stacks {
	const struct fl_user_stack *stacks[RECENT_STACKS];
	u64 carried_ns[RECENT_STACKS]; /* only the differences between these mean anything */
	u8 added;
};

/* One instruction of one program, or one type of call, in the sections of one name. */
struct fl_site {
	u64 program;
	u64 place;
	const struct fl_user_stack *leaf; /* NULL unless it is a user instruction */
	struct fl_recent_stacks recent; /* from any thread */
	bool was_sampled;
};

static inline int least_laden(const struct fl_recent_stacks *recent)
{
	int least = 0;

#pragma GCC unroll 4
	for (int i = 1; i < RECENT_STACKS; i++)
		if (recent->carried_ns[i] < recent->carried_ns[least])
			least = i;
	return least;
}

/* It has carried its own operation already. Otherwise callers with slow faults would gain. */
static void add_recent(struct fl_recent_stacks *recent, const struct fl_user_stack *stack, u64 ns)
{
	const int oldest = recent->added++ % RECENT_STACKS;

	recent->carried_ns[oldest] = recent->carried_ns[least_laden(recent)] + ns;
	recent->stacks[oldest] = stack;
}

static void add_sample(struct fl_thread *thread, struct fl_site *site,
		       const struct fl_user_stack *stack, u64 ns)
{
	/* Starting from the site's, so that a short life's first sample weighs as its last does. */
	if (thread->latest_stand_ins == &site->recent) {
		thread->latest_stand_ins = fl_malloc(sizeof(site->recent));
		*thread->latest_stand_ins = site->recent;
		fl_map_put(&thread->stand_ins, (uintptr_t)site, 0, thread->latest_stand_ins);
	}
	add_recent(thread->latest_stand_ins, stack, ns);
	add_recent(&site->recent, stack, ns);
	site->was_sampled = true;
}

static FL_NOINLINE struct fl_site *add_site(struct fl_stand_ins *stand_ins,
					    const struct fl_operation *op, u64 program, u64 place)
{
	struct fl_site *site = fl_arena_alloc(&stand_ins->arena, sizeof(*site));
	struct fl_leaves *leaves = op->origin.recording->leaves;
	const struct fl_op_event *event = op->event;

	*site = (struct fl_site){ .program = program, .place = place };
	if (leaves && event->type == FL_OP_FAULT && event->fault.mode == FL_MODE_USER)
		site->leaf = fl_leaf_stack(leaves, &event->fault.ip, op->origin.task->pid);
	fl_map_put(&stand_ins->sites, program, place, site);
	return site;
}

static FL_NOINLINE void enter_section(struct fl_stand_ins *stand_ins, const char *name)
{
	struct fl_map *keys = &stand_ins->section_keys;
	u64 *key = fl_map_get(keys, (uintptr_t)name, 0);

	if (name && !key && keys->count < MAX_SECTION_NAMES) {
		key = fl_arena_alloc(&stand_ins->arena, sizeof(*key));
		*key = keys->count + 1;
		fl_map_put(keys, (uintptr_t)name, 0, key);
	}
	stand_ins->latest_section = name;
	stand_ins->latest_section_key = key ? *key : name ? MAX_SECTION_NAMES + 1 : 0;
}

static struct fl_site *site_of(struct fl_stand_ins *stand_ins, struct fl_thread *thread,
			       const struct fl_operation *op)
{
	const struct fl_code *ip = &op->event->fault.ip;
	const struct fl_task *task = op->origin.task;
	/* The loader does the same for every program, so their samples can be pooled. */
	u64 program = task->exe && !op->loading ? task->exe->id : 0;
	u64 place = op->event->type;
	struct fl_site *site = thread->latest_site;
	struct fl_recent_stacks *own;

	if (likely(op->event->type == FL_OP_FAULT)) {
		place = ip->file ? ip->offset : ip->address;
		if (likely(ip->file))
			program |= (u64)ip->file->id << 32;
		else if (op->event->fault.mode == FL_MODE_USER) /* JIT code is one process's own. */
			program = (u64)~0U << 32 | (u32)task->pid;
	}
	/* mlock() and a populating mmap() fault at one instruction, for callers of their own. */
	place ^= (u64)(op->event->inside & FL_IN_CALL) << 56;
	if (unlikely(op->origin.section != stand_ins->latest_section))
		enter_section(stand_ins, op->origin.section);
	place ^= stand_ins->latest_section_key << 48;
	if (site && site->program == program && site->place == place)
		return site;
	site = fl_map_get(&stand_ins->sites, program, place) ?:
		       add_site(stand_ins, op, program, place);
	thread->latest_site = site;
	own = fl_map_get(&thread->stand_ins, (uintptr_t)site, 0);
	thread->latest_stand_ins = own ?: &site->recent;
	return site;
}

void fl_charge_stack(struct fl_stand_ins *stand_ins, struct fl_thread *thread,
		     struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;
	const struct fl_user_stack *own = event->user_stack;
	const u64 ns = event->time.duration_ns == FL_UNKNOWN ? 0 : event->time.duration_ns;
	struct fl_site *site;

	/* The old program's stack has nothing to do with the faults that set the new one up. */
	if (unlikely(event->inside & FL_IN_EXEC)) {
		op->charged_stack = own;
		return;
	}
	site = site_of(stand_ins, thread, op);
	op->site = site->leaf;
	if (likely(!own)) {
		struct fl_recent_stacks *recent = thread->latest_stand_ins;
		const int least = least_laden(recent);

		recent->carried_ns[least] += ns;
		op->charged_stack = recent->stacks[least] ?: site->leaf;
		return;
	}
	op->charged_stack = own;
	/* Calls are seldom drawn, nor are a short section's faults. Until then any stack will do.
	 */
	if (!site->was_sampled &&
	    (event->sampled || event->type != FL_OP_FAULT || op->origin.section))
		for (int i = 0; i < RECENT_STACKS; i++)
			add_recent(&site->recent, own, 0);
	if (event->sampled)
		add_sample(thread, site, own, ns);
}

void fl_stand_ins_end_thread(struct fl_thread *thread)
{
	struct fl_recent_stacks *recent;

	fl_map_for_each(recent, &thread->stand_ins)
		free(recent);
	fl_map_deinit(&thread->stand_ins);
}

void fl_stand_ins_deinit(struct fl_stand_ins *stand_ins)
{
	fl_map_deinit(&stand_ins->sites);
	fl_map_deinit(&stand_ins->section_keys);
	fl_arena_deinit(&stand_ins->arena);
}
