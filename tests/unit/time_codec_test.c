// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include "dump/time_codec.h"

#define TIME_COUNT (2 * FL_TIME_BATCH + 3)

/* The bits are a copy with no room to spare, so that the sanitizer sees a read past their end. */
static bool comes_back(const s64 *ticks, u64 unit, const struct fl_buf *scales, const u8 *bits,
		       size_t size)
{
	u8 *copy = memcpy(fl_malloc(size), bits, size);
	struct fl_cursor scale_column = fl_cursor_over(scales->data, scales->size, "scales", 0);
	struct fl_cursor bit_column = fl_cursor_over(copy, size, "bits", 0);
	struct fl_time_reader reader;
	bool sound = fl_time_reader_init(&reader, unit, &scale_column, &bit_column);

	for (size_t i = 0; sound && i < TIME_COUNT; i++) {
		u64 time = fl_time_read(&reader);

		sound = !reader.malformed;
		if (sound)
			assert_int_equal(time, ticks[i]);
	}
	free(copy);
	return sound;
}

/* Such times take a whole word each, so a batch of them reaches as far as any can. */
static void the_widest_times_are_read_within_their_column(void **state)
{
	struct fl_buf scales = {}, bits = {};
	s64 ticks[TIME_COUNT];
	u64 unit;

	for (size_t i = 0; i < TIME_COUNT; i++)
		ticks[i] = INT64_MAX - (s64)i;
	unit = fl_times_write(ticks, TIME_COUNT, &scales, &bits);
	assert_true(comes_back(ticks, unit, &scales, bits.data, bits.size));
	for (size_t size = 0; size < sizeof(ticks); size++)
		assert_false(comes_back(ticks, unit, &scales, bits.data, size));
	fl_buf_deinit(&scales);
	fl_buf_deinit(&bits);
}

static void one_odd_time_does_not_hide_the_clocks_step(void **state)
{
	struct fl_buf scales = {}, bits = {};
	s64 ticks[TIME_COUNT] = { 7 };

	for (size_t i = 1; i < TIME_COUNT; i++)
		ticks[i] = 26 * (s64)(i * i % 1009);
	assert_int_equal(fl_times_write(ticks, TIME_COUNT, &scales, &bits), 26);
	assert_true(comes_back(ticks, 26, &scales, bits.data, bits.size));
	fl_buf_deinit(&scales);
	fl_buf_deinit(&bits);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_widest_times_are_read_within_their_column),
		cmocka_unit_test(one_odd_time_does_not_hide_the_clocks_step),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
