// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include <stdio.h>

#include "analysis/overview/overview.h"
#include "input/open.h"

/* Stands in for a reader's own operations, and counts its passes. */
struct counting_ops {
	struct fl_reader_ops ops;
	const struct fl_reader_ops *real;
	unsigned int passes;
};

static enum fl_status count_pass(struct fl_reader *reader, const struct fl_demand *demand,
				 struct fl_error *err)
{
	struct counting_ops *counting = container_of(reader->ops, struct counting_ops, ops);

	counting->passes++;
	return counting->real->start(reader, demand, err);
}

/* @path has calls, which at least one story must have been given. */
static unsigned int passes_over(const char *path, const struct fl_filter *filter)
{
	const struct fl_read_options options = { .symfs = "tests/fixtures/0.1.0/symfs" };
	struct fl_context context = {};
	struct counting_ops counting;
	struct fl_overview overview;
	struct fl_reader *reader;
	struct fl_inputs inputs;
	struct fl_error err;
	size_t calls = 0;

	assert_int_equal(fl_inputs_open(&context, &inputs, &path, 1, &options, &err), FL_OK);
	reader = inputs.readers.items[0];
	counting = (struct counting_ops){ *reader->ops, reader->ops };
	counting.ops.start = count_pass;
	reader->ops = &counting.ops;

	assert_int_equal(fl_overview_init(&overview, &reader, 1, filter, &err), FL_OK);
	assert_true(overview.stories.all.count > FL_RANKED_STORIES);
	fl_vec_for_each(story, &overview.stories.all)
		calls += (*story)->calls.count;
	assert_true(calls);
	fl_overview_deinit(&overview);
	fl_inputs_close(&inputs);
	fl_context_deinit(&context);
	return counting.passes;
}

static void a_report_with_calls_takes_two_passes(void **state)
{
	assert_int_equal(passes_over("tests/fixtures/0.1.0/calls.data", &(struct fl_filter){}), 2);
}

/* The model must first find out when the faults that pass the filter were running. */
static void a_filter_on_faults_adds_at_most_one_pass(void **state)
{
	const struct fl_filter filter = { .min_duration_ns = 1 };

	assert_in_range(passes_over("tests/fixtures/0.1.0/calls.data", &filter), 2, 3);
}

static void slices_that_do_not_fit_go_to_an_ancestor_in_their_own_slot(void **state)
{
	enum { LEAVES = 50 };
	struct fl_context context = {};
	struct fl_sliced_flame sliced;
	u64 weights[FL_MAX_SLOTS] = {};
	struct fl_profile profile;
	u64 one = 1;

	fl_profile_init(&profile, &(struct fl_profile_options){ .context = &context },
			&(struct fl_unit){});
	for (int leaf = 0; leaf < LEAVES; leaf++) {
		char name[16];
		u32 node;

		snprintf(name, sizeof(name), "f%d", leaf);
		node = fl_calltree_child(
			&profile.tree, FL_ROOT,
			fl_function_get(&context, fl_intern(&context, name), NULL, 0), FL_UNKNOWN);
		fl_calltree_add(&profile.tree, node, FL_MAX_SLOTS, FL_MAX_SLOTS);
		for (u32 slot = 0; slot < FL_MAX_SLOTS; slot++)
			fl_map_put(&profile.slices, node, slot, &one);
	}

	fl_sliced_flame_init(&sliced, &profile, 2 * LEAVES, 10 * FL_MAX_SLOTS);
	assert_int_equal(sliced.flame.frames.count, 1 + LEAVES);
	assert_false(sliced.flame.merged);
	assert_true(sliced.slices_merged);
	assert_in_range(sliced.slices.count, 1, 10 * FL_MAX_SLOTS);
	fl_vec_for_each(slice, &sliced.slices)
		weights[slice->slot] += slice->weight;
	for (u32 slot = 0; slot < FL_MAX_SLOTS; slot++)
		assert_int_equal(weights[slot], LEAVES);
	fl_sliced_flame_deinit(&sliced);
	fl_profile_deinit(&profile);
	fl_context_deinit(&context);
}

static void a_search_along_path_hides_neither_the_success_nor_the_slowest(void **state)
{
	enum { EXECS = 20, SUCCESS = 2, SLOWEST = 5 };
	const struct fl_task task = { .pid = 7, .tid = 7 };
	struct fl_context context = {};
	struct fl_recording recording = { .context = &context };
	struct fl_shown_processes processes;
	struct fl_sink *sink = &processes.tree.sink;
	const struct fl_shown_process *shown;

	fl_shown_processes_init(&processes);
	for (u64 i = 0; i < EXECS; i++) {
		const struct fl_phase_span phase = { FL_PHASE_OPEN, i, i == SLOWEST ? 100 : 1 };
		const struct fl_op_event event = {
			.type = FL_OP_EXEC,
			.result = i == SUCCESS ? 0 : -2,
			.time = { .start_ns = i, .duration_ns = phase.duration_ns },
			.phases = &phase,
			.phase_count = 1,
		};

		(sink->settled ?: sink->operation)(
			sink, &(struct fl_operation){ .origin = { &recording, &task, 1 },
						      .event = &event });
	}
	fl_shown_processes_prepare(&processes);
	fl_shown_processes_choose(&processes);

	shown = processes.shown.items;
	assert_int_equal(shown->phase_ns[FL_PHASE_OPEN], EXECS - 1 + 100);
	assert_int_equal(shown->exec_count, FL_MAX_SHOWN_EXECS);
	assert_int_equal(shown->execs[0].exec->start_ns, SUCCESS);
	assert_int_equal(shown->execs[1].exec->start_ns, SLOWEST);
	assert_int_equal(shown->execs[FL_MAX_SHOWN_EXECS - 1].exec->start_ns, EXECS - 1);
	fl_shown_processes_deinit(&processes);
	fl_context_deinit(&context);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_report_with_calls_takes_two_passes),
		cmocka_unit_test(a_filter_on_faults_adds_at_most_one_pass),
		cmocka_unit_test(slices_that_do_not_fit_go_to_an_ancestor_in_their_own_slot),
		cmocka_unit_test(a_search_along_path_hides_neither_the_success_nor_the_slowest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
