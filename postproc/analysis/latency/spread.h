/* SPDX-License-Identifier: GPL-2.0 */
/* How a figure varies over several runs, and whether two sets of runs really differ. */
#ifndef FL_ANALYSIS_LATENCY_SPREAD_H
#define FL_ANALYSIS_LATENCY_SPREAD_H

#include "base/types.h"

/* All zeros is empty. A run in which the figure was 0 need not be added. */
struct fl_spread {
	double sum;
	double sum_of_squares;
};

static inline void fl_spread_add(struct fl_spread *spread, double value)
{
	spread->sum += value;
	spread->sum_of_squares += value * value;
}

/* The sample standard deviation; NAN for fewer than two @runs. */
double fl_spread_deviation(const struct fl_spread *spread, size_t runs);

/*
 * How far apart the two means can be by chance, 199 times in 200, by Welch's t-test. Each side
 * has at least two runs.
 */
double fl_spread_margin(const struct fl_spread *old, size_t old_runs, const struct fl_spread *new,
			size_t new_runs);

#endif
