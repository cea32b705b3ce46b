// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include "cli/options.h"

static bool all;
static const char *output;
static u64 size;

static const struct fl_option options[] = {
	{ "all", 'a', NULL, fl_parse_flag, &all },
	{ "output", 'o', "FILE", fl_parse_string, &output },
	{ "buffer-size", 0, "SIZE", fl_parse_size, &size },
	{},
};
static const struct fl_option *const tables[] = { options, NULL };

static void durations_are_exact(void **state)
{
	static const char *const refused[] = { "",     "50",  "us",   "-1s",	     ".s",
					       "1e3s", "1ss", "0x1s", "18446744074s" };
	static const struct {
		const char *text;
		u64 ns;
	} good[] = {
		{ "0", 0 },
		{ "50us", 50000 },
		{ "1.5ms", 1500000 },
		{ ".5s", 500000000 },
		{ "1.23 us", 1230 },
		{ "2m", 120000000000 },
		{ "9007199.254740993s", 9007199254740993 },
	};
	u64 ns;

	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		assert_true(fl_read_duration(good[i].text, 0, &ns));
		assert_int_equal(ns, good[i].ns);
	}
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		assert_false(fl_read_duration(refused[i], 0, &ns));
}

static void options_mix_with_operands(void **state)
{
	char *argv[] = { "one", "-aofile", "-", "--buffer-size=1.5M", "--", "--all", NULL };
	struct fl_strings operands = {};
	struct fl_error err;

	assert_int_equal(fl_parse_options(argv, tables, false, &operands, &err), FL_OK);
	assert_true(all);
	assert_string_equal(output, "file");
	assert_int_equal(size, 3 << 19);
	assert_int_equal(operands.count, 3);
	assert_string_equal(operands.items[1], "-");
	assert_string_equal(operands.items[2], "--all");
	assert_null(operands.items[3]);
	fl_vec_deinit(&operands);
}

static void a_program_keeps_its_own_options(void **state)
{
	char *argv[] = { "-o", "ours", "cc", "-o", "theirs", "--help", NULL };
	struct fl_strings operands = {};
	struct fl_error err;

	assert_int_equal(fl_parse_options(argv, tables, true, &operands, &err), FL_OK);
	assert_string_equal(output, "ours");
	assert_int_equal(operands.count, 4);
	fl_vec_deinit(&operands);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(durations_are_exact),
		cmocka_unit_test(options_mix_with_operands),
		cmocka_unit_test(a_program_keeps_its_own_options),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
