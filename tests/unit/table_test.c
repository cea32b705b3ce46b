// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include "output/digits.h"
#include "output/table/table.h"

static const struct fl_column columns[] = {
	{ "name", "NAME" }, { "ns", "TIME" },	{ "address", NULL },
	{ "stack", NULL },  { "phases", NULL },
};

static void add_row(struct fl_table *table, const char *name, u64 value)
{
	static const char *const words[] = { "a", "b" };
	static const u64 phases[FL_PHASE_COUNT] = { [FL_PHASE_OPEN] = 1, [FL_PHASE_MAP] = 2 };

	fl_table_text(table, name);
	fl_table_duration(table, value);
	fl_table_address(table, value);
	fl_table_list(table, words, 2);
	fl_table_value(table, FL_TYPE_PHASES,
		       (struct fl_value){ .phase_ns = phases,
					  .reached = BIT(FL_PHASE_OPEN) | BIT(FL_PHASE_MAP),
					  .known = true });
	fl_table_end_row(table);
}

/* The table has a row with @name, and a row of unknowns. */
static void expect(enum fl_table_format format, const char *name, const char *expected)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	struct fl_table *table = fl_table_create(out, format, columns, ARRAY_SIZE(columns));

	add_row(table, name, 4096);
	add_row(table, NULL, FL_UNKNOWN);
	fl_table_finish(table);
	fclose(out);
	assert_string_equal(text, expected);
	free(text);
}

static void text_is_aligned_and_inert(void **state)
{
	expect(FL_FORMAT_TEXT, "\033[2J\n",
	       "NAME          TIME\n"
	       "\\x1b[2J\\n  4.10 us\n"
	       "-                -\n");
	/* Each of these takes two columns. */
	expect(FL_FORMAT_TEXT, "\u65e5\u672c\u8a9e",
	       "NAME       TIME\n"
	       "\u65e5\u672c\u8a9e  4.10 us\n"
	       "-             -\n");
}

#define CSV(name)                                                                   \
	"name,ns,address,stack,phases\n" name ",4096,0x1000,\"a;b\",open=1 map=2\n" \
	",,,\"a;b\",open=1 map=2\n"

static void csv_is_quoted_and_has_no_formulas(void **state)
{
	expect(FL_FORMAT_CSV, "plain", CSV("plain"));
	expect(FL_FORMAT_CSV, "", CSV("\"\""));
	expect(FL_FORMAT_CSV, "a,\"b\"", CSV("\"a,\"\"b\"\"\""));
	expect(FL_FORMAT_CSV, "=1+1", CSV("'=1+1"));
	expect(FL_FORMAT_CSV, " @a,b", CSV("\"' @a,b\""));
	expect(FL_FORMAT_CSV, "\t-1\xff", CSV("\\t-1\\xff"));
}

static void json_is_typed_and_valid_utf8(void **state)
{
	expect(FL_FORMAT_JSON, "</\"\\\n\033\xff\u00e9",
	       "[\n"
	       "  {\"name\":\"\\u003c/\\\"\\\\\\n\\u001b\\\\xff\u00e9\",\"ns\":4096,"
	       "\"address\":\"0x1000\",\"stack\":[\"a\",\"b\"],\"phases\":{\"open\":1,\"map\":2}},\n"
	       "  {\"name\":null,\"ns\":null,"
	       "\"address\":null,\"stack\":[\"a\",\"b\"],\"phases\":{\"open\":1,\"map\":2}}\n"
	       "]\n");
}

static void rows_are_written_before_the_end(void **state)
{
	for (enum fl_table_format format = FL_FORMAT_TEXT; format <= FL_FORMAT_JSON; format++) {
		char *text;
		size_t size, early_size;
		FILE *out = open_memstream(&text, &size);
		struct fl_table *table = fl_table_create(out, format, columns, ARRAY_SIZE(columns));

		for (int i = 0; i < 10000; i++)
			add_row(table, "row", i);
		fflush(out);
		early_size = size;
		fl_table_finish(table);
		fclose(out);
		assert_true(early_size > size * 0.9);
		free(text);
	}
}

static void long_names_lose_their_middle(void **state)
{
	struct fl_buf out = {};

	assert_int_equal(fl_text_fit(&out, "/usr/lib/x86_64-linux-gnu/libc.so.6", 18), 18);
	assert_string_equal(fl_buf_string(&out), "/usr/.../libc.so.6");
	fl_buf_deinit(&out);
}

static void numbers_are_written_as_printf_would(void **state)
{
	struct fl_buf ours = {}, expected = {};

	for (u64 power = 1, i = 0; i < 64; i++, power = i < 20 ? power * 10 : 1ULL << i % 64) {
		for (u64 value = power - 2; value != power + 2; value++) {
			fl_add_decimal(&ours, value);
			fl_add_signed(&ours, (s64)value);
			fl_add_hex(&ours, value);
			fl_buf_printf(&expected, "%llu%lld0x%llx", value, (s64)value, value);
		}
	}
	assert_string_equal(fl_buf_string(&ours), fl_buf_string(&expected));
	fl_buf_deinit(&ours);
	fl_buf_deinit(&expected);
}

static void expect_cgroup(const char *path, const char *expected)
{
	struct fl_buf out = {};

	fl_add_value(&out, FL_TYPE_CGROUP, fl_text_value(path));
	assert_string_equal(fl_buf_string(&out), expected);
	fl_buf_deinit(&out);
}

#define CONTAINER "3f2a1b4c5d6e7f8091a2b3c4d5e6f708192a3b4c5d6e7f8091a2b3c4d5e6f708"

static void long_cgroups_are_shortened(void **state)
{
	expect_cgroup("/", "/");
	expect_cgroup("/jobs/podcast", "/jobs/podcast");
	expect_cgroup("/user.slice", "/user.slice");
	expect_cgroup("/system.slice/nginx.service", "nginx.service");
	expect_cgroup("/user.slice/user-1000.slice/user@1000.service/app.slice/editor.scope",
		      "user@1000.service/editor.scope");
	expect_cgroup("/docker/" CONTAINER, "/docker/3f2a1b4c5d6e");
	expect_cgroup("/system.slice/docker-" CONTAINER ".scope", "docker-3f2a1b4c5d6e");
	expect_cgroup("/kubepods/burstable/pod1a2b3c4d-0000-4000-8000-123456789abc/" CONTAINER,
		      "/kubepods/burstable/pod1a2b3c4d/3f2a1b4c5d6e");
	expect_cgroup("/kubepods.slice/kubepods-burstable.slice/"
		      "kubepods-burstable-pod1a2b3c4d_0000_4000_8000_123456789abc.slice/"
		      "cri-containerd-" CONTAINER ".scope",
		      "pod1a2b3c4d/cri-containerd-3f2a1b4c5d6e");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_is_aligned_and_inert),
		cmocka_unit_test(csv_is_quoted_and_has_no_formulas),
		cmocka_unit_test(json_is_typed_and_valid_utf8),
		cmocka_unit_test(rows_are_written_before_the_end),
		cmocka_unit_test(long_names_lose_their_middle),
		cmocka_unit_test(numbers_are_written_as_printf_would),
		cmocka_unit_test(long_cgroups_are_shortened),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
