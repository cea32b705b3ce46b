// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include "base/cursor.h"
#include "base/heap.h"
#include "base/context.h"
#include "base/map.h"
#include "base/text.h"

static struct fl_context context;

static void the_map_agrees_with_an_array(void **state)
{
	static char present[500];
	struct fl_map map = {};

	srand48(1);
	for (int step = 0; step < 100000; step++) {
		size_t key = lrand48() % sizeof(present);
		void *expected = present[key] ? &present[key] : NULL;

		assert_ptr_equal(fl_map_get(&map, key / 7, key % 7), expected);
		present[key] = (char)(lrand48() % 2);
		if (present[key])
			fl_map_put(&map, key / 7, key % 7, &present[key]);
		else
			assert_ptr_equal(fl_map_remove(&map, key / 7, key % 7), expected);
		/* First when it is well filled, and again when it is nearly empty. */
		if (step % 5000 == 4990 || step % 5000 == 4999) {
			fl_map_clear(&map);
			memset(present, 0, sizeof(present));
			assert_int_equal(map.count, 0);
		}
	}
	fl_map_deinit(&map);
}

static void the_heap_sorts_by_key_and_then_tiebreak(void **state)
{
	struct fl_heap heap = {};

	/* 37 and 1000 share no factor, so this is every number below 1000, shuffled. */
	for (u64 i = 0; i < 1000; i++)
		fl_heap_push(&heap, i * 37 % 1000 / 10, i * 37 % 10, NULL);
	for (u64 i = 0; i < 1000; i++) {
		assert_int_equal(fl_heap_top(&heap)->key * 10 + fl_heap_top(&heap)->tiebreak, i);
		fl_heap_pop(&heap);
	}
	assert_null(fl_heap_top(&heap));
	fl_heap_deinit(&heap);
}

static void equal_strings_are_interned_once(void **state)
{
	assert_ptr_equal(fl_intern(&context, "fault"), fl_intern_bytes(&context, "faultline", 5));
	assert_ptr_equal(fl_intern(&context, "line"), fl_intern_field(&context, "line\0xx", 7));
	assert_string_equal(fl_intern_field(&context, "faultline", 6), "faultl");
}

static void varints_are_leb128(void **state)
{
	static const u8 bytes[] = { 0x7f, 0x80, 0x01, 0xe5, 0x8e, 0x26, 0x05, 0x80 };
	static const u64 values[] = { 127, 128, 624485, 5 };
	struct fl_cursor cur = fl_cursor_over(bytes, sizeof(bytes), "file", 0x100);
	struct fl_buf written = {};
	struct fl_error err;
	u64 value;

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		assert_true(fl_cursor_varint(&cur, &value));
		assert_int_equal(value, values[i]);
		fl_buf_add_varint(&written, value);
	}
	assert_memory_equal(written.data, bytes, sizeof(bytes) - 1);
	assert_false(fl_cursor_varint(&cur, &value));
	fl_cursor_fail(&cur, &err, FL_E_CORRUPT, "cut");
	assert_string_equal(err.text, "file: offset 0x107: cut");
	fl_buf_deinit(&written);
}

static void visible_text_cannot_drive_a_terminal(void **state)
{
	static const char name[] = "é\033[2J\n\xff\xc2\x9b\xc0\xaf\xed\xa0\x80";
	struct fl_buf out = {};

	fl_text_visible(&out, name, strlen(name));
	assert_string_equal(fl_buf_string(&out),
			    "é\\x1b[2J\\n\\xff\\xc2\\x9b\\xc0\\xaf\\xed\\xa0\\x80");
	fl_buf_deinit(&out);
}

static void quantities_have_three_digits(void **state)
{
	assert_string_equal(fl_format_duration(999).text, "999 ns");
	assert_string_equal(fl_format_duration(999600).text, "1.00 ms");
	assert_string_equal(fl_format_duration(45640).text, "45.6 us");
	assert_string_equal(fl_format_size(1536).text, "1.50 KiB");
	assert_string_equal(fl_format_count(~0ULL).text, "18,446,744,073,709,551,615");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_map_agrees_with_an_array),
		cmocka_unit_test(the_heap_sorts_by_key_and_then_tiebreak),
		cmocka_unit_test(equal_strings_are_interned_once),
		cmocka_unit_test(varints_are_leb128),
		cmocka_unit_test(visible_text_cannot_drive_a_terminal),
		cmocka_unit_test(quantities_have_three_digits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
