// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include <math.h>

#include "analysis/latency/diff.h"
#include "base/buf.h"
#include "base/context.h"

/* Faults whose durations are exponentially distributed. A job is a list of these, ending in {}. */
struct batch {
	enum fl_kind kind;
	u64 count;
	double mean_ns;
	const char *path;
	u32 namesake;
};

static struct fl_context context;

/* Every duration is @speed times what @batches say. */
static void add_run(struct fl_diff *diff, enum fl_side side, const struct batch *batches,
		    double speed)
{
	struct fl_recording recording = { .context = &context };
	struct fl_summary summary;

	fl_summary_init(&summary, 0);
	for (; batches->count; batches++) {
		struct fl_file *file = fl_arena_alloc(&context.storage, sizeof(*file));
		struct fl_op_event event = { .fault = { .kind = batches->kind, .file = file } };
		struct fl_operation fault = { .origin = { &recording, &fl_no_task },
					      .event = &event };

		file->path = fl_intern(&context, batches->path ?: "/file");
		file->namesake = batches->namesake;
		for (u64 i = 0; i < batches->count; i++) {
			event.time.duration_ns = -log(1 - drand48()) * batches->mean_ns * speed;
			summary.sink.settled(&summary.sink, &fault);
		}
	}
	fl_summary_update(&summary);
	fl_diff_add_run(diff, side, &summary, &recording, true);
	fl_summary_deinit(&summary);
}

/* The regressions above 10% are @expected, as "CHANGE NAME;" each. It ends @diff. */
static void expect_verdict(struct fl_diff *diff, double jitter_percent, const char *expected)
{
	struct fl_buf found = {};

	fl_diff_judge(diff, &(struct fl_diff_limits){ 10, jitter_percent });
	for (int by = 0; by < FL_DIFF_BY_COUNT; by++)
		fl_vec_for_each(row, &diff->rows[by])
			if ((*row)->regression)
				fl_buf_printf(&found, "%s %s;", fl_change_name((*row)->change),
					      (*row)->name);
	assert_string_equal(fl_buf_string(&found), expected);
	assert_int_equal(diff->regressions > 0, *expected != 0);
	fl_buf_deinit(&found);
	fl_diff_deinit(diff);
}

static void expect(const struct batch *old_job, const struct batch *new_job, double jitter_percent,
		   const char *expected)
{
	struct fl_diff diff = {};

	add_run(&diff, FL_OLD, old_job, 1);
	add_run(&diff, FL_NEW, new_job, 1);
	expect_verdict(&diff, jitter_percent, expected);
}

#define JOB(...) ((const struct batch[]){ __VA_ARGS__, {} })
#define ANON(count, mean_ns)                 \
	{                                    \
		FL_KIND_ANON, count, mean_ns \
	}

static void chance_is_not_a_regression(void **state)
{
	/* With 50 faults a side, a third of the pairs are slower by more than 10%. */
	for (int pair = 0; pair < 300; pair++)
		expect(JOB(ANON(50, 1000)), JOB(ANON(50, 1000)), 0, "");
	expect(JOB(ANON(10, 1000)), JOB(ANON(20, 1000)), 0, "");
	expect(JOB(ANON(5000, 1000)), JOB(ANON(5000, 1000), ANON(1, 1e9)), 0, "");
}

static void more_faults_fail_above_the_threshold(void **state)
{
	expect(JOB(ANON(20000, 1000)), JOB(ANON(21400, 1000)), 100, "");
	expect(JOB(ANON(20000, 1000)), JOB(ANON(23000, 1000)), 100, "more faults;more anon;");
	expect(JOB(ANON(20000, 1000)), JOB(ANON(10000, 1000)), 100, "");
	/* An outlier does not hide them. */
	expect(JOB(ANON(1000, 1000), ANON(1, 1e9)), JOB(ANON(2000, 1000)), 100, "more faults;");
}

static void slower_faults_fail_beyond_the_jitter(void **state)
{
	expect(JOB(ANON(5000, 1000)), JOB(ANON(5000, 1300)), 5, "slower faults;slower anon;");
	expect(JOB(ANON(5000, 1000)), JOB(ANON(5000, 1300)), 50, "");
	expect(JOB(ANON(5000, 1000)), JOB(ANON(5000, 2000)), 50, "slower faults;slower anon;");
}

static void a_part_fails_only_if_it_matters(void **state)
{
	expect(JOB(ANON(9000, 1000)), JOB(ANON(9000, 1000), { FL_KIND_FILE_IO, 50, 1e5 }), 100,
	       "more file-io;");
	expect(JOB(ANON(9000, 1000)), JOB(ANON(9000, 1000), { FL_KIND_COW, 100, 1000 }), 100, "");
	expect(JOB(ANON(9000, 1000)), JOB(ANON(9000, 1000), { FL_KIND_FILE_IO, 4, 5e6 }), 100,
	       "more file-io;");
	expect(JOB(ANON(9000, 1000)), JOB(ANON(9000, 1000), { FL_KIND_FILE_IO, 1, 5e6 }), 100, "");
	expect(JOB(ANON(9000, 1000)), JOB(ANON(9000, 1000), { FL_KIND_FILE_IO, 4, 1e4 }), 100, "");
	/* Huge pages are new, but they replace more than they cost. */
	expect(JOB(ANON(20000, 1000)), JOB({ FL_KIND_HUGE, 40, 1e5 }), 100, "");
	expect(JOB({ FL_KIND_FILE, 5000, 1000, "/tmp/a" }),
	       JOB({ FL_KIND_FILE, 5000, 1000, "/tmp/b" }), 100, "");
}

/* Five runs a side, on a machine whose speed is anywhere within @noise of its usual. */
static void expect_of_five_runs(double slowdown, double noise, const char *expected)
{
	struct fl_diff diff = {};

	for (int run = 0; run < 10; run++)
		add_run(&diff, run < 5 ? FL_OLD : FL_NEW, JOB(ANON(3000, 1000)),
			(run < 5 ? 1 : slowdown) * (1 + noise * (2 * drand48() - 1)));
	expect_verdict(&diff, 0, expected);
}

static void five_runs_tell_a_fifth_slower_from_noise(void **state)
{
	for (int trial = 0; trial < 20; trial++) {
		expect_of_five_runs(1.2, 0.05, "slower faults;slower anon;");
		expect_of_five_runs(1, 0.05, "");
		/* Here the means alone often differ by more than the threshold. */
		expect_of_five_runs(1, 0.4, "");
	}
}

static void one_stalled_run_neither_fails_nor_excuses(void **state)
{
	for (int slower = 0; slower <= 1; slower++) {
		struct fl_diff diff = {};

		for (int run = 0; run < 5; run++) {
			add_run(&diff, FL_OLD, JOB(ANON(3000, 1000)), 1);
			add_run(&diff, FL_NEW, JOB(ANON(3000, 1000)), run ? 1 + 0.2 * slower : 5);
		}
		expect_verdict(&diff, 0, slower ? "slower faults;slower anon;" : "");
	}
}

static void a_row_counts_as_zero_in_runs_that_lack_it(void **state)
{
	struct fl_diff diff = {};
	const struct fl_diff_row *cow;

	add_run(&diff, FL_OLD, JOB(ANON(10, 1)), 1);
	add_run(&diff, FL_NEW, JOB(ANON(10, 1)), 1);
	add_run(&diff, FL_NEW, JOB(ANON(10, 1), { FL_KIND_COW, 30, 1e6 }), 1);
	add_run(&diff, FL_NEW, JOB(ANON(10, 1)), 1);
	fl_diff_judge(&diff, &(struct fl_diff_limits){ NAN, 0 });
	cow = diff.rows[FL_DIFF_KIND].items[0];
	assert_string_equal(cow->name, "cow");
	assert_int_equal(cow->new.count, 10);
	assert_true(fabs(fl_spread_deviation(&cow->new.counts) - sqrt(300)) < 1e-9);
	fl_diff_deinit(&diff);
}

static void files_at_one_path_match_in_whatever_order_they_were_seen(void **state)
{
	struct fl_diff diff = {};
	const struct fl_diff_row *row;

	add_run(&diff, FL_OLD,
		JOB({ FL_KIND_FILE, 9, 1, "/a", 0 }, { FL_KIND_FILE, 900, 1, "/a", 1 }), 1);
	add_run(&diff, FL_NEW,
		JOB({ FL_KIND_FILE, 900, 1, "/a", 0 }, { FL_KIND_FILE, 9, 1, "/a", 1 }), 1);
	fl_diff_judge(&diff, &(struct fl_diff_limits){ NAN, 100 });
	assert_int_equal(diff.rows[FL_DIFF_FILE].count, 1);
	row = diff.rows[FL_DIFF_FILE].items[0];
	assert_int_equal(row->old.count, 909);
	assert_int_equal(row->new.count, 909);
	fl_diff_deinit(&diff);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(chance_is_not_a_regression),
		cmocka_unit_test(more_faults_fail_above_the_threshold),
		cmocka_unit_test(slower_faults_fail_beyond_the_jitter),
		cmocka_unit_test(a_part_fails_only_if_it_matters),
		cmocka_unit_test(five_runs_tell_a_fifth_slower_from_noise),
		cmocka_unit_test(one_stalled_run_neither_fails_nor_excuses),
		cmocka_unit_test(a_row_counts_as_zero_in_runs_that_lack_it),
		cmocka_unit_test(files_at_one_path_match_in_whatever_order_they_were_seen),
	};

	srand48(1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
