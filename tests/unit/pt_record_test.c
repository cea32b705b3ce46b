// SPDX-License-Identifier: GPL-2.0
/* The parts of `record --pt` that read sysfs and the rings, against stand-ins for both. */
#include "record/pt_events.h"
#include "temp_tree.h"

/* As the kernel's driver has them. */
static const char *const formats[][2] = {
	{ "format/pt", "config:0" },
	{ "format/cyc", "config:1" },
	{ "format/mtc", "config:9" },
	{ "format/tsc", "config:10" },
	{ "format/noretcomp", "config:11" },
	{ "format/branch", "config:13" },
	{ "format/mtc_period", "config:14-17" },
	{ "format/cyc_thresh", "config:19-22" },
	{ "format/psb_period", "config:24-27" },
	{ "type", "8" },
};

static void put(const char *tree, const char *name, const char *text)
{
	char *line = fl_asprintf("%s\n", text);

	tree_put(tree, name, line, strlen(line));
	free(line);
}

static int make_tree(void **state)
{
	*state = tree_create();
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		put(*state, formats[i][0], formats[i][1]);
	return 0;
}

static int remove_tree(void **state)
{
	tree_destroy(*state);
	return 0;
}

static struct fl_pt_pmu read_pmu(const char *directory)
{
	struct fl_pt_pmu pmu;
	struct fl_error err;

	assert_int_equal(fl_pt_pmu_read(directory, &pmu, &err), FL_OK);
	return pmu;
}

static void a_processor_with_every_clock_uses_them_all(void **state)
{
	struct fl_pt_pmu pmu;

	put(*state, "tsc_art_ratio", "100:2");
	put(*state, "max_nonturbo_ratio", "12");
	put(*state, "caps/mtc", "1");
	put(*state, "caps/mtc_periods", "249");
	put(*state, "caps/psb_cyc", "1");
	put(*state, "caps/psb_periods", "3f");
	put(*state, "caps/cycle_thresholds", "3fff");
	pmu = read_pmu(*state);
	/* perf's default of 0x300e601, and cyc with a threshold of 5. */
	assert_int_equal(pmu.config, 0x300e601 | 2 | 5 << 19);
	assert_int_equal(pmu.info.pmu_type, 8);
	assert_int_equal(pmu.info.mtc_period_mask, 0x3c000);
	assert_int_equal(pmu.info.tsc_ctc_numerator, 100);
	assert_int_equal(pmu.info.tsc_ctc_denominator, 2);
	assert_int_equal(pmu.info.max_nonturbo_ratio, 12);

	put(*state, "caps/mtc_periods", "240");
	put(*state, "caps/psb_periods", "3");
	assert_int_equal(read_pmu(*state).config, 0x2603 | 6 << 14 | 5 << 19 | 1 << 24);
}

static void the_first_processors_have_only_the_tsc(void **state)
{
	put(*state, "tsc_art_ratio", "0:0");
	put(*state, "caps/mtc", "0");
	put(*state, "caps/psb_cyc", "0");
	assert_int_equal(read_pmu(*state).config, 0x2401);
}

static void no_pt_and_no_clock_are_refused(void **state)
{
	struct fl_pt_pmu pmu;
	struct fl_error err;

	assert_int_equal(fl_pt_pmu_read("/nonexistent", &pmu, &err), FL_E_UNSUPPORTED);
	assert_non_null(strstr(err.text, "no Intel PT"));
	put(*state, "format/tsc", "config:70-2");
	assert_int_equal(fl_pt_pmu_read(*state, &pmu, &err), FL_E_UNSUPPORTED);
	assert_non_null(strstr(err.text, "no timestamps"));
}

static void assert_span(struct fl_pt_span span, const char *expected)
{
	assert_int_equal(span.size[0] + span.size[1], strlen(expected));
	assert_memory_equal(span.part[0], expected, span.size[0]);
	assert_memory_equal(span.part[1], expected + span.size[0], span.size[1]);
}

static void trace_is_held_until_it_is_released(void **state)
{
	struct perf_event_mmap_page control = { .aux_tail = 22, .aux_head = 27 };
	struct fl_pt_ring ring = { &control, .trace = (const u8 *)"cde---ab", .trace_size = 8 };
	struct fl_pt_span span = fl_pt_ring_new_trace(&ring);

	assert_span(span, "abcde");
	assert_int_equal(span.offset, 22);
	assert_int_equal(control.aux_tail, 22);
	control.aux_head = 28;
	fl_pt_ring_release_trace(&ring, &span);
	assert_int_equal(control.aux_tail, 27);
	assert_span(fl_pt_ring_new_trace(&ring), "-");
}

static void records_that_wrap_come_out_whole(void **state)
{
	struct perf_event_mmap_page control = { .data_tail = 12, .data_head = 20 };
	struct fl_pt_ring ring = { &control, (const u8 *)"efghabcd", 8 };
	struct fl_buf out = {};

	fl_pt_ring_take_records(&ring, &out);
	fl_pt_ring_take_records(&ring, &out);
	assert_string_equal(fl_buf_string(&out), "abcdefgh");
	assert_int_equal(control.data_tail, 20);
	fl_buf_deinit(&out);
}

static void a_snapshot_begins_with_the_oldest_byte(void **state)
{
	struct perf_event_mmap_page control = { .aux_head = 3 };
	struct fl_pt_ring ring = { &control, .trace = (const u8 *)"fghabcde", .trace_size = 8 };

	assert_span(fl_pt_ring_snapshot(&ring), "abcdefgh");
	ring.trace = (const u8 *)"abc\0\0\0\0";
	assert_span(fl_pt_ring_snapshot(&ring), "abc");
	ring.trace = (const u8 *)"\0\0\0\0\0\0\0";
	assert_span(fl_pt_ring_snapshot(&ring), "");
}

static void the_rings_stay_within_512_mib(void **state)
{
	for (size_t cpus = 1; cpus <= 8192; cpus++) {
		struct fl_pt_ring_sizes sizes = fl_pt_ring_sizes(cpus, cpus % 2);

		assert_in_range(cpus * (sizes.trace + 2 * (4096 + sizes.records)), 1, 512 << 20);
		assert_int_equal(__builtin_popcountl(sizes.trace), 1);
		assert_int_equal(__builtin_popcountl(sizes.records), 1);
		assert_true(sizes.records >= 4096);
	}
	assert_int_equal(fl_pt_ring_sizes(4, false).trace, 64 << 20);
	assert_int_equal(fl_pt_ring_sizes(256, false).trace, 1 << 20);
}

#define WITH_TREE(name) cmocka_unit_test_setup_teardown(name, make_tree, remove_tree)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_TREE(a_processor_with_every_clock_uses_them_all),
		WITH_TREE(the_first_processors_have_only_the_tsc),
		WITH_TREE(no_pt_and_no_clock_are_refused),
		cmocka_unit_test(trace_is_held_until_it_is_released),
		cmocka_unit_test(records_that_wrap_come_out_whole),
		cmocka_unit_test(a_snapshot_begins_with_the_oldest_byte),
		cmocka_unit_test(the_rings_stay_within_512_mib),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
