/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that is known about one fault or exec, in the order that it happened. */
#ifndef FL_ANALYSIS_TIMELINE_STORY_H
#define FL_ANALYSIS_TIMELINE_STORY_H

#include "analysis/latency/summary.h"

/* A step can lie inside one of an earlier type. */
enum fl_step_type { FL_STEP_PHASE, FL_STEP_FAULT, FL_STEP_ATTEMPT, FL_STEP_WAIT };

struct fl_step {
	enum fl_step_type type;
	u64 start_ns;
	u64 duration_ns;
	union {
		struct {
			u32 number; /* from 1; 0 if loss hides which it was */
			const struct fl_attempt_event *retried; /* NULL for the last */
		} attempt;
		enum fl_phase phase;
		const struct fl_wait *wait; /* a preemption too */
		struct fl_op_event fault; /* inside an exec */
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

/* It points into the summary that it came from, which must outlive it. */
struct fl_story {
	const struct fl_operation *fault; /* one of these two is NULL */
	const struct fl_operation *exec;
	const struct fl_origin *origin;
	const struct fl_interval *time;
	u64 rank; /* 1 for the slowest */
	u64 out_of;
	struct fl_location ip; /* of a fault; its function is NULL if there is no ip */

	/* Faults of its kind, or execs of its path. They include it. */
	const struct fl_group *peers;
	struct fl_percentiles usual;
	double times_median; /* NAN if the median is 0 */

	FL_VEC(struct fl_step) steps;
	bool incomplete; /* the steps do not account for its retries or its time off the CPU */

	/* These, and an exec's FL_STEP_FAULTs, come from fl_story_look_inside(). */
	FL_VEC(struct fl_story_call) calls; /* each before its callees */
	FL_VEC(struct fl_story_stack) stacks; /* the commonest first */
	u64 samples;

	/* What fl_story_abridge() has left out. */
	u64 omitted_steps;
	u64 omitted_calls;
	struct fl_arena storage;
};

/* @index counts from 0 in the summary's slowest_faults, or slowest_execs. */
void fl_story_init_fault(struct fl_story *story, const struct fl_summary *summary, size_t index);
void fl_story_init_exec(struct fl_story *story, const struct fl_summary *summary, size_t index);
/* For any fault that @summary has counted. It must outlive the story, whose rank is 0. */
void fl_story_init_unranked(struct fl_story *story, const struct fl_summary *summary,
			    const struct fl_operation *fault);

/*
 * Read the story's input again, for the calls, samples and faults inside it. PT is decoded for
 * that stretch alone, and a fault that can hold none of these costs no pass at all.
 */
enum fl_status fl_story_look_inside(struct fl_story *story, struct fl_error *err);
/* Drop the shortest steps (but never a phase) and calls, until at most this many are left. */
void fl_story_abridge(struct fl_story *story, size_t steps, size_t calls);
void fl_story_deinit(struct fl_story *story);

#endif
