// SPDX-License-Identifier: GPL-2.0
/* Faults that need more than the inline path: retried, nested, bad, from the kernel, or slow. */
#include <linux/hugetlb.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>
#include <asm/trap_pf.h>

#include "code_map.h"
#include "fault.h"
#include "fills.h"
#include "marks.h"
#include "pagetable.h"
#include "user_memory.h"
#include "user_stack.h"
#include "writer.h"

static_assert(FL_FAULT_PRESENT == (int)X86_PF_PROT && FL_FAULT_WRITE == (int)X86_PF_WRITE &&
	      FL_FAULT_FETCH == (int)X86_PF_INSTR);

#define BAD_ACCESS_RESULTS \
	(VM_FAULT_SIGBUS | VM_FAULT_SIGSEGV | VM_FAULT_HWPOISON | VM_FAULT_HWPOISON_LARGE)
#define WRITE_TO_PRESENT (FL_FAULT_PRESENT | FL_FAULT_WRITE)
#define PAGE_TABLE_CHECKS (FL_STATE_MAYBE_HUGE | FL_STATE_MAYBE_COPIED)

static bool writes_present_page(const struct fl_fault *fault)
{
	return (fault->word & WRITE_TO_PRESENT) == WRITE_TO_PRESENT;
}

size_t fl_fault_size(const struct fl_fault *fault, u64 end, u64 now)
{
	const struct fl_fault_details *details = &fault->details;

	if (fl_work_any(&details->spent.work) | details->page_order | details->place.advice)
		return FL_FAULT_MAX_SIZE;
	if (details->spent.blocked | details->spent.runnable | details->attempt_end | (end ^ now))
		return sizeof(struct fl_rec_fault);
	return offsetof(struct fl_rec_fault, blocked);
}

static __always_inline void fill(struct fl_rec_fault *record, const struct fl_slot *slot,
				 const struct fl_fault *fault, u64 end)
{
	const struct fl_fault_details *details = &fault->details;
	const struct fl_mapping *code = &details->code;

	record->facts = details->facts | fault->word;
	if (details->facts & FL_FAULT_MAPPED) {
		record->facts |= writes_present_page(fault) ? fault->write_fact : 0;
	} else if (!(details->facts & (FL_FAULT_KERNEL | FL_FAULT_GUP)) && !code->flags) {
		/* A bad access may never have got to where its code could be looked up. */
		const struct fl_code *cached = fl_code_cached(slot, fault->ip);

		if (cached)
			code = &cached->mapping;
	}
	record->start = fault->start;
	record->address = fault->address;
	record->ip = fault->ip;
	record->file = details->place.file;
	record->offset = details->place.offset + (fault->address - details->place.base);
	record->code_file = code->file;
	record->code_offset = code->offset + (fault->ip - code->base);
	if (record->head.size < sizeof(*record))
		return;
	record->blocked = details->spent.blocked;
	record->runnable = details->spent.runnable;
	record->last_attempt = details->attempt_start;
	record->end = end == record->time ? 0 : end;
	record->retries = details->retries;
	record->reserved = 0;
	if (record->head.size == FL_FAULT_MAX_SIZE)
		*(struct fl_fault_tail *)(record + 1) = (struct fl_fault_tail){
			.work = details->spent.work,
			.page_order = details->page_order,
			.advice = details->place.advice,
		};
}

void fl_fault_fill(struct fl_rec_fault *record, const struct fl_slot *slot,
		   const struct fl_fault *fault, u64 end)
{
	fill(record, slot, fault, end);
}

static __always_inline void write_fault(struct fl_slot *slot, const struct fl_fault *fault, u64 end,
					u64 now)
{
	struct fl_rec_fault *record = fl_write_begin(slot, FL_REC_FAULT, fault->details.place.flags,
						     fl_fault_size(fault, end, now), now);

	if (record) {
		fill(record, slot, fault, end);
		fl_write_end();
	}
	if (!(fault->details.facts & FL_FAULT_END_UNKNOWN))
		fl_trigger_check(FL_TRIGGER_FAULT, slot, fault->start, end);
}

static __always_inline bool choose_stack(struct fl_stack_choice *choice, struct fl_slot *slot,
					 const struct fl_fault *fault, u64 end)
{
	if (fault->details.facts & (FL_FAULT_END_UNKNOWN | FL_FAULT_IN_EXEC))
		return false;
	if (fl_section_wants_stack(slot)) {
		slot->section.stacks_due--;
		if (fl_stack_choose_for(choice, slot, FL_SUBJECT_FAULT, fault->start,
					FL_TAKEN_AFTER_MARK))
			return true;
	}
	return fl_stack_choose_at_end(choice, slot, FL_SUBJECT_FAULT, fault->start, end,
				      fault->details.spent.blocked);
}

void fl_fault_record(struct fl_slot *slot, const struct fl_fault *fault, u64 end, u64 now)
{
	struct fl_stack_choice choice;

	/* An atomic fault may have come in any of our code, even in the taking of a stack. */
	if (in_task() && !(fault->details.facts & FL_FAULT_ATOMIC)) {
		fl_fills_flush(slot, now);
		if (choose_stack(&choice, slot, fault, end))
			fl_user_stack_write(slot, &choice, now);
	}
	write_fault(slot, fault, end, now);
}

/*
 * Listing the process's code needs interrupts on, and can take long. The fault is closed first, so
 * that neither that time nor a preemption during it is charged to the fault.
 */
static noinline void end_with_code_map(struct fl_slot *slot, const struct fl_fault *open,
				       const struct fl_stack_choice *choice, u64 end)
{
	const struct fl_fault fault = *open;
	u64 now;

	fl_fault_pop(slot);
	fl_slot_hold();
	local_irq_enable();
	fl_code_map_write(slot);
	local_irq_disable();
	if (fl_current_slot()) {
		now = fl_now();
		fl_user_stack_write(slot, choice, now);
		write_fault(slot, &fault, end, now);
	}
	fl_slot_release();
}

/* For a fault that the draw has already heard of, so that it takes nothing from the budget. */
static __always_inline bool end_briefly(struct fl_slot *slot, u64 now)
{
	struct fl_fault *fault = &slot->faults.open[0];
	struct fl_buffer *buffer = slot->buffer;
	u64 duration = now - fault->start;
	bool brief;

	fl_ring_enter_outermost(&buffer->ring);
	brief = !fault->state && duration < fl_brief_duration_limit() && fl_brief_fits(buffer, now);
	if (brief)
		fl_brief_write(&buffer->ring, fault, duration, now);
	fl_ring_leave(&buffer->ring);
	return brief;
}

/* @fault is the innermost. It can stay brief, unless its stack makes the ring turn the page. */
static noinline void end_handled(struct fl_slot *slot, const struct fl_fault *fault, u64 now)
{
	struct fl_stack_choice choice;

	fl_fills_flush(slot, now);
	if (unlikely(choose_stack(&choice, slot, fault, now))) {
		if (!fl_code_map_is_written(slot))
			return end_with_code_map(slot, fl_fault_innermost(slot), &choice, now);
		fl_user_stack_write(slot, &choice, now);
	}
	if (end_briefly(slot, now))
		return;
	write_fault(slot, fl_fault_innermost(slot), now, now);
	fl_fault_pop(slot);
}

static struct fl_fault *push(struct fl_slot *slot, u32 facts, unsigned long address,
			     unsigned long ip, unsigned long access)
{
	struct fl_fault *fault = fl_fault_push(slot, facts, address, ip, access, fl_now());

	if (!fault)
		fl_count_missed(1);
	return fault;
}

void fl_fault_begin_kernel(struct fl_slot *slot, unsigned long address, struct pt_regs *regs,
			   unsigned long error_code)
{
	u32 facts = FL_FAULT_KERNEL | (error_code & FL_FAULT_ACCESS);

	if (fl_is_reading_user(slot))
		return;
	/* Not faulthandler_disabled(), since the tracepoint itself may have disabled preemption. */
	if (!in_task() || pagefault_disabled() || !(regs->flags & X86_EFLAGS_IF))
		facts |= FL_FAULT_ATOMIC;
	if ((facts & FL_FAULT_ATOMIC) || address >= TASK_SIZE_MAX)
		fl_atomic_fault_begin(slot, interrupt_context_level(), facts, address, regs->ip,
				      fl_now());
	else
		push(slot, FL_FAULT_KERNEL, address, regs->ip, error_code);
}

/* Before the handler: what does a write to a present page find there? Interrupts must be off. */
static __always_inline void note_old_page(struct fl_fault *fault, struct vm_area_struct *vma)
{
	struct fl_pte old;

	fault->write_fact = 0;
	if (!fl_wants(FL_RECORD_CAUSES))
		return;
	old = fl_pte_at(vma->vm_mm, fault->address);
	if (!fl_pte_read_only(old)) {
		fault->state |= FL_STATE_NOT_BRIEF;
	} else if (fl_pte_is_anonymous(old)) {
		fault->old_pfn = fl_pte_pfn(old, fault->address);
		fault->state |= FL_STATE_MAYBE_COPIED;
	} else if (vma_is_anonymous(vma)) {
		fault->write_fact = FL_FAULT_WAS_ZERO;
		fault->word |= fault->word & FL_REC_BRIEF ?
				       FL_BRIEF_WAS_ZERO << FL_BRIEF_WRITE_SHIFT :
				       0;
	} else {
		fault->write_fact = FL_FAULT_WAS_FILE;
	}
}

/* After the handler: which page is there now? Interrupts must be off. */
static __always_inline void note_new_page(struct fl_fault *fault, struct mm_struct *mm)
{
	struct fl_pte new = fl_pte_at(mm, fault->address);
	u32 state = fault->state;

	fault->state &= ~PAGE_TABLE_CHECKS;
	if (!fl_pte_accessible(new)) {
		fault->state |= FL_STATE_NOT_BRIEF;
		return;
	}
	if (state & FL_STATE_MAYBE_COPIED)
		fault->write_fact = fl_pte_pfn(new, fault->address) == fault->old_pfn ?
					    FL_FAULT_REUSED :
					    FL_FAULT_COPIED;
	/* Trying for a huge page often falls back on a small one. */
	if ((state & FL_STATE_MAYBE_HUGE) && new.order) {
		fault->details.facts |= FL_FAULT_HUGE;
		fault->state |= FL_STATE_NOT_BRIEF;
	}
	if (!fl_wants(FL_RECORD_CAUSES))
		return;
	if (!new.order && (state & FL_STATE_MAYBE_HUGE) && !(fault->word & FL_FAULT_PRESENT))
		new.order = fl_pte_anonymous_order(new);
	if (new.order) {
		fault->details.page_order = new.order;
		fault->state |= FL_STATE_NOT_BRIEF;
	}
}

/* There is no error code, so the page table has to say whether this is a copy on write. */
static struct fl_fault *begin_gup(struct fl_slot *slot, struct vm_area_struct *vma,
				  unsigned long address, unsigned int flags)
{
	u32 access = 0;

	if (flags & (FAULT_FLAG_WRITE | FAULT_FLAG_UNSHARE))
		access |= FL_FAULT_WRITE;
	if (fl_pte_present(fl_pte_at(vma->vm_mm, address)))
		access |= FL_FAULT_PRESENT;
	return push(slot, FL_FAULT_GUP, address, 0, access);
}

static struct fl_fault *begin_attempt(struct fl_slot *slot, struct vm_area_struct *vma,
				      unsigned long address, unsigned int flags,
				      const struct pt_regs *regs)
{
	struct fl_fault *fault = regs ? fl_fault_awaiting_handler(slot) :
					begin_gup(slot, vma, address, flags);

	/* Its exception came before the recording, or was nested too deep. */
	if (!fault || fault->address != address)
		return NULL;
	fl_fault_begin_attempt(fault, flags & FAULT_FLAG_VMA_LOCK,
			       fault->details.attempt_end ? fl_now() : 0);
	fault->details.mm = vma->vm_mm;
	if (writes_present_page(fault))
		note_old_page(fault, vma);
	if (vma_is_dax(vma))
		fault->state |= FL_STATE_MAYBE_HUGE;
	if (is_vm_hugetlb_page(vma) && fl_wants(FL_RECORD_CAUSES))
		fault->details.page_order = huge_page_order(hstate_vma(vma));
	return fault;
}

static noinline bool enter_full(struct fl_slot *slot, struct vm_area_struct *vma,
				unsigned long address, unsigned int flags, struct pt_regs *regs)
{
	struct fl_fault *fault;

	local_irq_disable();
	fault = begin_attempt(slot, vma, address, flags, regs);
	local_irq_enable();
	if (fault)
		fl_places_describe(slot, fault, vma, flags);
	return fault;
}

static __always_inline bool enter_brief(struct fl_slot *slot, struct vm_area_struct *vma,
					unsigned int flags)
{
	struct fl_fault *fault = &slot->faults.open[0];

	if (READ_ONCE(fault->state) || fl_section_wants_stack(slot) ||
	    !fl_places_bind(slot, vma, flags))
		return false;
	if (writes_present_page(fault)) {
		local_irq_disable();
		note_old_page(fault, vma);
		local_irq_enable();
	}
	return true;
}

bool fl_fault_enter(struct vm_area_struct *vma, unsigned long address, unsigned int flags,
		    struct pt_regs *regs)
{
	struct fl_slot *slot;
	bool followed;

	fl_slot_hold();
	slot = fl_current_slot();
	followed = slot && ((regs && enter_brief(slot, vma, flags)) ||
			    enter_full(slot, vma, address, flags, regs));
	fl_slot_release();
	return followed;
}

static u32 result_facts(vm_fault_t result)
{
	return (result & VM_FAULT_MAJOR ? FL_FAULT_MAJOR : 0) |
	       (result & VM_FAULT_OOM ? FL_FAULT_OOM : 0) |
	       (result & BAD_ACCESS_RESULTS ? FL_FAULT_INVALID : 0);
}

/*
 * The test of fault_signal_pending(). get_user_pages() may or may not call again, and nothing
 * would tell us that it did not, so each of its calls is a fault.
 */
static bool will_retry(const struct fl_fault *fault, vm_fault_t result)
{
	if (!(result & VM_FAULT_RETRY) || (fault->details.facts & FL_FAULT_GUP))
		return false;
	return fault->details.facts & FL_FAULT_KERNEL ? !fatal_signal_pending(current) :
							!signal_pending(current);
}

static void end_attempt(struct fl_slot *slot, struct fl_fault *fault, vm_fault_t result, u64 now)
{
	u8 flags = fl_fault_end_attempt(fault, now);

	if (!fl_wants(FL_RECORD_CAUSES))
		flags &= FL_ATTEMPT_VMA_LOCK;
	flags |= result & VM_FAULT_MAJOR ? FL_ATTEMPT_MAJOR : 0;
	fl_fills_flush(slot, now);
	fl_write_span(slot, FL_REC_ATTEMPT, flags, 0, fault->details.attempt_start ?: fault->start,
		      now);
}

static noinline void leave_full(struct fl_slot *slot, vm_fault_t result, u64 now)
{
	struct fl_fault *fault = fl_fault_innermost(slot);
	struct mm_struct *mm;

	if (!fault || !(fault->state & FL_STATE_IN_HANDLER))
		return;
	fault->details.facts |= result_facts(result);
	slot->wait.next_cause = FL_CAUSE_NONE;
	if (will_retry(fault, result))
		return end_attempt(slot, fault, result, now);

	if (result & (VM_FAULT_RETRY | VM_FAULT_ERROR))
		fault->state &= ~FL_STATE_MAYBE_COPIED;
	mm = fault->details.mm ?: current->mm;
	if ((fault->state & PAGE_TABLE_CHECKS) &&
	    (mm == current->mm || !(result & (VM_FAULT_RETRY | VM_FAULT_COMPLETED))))
		note_new_page(fault, mm);
	end_handled(slot, fault, now);
}

/* The inline path also turns away what needs only a look at the page table, a budget or a stack. */
void fl_fault_leave(struct fl_slot *slot, vm_fault_t result, u64 now)
{
	struct fl_fault *fault = &slot->faults.open[0];

	if ((fault->state & ~PAGE_TABLE_CHECKS) || !(fault->word & FL_REC_BRIEF) ||
	    (result & FL_UNCOMMON_RESULTS))
		return leave_full(slot, result, now);
	if (fault->state) {
		bool maybe_copied = fault->state & FL_STATE_MAYBE_COPIED;

		note_new_page(fault, current->mm);
		if (maybe_copied)
			fault->word |= (fault->write_fact == FL_FAULT_COPIED ? FL_BRIEF_COPIED :
									       FL_BRIEF_REUSED)
				       << FL_BRIEF_WRITE_SHIFT;
	}
	if (!fl_wants(FL_RECORD_ALL_STACKS)) {
		if (now - fault->start >= slot->buffer->brief_budget)
			fl_brief_budget_renew(slot->buffer);
		if (fl_fault_leave_fast(slot, result, now))
			return;
	}
	end_handled(slot, fault, now);
}

void fl_fault_refused(struct fl_slot *slot)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;
	struct fl_fault *fault;

	local_irq_disable();
	fault = fl_fault_awaiting_handler(slot);
	local_irq_enable();
	if (!fault || !mm || !fl_try_mmap_lock(mm))
		return;
	vma = vma_lookup(mm, fault->address);
	if (vma && fl_maps_file(vma))
		fl_places_describe(slot, fault, vma,
				   fault->details.facts & FL_FAULT_KERNEL ? 0 : FAULT_FLAG_USER);
	mmap_read_unlock(mm);
}

void fl_fault_end_by_signal(struct fl_slot *slot)
{
	u64 now = fl_now();

	if (fl_fault_awaiting_handler(slot))
		fl_fault_end(slot, FL_FAULT_INVALID, now, now);
}

void fl_fault_end_by_fixup(struct fl_slot *slot, unsigned long ip)
{
	const u32 facts = FL_FAULT_INVALID | FL_FAULT_FIXED_UP;
	int level = interrupt_context_level();
	const struct fl_fault *fault;
	u64 now = fl_now();

	if (fl_is_reading_user(slot))
		return;
	if (slot->faults.atomic[level].start && slot->faults.atomic[level].ip == ip)
		return fl_atomic_fault_end(slot, level, facts, now);
	fault = in_task() ? fl_fault_awaiting_handler(slot) : NULL;
	if (fault && fault->ip == ip)
		fl_fault_end(slot, facts, now, now);
}

void fl_fault_note(struct fl_slot *slot, u32 facts, u8 retry_reason)
{
	struct fl_fault *fault = fl_fault_innermost(slot);

	if (!fault)
		return;
	fault->details.facts |= facts;
	/* Waiting for the page that it has just begun to read is still the read. */
	if (retry_reason && fault->details.retry_reason != FL_RETRY_READ)
		fault->details.retry_reason = retry_reason;
}
