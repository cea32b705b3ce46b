/* SPDX-License-Identifier: GPL-2.0 */
/* How a figure varies over several runs, and whether two sets of runs really differ. */
#ifndef FL_ANALYSIS_LATENCY_SPREAD_H
#define FL_ANALYSIS_LATENCY_SPREAD_H

#include "base/types.h"

/* All zeros is empty. */
struct fl_spread {
	size_t runs;
	double mean;
	double squares; /* the sum of the squared distances from @mean */
	double least;
	double greatest;
};

void fl_spread_add(struct fl_spread *spread, double value);

/* The sample standard deviation; NAN for fewer than two runs. */
double fl_spread_deviation(const struct fl_spread *spread);

/*
 * Whether @to is above @from by more than @allowance, and so far that chance would do it less than
 * one time in 200. One of them has at least two runs.
 */
bool fl_spread_is_above(const struct fl_spread *from, const struct fl_spread *to, double allowance);

#endif
