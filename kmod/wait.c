// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/sched/task_stack.h>

#include "fault.h"
#include "kernel_stack.h"
#include "user_stack.h"
#include "wait.h"
#include "writer.h"

/* A probe's word on what comes next holds for one sleep, and only for the sort it foretold. */
static u8 take_cause(struct fl_wait *wait)
{
	u8 cause = wait->next_cause;

	if (cause == FL_CAUSE_MMAP_LOCK)
		return cause; /* until contention_end, since a lock may take several sleeps */
	wait->next_cause = FL_CAUSE_NONE;
	if (current->reclaim_state || (current->flags & PF_MEMALLOC))
		return FL_CAUSE_RECLAIM;
	return current->in_iowait ? cause : FL_CAUSE_NONE;
}

static void note_blocked(struct fl_slot *slot, u64 now)
{
	struct fl_wait *wait = &slot->wait;
	struct fl_stack_choice choice;

	wait->flags |= current->in_iowait ? FL_WAIT_IO : 0;
	wait->cause = take_cause(wait);
	wait->depth = fl_kernel_stack_save(wait->frames, FL_MAX_STACK, NULL);
	if (wait->cause == FL_CAUSE_PAGE_READ)
		fl_fault_note(slot, FL_FAULT_READ_WAIT, FL_RETRY_READ);
	if (!fl_is_busy(slot) &&
	    fl_stack_choose_for(&choice, slot, FL_SUBJECT_WAIT, now, FL_TAKEN_BLOCKED))
		fl_user_stack_write(slot, &choice, now);
}

void fl_wait_begin(struct fl_slot *slot, bool blocked)
{
	struct fl_wait *wait = &slot->wait;
	u64 now = fl_now();

	wait->flags = fl_slot_context(slot);
	wait->operation = fl_slot_operation(slot);
	if (blocked) {
		note_blocked(slot, now);
	} else {
		wait->flags |= FL_WAIT_PREEMPTED;
		wait->cause = FL_CAUSE_NONE;
		wait->depth = 0;
	}
	/* Pairs with fl_slot_copy(). */
	smp_store_release(&wait->start, now);
}

static void note_lock_holder(struct fl_wake *wake)
{
	const struct fl_slot *holder = fl_current_slot();
	long syscall = -1;

	if (fl_has_user_mode() && !in_ia32_syscall())
		syscall = task_pt_regs(current)->orig_ax;
	wake->waker.waker_operation = holder ? fl_slot_operation(holder) : 0;
	wake->waker.waker_context = holder ? fl_slot_context(holder) : 0;
	wake->waker.waker_syscall = syscall >= 0 && syscall <= S16_MAX ? syscall : -1;
	wake->waker.waker_depth = fl_kernel_stack_save(wake->frames, FL_WAKER_STACK, NULL);
}

/*
 * This can come before the task has left the CPU, so it does not look for a wait. Wakers hold the
 * task's pi_lock, and the scheduler's own locks order the last of them before fl_wait_end().
 */
void fl_wait_note_waker(struct fl_slot *slot)
{
	struct fl_wake *wake = &slot->wait.wake;

	wake->by_irq = !in_task();
	wake->pid = fl_target_pid(&fl_recording.target, current);
	wake->tid = fl_target_tid(&fl_recording.target, current);
	memcpy(wake->comm, current->comm, FL_COMM_SIZE);
	wake->waker = (struct fl_wait_tail){ .waker_syscall = -1 };
	if (unlikely(READ_ONCE(slot->wait.next_cause) == FL_CAUSE_MMAP_LOCK) && in_task() &&
	    fl_wants(FL_RECORD_CAUSES))
		note_lock_holder(wake);
	/* Pairs with woken_at(). */
	smp_store_release(&wake->time, fl_now());
}

static bool was_woken(const struct fl_wait *wait)
{
	return wait->wake.time && !(wait->flags & FL_WAIT_PREEMPTED);
}

static u16 waker_depth(const struct fl_wait *wait)
{
	return was_woken(wait) ? wait->wake.waker.waker_depth : 0;
}

static size_t tail_offset(const struct fl_wait *wait)
{
	return ALIGN(sizeof(struct fl_rec_wait) + wait->depth * sizeof(s32), FL_RECORD_ALIGN);
}

size_t fl_wait_size(const struct fl_wait *wait)
{
	if (!wait->operation && !waker_depth(wait))
		return tail_offset(wait);
	return tail_offset(wait) + sizeof(struct fl_wait_tail) + waker_depth(wait) * sizeof(s32);
}

/* Clamped, because the times were read on other CPUs. */
static u64 woken_at(const struct fl_wait *wait, u64 start, u64 now)
{
	if (wait->flags & FL_WAIT_PREEMPTED)
		return start;
	/* Pairs with fl_wait_note_waker(). */
	return clamp(smp_load_acquire(&wait->wake.time) ?: now, start, now);
}

static void fill_tail(struct fl_rec_wait *record, const struct fl_wait *wait)
{
	struct fl_wait_tail *tail = (void *)record + tail_offset(wait);
	size_t room = record->head.size - tail_offset(wait) - sizeof(*tail);

	*tail = was_woken(wait) ? wait->wake.waker : (struct fl_wait_tail){ .waker_syscall = -1 };
	tail->size = sizeof(*tail);
	tail->operation = wait->operation;
	/* The size was worked out from an earlier look at what the waker writes. */
	tail->waker_depth = min_t(size_t, tail->waker_depth, room / sizeof(s32));
	memcpy_and_pad((void *)tail + sizeof(*tail), room, wait->wake.frames,
		       tail->waker_depth * sizeof(s32), 0);
}

void fl_wait_fill(struct fl_rec_wait *record, const struct fl_wait *wait)
{
	const struct fl_wake *wake = &wait->wake;
	s32 *frames = (void *)record + sizeof(*record);

	record->depth = wait->depth;
	record->cause = wait->cause;
	record->start = min(wait->start, record->time);
	record->woken = woken_at(wait, record->start, record->time);
	if (was_woken(wait) && !wake->by_irq) {
		record->waker_pid = wake->pid;
		record->waker_tid = wake->tid;
		memcpy(record->waker_comm, wake->comm, FL_COMM_SIZE);
	} else {
		record->head.flags |= was_woken(wait) ? FL_WAIT_WOKEN_BY_IRQ : 0;
		record->waker_pid = -1;
		record->waker_tid = -1;
		memset(record->waker_comm, 0, FL_COMM_SIZE);
	}
	memcpy(frames, wait->frames, wait->depth * sizeof(s32));
	if (wait->depth % 2)
		frames[wait->depth] = 0;
	if (record->head.size > tail_offset(wait))
		fill_tail(record, wait);
}

static void charge(struct fl_spent *spent, u64 start, u64 woken, u64 now)
{
	spent->blocked += woken - start;
	spent->runnable += now - woken;
}

void fl_wait_charge(struct fl_slot *slot, u64 now)
{
	u64 start = min(slot->wait.start, now);
	u64 woken = woken_at(&slot->wait, start, now);
	int depth;

	for (depth = 0; fl_in_fault(slot) && depth <= slot->faults.nested; depth++)
		charge(&slot->faults.open[depth].details.spent, start, woken, now);
	if (slot->operation.start)
		charge(&slot->operation.spent, start, woken, now);
}

void fl_wait_end(struct fl_slot *slot)
{
	struct fl_wait *wait = &slot->wait;
	u64 now = fl_now();
	struct fl_rec_wait *record = fl_write_begin(slot, FL_REC_WAIT, wait->flags,
						    fl_wait_size(wait), now);

	if (record) {
		fl_wait_fill(record, wait);
		fl_write_end();
	}
	fl_wait_charge(slot, now);
	WRITE_ONCE(wait->start, 0);
}
