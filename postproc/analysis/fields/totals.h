/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of a group: its count, total and percentiles, and the sums that suit its entity. */
#ifndef FL_ANALYSIS_FIELDS_TOTALS_H
#define FL_ANALYSIS_FIELDS_TOTALS_H

#include "analysis/fields/field.h"
#include "analysis/latency/group.h"

/* The item of a subject, for these fields. */
struct fl_figures {
	const struct fl_group *group;
	const struct fl_sums *sums;
	struct fl_percentiles usual;
	u64 whole_ns; /* what its share is a share of */
};

struct fl_figures fl_figures_of(const struct fl_group *group, u64 whole_ns);

/* The table that every list below starts with, but for that of costs. */
extern const struct fl_field fl_figure_fields[];

extern const struct fl_field *const fl_fault_totals[];
extern const struct fl_field *const fl_exec_totals[];
extern const struct fl_field *const fl_op_totals[];
extern const struct fl_field *const fl_wait_totals[];

#endif
