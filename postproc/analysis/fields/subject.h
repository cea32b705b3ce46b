/* SPDX-License-Identifier: GPL-2.0 */
/* What a field is read from: one operation, wait or other thing, and the getters' working room. */
#ifndef FL_ANALYSIS_FIELDS_SUBJECT_H
#define FL_ANALYSIS_FIELDS_SUBJECT_H

#include "analysis/fields/value.h"
#include "analysis/latency/sites.h"
#include "base/buf.h"

/*
 * Start with all zeros, point it at one thing after another, and end with fl_subject_deinit().
 * It remembers the names of instructions, so it must not outlive the readers.
 */
struct fl_subject {
	const struct fl_origin *origin;
	const struct fl_interval *time;
	const struct fl_op_event *event; /* of @op, or of what @wait held up; or NULL */
	const struct fl_operation *op;
	const struct fl_wait *wait;
	const void *item; /* anything else: the entity says of what type */

	/*
	 * Set by the user, to get what stands for the subject in a group and not only what is
	 * known of it exactly: "[heap]" for a fault without a file, and the charged caller.
	 */
	bool for_totals;
	bool estimated; /* a getter has answered from a charged stack */

	/* Private to the getters. */
	const struct fl_site *site;
	struct fl_sites sites;
	FL_VEC(const char *) names;
	struct fl_buf text;
	u64 phase_ns[FL_PHASE_COUNT];
};

static inline void fl_subject_set_op(struct fl_subject *subject, const struct fl_operation *op)
{
	subject->origin = &op->origin;
	subject->time = &op->event->time;
	subject->event = op->event;
	subject->op = op;
	subject->wait = NULL;
	subject->site = NULL;
	subject->estimated = false;
}

void fl_subject_set_wait(struct fl_subject *subject, const struct fl_wait *wait);
/* @origin may be NULL if none of the entity's fields needs it. */
void fl_subject_set_item(struct fl_subject *subject, const struct fl_origin *origin,
			 const void *item);
void fl_subject_deinit(struct fl_subject *subject);

/* For getters. Each result is in the subject's room, and lasts until the next of its sort. */
struct fl_value fl_printed_value(struct fl_subject *subject, const char *fmt, ...) FL_PRINTF(2, 3);
struct fl_value fl_stack_value(struct fl_subject *subject, const struct fl_stack *stack);
/* These three are unknown for NULL, and for an operation without phases. */
struct fl_value fl_user_stack_value(struct fl_subject *subject, const struct fl_named_stack *stack);
struct fl_value fl_argv_value(struct fl_subject *subject, const char *argv, size_t size);
struct fl_value fl_phases_value(struct fl_subject *subject, const struct fl_op_event *op);

/* Add up the time in each phase. Returns BIT(enum fl_phase) of those that @op reached. */
u32 fl_phase_totals(const struct fl_op_event *op, u64 ns[FL_PHASE_COUNT]);

#endif
