/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Many branches share one timestamp. This holds the stack's changes until the next timestamp is
 * known, spreads the calls evenly over the time in between, and plays them on a track.
 */
#ifndef FL_MODEL_CALLS_BATCH_H
#define FL_MODEL_CALLS_BATCH_H

#include "model/calls/track.h"

enum fl_stack_step {
	/* These happen at a time, and so can end the batch before them. */
	FL_STEP_BEGIN,
	FL_STEP_JOIN, /* the trace starts inside a call that was already running */
	FL_STEP_END,
	FL_STEP_ABANDON, /* an end that was not seen */
	FL_STEP_ORPHAN, /* a whole call, from the stack's birth until now */

	FL_STEP_ADOPT, /* a call that began at the stack's birth */
	FL_STEP_SUSPEND, /* a new stack is born above this one */
	FL_STEP_RESUME,
	FL_STEP_BORN_NOW, /* an empty stack is replaced */
	FL_STEP_BORN_AT_RESET,
};

struct fl_queued_step {
	const struct fl_function *function;
	u64 time_ns;
	enum fl_stack_step step;
};

struct fl_call_batch {
	struct fl_call_track *track;
	FL_VEC(struct fl_queued_step) steps;
	u64 time_ns;
	u64 begins;
	FL_VEC(struct fl_call_mark) births; /* of each suspended stack, and then the current one */
	struct fl_call_mark reset;
};

void fl_call_batch_init(struct fl_call_batch *batch, struct fl_call_track *track, u64 time_ns);
void fl_call_batch_deinit(struct fl_call_batch *batch);

/* Play what is queued, spread from the batch's time to @until_ns. */
void fl_call_batch_flush(struct fl_call_batch *batch, u64 until_ns);
/* Start again with one stack, born at @time_ns. Nothing may be open or queued. */
void fl_call_batch_reset(struct fl_call_batch *batch, u64 time_ns);

/* Bounds the memory that a trace without timestamps takes. */
#define FL_MAX_BATCH (1 << 20)

/* @time_ns must not go backwards. */
static inline void fl_call_batch_add(struct fl_call_batch *batch, enum fl_stack_step step,
				     const struct fl_function *function, u64 time_ns)
{
	if (step <= FL_STEP_ORPHAN && time_ns != batch->time_ns)
		fl_call_batch_flush(batch, time_ns);
	else if (unlikely(batch->steps.count >= FL_MAX_BATCH))
		fl_call_batch_flush(batch, batch->time_ns);
	fl_vec_reserve(&batch->steps, batch->steps.count + 1);
	batch->steps.items[batch->steps.count++] = (struct fl_queued_step){ function, time_ns,
									    step };
	batch->begins += step <= FL_STEP_JOIN;
}

#endif
