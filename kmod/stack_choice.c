// SPDX-License-Identifier: GPL-2.0
/* The policy of include/faultline/stacks.h: what is sampled, what is certain, and the bound. */
#include <linux/random.h>
#include <linux/sizes.h>

#include "clock.h"
#include "user_stack.h"

#define FIRST_FAULT_PERIOD_US 50
#define FIRST_OPERATION_PERIOD_US 400
#define LONGEST_PERIOD_US 1000
/*
 * An allowance is filled by the clock, up to the burst. The prices are about ten times the real
 * cost, and hold what either allowance can put in a ring to 40 MB a second.
 */
#define BURST_US 100000
#define STACK_PRICE_US 15
#define WORDS_READ_PER_US 50
#define WORDS_WRITTEN_PER_US 5
#define CODE_MAP_PRICE_US 15
#define MAPPINGS_PER_US 1
/* A code map costs as much as this many stacks, so it makes the period grow as they would. */
#define CODE_MAP_IN_STACKS 4
/* With the allowance spent, one in this many slow intervals stands for them all. */
#define SLOW_THINNING 16
/* A process with this much in memory takes about the longest period to give it back. */
#define LARGE_PROCESS_PAGES (SZ_8M / PAGE_SIZE)

static u64 us_to_ticks(u64 us)
{
	return us * fl_recording.info.ticks_per_ms / USEC_PER_MSEC;
}

void fl_stack_state_init(struct fl_buffer *buffer)
{
	u64 longest = us_to_ticks(LONGEST_PERIOD_US);

	fl_draw_init(&buffer->stacks.faults, us_to_ticks(FIRST_FAULT_PERIOD_US), longest,
		     get_random_u32());
	fl_draw_init(&buffer->stacks.operations, us_to_ticks(FIRST_OPERATION_PERIOD_US), longest,
		     get_random_u32());
}

void fl_brief_budget_renew(struct fl_buffer *buffer)
{
	struct fl_stack_state *state = &buffer->stacks;
	u64 budget = fl_brief_duration_limit();

	if (fl_wants(FL_RECORD_ALL_STACKS)) {
		budget = 0;
	} else if (fl_wants(FL_RECORD_STACKS)) {
		state->faults.left -= state->budget_granted - buffer->brief_budget;
		budget = min3(budget, (u64)state->faults.left, state->faults.period);
	}
	state->budget_granted = budget;
	buffer->brief_budget = budget;
}

static __always_inline bool can_take(const struct fl_slot *slot)
{
	return fl_wants(FL_RECORD_STACKS) && slot->task == current &&
	       !fl_in_operation(slot, FL_OPERATION_EXEC) && !(current->flags & PF_EXITING) &&
	       fl_has_user_mode();
}

static bool spend(u64 *spent_until, u64 price_us)
{
	u64 now = fl_now();

	if (*spent_until > now + us_to_ticks(BURST_US))
		return false;
	*spent_until = max(*spent_until, now) + us_to_ticks(price_us);
	return true;
}

void fl_stack_charge_size(struct fl_stack_state *state, u32 words_read, u32 words_written)
{
	state->stacks_spent_until +=
		us_to_ticks(words_read / WORDS_READ_PER_US + words_written / WORDS_WRITTEN_PER_US);
}

bool fl_code_map_afford(struct fl_stack_state *state, u32 mappings)
{
	if (fl_wants(FL_RECORD_ALL_STACKS))
		return true;
	if (!spend(&state->code_maps_spent_until, CODE_MAP_PRICE_US + mappings / MAPPINGS_PER_US))
		return false;
	fl_draw_grow(&state->faults, CODE_MAP_IN_STACKS * state->faults.period);
	fl_draw_grow(&state->operations, CODE_MAP_IN_STACKS * state->operations.period);
	return true;
}

bool fl_stack_choose_for(struct fl_stack_choice *choice, struct fl_slot *slot,
			 enum fl_stack_subject subject, u64 start, enum fl_stack_reason reason)
{
	if (!can_take(slot))
		return false;
	if (fl_wants(FL_RECORD_ALL_STACKS))
		reason = FL_TAKEN_ALL;
	else if (!spend(&slot->buffer->stacks.stacks_spent_until, STACK_PRICE_US))
		return false;
	*choice = (struct fl_stack_choice){ start, 0, subject, reason };
	return true;
}

bool fl_stack_choose_at_start(struct fl_stack_choice *choice, struct fl_slot *slot,
			      enum fl_stack_subject subject, u64 start)
{
	return can_take(slot) &&
	       (fl_wants(FL_RECORD_ALL_STACKS) || get_mm_rss(current->mm) >= LARGE_PROCESS_PAGES) &&
	       fl_stack_choose_for(choice, slot, subject, start, FL_TAKEN_SLOW);
}

static u64 draw_weight(struct fl_buffer *buffer, struct fl_draw *draw, u64 duration)
{
	u64 weight;

	if (duration >= draw->period)
		return fl_draw_random(draw) % SLOW_THINNING ? 0 : duration * SLOW_THINNING;
	if (draw != &buffer->stacks.faults)
		return fl_draw_add(draw, duration);
	fl_brief_budget_renew(buffer);
	weight = fl_draw_add(draw, duration);
	fl_brief_budget_renew(buffer);
	return weight;
}

bool fl_stack_draw(struct fl_stack_choice *choice, struct fl_slot *slot,
		   enum fl_stack_subject subject, u64 start, u64 end, bool blocked)
{
	struct fl_buffer *buffer = slot->buffer;
	struct fl_draw *draw = subject == FL_SUBJECT_FAULT ? &buffer->stacks.faults :
							     &buffer->stacks.operations;
	u64 duration = max(end, start) - start;
	u64 weight;

	if (!can_take(slot))
		return false;
	if (fl_wants(FL_RECORD_ALL_STACKS)) {
		*choice = (struct fl_stack_choice){ start, 0, subject, FL_TAKEN_ALL };
		return true;
	}
	if ((blocked || duration >= draw->period) &&
	    fl_stack_choose_for(choice, slot, subject, start,
				blocked ? FL_TAKEN_BLOCKED : FL_TAKEN_SLOW)) {
		fl_draw_grow(draw, min(duration, draw->period));
		return true;
	}
	weight = draw_weight(buffer, draw, duration);
	if (weight)
		*choice = (struct fl_stack_choice){ start, weight, subject, FL_TAKEN_SAMPLED };
	return weight;
}
