/* SPDX-License-Identifier: GPL-2.0 */
/* Which faults and operations get their user stack, and writing it. Interrupts must be off. */
#ifndef FL_USER_STACK_H
#define FL_USER_STACK_H

#include <linux/sched/task_stack.h>

#include "buffers.h"
#include "recording.h"

#define FL_KERNEL_ONLY_TASK (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER)

/* Whether the current task has come from user mode, and still has its memory. */
static inline bool fl_has_user_mode(void)
{
	return current->mm && !(current->flags & FL_KERNEL_ONLY_TASK) &&
	       user_mode(task_pt_regs(current));
}

struct fl_stack_choice {
	u64 subject_start;
	u64 weight;
	enum fl_stack_subject subject;
	enum fl_stack_reason reason;
};

/* A fault of this many ticks does not fit a brief record, or must fire the flight recorder. */
static inline u64 fl_brief_duration_limit(void)
{
	return min_t(u64, fl_recording.trigger.threshold, FL_BRIEF_DURATION_LIMIT);
}

void fl_stack_state_init(struct fl_buffer *buffer);
/* Tell the draw what brief faults have spent, and give them as much as it has no interest in. */
void fl_brief_budget_renew(struct fl_buffer *buffer);

/* Each of these gives true, and fills in @choice, if the current task's stack is to be taken.
 */

/* For a subject that has a claim to one, if the CPU's allowance has room. */
bool fl_stack_choose_for(struct fl_stack_choice *choice, struct fl_slot *slot,
			 enum fl_stack_subject subject, u64 start, enum fl_stack_reason reason);
/* For an exec or an exit. */
bool fl_stack_choose_at_start(struct fl_stack_choice *choice, struct fl_slot *slot,
			      enum fl_stack_subject subject, u64 start);
/* For a fault or another operation. Call it through the next. */
bool fl_stack_draw(struct fl_stack_choice *choice, struct fl_slot *slot,
		   enum fl_stack_subject subject, u64 start, u64 end, bool blocked);

static __always_inline bool fl_stack_choose_at_end(struct fl_stack_choice *choice,
						   struct fl_slot *slot,
						   enum fl_stack_subject subject, u64 start,
						   u64 end, bool blocked)
{
	struct fl_buffer *buffer = slot->buffer;
	struct fl_draw *operations = &buffer->stacks.operations;
	u64 duration = end - start;

	if (!fl_wants(FL_RECORD_STACKS))
		return false;
	if (unlikely(blocked || fl_wants(FL_RECORD_ALL_STACKS)))
		return fl_stack_draw(choice, slot, subject, start, end, blocked);
	/* Most are too short to reach the next point. */
	if (subject == FL_SUBJECT_FAULT && duration < buffer->brief_budget)
		buffer->brief_budget -= duration;
	else if (subject != FL_SUBJECT_FAULT &&
		 duration < min_t(u64, operations->left, operations->period))
		operations->left -= duration;
	else
		return fl_stack_draw(choice, slot, subject, start, end, false);
	return false;
}

/* A stack from the allowance has proved to be this large. */
void fl_stack_charge_size(struct fl_stack_state *state, u32 words_read, u32 words_written);
/* Whether a walk over so many mappings is within the CPU's allowance for code maps. */
bool fl_code_map_afford(struct fl_stack_state *state, u32 mappings);

void fl_user_stack_write(struct fl_slot *slot, const struct fl_stack_choice *choice, u64 now);
/* Begin the image anew if it is time to. False if the ring has no room for that. */
bool fl_stack_image_refresh(struct fl_slot *slot);

/* The rest also serve a snapshot, for a task that is not the current one. */

/* The part of a stack that is worth copying. */
struct fl_stack_span {
	unsigned long start;
	unsigned long end;
	bool has_top; /* the thread's stack is known to go on to @end, even past a missing page */
	u8 flags; /* fl_user_stack_flags */
};

struct fl_stack_span fl_stack_span_of(const struct fl_slot *slot, struct task_struct *task,
				      struct pt_regs *regs, const struct mm_struct *mm);
/* The page at @address cannot be read. False if the span now ends there, and true for a hole. */
bool fl_stack_span_skip(struct fl_stack_span *span, unsigned long address, unsigned long sp);
/* The record's head and time are filled in before this. */
void fl_user_stack_fill(struct fl_rec_user_stack *record, struct task_struct *task,
			const struct pt_regs *regs, const struct fl_stack_choice *choice,
			const struct fl_stack_span *span, u64 code_map);

#endif
