// SPDX-License-Identifier: GPL-2.0
/* Faults that need more than a brief record: retried, nested, bad, from the kernel, or slow. */
#include <linux/sched/signal.h>
#include <linux/uaccess.h>
#include <asm/trap_pf.h>

#include "fault.h"
#include "missed.h"
#include "pagetable.h"
#include "trigger.h"
#include "writer.h"

static_assert(FL_FAULT_PRESENT == (int)X86_PF_PROT && FL_FAULT_WRITE == (int)X86_PF_WRITE &&
	      FL_FAULT_FETCH == (int)X86_PF_INSTR);

#define BAD_ACCESS_RESULTS \
	(VM_FAULT_SIGBUS | VM_FAULT_SIGSEGV | VM_FAULT_HWPOISON | VM_FAULT_HWPOISON_LARGE)

/* Copy what the brief path left in the slot's caches into the fault itself. */
static void detach_from_caches(const struct fl_slot *slot, struct fl_fault *fault)
{
	fault->details.place = slot->places[FL_BRIEF_PLACE(fault->word)].mapping;
	fault->details.code = slot->codes[FL_BRIEF_CODE(fault->word)].mapping;
	fault->state |= FL_FAULT_MAPPED | FL_STATE_IN_HANDLER;
	/* Only user-mode faults are brief, and they all try the VMA's lock first. */
	if (IS_ENABLED(CONFIG_PER_VMA_LOCK))
		fault->state |= FL_STATE_VMA_LOCK;
	fault->word &= FL_FAULT_ACCESS;
}

static __always_inline struct fl_fault *innermost(struct fl_slot *slot)
{
	if (!fl_in_fault(slot))
		return NULL;
	if (slot->faults[0].word & FL_REC_BRIEF)
		detach_from_caches(slot, &slot->faults[0]);
	return &slot->faults[slot->nested];
}

/* The innermost fault, if it is between attempts or before the first. */
static __always_inline struct fl_fault *awaiting_handler(struct fl_slot *slot)
{
	struct fl_fault *fault = innermost(slot);

	return fault && !(fault->state & FL_STATE_IN_HANDLER) ? fault : NULL;
}

static size_t record_size(const struct fl_fault *fault)
{
	const struct fl_fault_details *details = &fault->details;

	if (details->off_cpu.blocked | details->off_cpu.runnable | details->attempt_end)
		return sizeof(struct fl_rec_fault);
	return offsetof(struct fl_rec_fault, blocked);
}

static __always_inline void fill_record(struct fl_rec_fault *record, const struct fl_slot *slot,
					const struct fl_fault *fault, u64 end)
{
	const struct fl_fault_details *details = &fault->details;
	const struct fl_mapping *code = &details->code;

	/* A bad access never gets to where its code could be looked up. */
	if (!(fault->state & (FL_FAULT_MAPPED | FL_FAULT_KERNEL | FL_FAULT_GUP))) {
		const struct fl_code *cached = fl_code_cached(slot, fault->ip);

		if (cached)
			code = &cached->mapping;
	}
	record->facts = (fault->state & FL_FACTS_MASK) | fault->word;
	record->start = fault->start;
	record->address = fault->address;
	record->ip = fault->ip;
	record->file = details->place.file;
	record->offset = details->place.offset + (fault->address - details->place.base);
	record->code_file = code->file;
	record->code_offset = code->offset + (fault->ip - code->base);
	if (record->head.size < sizeof(*record))
		return;
	record->blocked = details->off_cpu.blocked;
	record->runnable = details->off_cpu.runnable;
	record->last_attempt = details->attempt_start;
	record->end = end == record->time ? 0 : end;
	record->retries = details->retries;
}

static __always_inline void write_fault(struct fl_slot *slot, const struct fl_fault *fault, u64 end,
					u64 now)
{
	struct fl_rec_fault *record = fl_write_begin(slot, FL_REC_FAULT, fault->details.place.flags,
						     record_size(fault), now);

	if (record) {
		fill_record(record, slot, fault, end);
		fl_write_end();
	}
	if (!(fault->state & FL_FAULT_END_UNKNOWN))
		fl_trigger_check(FL_TRIGGER_FAULT, slot, fault->start, end);
}

static void end_innermost(struct fl_slot *slot, u32 facts, u64 end, u64 now)
{
	struct fl_fault *fault = &slot->faults[slot->nested];

	fault->state |= facts;
	write_fault(slot, fault, end, now);
	WRITE_ONCE(fault->state, FL_STATE_IDLE);
	/* Pairs with fl_fault_copy_open(). */
	smp_wmb();
	fault->details = (struct fl_fault_details){};
	if (slot->nested)
		slot->nested--;
}

/* A retry that never came leaves the last attempt as the end. */
static void abandon_innermost(struct fl_slot *slot)
{
	const struct fl_fault *fault = innermost(slot);
	u64 now = fl_now();

	if (fault->details.attempt_end && !(fault->state & FL_STATE_IN_HANDLER))
		end_innermost(slot, 0, fault->details.attempt_end, now);
	else
		end_innermost(slot, FL_FAULT_END_UNKNOWN, now, now);
}

void fl_faults_abandon(struct fl_slot *slot)
{
	while (fl_in_fault(slot))
		abandon_innermost(slot);
}

static u32 surroundings(const struct fl_slot *slot)
{
	return (slot->exec.start ? FL_FAULT_IN_EXEC : 0) |
	       (fl_in_fault(slot) ? FL_FAULT_NESTED : 0);
}

/* Begin a fault of the kernel's own making. NULL if faults are nested too deep. */
static __always_inline struct fl_fault *push(struct fl_slot *slot, u32 facts, unsigned long address,
					     unsigned long ip, unsigned long access)
{
	/* Only a handler can cause a fault inside a fault. */
	if (awaiting_handler(slot))
		abandon_innermost(slot);
	facts |= surroundings(slot);
	if (fl_in_fault(slot)) {
		if (slot->nested == FL_FAULT_DEPTH - 1) {
			fl_missed_add(1);
			return NULL;
		}
		slot->nested++;
	}
	fl_fault_begin(&slot->faults[slot->nested], facts, address, ip, access, fl_now());
	return &slot->faults[slot->nested];
}

static void end_atomic(struct fl_slot *slot, struct fl_atomic_fault *atomic, u32 facts)
{
	const struct fl_fault fault = {
		.state = atomic->facts | facts,
		.start = atomic->start,
		.address = atomic->address,
		.ip = atomic->ip,
	};
	u64 now = fl_now();

	write_fault(slot, &fault, now, now);
	atomic->start = 0;
}

void fl_atomic_faults_abandon(struct fl_slot *slot)
{
	int level;

	slot->any_atomic = false;
	for (level = 0; level < FL_CONTEXT_LEVELS; level++)
		if (slot->atomic[level].start)
			end_atomic(slot, &slot->atomic[level], FL_FAULT_END_UNKNOWN);
}

void fl_fault_begin_kernel(struct fl_slot *slot, unsigned long address, struct pt_regs *regs,
			   unsigned long error_code)
{
	struct fl_atomic_fault *atomic = &slot->atomic[interrupt_context_level()];

	if (slot->reading_path && in_task())
		return;
	/* Not faulthandler_disabled(), since the tracepoint itself may have disabled preemption. */
	if (in_task() && !pagefault_disabled() && (regs->flags & X86_EFLAGS_IF) &&
	    address < TASK_SIZE_MAX) {
		push(slot, FL_FAULT_KERNEL, address, regs->ip, error_code);
		return;
	}
	/* This may have interrupted any of our code, so it keeps off the task's stack of faults. */
	if (atomic->start)
		end_atomic(slot, atomic, FL_FAULT_END_UNKNOWN);
	*atomic = (struct fl_atomic_fault){
		.start = fl_now(),
		.address = address,
		.ip = regs->ip,
		.facts = FL_FAULT_KERNEL | surroundings(slot) | (error_code & FL_FAULT_ACCESS),
	};
	slot->any_atomic = true;
}

/* There is no error code, so the page table has to say whether this is a copy on write. */
static struct fl_fault *begin_gup(struct fl_slot *slot, struct vm_area_struct *vma,
				  unsigned long address, unsigned int flags)
{
	u32 access = 0;

	if (flags & (FAULT_FLAG_WRITE | FAULT_FLAG_UNSHARE))
		access |= FL_FAULT_WRITE;
	if (fl_page_state(vma->vm_mm, address) != FL_PAGE_ABSENT)
		access |= FL_FAULT_PRESENT;
	return push(slot, FL_FAULT_GUP, address, 0, access);
}

static struct fl_fault *begin_attempt(struct fl_slot *slot, struct vm_area_struct *vma,
				      unsigned long address, unsigned int flags,
				      const struct pt_regs *regs)
{
	struct fl_fault *fault = regs ? awaiting_handler(slot) :
					begin_gup(slot, vma, address, flags);

	/* Its exception came before the recording, or was nested too deep. */
	if (!fault || fault->address != address)
		return NULL;
	if (fault->details.attempt_end) {
		fault->details.attempt_start = fl_now();
		fault->details.retries++;
	}
	fault->details.mm = vma->vm_mm;
	fault->state &= ~FL_STATE_VMA_LOCK;
	fault->state |= FL_FAULT_MAPPED | FL_STATE_IN_HANDLER |
			(flags & FAULT_FLAG_VMA_LOCK ? FL_STATE_VMA_LOCK : 0);
	return fault;
}

bool fl_fault_enter_full(struct fl_slot *slot, struct vm_area_struct *vma, unsigned long address,
			 unsigned int flags, struct pt_regs *regs)
{
	struct fl_fault *fault;

	local_irq_disable();
	fault = begin_attempt(slot, vma, address, flags, regs);
	local_irq_enable();
	if (fault)
		fl_places_describe(slot, fault, vma, flags);
	return fault;
}

static u32 result_facts(const struct fl_fault *fault, vm_fault_t result)
{
	struct mm_struct *mm = fault->details.mm ?: current->mm;
	bool unlocked = result & (VM_FAULT_RETRY | VM_FAULT_COMPLETED);
	u32 facts = 0;

	if (result & VM_FAULT_MAJOR)
		facts |= FL_FAULT_MAJOR;
	if (result & VM_FAULT_OOM)
		facts |= FL_FAULT_OOM;
	if (result & BAD_ACCESS_RESULTS)
		facts |= FL_FAULT_INVALID;
	/* Trying for a huge page often falls back on a small one. */
	if ((fault->state & FL_STATE_MAYBE_HUGE) && (mm == current->mm || !unlocked) &&
	    fl_page_state(mm, fault->address) == FL_PAGE_HUGE)
		facts |= FL_FAULT_HUGE;
	return facts;
}

/*
 * The test of fault_signal_pending(). get_user_pages() may or may not call again, and nothing
 * would tell us that it did not, so each of its calls is a fault.
 */
static bool will_retry(const struct fl_fault *fault, vm_fault_t result)
{
	if (!(result & VM_FAULT_RETRY) || (fault->state & FL_FAULT_GUP))
		return false;
	return fault->state & FL_FAULT_KERNEL ? !fatal_signal_pending(current) :
						!signal_pending(current);
}

void fl_fault_leave_slow(struct fl_slot *slot, vm_fault_t result, u64 now)
{
	struct fl_fault *fault = innermost(slot);
	u8 flags;

	if (!fault || !(fault->state & FL_STATE_IN_HANDLER))
		return;
	fault->state |= result_facts(fault, result);
	slot->next_cause = FL_CAUSE_NONE;
	if (!will_retry(fault, result)) {
		end_innermost(slot, 0, now, now);
		return;
	}
	flags = (result & VM_FAULT_MAJOR ? FL_ATTEMPT_MAJOR : 0) |
		(fault->state & FL_STATE_VMA_LOCK ? FL_ATTEMPT_VMA_LOCK : 0);
	fl_write_span(slot, FL_REC_ATTEMPT, flags, 0, fault->details.attempt_start ?: fault->start,
		      now);
	fault->details.attempt_end = now;
	fault->state &= ~FL_STATE_IN_HANDLER;
}

void fl_fault_leave(struct fl_slot *slot, vm_fault_t result)
{
	u64 now = fl_now();

	if (!fl_fault_leave_fast(slot, result, now))
		fl_fault_leave_slow(slot, result, now);
}

static void end_invalid(struct fl_slot *slot)
{
	u64 now = fl_now();

	end_innermost(slot, FL_FAULT_INVALID, now, now);
}

void fl_fault_end_by_signal(struct fl_slot *slot)
{
	if (awaiting_handler(slot))
		end_invalid(slot);
}

void fl_fault_end_by_fixup(struct fl_slot *slot, unsigned long ip)
{
	struct fl_atomic_fault *atomic = &slot->atomic[interrupt_context_level()];
	const struct fl_fault *fault;

	if (atomic->start && atomic->ip == ip) {
		end_atomic(slot, atomic, FL_FAULT_INVALID);
		return;
	}
	fault = in_task() ? awaiting_handler(slot) : NULL;
	if (fault && fault->ip == ip)
		end_invalid(slot);
}

void fl_fault_mark(struct fl_slot *slot, u32 bits)
{
	if (fl_in_fault(slot))
		slot->faults[slot->nested].state |= bits;
}

size_t fl_fault_copy_open(const struct fl_slot *slot, int depth, u64 now,
			  struct fl_rec_fault *record)
{
	const struct fl_fault *live = &slot->faults[depth];
	struct fl_fault fault;

	/* Pairs with fl_fault_begin(). */
	if (smp_load_acquire(&live->state) & FL_STATE_IDLE)
		return 0;
	fault = data_race(*live);
	if (fault.word & FL_REC_BRIEF)
		detach_from_caches(slot, &fault);
	fault.state |= FL_FAULT_OPEN;
	fl_record_init(record, FL_REC_FAULT, fault.details.place.flags, sizeof(*record));
	record->time = now;
	fill_record(record, slot, &fault, now);

	/* Pairs with end_innermost(). If it has ended meanwhile, the copy may be torn. */
	smp_rmb();
	if ((READ_ONCE(live->state) & FL_STATE_IDLE) || READ_ONCE(live->start) != fault.start ||
	    fault.start > now)
		return 0;
	return sizeof(*record);
}
