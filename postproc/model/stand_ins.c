// SPDX-License-Identifier: GPL-2.0
#include "model/stand_ins.h"

#include "event/leaves.h"

/* One instruction of one program, or one type of call. */
struct fl_site {
	u64 program;
	u64 place;
	const struct fl_user_stack *leaf; /* NULL unless it is a user instruction */
	const struct fl_user_stack *latest; /* from any thread */
	bool latest_was_sampled;
};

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

static struct fl_site *site_of(struct fl_stand_ins *stand_ins, struct fl_thread *thread,
			       const struct fl_operation *op)
{
	const struct fl_code *ip = &op->event->fault.ip;
	const struct fl_task *task = op->origin.task;
	/* The loader does the same for every program, so their samples can be pooled. */
	u64 program = task->exe && !op->loading ? task->exe->id : 0;
	u64 place = op->event->type;
	struct fl_site *site = thread->latest_site;

	if (likely(op->event->type == FL_OP_FAULT)) {
		place = ip->file ? ip->offset : ip->address;
		if (likely(ip->file))
			program |= (u64)ip->file->id << 32;
		else if (op->event->fault.mode == FL_MODE_USER) /* JIT code is one process's own. */
			program = (u64)~0U << 32 | (u32)task->pid;
	}
	/* mlock() and a populating mmap() fault at one instruction, for callers of their own. */
	place ^= (u64)(op->event->inside & FL_IN_CALL) << 56;
	if (site && site->program == program && site->place == place)
		return site;
	site = fl_map_get(&stand_ins->sites, program, place) ?:
		       add_site(stand_ins, op, program, place);
	thread->latest_site = site;
	thread->latest_stand_in = fl_map_get(&thread->stand_ins, (uintptr_t)site, 0);
	return site;
}

void fl_charge_stack(struct fl_stand_ins *stand_ins, struct fl_thread *thread,
		     struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;
	const struct fl_user_stack *own = event->user_stack;
	struct fl_site *site;

	/* The old program's stack has nothing to do with the faults that set the new one up. */
	if (unlikely(event->inside & FL_IN_EXEC)) {
		op->charged_stack = own;
		return;
	}
	site = site_of(stand_ins, thread, op);
	op->site = site->leaf;
	if (likely(!own)) {
		op->charged_stack = thread->latest_stand_in ?: site->latest ?: site->leaf;
		return;
	}
	op->charged_stack = own;
	if (event->sampled) {
		fl_map_put(&thread->stand_ins, (uintptr_t)site, 0, (void *)own);
		thread->latest_stand_in = own;
		site->latest_was_sampled = true;
	}
	/* Calls are few, and are seldom drawn. Until one is, any stack of the same call will do. */
	if (event->sampled || (event->type != FL_OP_FAULT && !site->latest_was_sampled))
		site->latest = own;
}

void fl_stand_ins_deinit(struct fl_stand_ins *stand_ins)
{
	fl_map_deinit(&stand_ins->sites);
	fl_arena_deinit(&stand_ins->arena);
}
