// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include "symbols/kallsyms.h"

#define TEXT 0xffffffff81000000ULL
#define MODULES 0xffffffffc0000000ULL

static struct fl_context context;

static const char sample[] = "0000000000000000 A fixed_percpu_data\n"
			     "ffffffff81000000 T _stext\n"
			     "ffffffff81000000 T startup_64\n"
			     "ffffffff81000100 t preferred\r\n"
			     "ffffffff81000100 T alias\n"
			     "\n"
			     "ffffffff81000180 W weak\n"
			     "ffffffff81000200 T _etext\n"
			     "ffffffff82000000 D jiffies\n"
			     "ffffffffc0100040 t second\t[ext4]\n"
			     "ffffffffc0100000 t first\t[ext4]\n"
			     "ffffffffc0000000 t lowest\t[faultline]";

static struct fl_kallsyms *parse(const void *text, size_t size)
{
	struct fl_kallsyms *table = NULL;
	struct fl_error err;

	assert_int_equal(fl_kallsyms_parse(&context, text, size, "sample", &table, &err), FL_OK);
	return table;
}

static void expect(struct fl_kallsyms *table, u64 address, const char *module, const char *name,
		   u64 offset)
{
	struct fl_frame frame = fl_kallsyms_frame(table, address);

	assert_string_equal(frame.function->name, name);
	assert_string_equal(frame.function->module, module);
	assert_int_equal(frame.offset, offset);
	assert_int_equal(frame.address, address);
}

static void names_addresses(void **state)
{
	struct fl_kallsyms *table = parse(sample, strlen(sample));

	expect(table, TEXT, "kernel", "startup_64", 0);
	expect(table, TEXT + 0x17f, "kernel", "preferred", 0x7f);
	expect(table, TEXT + 0x180, "kernel", "weak", 0);
	expect(table, MODULES + 8, "faultline", "lowest", 8);
	expect(table, MODULES + 0x10003f, "ext4", "first", 0x3f);
	expect(table, MODULES + 0x100040, "ext4", "second", 0);
	assert_int_equal(fl_kallsyms_find(table, TEXT + 0x100)->size, 0x80);
	assert_int_equal(fl_kallsyms_find_name(table, "_stext")->address, TEXT);
	assert_int_equal(fl_kallsyms_find_name(table, "jiffies")->address, TEXT + 0x1000000);
	assert_null(fl_kallsyms_find_name(table, "absent"));
	fl_kallsyms_destroy(table);
}

static void does_not_name_gaps(void **state)
{
	static const u64 gaps[] = {
		0, TEXT - 1, TEXT + 0x200, TEXT + 0x1000000, MODULES + 0x80000, ~0ULL
	};
	struct fl_kallsyms *table = parse(sample, strlen(sample));

	for (size_t i = 0; i < ARRAY_SIZE(gaps); i++)
		assert_null(fl_kallsyms_find(table, gaps[i]));
	expect(table, TEXT + 0x200, "kernel", "0xffffffff81000200", FL_UNKNOWN);
	assert_null(fl_kallsyms_find(NULL, TEXT));
	fl_kallsyms_destroy(table);
}

static void subset_names_only_what_was_written(void **state)
{
	struct fl_kallsyms *whole = parse(sample, strlen(sample));
	struct fl_kallsyms *subset;
	struct fl_buf text = {};

	fl_kallsyms_write(&text, fl_kallsyms_find(whole, TEXT + 1));
	fl_kallsyms_write(&text, fl_kallsyms_find(whole, TEXT + 0x100));
	fl_kallsyms_write(&text, fl_kallsyms_find(whole, MODULES + 0x100000));
	subset = parse(text.data, text.size);
	expect(subset, TEXT + 0xff, "kernel", "startup_64", 0xff);
	expect(subset, TEXT + 0x100, "kernel", "preferred", 0);
	expect(subset, MODULES + 0x10003f, "ext4", "first", 0x3f);
	assert_null(fl_kallsyms_find(subset, TEXT + 0x180));
	assert_null(fl_kallsyms_find(subset, MODULES + 0x100040));
	fl_kallsyms_destroy(subset);
	fl_kallsyms_destroy(whole);
	fl_buf_deinit(&text);
}

static void refuses_hidden_addresses_and_other_text(void **state)
{
	static const char hidden[] = "0000000000000000 T _stext\n0000000000000000 t first\n";
	struct fl_kallsyms *table;
	struct fl_error err;

	assert_int_equal(fl_kallsyms_parse(&context, hidden, strlen(hidden), "f", &table, &err),
			 FL_E_UNSUPPORTED);
	assert_non_null(strstr(err.text, "kptr_restrict"));
	assert_int_equal(fl_kallsyms_parse(&context, "a b c\n", 6, "f", &table, &err),
			 FL_E_CORRUPT);
	assert_int_equal(fl_kallsyms_parse(&context, NULL, 0, "f", &table, &err), FL_E_CORRUPT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_addresses),
		cmocka_unit_test(does_not_name_gaps),
		cmocka_unit_test(subset_names_only_what_was_written),
		cmocka_unit_test(refuses_hidden_addresses_and_other_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
