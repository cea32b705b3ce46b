// SPDX-License-Identifier: GPL-2.0
/* The tables of fields, and grouping by them. */
#include "script.h"

#include "analysis/fields/events.h"
#include "analysis/latency/summary.h"
#include "output/value.h"

static const struct fl_entity *const entities[] = { &fl_fault_entity, &fl_exec_entity,
						    &fl_op_entity, &fl_wait_entity,
						    &fl_cost_entity };

static void every_field_has_a_key_of_its_own_and_can_be_grouped_by(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(entities); i++) {
		fl_for_each_field(field, entities[i]->fields) {
			struct fl_groups groups;

			assert_ptr_equal(fl_field_find(entities[i], field->key), field);
			assert_non_null(field->heading);
			if (field->flags & FL_FOR_PEOPLE)
				continue;
			fl_groups_init(&groups, entities[i], field->key);
			assert_true(groups.shown.count > 0);
			fl_groups_deinit(&groups);
		}
	}
	for (int type = 0; type < FL_EVENT_TYPE_COUNT; type++) {
		struct fl_field *fields = fl_event_fields(type);

		assert_true(fields->key || type == FL_EVENT_EXEC_BEGIN || type == FL_EVENT_BLIND);
		free(fields);
	}
}

/* Each group as "COUNT/TOTAL SHOWN...;", most time first. */
static void expect_groups(struct fl_groups *groups, const char *expected)
{
	struct fl_buf text = {};

	fl_groups_sort(groups);
	fl_vec_for_each(group, &groups->all) {
		fl_buf_printf(&text, "%llu/%llu", (*group)->count, (*group)->latency.total_ns);
		fl_vec_for_each(at, &groups->shown) {
			fl_buf_add_byte(&text, ' ');
			fl_add_value(&text, groups->fields.items[*at].field->type,
				     (*group)->values[*at]);
		}
		fl_buf_add_byte(&text, ';');
	}
	assert_string_equal(fl_buf_string(&text), expected);
	fl_buf_deinit(&text);
}

static void expect_by(struct script *script, const char *keys, const char *expected)
{
	struct fl_groups groups;

	fl_groups_init(&groups, &fl_fault_entity, keys);
	run_script(script, NULL, &groups.sink);
	expect_groups(&groups, expected);
	fl_groups_deinit(&groups);
}

static void different_files_at_one_path_stay_apart(void **state)
{
	static const char path[] = "/app/data";
	const struct fl_file first = { .path = path, .id = 1 }, again = { .path = path, .id = 2 };
	const struct fl_file other = { .path = path, .id = 3, .namesake = 1 };
	struct script *script = *state;

	add_fault(script, 0, 10, FL_KIND_FILE)->fault.file = &first;
	add_fault(script, 10, 14, FL_KIND_FILE)->fault.file = &other;
	add_fault(script, 20, 23, FL_KIND_FILE_IO)->fault.file = &again;
	expect_by(script, "file", "2/13 /app/data;1/4 /app/data #2;");
	expect_by(script, "kind,file",
		  "1/10 file /app/data;1/4 file /app/data #2;"
		  "1/3 file-io /app/data;");
}

static void unknown_is_not_zero(void **state)
{
	struct script *script = *state;

	add_fault(script, 0, 10, FL_KIND_FILE)->fault.offset = 0;
	add_fault(script, 10, 14, FL_KIND_ANON);
	expect_by(script, "offset", "1/10 0x0;1/4 -;");
}

/* A stack of one frame, which is its caller. */
static const struct fl_user_stack *stack_at(struct script *script, const char *name, u32 line)
{
	static const char source[] = "/src/job.c";
	struct fl_context *context = script->reader.recording.context;
	struct fl_location *frame = fl_arena_alloc(&script->storage, sizeof(*frame));
	struct fl_named_stack *names = fl_arena_alloc(&script->storage, sizeof(*names));
	struct fl_user_stack *stack = fl_arena_alloc(&script->storage, sizeof(*stack));

	frame->frame.function = fl_function_get(context, fl_intern(context, name), NULL, 0);
	frame->source = source;
	frame->line = line;
	*names = (struct fl_named_stack){ .frames = frame, .depth = 1, .caller = frame };
	stack->names = names;
	return stack;
}

/* A fault of @ns that is charged to @stack, which is its own only if @own. */
static void feed(struct script *script, struct fl_sink *sink, const struct fl_user_stack *stack,
		 bool own, u64 ns)
{
	const struct fl_op_event event = { .time = { .duration_ns = ns, .cpu_ns = ns },
					   .user_stack = own ? stack : NULL };

	sink->settled(sink, &(struct fl_operation){
				    .origin = { &script->reader.recording, &script->task },
				    .event = &event,
				    .charged_stack = stack,
			    });
}

static void a_caller_is_shown_at_its_costliest_line(void **state)
{
	struct script *script = *state;
	const struct fl_user_stack *seldom = stack_at(script, "fill", 7);
	const struct fl_user_stack *often = stack_at(script, "fill", 42);
	struct fl_summary summary;
	struct fl_groups groups;

	fl_groups_init(&groups, &fl_fault_entity, "caller");
	fl_summary_init(&summary, 0);
	for (int direct = 0; direct <= 1; direct++) {
		struct fl_sink *sink = direct ? &groups.sink : &summary.sink;

		feed(script, sink, seldom, true, 50);
		for (int i = 0; i < 10; i++)
			feed(script, sink, often, i == 0, 10);
		feed(script, sink, seldom, true, 20);
		feed(script, sink, NULL, false, 5);
	}
	fl_summary_update(&summary);
	expect_groups(&groups, "12/170 fill job.c:42;1/5 [no stack] -;");
	expect_groups(&summary.callers, "12/170 fill job.c:42;1/5 [no stack] -;");
	assert_int_equal(fl_groups_estimated_ns(&groups), 90);
	assert_int_equal(fl_groups_estimated_ns(&summary.callers), 90);
	assert_int_equal(summary.faults_with_stacks.count, 3);
	fl_groups_deinit(&groups);
	fl_summary_deinit(&summary);
}

static void a_summary_can_be_read_while_it_is_fed(void **state)
{
	const u64 faults = 3 * FL_MAX_CELLS;
	struct script *script = *state;
	struct fl_summary summary;

	fl_summary_init(&summary, 2);
	for (u64 i = 1; i <= faults; i++) {
		feed(script, &summary.sink, stack_at(script, i % 2 ? "odd" : "even", i), true, i);
		if (i % (FL_MAX_CELLS * 3 / 2))
			continue;
		fl_summary_update(&summary);
		assert_int_equal(summary.faults.latency.total_ns, i * (i + 1) / 2);
		assert_int_equal(summary.callers.all.items[1]->latency.total_ns, i * i / 4);
		assert_int_equal(fl_slowest_at(&summary.slowest_faults, 1)->event->time.duration_ns,
				 i - 1);
	}
	assert_int_equal(summary.faults.count, faults);
	fl_summary_deinit(&summary);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_field_has_a_key_of_its_own_and_can_be_grouped_by),
		SCRIPTED_TEST(different_files_at_one_path_stay_apart),
		SCRIPTED_TEST(unknown_is_not_zero),
		SCRIPTED_TEST(a_caller_is_shown_at_its_costliest_line),
		SCRIPTED_TEST(a_summary_can_be_read_while_it_is_fed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
