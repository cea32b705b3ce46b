// SPDX-License-Identifier: GPL-2.0
#include "clock.h"
#include "stack.h"
#include "wait.h"
#include "writer.h"

/* A probe's word on what comes next holds for one sleep, and only for the sort it foretold. */
static u8 take_cause(struct fl_slot *slot)
{
	u8 cause = slot->next_cause;

	if (cause == FL_CAUSE_MMAP_LOCK)
		return cause; /* until contention_end, since a lock may take several sleeps */
	slot->next_cause = FL_CAUSE_NONE;
	if (current->reclaim_state || (current->flags & PF_MEMALLOC))
		return FL_CAUSE_RECLAIM;
	return current->in_iowait ? cause : FL_CAUSE_NONE;
}

void fl_wait_begin(struct fl_slot *slot, bool blocked)
{
	struct fl_wait *wait = &slot->wait;
	u64 now = fl_now();

	wait->flags = fl_slot_context(slot);
	if (blocked) {
		wait->flags |= current->in_iowait ? FL_WAIT_IO : 0;
		wait->cause = take_cause(slot);
		wait->depth = fl_stack_save(wait->frames, NULL);
		if (wait->cause == FL_CAUSE_PAGE_READ && fl_in_fault(slot))
			slot->faults[slot->nested].state |= FL_FAULT_READ_WAIT;
	} else {
		wait->flags |= FL_WAIT_PREEMPTED;
		wait->cause = FL_CAUSE_NONE;
		wait->depth = 0;
	}
	/* Pairs with fl_wait_copy_open(). */
	smp_store_release(&wait->start, now);
}

/*
 * This can come before the task has left the CPU, so it does not look for a wait. Wakers hold the
 * task's pi_lock, and the scheduler's own locks order the last of them before fl_wait_end().
 */
void fl_wait_note_waker(struct fl_slot *slot)
{
	struct fl_wake *wake = &slot->wake;

	wake->by_irq = !in_task();
	wake->pid = current->tgid;
	wake->tid = current->pid;
	memcpy(wake->comm, current->comm, FL_COMM_SIZE);
	/* Pairs with woken_at(). */
	smp_store_release(&wake->time, fl_now());
}

static size_t record_size(u16 depth)
{
	return sizeof(struct fl_rec_wait) + depth * sizeof(s32);
}

/* Clamped, because the time was read on another CPU. */
static u64 woken_at(const struct fl_slot *slot, u64 start, u64 now)
{
	if (slot->wait.flags & FL_WAIT_PREEMPTED)
		return start;
	/* Pairs with fl_wait_note_waker(). */
	return clamp(smp_load_acquire(&slot->wake.time) ?: now, start, now);
}

static void fill_record(struct fl_rec_wait *record, const struct fl_slot *slot, u16 depth,
			u64 start, u64 woken)
{
	const struct fl_wake *wake = &slot->wake;
	bool has_waker = wake->time && !(slot->wait.flags & FL_WAIT_PREEMPTED);

	record->depth = depth;
	record->cause = slot->wait.cause;
	record->start = start;
	record->woken = woken;
	if (has_waker && !wake->by_irq) {
		record->waker_pid = wake->pid;
		record->waker_tid = wake->tid;
		memcpy(record->waker_comm, wake->comm, FL_COMM_SIZE);
	} else {
		record->head.flags |= has_waker ? FL_WAIT_WOKEN_BY_IRQ : 0;
		record->waker_pid = -1;
		record->waker_tid = -1;
		memset(record->waker_comm, 0, FL_COMM_SIZE);
	}
	memcpy((void *)record + sizeof(*record), slot->wait.frames, depth * sizeof(s32));
}

static void charge(struct fl_off_cpu *total, u64 start, u64 woken, u64 now)
{
	total->blocked += woken - start;
	total->runnable += now - woken;
}

void fl_wait_end(struct fl_slot *slot)
{
	struct fl_wait *wait = &slot->wait;
	u64 now = fl_now();
	u64 start = min(wait->start, now);
	u64 woken = woken_at(slot, start, now);
	struct fl_rec_wait *record;
	int depth;

	WRITE_ONCE(wait->start, 0);
	for (depth = 0; fl_in_fault(slot) && depth <= slot->nested; depth++)
		charge(&slot->faults[depth].details.off_cpu, start, woken, now);
	if (slot->exec.start)
		charge(&slot->exec.off_cpu, start, woken, now);

	record = fl_write_begin(slot, FL_REC_WAIT, wait->flags, record_size(wait->depth), now);
	if (record) {
		fill_record(record, slot, wait->depth, start, woken);
		fl_write_end();
	}
}

size_t fl_wait_copy_open(const struct fl_slot *slot, u64 now, struct fl_rec_wait *record,
			 struct fl_off_cpu *so_far)
{
	/* Pairs with fl_wait_begin(). */
	u64 start = smp_load_acquire(&slot->wait.start);
	u16 depth = READ_ONCE(slot->wait.depth);
	size_t size;

	*so_far = (struct fl_off_cpu){};
	if (!start || start > now)
		return 0;
	size = fl_record_init(record, FL_REC_WAIT, slot->wait.flags | FL_WAIT_OPEN,
			      record_size(depth));
	record->time = now;
	fill_record(record, slot, depth, start, woken_at(slot, start, now));
	/* If it has ended meanwhile, the copy may be torn. */
	smp_rmb();
	if (READ_ONCE(slot->wait.start) != start)
		return 0;
	charge(so_far, start, record->woken, now);
	return size;
}
