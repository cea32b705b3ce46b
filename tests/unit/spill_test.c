// SPDX-License-Identifier: GPL-2.0
/* The sorter behind timelines, with more than it keeps in memory. */
#include "script.h"

#include "analysis/timeline/spill.h"

#define LANES 3
#define RECORDS 60000
#define MAX_PAYLOAD 700

/* Few different keys, so that many are equal. */
static struct fl_spill_key key_of(u32 number)
{
	u64 hash = fl_hash_pair(number, 1);
	u64 from = hash % 500 << 40;

	return (struct fl_spill_key){ from, from + (hash >> 16) % 3, (hash >> 32) % 2 };
}

static size_t size_of(u32 number)
{
	return sizeof(number) + fl_hash_pair(number, 2) % (MAX_PAYLOAD - sizeof(number));
}

static void fill(struct fl_spill *spill, struct fl_lane *lanes)
{
	u8 payload[MAX_PAYLOAD];

	for (u32 number = 0; number < RECORDS; number++) {
		struct fl_spill_key key = key_of(number);

		memset(payload, (u8)number, sizeof(payload));
		memcpy(payload, &number, sizeof(number));
		fl_spill_add(spill, &lanes[number % LANES], &key, payload, size_of(number));
	}
}

static bool is_in_order(u32 first, u32 second)
{
	struct fl_spill_key a = key_of(first), b = key_of(second);

	if (a.from != b.from)
		return a.from < b.from;
	if (a.to != b.to)
		return a.to > b.to;
	return a.rank != b.rank ? a.rank < b.rank : first < second;
}

static void each_lane_comes_back_whole_and_in_order(void **state)
{
	struct fl_lane lanes[LANES] = {};
	struct fl_spill spill = {};
	struct fl_error err;

	fill(&spill, lanes);
	assert_true(spill.file_size > 0 && lanes[0].run_count > 1);
	for (u32 lane = 0; lane < LANES; lane++) {
		struct fl_lane_reader reader;
		u32 count = 0, previous = 0, number = 0;

		fl_lane_reader_init(&reader, &spill, &lanes[lane]);
		for (; fl_lane_next(&reader); previous = number, count++) {
			struct fl_spill_key key;

			assert_true(fl_cursor_peek(&reader.payload, &number));
			key = key_of(number);
			assert_int_equal(number % LANES, lane);
			assert_memory_equal(&reader.key, &key, sizeof(key));
			assert_int_equal(fl_cursor_left(&reader.payload), size_of(number));
			assert_true(size_of(number) == sizeof(number) ||
				    reader.payload.end[-1] == (u8)number);
			assert_true(!count || is_in_order(previous, number));
		}
		assert_int_equal(count, RECORDS / LANES);
		fl_lane_reader_deinit(&reader);
	}
	assert_int_equal(fl_spill_check(&spill, &err), FL_OK);
	fl_spill_deinit(&spill);
}

static void a_missing_directory_is_named(void **state)
{
	struct fl_lane lanes[LANES] = {};
	struct fl_lane_reader reader;
	struct fl_spill spill = {};
	struct fl_error err;

	setenv("TMPDIR", "/no/such/place", true);
	fill(&spill, lanes);
	fl_lane_reader_init(&reader, &spill, &lanes[0]);
	assert_false(fl_lane_next(&reader));
	assert_int_equal(fl_spill_check(&spill, &err), FL_E_SYSTEM);
	assert_non_null(strstr(err.text, "/no/such/place: No such file or directory; set TMPDIR"));
	fl_lane_reader_deinit(&reader);
	fl_spill_deinit(&spill);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_lane_comes_back_whole_and_in_order),
		cmocka_unit_test(a_missing_directory_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
