/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that is known about one operation, named and in the order that it happened. */
#ifndef FL_ANALYSIS_TIMELINE_STORY_H
#define FL_ANALYSIS_TIMELINE_STORY_H

#include "analysis/latency/groups.h"

/* A step can lie inside one of an earlier type. */
enum fl_step_type { FL_STEP_PHASE, FL_STEP_OPERATION, FL_STEP_ATTEMPT, FL_STEP_WAIT };

struct fl_step {
	enum fl_step_type type;
	bool open; /* it had not ended when the recording did */
	u64 start_ns;
	u64 duration_ns;
	union {
		enum fl_phase phase;
		struct fl_operation *op; /* nested in the story's; a copy that the story owns */
		struct {
			u32 number; /* from 1; 0 if loss hides which it was */
			const struct fl_attempt_event *retried; /* NULL for the last */
		} attempt;
		const struct fl_wait *wait; /* a preemption too */
	};
};

struct fl_story_call {
	const struct fl_function *function;
	u64 start_ns;
	u64 duration_ns;
	u32 depth;
	bool inferred;
};

/* Samples that had the same functions on their stack. */
struct fl_story_stack {
	struct fl_stack stack;
	u64 samples;
};

/* The user code behind an operation. Each is NULL if it is not known. */
struct fl_story_code {
	const struct fl_named_stack *stack;
	const struct fl_location *caller;
	/* Only without @caller: that of the latest operation like it that was sampled. */
	const struct fl_location *likely_caller;
};

struct fl_story {
	const struct fl_operation *op;
	u64 rank; /* 1 for the slowest; 0 if the story's owner has not set it */
	u64 out_of;
	bool ranked_among_all; /* and not only among its own type */

	struct fl_location ip; /* of a fault; its function is NULL if there is no ip */
	struct fl_story_code code;
	struct fl_story_code dropper; /* of op->drop */

	/* Set by fl_story_compare(); until then @peers is NULL. */
	const struct fl_group *peers;
	struct fl_percentiles usual;
	double times_median; /* NAN if the median is 0 */

	FL_VEC(struct fl_step) steps;
	bool incomplete; /* the steps do not account for its retries or its time off the CPU */

	/* These, and the FL_STEP_OPERATIONs, need another pass: see inside.h. */
	FL_VEC(struct fl_story_call) calls; /* each before its callees */
	FL_VEC(struct fl_story_stack) stacks; /* the commonest first */
	u64 samples;

	/* What fl_story_abridge() has left out. */
	u64 omitted_steps;
	u64 omitted_calls;
	struct fl_arena storage;
};

/*
 * @op, which may be a copy, and its recording must outlive the story. Nothing is read again. For
 * callers and causes, the sink that got @op must have set charge_stacks and find_causes.
 */
void fl_story_init(struct fl_story *story, const struct fl_operation *op);
/*
 * @peers include the operation, and must outlive the story. They are the faults of its kind, the
 * execs of its path, or else the operations of its type.
 */
void fl_story_compare(struct fl_story *story, const struct fl_group *peers);
/* Drop the shortest steps (but never a phase) and calls, until at most this many are left. */
void fl_story_abridge(struct fl_story *story, size_t steps, size_t calls);
/* Put the steps in order, after adding some. */
void fl_story_sort_steps(struct fl_story *story);
void fl_story_deinit(struct fl_story *story);

#endif
