// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include <math.h>

#include "analysis/latency/histogram.h"
#include "base/alloc.h"

/* Either side of where the list becomes rows. */
static const size_t sizes[] = { 1, 2, 9, 100, 1023, 1024, 1025, 2049, 50000 };

static int compare(const void *a, const void *b)
{
	return FL_COMPARE(*(const u64 *)a, *(const u64 *)b);
}

/* From a nanosecond to a few hours, evenly on a logarithmic scale. */
static u64 *random_values(size_t count)
{
	u64 *values = fl_calloc(count, sizeof(*values));

	for (size_t i = 0; i < count; i++)
		values[i] = exp(drand48() * 30);
	return values;
}

static void percentiles_are_within_one_percent_of_sorting(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct fl_histogram histogram = {};
		u64 *values = random_values(sizes[i]);

		for (size_t j = 0; j < sizes[i]; j++)
			fl_histogram_add(&histogram, values[j]);
		qsort(values, sizes[i], sizeof(*values), compare);
		for (size_t percent = 1; percent <= 100; percent++) {
			u64 exact = values[(sizes[i] * percent + 99) / 100 - 1];

			assert_in_range(fl_histogram_percentile(&histogram, percent),
					exact - exact / 100, exact + exact / 100);
		}
		assert_int_equal(fl_histogram_percentiles(&histogram).max_ns, values[sizes[i] - 1]);
		fl_histogram_deinit(&histogram);
		free(values);
	}
}

static void check_merge(size_t first, size_t second)
{
	struct fl_histogram whole = {}, parts[2] = {};
	u64 *values = random_values(first + second);

	for (size_t i = 0; i < first + second; i++) {
		fl_histogram_add(&whole, values[i]);
		fl_histogram_add(&parts[i >= first], values[i]);
	}
	fl_histogram_merge(&parts[0], &parts[1]);
	assert_int_equal(parts[0].count, whole.count);
	assert_int_equal(parts[0].total_ns, whole.total_ns);
	for (int percent = 0; percent <= 100; percent += 10)
		assert_int_equal(fl_histogram_percentile(&parts[0], percent),
				 fl_histogram_percentile(&whole, percent));
	fl_histogram_deinit(&whole);
	fl_histogram_deinit(&parts[0]);
	fl_histogram_deinit(&parts[1]);
	free(values);
}

static void merging_equals_adding_everything(void **state)
{
	static const size_t parts[] = { 0, 5, 1000, 3000 };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		for (size_t j = 1; j < ARRAY_SIZE(parts); j++)
			check_merge(parts[i], parts[j]);
}

static void bins_count_exactly(void **state)
{
	const size_t count = 5000;
	struct fl_histogram histogram = {};
	u64 *values = random_values(count);
	struct fl_bin bins[8];
	size_t bin_count, total = 0;

	for (size_t i = 0; i < count; i++)
		fl_histogram_add(&histogram, values[i]);
	bin_count = fl_histogram_bins(&histogram, bins, ARRAY_SIZE(bins));
	for (size_t i = 0; i < bin_count; i++) {
		u64 inside = 0;

		for (size_t j = 0; j < count; j++)
			inside += values[j] >= bins[i].from_ns && values[j] < bins[i].until_ns;
		assert_int_equal(bins[i].count, inside);
		total += inside;
	}
	assert_int_equal(total, count);
	fl_histogram_deinit(&histogram);
	free(values);
}

static void extremes_and_unknowns(void **state)
{
	struct fl_histogram histogram = {};

	fl_histogram_add(&histogram, FL_UNKNOWN);
	assert_true(fl_histogram_percentile(&histogram, 50) == FL_UNKNOWN);
	for (int i = 0; i < 1000; i++) {
		fl_histogram_add(&histogram, 0);
		fl_histogram_add(&histogram, FL_UNKNOWN - 1);
	}
	assert_int_equal(fl_histogram_percentile(&histogram, 50), 0);
	assert_true(fl_histogram_percentile(&histogram, 51) > FL_UNKNOWN / 100 * 99);
	fl_histogram_deinit(&histogram);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_are_within_one_percent_of_sorting),
		cmocka_unit_test(merging_equals_adding_everything),
		cmocka_unit_test(bins_count_exactly),
		cmocka_unit_test(extremes_and_unknowns),
	};

	srand48(1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
