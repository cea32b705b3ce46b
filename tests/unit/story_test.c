// SPDX-License-Identifier: GPL-2.0
/* Stories, from scripted events. */
#include "script.h"

#include "analysis/timeline/inside.h"
#include "analysis/timeline/ranking.h"
#include "base/buf.h"

struct ranked {
	struct fl_ranking ranking;
	struct fl_story story;
};

static struct fl_story *find(struct ranked *ranked, struct script *script, enum fl_op type,
			     u64 rank)
{
	struct fl_error err;
	bool again;

	fl_ranking_init(&ranked->ranking, BIT(type), rank);
	run_script(script, NULL, &ranked->ranking.sink);
	assert_int_equal(fl_ranking_choose(&ranked->ranking, &again, &err), FL_OK);
	assert_false(again);
	fl_ranking_story(&ranked->ranking, &ranked->story);
	return &ranked->story;
}

static void forget(struct ranked *ranked)
{
	fl_story_deinit(&ranked->story);
	fl_ranking_deinit(&ranked->ranking);
}

static void expect_calls(const struct fl_story *story, const char *expected)
{
	struct fl_buf text = {};

	fl_vec_for_each(call, &story->calls)
		fl_buf_printf(&text, "%u:%s ", call->depth, call->function->name);
	assert_string_equal(fl_buf_string(&text), expected);
	fl_buf_deinit(&text);
}

static void one_pass_gives_each_story_its_own_calls(void **state)
{
	struct script *script = *state;
	struct ranked slowest, second;
	struct fl_insides insides;

	add_call(script, "before", 10, 0);
	add_call(script, "before", 10, 20);
	add_fault(script, 5, 25, FL_KIND_ANON);
	add_call(script, "outer", 101, 0);
	add_call(script, "first", 102, 0);
	add_call(script, "leaf", 103, 0);
	add_call(script, "leaf", 103, 104);
	add_call(script, "first", 102, 110);
	add_call(script, "second", 120, 0);
	add_call(script, "second", 120, 180);
	add_call(script, "outer", 101, 190);
	add_call(script, "last", 191, 0);
	add_call(script, "last", 191, 195);
	add_fault(script, 100, 200, FL_KIND_ANON);

	fl_insides_init(&insides, SIZE_MAX);
	fl_insides_add(&insides, find(&slowest, script, FL_OP_FAULT, 1));
	fl_insides_add(&insides, find(&second, script, FL_OP_FAULT, 2));
	run_script(script, NULL, &insides.sink);
	fl_insides_finish(&insides);
	expect_calls(&slowest.story, "0:outer 1:first 2:leaf 1:second 0:last ");
	expect_calls(&second.story, "0:before ");
	fl_story_abridge(&slowest.story, 10, 2);
	expect_calls(&slowest.story, "0:outer 1:second ");
	assert_int_equal(slowest.story.omitted_calls, 3);
	forget(&slowest);
	forget(&second);
}

static void a_story_keeps_its_longest_steps(void **state)
{
	struct script *script = *state;
	struct fl_story *story;
	struct ranked exec;
	struct fl_error err;

	/* Their durations are 1 to 100, shuffled. */
	for (u64 i = 0; i < 100; i++)
		add_fault(script, 200 * i, 200 * i + 1 + i * 37 % 100, FL_KIND_FILE)->inside =
			FL_IN_EXEC;
	add_exec(script, 0, 30000, "/bin/true");
	story = find(&exec, script, FL_OP_EXEC, 1);
	assert_int_equal(fl_look_inside(story, 5, &err), FL_OK);
	assert_int_equal(story->steps.count, 5);
	assert_int_equal(story->omitted_steps, 95);
	fl_vec_for_each(step, &story->steps)
		assert_true(step->duration_ns > 95);
	forget(&exec);
}

static void a_story_owns_up_to_lost_steps(void **state)
{
	struct script *script = *state;
	struct fl_op_event *whole;

	add_wait(script, 0, 900, FL_IN_FAULT);
	whole = add_fault(script, 0, 900, FL_KIND_SWAP);
	whole->time.cpu_ns = 0;
	whole->time.blocked_ns = 900;
	add_fault(script, 1000, 1800, FL_KIND_SWAP)->fault.retries = 1;
	add_fault(script, 2000, 2700, FL_KIND_SWAP)->time.blocked_ns = 500;
	for (u64 rank = 1; rank <= 3; rank++) {
		struct ranked fault;

		assert_int_equal(find(&fault, script, FL_OP_FAULT, rank)->incomplete, rank > 1);
		forget(&fault);
	}
}

static void a_retry_that_finds_no_mapping_is_no_attempt(void **state)
{
	struct script *script = *state;
	struct fl_op_event *event;
	struct ranked fault;

	add_event(script, FL_EVENT_ATTEMPT, 150)->attempt =
		(struct fl_attempt_event){ .start_ns = 110, .duration_ns = 40 };
	event = add_fault(script, 100, 200, FL_KIND_INVALID);
	event->fault.flags = FL_WAS_HANDLED;
	event->fault.retries = 1;
	event->fault.last_attempt_ns = 110;
	assert_int_equal(find(&fault, script, FL_OP_FAULT, 1)->steps.count, 1);
	assert_non_null(fault.story.steps.items[0].attempt.retried);
	forget(&fault);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRIPTED_TEST(one_pass_gives_each_story_its_own_calls),
		SCRIPTED_TEST(a_story_keeps_its_longest_steps),
		SCRIPTED_TEST(a_story_owns_up_to_lost_steps),
		SCRIPTED_TEST(a_retry_that_finds_no_mapping_is_no_attempt),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
