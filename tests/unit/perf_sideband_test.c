// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include "perfdata/sideband.h"

static const struct fl_perf_clock one_to_one = { .mult = 1 };
static const struct fl_perf_file first, second;

static void note(struct fl_perf_sideband *sideband, enum fl_perf_note_type type, u64 time, s32 pid,
		 s32 other)
{
	*fl_vec_push(&sideband->notes) = (struct fl_perf_note){ .time = time,
								.type = type,
								.pid = pid,
								.tid = pid,
								.other_pid = other,
								.other_tid = other };
}

static void map(struct fl_perf_sideband *sideband, u64 time, s32 pid,
		struct fl_perf_mapping mapping)
{
	note(sideband, FL_PERF_NOTE_MAP, time, pid, FL_NO_ID);
	sideband->notes.items[sideband->notes.count - 1].mapping =
		fl_arena_copy(&sideband->arena, &mapping, sizeof(mapping));
}

static struct fl_perf_mapping find(const struct fl_perf_sideband *sideband, s32 pid, u64 tsc,
				   u64 address)
{
	struct fl_perf_mapping found = {};

	fl_perf_space_find(fl_perf_space_at(sideband, pid, tsc), address, &found);
	return found;
}

static void a_mapping_hides_only_what_it_covers_and_only_afterwards(void **state)
{
	struct fl_perf_sideband sideband = {};
	struct fl_perf_mapping rest;

	map(&sideband, 20, 1, (struct fl_perf_mapping){ 0x2000, 0x3000, 0, &second });
	map(&sideband, 10, 1, (struct fl_perf_mapping){ 0x1000, 0x5000, 0x100, &first });
	fl_perf_sideband_settle(&sideband, &one_to_one);
	assert_ptr_equal(find(&sideband, 1, 19, 0x2000).file, &first);
	assert_ptr_equal(find(&sideband, 1, 20, 0x2000).file, &second);
	rest = find(&sideband, 1, 20, 0x4000);
	assert_memory_equal(&rest, (&(struct fl_perf_mapping){ 0x3000, 0x5000, 0x2100, &first }),
			    sizeof(rest));
	fl_perf_sideband_deinit(&sideband);
}

static void a_child_inherits_what_was_mapped_until_it_execs(void **state)
{
	struct fl_perf_sideband sideband = {};

	map(&sideband, 10, 1, (struct fl_perf_mapping){ 0x1000, 0x2000, 0, &first });
	note(&sideband, FL_PERF_NOTE_FORK, 20, 2, 1);
	map(&sideband, 30, 1, (struct fl_perf_mapping){ 0x8000, 0x9000, 0, &second });
	note(&sideband, FL_PERF_NOTE_EXEC, 40, 2, FL_NO_ID);
	fl_perf_sideband_settle(&sideband, &one_to_one);
	assert_ptr_equal(find(&sideband, 2, 35, 0x1000).file, &first);
	assert_null(find(&sideband, 2, 35, 0x8000).file);
	assert_null(find(&sideband, 2, 45, 0x1000).file);
	fl_perf_sideband_deinit(&sideband);
}

static void a_turn_counts_from_when_the_last_task_left(void **state)
{
	struct fl_perf_sideband sideband = {};
	const struct fl_perf_schedule *schedule;

	note(&sideband, FL_PERF_NOTE_SWITCH_IN, 10, 1, FL_NO_ID);
	note(&sideband, FL_PERF_NOTE_SWITCH_OUT, 20, 1, FL_NO_ID);
	note(&sideband, FL_PERF_NOTE_SWITCH_IN, 90, 2, FL_NO_ID);
	fl_perf_sideband_settle(&sideband, &one_to_one);
	schedule = fl_perf_schedule_of(&sideband, 0);
	assert_int_equal(schedule->turns.items[fl_perf_turn_at(schedule, 19)].tid, 1);
	assert_int_equal(schedule->turns.items[fl_perf_turn_at(schedule, 89)].tid, 2);
	fl_perf_sideband_deinit(&sideband);
}

/* The figures are from a real recording, whose zero is "negative". */
static void perf_time_becomes_the_tsc(void **state)
{
	const struct fl_perf_clock clock = { 18446744041015200657ULL, 1789569706, 31 };

	assert_in_range(fl_perf_tsc_of(&clock, 641256845844), 0xbc4cbefc32 - 2, 0xbc4cbefc32);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_mapping_hides_only_what_it_covers_and_only_afterwards),
		cmocka_unit_test(a_child_inherits_what_was_mapped_until_it_execs),
		cmocka_unit_test(a_turn_counts_from_when_the_last_task_left),
		cmocka_unit_test(perf_time_becomes_the_tsc),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
