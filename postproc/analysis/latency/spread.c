// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/spread.h"

#include <math.h>

double fl_spread_deviation(const struct fl_spread *spread, size_t runs)
{
	if (runs < 2)
		return NAN;
	/* Rounding can leave equal values a variance just below 0. */
	return sqrt(fmax(spread->sum_of_squares - spread->sum * spread->sum / runs, 0) /
		    (runs - 1));
}

/* Student's t at 99.5%. Rounding the degrees of freedom down errs towards "no change". */
static double critical_t(double degrees)
{
	static const double by_degrees[] = { 63.66, 9.92, 5.84, 4.60, 4.03, 3.71, 3.50, 3.36,
					     3.25,  3.17, 3.11, 3.05, 3.01, 2.98, 2.95, 2.92 };

	return by_degrees[(size_t)fmin(fmax(degrees, 1), ARRAY_SIZE(by_degrees)) - 1];
}

double fl_spread_margin(const struct fl_spread *old, size_t old_runs, const struct fl_spread *new,
			size_t new_runs)
{
	double old_variance = pow(fl_spread_deviation(old, old_runs), 2) / old_runs;
	double new_variance = pow(fl_spread_deviation(new, new_runs), 2) / new_runs;
	double variance = old_variance + new_variance;

	if (variance == 0)
		return 0;
	return sqrt(variance) *
	       critical_t(pow(variance, 2) / (pow(old_variance, 2) / (old_runs - 1) +
					      pow(new_variance, 2) / (new_runs - 1)));
}
