// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "../kmod/draw.h"

#define FIRST_PERIOD 50000
#define LONGEST_PERIOD 1000000

/* A round of this loop is exactly the first period, which a fixed distance would keep step with. */
static void weights_follow_time_and_not_count(struct kunit *test)
{
	u32 seed;

	for (seed = 1; seed < 40; seed += 2) {
		u64 quick = 0, slow = 0;
		struct fl_draw draw;
		int round, i;

		fl_draw_init(&draw, FIRST_PERIOD, LONGEST_PERIOD, seed * 0x9e3779b9);
		for (round = 0; round < 2000; round++) {
			for (i = 0; i < 15; i++)
				quick += fl_draw_add(&draw, 1000);
			slow += fl_draw_add(&draw, 35000);
		}
		KUNIT_EXPECT_LE(test, abs((s64)(quick + slow) - 100000000), 5000000);
		KUNIT_EXPECT_LE(test, abs((s64)(100 * slow / (quick + slow)) - 70), 5);
	}
}

static void the_period_grows_to_its_limit(struct kunit *test)
{
	struct fl_draw draw;
	int i, drawn = 0;

	fl_draw_init(&draw, FIRST_PERIOD, LONGEST_PERIOD, 1);
	for (i = 0; i < 100000; i++)
		fl_draw_add(&draw, 10000);
	KUNIT_EXPECT_EQ(test, draw.period, LONGEST_PERIOD);
	for (i = 0; i < 100000; i++)
		drawn += !!fl_draw_add(&draw, 10000);
	KUNIT_EXPECT_LE(test, abs(drawn - 1000), 50);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(weights_follow_time_and_not_count),
	KUNIT_CASE(the_period_grows_to_its_limit),
	{},
};

static struct kunit_suite suite = { .name = "faultline_draw", .test_cases = cases };
kunit_test_suite(suite);
