// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/spread.h"

#include <math.h>

#define ODDS 200

void fl_spread_add(struct fl_spread *spread, double value)
{
	double distance = value - spread->mean;

	spread->least = spread->runs ? fmin(spread->least, value) : value;
	spread->greatest = spread->runs ? fmax(spread->greatest, value) : value;
	spread->mean += distance / ++spread->runs;
	spread->squares += distance * (value - spread->mean);
}

double fl_spread_deviation(const struct fl_spread *spread)
{
	return spread->runs < 2 ? NAN : sqrt(spread->squares / (spread->runs - 1));
}

/* Student's t at one in ODDS. Rounding the degrees of freedom down errs towards "no change". */
static double critical_t(double degrees)
{
	static const double by_degrees[] = { 63.66, 9.92, 5.84, 4.60, 4.03, 3.71, 3.50, 3.36,
					     3.25,  3.17, 3.11, 3.05, 3.01, 2.98, 2.95, 2.92 };
	const size_t most = ARRAY_SIZE(by_degrees);

	return by_degrees[(size_t)fmin(fmax(degrees, 1), most) - 1];
}

/* How far apart the means can be by chance, by Welch's t-test. */
static double margin(const struct fl_spread *a, const struct fl_spread *b)
{
	const struct fl_spread *most = a->runs > b->runs ? a : b;
	double of_a, of_b;

	/* A single run is taken to vary as the other side's runs do. */
	if (a->runs == 1 || b->runs == 1)
		return fl_spread_deviation(most) * sqrt(1 + 1.0 / most->runs) *
		       critical_t(most->runs - 1);
	of_a = pow(fl_spread_deviation(a), 2) / a->runs;
	of_b = pow(fl_spread_deviation(b), 2) / b->runs;
	if (of_a + of_b == 0)
		return 0;
	return sqrt(of_a + of_b) * critical_t(pow(of_a + of_b, 2) / (of_a * of_a / (a->runs - 1) +
								     of_b * of_b / (b->runs - 1)));
}

/* In how many orders the runs of two sides can lie. Just one has a side wholly above the other. */
static double orders(size_t a, size_t b)
{
	double count = 1;

	for (size_t i = 1; i <= b; i++)
		count = count * (a + i) / i;
	return count;
}

bool fl_spread_is_above(const struct fl_spread *from, const struct fl_spread *to, double allowance)
{
	/* One very slow run widens the t-test's margin, and must not hide that all were slower. */
	if (to->least > from->greatest + allowance && orders(from->runs, to->runs) >= ODDS)
		return true;
	return to->mean - from->mean > margin(from, to) + allowance;
}
