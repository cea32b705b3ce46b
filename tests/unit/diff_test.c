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
};

static void summarise(struct fl_summary *summary, const struct batch *batches)
{
	static struct fl_recording recording = { .context = FL_GLOBAL };

	fl_summary_init(summary, 0);
	for (; batches->count; batches++) {
		struct fl_file file = { .path = fl_intern(FL_GLOBAL, batches->path ?: "/file") };
		struct fl_op_event event = { .fault.kind = batches->kind, .fault.file = &file };
		struct fl_operation fault = { { &recording, &fl_no_task }, &event };

		for (u64 i = 0; i < batches->count; i++) {
			event.time.duration_ns = -log(1 - drand48()) * batches->mean_ns;
			summary->sink.settled(&summary->sink, &fault);
		}
	}
	fl_summary_update(summary);
}

/* The regressions above 10%, as "CHANGE NAME;" each. */
static void expect(const struct batch *old_job, const struct batch *new_job, double jitter_percent,
		   const char *expected)
{
	const struct fl_diff_limits limits = { 10, jitter_percent };
	struct fl_summary old, new;
	struct fl_buf found = {};
	struct fl_diff diff;

	summarise(&old, old_job);
	summarise(&new, new_job);
	fl_diff_init(&diff, &old, &new, &limits);
	for (int by = 0; by < FL_DIFF_BY_COUNT; by++)
		fl_vec_for_each(row, &diff.rows[by])
			if (row->regression)
				fl_buf_printf(&found, "%s %s;", fl_change_name(row->change),
					      row->name);
	assert_string_equal(fl_buf_string(&found), expected);
	assert_int_equal(diff.regressions > 0, *expected != 0);
	fl_buf_deinit(&found);
	fl_diff_deinit(&diff);
	fl_summary_deinit(&old);
	fl_summary_deinit(&new);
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(chance_is_not_a_regression),
		cmocka_unit_test(more_faults_fail_above_the_threshold),
		cmocka_unit_test(slower_faults_fail_beyond_the_jitter),
		cmocka_unit_test(a_part_fails_only_if_it_matters),
	};

	srand48(1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
