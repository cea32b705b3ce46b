// SPDX-License-Identifier: GPL-2.0
#include "model/causes.h"

#include <errno.h>

#include "model/pages.h"

/* Enough for 128 GiB that has been used and dropped. Past it, why is unknown. */
#define MAX_BLOCKS (1U << 20)

/* As on x86-64, whatever machine this runs on. */
#define MAP_FIXED_FLAG 0x10
#define MREMAP_FIXED_FLAG 0x2
enum {
	ADVISE_DONTNEED = 4,
	ADVISE_FREE = 8,
	ADVISE_REMOVE = 9,
	ADVISE_DONTNEED_LOCKED = 24,
	ADVISE_GUARD_INSTALL = 102,
};

struct fl_address_space {
	u64 id;
	size_t users; /* processes */
	bool never_forked; /* its exec was seen, and no fork since */
	bool has_gaps; /* events that may have been its own are missing */
	struct fl_pages pages;
};

void fl_causes_init(struct fl_causes *causes)
{
	*causes = (struct fl_causes){ .budget = MAX_BLOCKS };
}

void fl_causes_deinit(struct fl_causes *causes)
{
	fl_map_deinit(&causes->spaces);
}

void fl_causes_leave(struct fl_causes *causes, struct fl_live_process *process)
{
	struct fl_address_space *space = process->space;

	process->space = NULL;
	if (!space || --space->users)
		return;
	fl_map_remove(&causes->spaces, space->id, 0);
	fl_pages_clear(&space->pages);
	free(space);
}

static FL_NOINLINE struct fl_address_space *enter(struct fl_causes *causes,
						  struct fl_live_process *process, u64 id)
{
	struct fl_address_space *space;

	fl_causes_leave(causes, process);
	space = fl_map_get(&causes->spaces, id, 0);
	if (!space) {
		space = fl_malloc(sizeof(*space));
		*space = (struct fl_address_space){
			.id = id,
			.has_gaps = causes->blinded &&
				    process->space_born_ns <= causes->blind_until_ns,
			.pages.budget = &causes->budget,
		};
		fl_map_put(&causes->spaces, id, 0, space);
	}
	space->users++;
	return process->space = space;
}

static struct fl_address_space *space_of(struct fl_causes *causes, struct fl_live_process *process,
					 const struct fl_task *task)
{
	/* Without the module's ids, a process has one of its own. Those are far smaller. */
	u64 id = task->address_space ?: ~process->record.origin.process;

	return likely(process->space && process->space->id == id) ? process->space :
								    enter(causes, process, id);
}

static void lose_track(struct fl_address_space *space)
{
	fl_pages_clear(&space->pages);
	space->has_gaps = true;
	space->never_forked = false;
}

void fl_causes_blind(struct fl_causes *causes, u64 until_ns)
{
	struct fl_address_space *space;

	causes->blinded = true;
	causes->blind_until_ns = FL_MAX(causes->blind_until_ns, until_ns);
	fl_map_for_each(space, &causes->spaces)
		lose_track(space);
}

static bool is_blind(const struct fl_causes *causes, u64 ns)
{
	return unlikely(causes->blinded) && ns < causes->blind_until_ns;
}

static enum fl_why why_protected(const struct fl_address_space *space, u16 flags)
{
	if (flags & FL_WAS_ZERO_PAGE)
		return FL_WHY_ZERO_PAGE;
	if (flags & FL_WAS_FILE_PAGE)
		return FL_WHY_FILE_WRITE;
	/* Swap, page merging and mprotect() also leave anonymous pages write-protected. */
	if (space->never_forked || !(flags & (FL_WAS_COPIED | FL_WAS_REUSED)))
		return FL_WHY_OTHER;
	return flags & FL_WAS_COPIED ? FL_WHY_FORK_COPY : FL_WHY_FORK_REUSE;
}

/* FL_WHY_UNKNOWN if it takes the page's history to tell. */
static enum fl_why why_as_seen(const struct fl_address_space *space,
			       const struct fl_fault_detail *fault)
{
	if (unlikely(fault->kind == FL_KIND_INVALID))
		return fault->flags & FL_WAS_ATOMIC ? FL_WHY_OTHER : FL_WHY_BAD_ACCESS;
	if (unlikely(fault->kind == FL_KIND_NUMA))
		return FL_WHY_NUMA_HINT;
	if (unlikely(fault->kind == FL_KIND_SWAP || fault->flags & FL_WAS_REFAULT))
		return FL_WHY_EVICTED;
	return fault->flags & FL_WAS_PRESENT ? why_protected(space, fault->flags) : FL_WHY_UNKNOWN;
}

static enum fl_why why_dropped(enum fl_op call)
{
	switch (call) {
	case FL_OP_MUNMAP:
		return FL_WHY_MUNMAP;
	case FL_OP_BRK:
		return FL_WHY_BRK;
	case FL_OP_MADVISE:
		return FL_WHY_MADVISE;
	case FL_OP_MREMAP:
		return FL_WHY_MREMAP;
	default:
		return FL_WHY_MMAP;
	}
}

static void explain_by_history(struct fl_address_space *space, struct fl_operation *op)
{
	const struct fl_fault_detail *fault = &op->event->fault;
	const struct fl_page_past past = fl_pages_past(&space->pages, op->event);
	const bool needed_disk = fault->kind == FL_KIND_FILE_IO;

	if (past.used && past.rival == FL_WHY_UNKNOWN) {
		op->why = needed_disk || past.read_again ? FL_WHY_EVICTED : FL_WHY_OTHER;
	} else if (past.refaulted || (past.used && past.rival == FL_WHY_EVICTED)) {
		op->why = FL_WHY_EVICTED;
	} else if (past.drop && !(needed_disk && past.read_again)) {
		/* A page that had to be read for the first time was only near one that was used. */
		op->why = why_dropped(past.drop->type);
		op->drop = past.drop;
	} else if (!space->has_gaps && !space->pages.overflowed) {
		op->why = FL_WHY_FIRST;
	}
}

static void take_fault(struct fl_causes *causes, struct fl_live_process *process,
		       struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;
	struct fl_address_space *space = space_of(causes, process, op->origin.task);

	op->why = why_as_seen(space, &event->fault);
	/* An exec fills a new address space while its thread still has the old one. */
	if (unlikely(event->inside & FL_IN_EXEC)) {
		op->why = op->why ?: FL_WHY_FIRST;
		return;
	}
	if (unlikely(!(event->fault.flags & FL_WAS_HANDLED) ||
		     is_blind(causes, event->time.start_ns)))
		return;
	if (!op->why)
		explain_by_history(space, op);
	if (likely(event->fault.kind != FL_KIND_INVALID && event->time.duration_ns != FL_UNKNOWN))
		fl_pages_use(&space->pages, event, op->why);
}

static void drop_range(struct fl_address_space *space, const struct fl_operation *op, u64 address,
		       u64 length)
{
	const struct fl_op_event *event = op->event;
	const struct fl_drop drop = {
		.type = event->type,
		.advice = event->type == FL_OP_MADVISE ? event->mapping.argument : 0,
		.start_ns = event->time.start_ns,
		.address = address,
		.length = length,
		.tid = op->origin.task->tid,
		.comm = op->origin.task->comm,
		.user_stack = event->user_stack,
		.charged_stack = op->charged_stack,
	};

	fl_pages_drop(&space->pages, &drop, drop.advice == ADVISE_FREE);
}

static u64 round_to_page(u64 bytes)
{
	const u64 page_size = 1 << FL_SMALL_PAGE_SHIFT;

	return fl_add_saturating(bytes, page_size - 1) & -page_size;
}

static bool advice_drops(u32 advice)
{
	return advice == ADVISE_DONTNEED || advice == ADVISE_FREE || advice == ADVISE_REMOVE ||
	       advice == ADVISE_DONTNEED_LOCKED || advice == ADVISE_GUARD_INSTALL;
}

static void take_mremap(struct fl_address_space *space, const struct fl_operation *op)
{
	const struct fl_mapping_detail *call = &op->event->mapping;
	const u64 kept = round_to_page(FL_MIN(call->length, call->new_length));

	if (call->flags & MREMAP_FIXED_FLAG)
		drop_range(space, op, call->new_address, call->new_length);
	if (call->length > kept)
		drop_range(space, op, call->address + kept, call->length - kept);
	if (call->new_address != call->address)
		fl_pages_move(&space->pages, call->address, call->new_address, kept);
}

static void take_mapping_call(struct fl_address_space *space, const struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;
	const struct fl_mapping_detail *call = &event->mapping;
	/* madvise() does its work on what is mapped, and then complains of the rest. */
	const bool partly_done = event->type == FL_OP_MADVISE && event->result == -ENOMEM;

	if (event->time.open || (event->result && !partly_done))
		return;
	if (event->type == FL_OP_MREMAP) {
		take_mremap(space, op);
	} else if (event->type == FL_OP_BRK && call->new_address == call->address) {
		u64 first = round_to_page(call->address);
		u64 end = round_to_page(call->address + call->length);

		if (first < end)
			drop_range(space, op, first, end - first);
	} else if (event->type == FL_OP_MUNMAP ||
		   (event->type == FL_OP_MADVISE && advice_drops(call->argument)) ||
		   /* One that populates has faulted its new pages in by now. */
		   (event->type == FL_OP_MMAP && call->flags & MAP_FIXED_FLAG &&
		    !op->faults_inside.count)) {
		drop_range(space, op, call->address, call->length);
	}
}

static void take_exec(struct fl_causes *causes, struct fl_live_process *process,
		      const struct fl_operation *op)
{
	const struct fl_interval *time = &op->event->time;

	if (time->open || op->event->result)
		return;
	fl_causes_leave(causes, process);
	process->space_born_ns = time->start_ns + time->duration_ns;
	space_of(causes, process, op->origin.task)->never_forked =
		!is_blind(causes, process->space_born_ns);
}

void fl_causes_take(struct fl_causes *causes, struct fl_live_process *process,
		    struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;

	if (likely(event->type == FL_OP_FAULT))
		take_fault(causes, process, op);
	else if (event->type == FL_OP_EXEC)
		take_exec(causes, process, op);
	else if (BIT(event->type) & FL_MAPPING_OPS)
		take_mapping_call(space_of(causes, process, op->origin.task), op);
}

void fl_causes_fork(struct fl_causes *causes, struct fl_live_process *parent,
		    struct fl_live_process *child, const struct fl_event *event)
{
	struct fl_address_space *space = space_of(causes, parent, event->task);

	if (child == parent || event->fork.shares_memory) {
		space->has_gaps |= event->fork.untraced;
		return;
	}
	space->never_forked = false;
	child->space_born_ns = event->time_ns;
}

void fl_causes_fill(struct fl_causes *causes, struct fl_live_process *process,
		    const struct fl_event *event)
{
	/* read() can stream through more files than any memory could keep track of. */
	if (event->fill.in_fault && !is_blind(causes, event->time_ns))
		fl_pages_fill(&space_of(causes, process, event->task)->pages, &event->fill);
}
