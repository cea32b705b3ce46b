/* SPDX-License-Identifier: GPL-2.0 */
/* The lines that say whether any of this matters to the job, for `report` and `costs`. */
#ifndef FL_OUTPUT_REPORT_COST_TEXT_H
#define FL_OUTPUT_REPORT_COST_TEXT_H

#include <stdio.h>

#include "analysis/latency/coverage.h"
#include "analysis/latency/group.h"

/* @sums are those of a group of costs. */
void fl_write_cost_text(FILE *out, const struct fl_sums *sums, const struct fl_coverage *coverage);

#endif
