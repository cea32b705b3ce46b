/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the faults that pass a filter keep to a budget: yes, no, or there is no telling. */
#ifndef FL_ANALYSIS_LATENCY_BUDGET_H
#define FL_ANALYSIS_LATENCY_BUDGET_H

#include "analysis/latency/groups.h"
#include "model/filter.h"

enum fl_limit { FL_LIMIT_FAULTS, FL_LIMIT_DURATION, FL_LIMIT_TOTAL, FL_LIMIT_COUNT };

/* Faults by caller, line, why and file. */
struct fl_offenders {
	struct fl_groups exact; /* a fault without a stack of its own has no caller */
	struct fl_groups estimated; /* it has the charged one */
	u64 with_callers;
	u64 without_callers;
};

struct fl_budget {
	/* By enum fl_limit. A limit that is not set is FL_UNKNOWN. */
	u64 limits[FL_LIMIT_COUNT];
	u64 spent[FL_LIMIT_COUNT]; /* by the faults that certainly pass the filter */
	struct fl_offenders all; /* those faults */
	struct fl_offenders slow; /* those of them that are past FL_LIMIT_DURATION */

	/* Private. */
	struct fl_sink sink;
	const struct fl_filter *filter;
	u64 at_most[FL_LIMIT_COUNT]; /* by those that may pass it too */
	u64 without_caller;
	u64 without_why;
	u64 without_end;
	struct fl_error doubt; /* the first that a recording as a whole raised; or empty */
};

/* @filter must outlive @budget, which must not move. */
void fl_budget_init(struct fl_budget *budget, const u64 limits[FL_LIMIT_COUNT],
		    const struct fl_filter *filter);
/* Read all of @reader, which has faults and must outlive @budget. */
enum fl_status fl_budget_read(struct fl_budget *budget, struct fl_reader *reader,
			      struct fl_error *err);
void fl_budget_deinit(struct fl_budget *budget);

static inline bool fl_budget_is_over(const struct fl_budget *budget, enum fl_limit limit)
{
	return budget->spent[limit] > budget->limits[limit];
}

/* Fails, saying why, unless it is certain that no limit has been passed unseen. */
enum fl_status fl_budget_check_evidence(const struct fl_budget *budget, struct fl_error *err);

#endif
