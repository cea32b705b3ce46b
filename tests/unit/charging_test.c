// SPDX-License-Identifier: GPL-2.0
/* What the model lays time to: stacks, parts of the CPU time, and sections. */
#include "script.h"

#include <math.h>

#include "base/buf.h"

static struct fl_buf said;

static const struct fl_file library = { .path = "/lib/libc.so", .id = 1 };
static const struct fl_user_stack stacks[3];
static u64 charged_ns[ARRAY_SIZE(stacks) + 1];

static void add_charge(struct fl_sink *sink, const struct fl_operation *op)
{
	charged_ns[op->charged_stack ? op->charged_stack - stacks : (int)ARRAY_SIZE(stacks)] +=
		op->event->time.duration_ns;
}

/* Three callers take turns at one instruction. The last has few faults, and they are slow. */
static void sampled_stacks_give_each_caller_its_share(void **state)
{
	const u64 durations_ns[] = { 1000, 1000, 20000 }, interval_ns = 100000;
	u64 true_ns[ARRAY_SIZE(stacks)] = {}, total_ns = 0, sum_ns = 0;
	struct script *script = *state;
	s64 countdown_ns = interval_ns;

	srand48(1);
	for (int i = 0; i < 100000; i++) {
		size_t caller = drand48() < 0.02 ? 2 : drand48() < 0.25;
		struct fl_op_event *fault =
			add_fault(script, total_ns, total_ns + durations_ns[caller], FL_KIND_ANON);

		fault->fault.ip = (struct fl_code){ 0x1000, &library, 0x10 };
		total_ns += durations_ns[caller];
		true_ns[caller] += durations_ns[caller];
		countdown_ns -= (s64)durations_ns[caller];
		if (countdown_ns <= 0) {
			countdown_ns += (s64)((0.5 + drand48()) * (double)interval_ns);
			fault->user_stack = &stacks[caller];
			fault->sampled = true;
		}
	}
	run_script(script, NULL,
		   &(struct fl_sink){ .operation = add_charge,
				      .ops = BIT(FL_OP_FAULT),
				      .charge_stacks = true });
	for (size_t i = 0; i < ARRAY_SIZE(charged_ns); i++)
		sum_ns += charged_ns[i];
	assert_int_equal(sum_ns, total_ns);
	for (size_t i = 0; i < ARRAY_SIZE(stacks); i++) {
		assert_true(fabs((double)charged_ns[i] - (double)true_ns[i]) <
			    0.025 * (double)total_ns);
	}
}

/* Two callers do the same work at one instruction, and a third then takes as long elsewhere. */
static void the_last_caller_before_a_pause_has_its_share_too(void **state)
{
	const u64 faults_each = 20, duration_ns = 1000, interval_ns = faults_each * duration_ns;
	struct script *script = *state;
	s64 countdown_ns = (s64)interval_ns;

	srand48(1);
	for (u64 i = 0; i < 200000; i++) {
		size_t caller = i / faults_each % 3;
		struct fl_op_event *fault = add_fault(script, i * duration_ns,
						      (i + 1) * duration_ns, FL_KIND_ANON);

		fault->fault.ip = (struct fl_code){ 0x1000, &library, caller == 2 ? 0x20 : 0x10 };
		countdown_ns -= (s64)duration_ns;
		if (countdown_ns <= 0) {
			countdown_ns += (s64)((0.5 + drand48()) * (double)interval_ns);
			fault->user_stack = &stacks[caller];
			fault->sampled = true;
		}
	}
	memset(charged_ns, 0, sizeof(charged_ns));
	run_script(script, NULL,
		   &(struct fl_sink){ .operation = add_charge,
				      .ops = BIT(FL_OP_FAULT),
				      .charge_stacks = true });
	assert_in_range(1000 * charged_ns[1] / (charged_ns[0] + charged_ns[1]), 480, 520);
}

static void say_stack(struct fl_sink *sink, const struct fl_operation *op)
{
	fl_buf_add_byte(&said, op->charged_stack ? '0' + (op->charged_stack - stacks) : '-');
}

static const char *charged_stacks(struct script *script)
{
	said.size = 0;
	run_script(script, NULL,
		   &(struct fl_sink){ .operation = say_stack,
				      .ops = BIT(FL_OP_FAULT),
				      .charge_stacks = true });
	return fl_buf_string(&said);
}

static void a_stack_stands_in_only_if_drawn_and_at_its_own_instruction(void **state)
{
	const struct {
		u64 offset;
		const struct fl_user_stack *own;
		bool sampled;
	} faults[] = { { 1, &stacks[0], true }, { 1 }, { 2 }, { 1, &stacks[1], false }, { 1 },
		       { 2, &stacks[2], true }, { 1 }, { 2 } };
	struct script *script = *state;

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		struct fl_op_event *fault = add_fault(script, 10 * i, 10 * i + 5, FL_KIND_ANON);

		fault->fault.ip = (struct fl_code){ 0x1000, &library, faults[i].offset };
		fault->user_stack = faults[i].own;
		fault->sampled = faults[i].sampled;
	}
	assert_string_equal(charged_stacks(script), "00-10202");
}

static void add_marked_fault(struct script *script, u64 ns, const char *mark,
			     const struct fl_user_stack *own, bool sampled)
{
	struct fl_op_event *fault;

	if (mark)
		add_event(script, FL_EVENT_MARK, ns)->mark.name = mark;
	fault = add_fault(script, ns + 1, ns + 5, FL_KIND_ANON);
	fault->fault.ip = (struct fl_code){ 0x1000, &library, 1 };
	fault->user_stack = own;
	fault->sampled = sampled;
}

static void a_stack_stands_in_only_in_sections_of_its_own_name(void **state)
{
	const char *load = "load", *serve = "serve";
	struct script *script = *state;

	script->reader.recording.content |= FL_HAS_MARKS;
	add_marked_fault(script, 10, load, &stacks[0], true);
	add_marked_fault(script, 20, serve, NULL, false);
	add_marked_fault(script, 30, NULL, &stacks[1], false);
	add_marked_fault(script, 40, NULL, NULL, false);
	add_marked_fault(script, 50, NULL, &stacks[2], true);
	add_marked_fault(script, 60, load, NULL, false);
	add_marked_fault(script, 70, serve, NULL, false);
	assert_string_equal(charged_stacks(script), "0-11202");
}

static void sections_with_ever_new_names_share_their_stacks(void **state)
{
	static const char names[1000];
	struct script *script = *state;

	script->reader.recording.content |= FL_HAS_MARKS;
	for (size_t i = 0; i < sizeof(names); i++)
		add_marked_fault(script, 10 * i, &names[i], i == 995 ? &stacks[1] : NULL, i == 995);
	assert_string_equal(charged_stacks(script) + 994, "-11111");
}

static void add_reading(struct script *script, u64 ns, enum fl_reading reading, u64 total_ns)
{
	add_event(script, FL_EVENT_CPU_TIME, ns)->cpu_time =
		(struct fl_cpu_time_event){ reading, ns, total_ns, 0 };
}

static void say_costs(struct fl_sink *sink, const struct fl_costs *costs)
{
	fl_buf_printf(&said, "[%s %llu =", costs->origin.task->comm, costs->cpu_ns);
	for (int cost = 0; cost < FL_COST_COUNT; cost++)
		fl_buf_printf(&said, " %llu", costs->parts_ns[cost]);
	fl_buf_add_string(&said, costs->partial ? " partial]" : "]");
}

static void say_exec(struct fl_sink *sink, const struct fl_operation *op)
{
	fl_buf_printf(&said, "[%s loader %llu]", op->event->exec.argv, op->loader_ns);
}

static void cpu_time_is_split_with_nothing_counted_twice(void **state)
{
	struct script *script = *state;

	script->reader.recording.content |= FL_HAS_OPERATIONS;
	add_reading(script, 0, FL_READING_FIRST, 5000);
	add_fork(script, 90, 20, 2);
	add_operation(script, 50, 100, FL_OP_FORK);

	as_task(script, 20, 20, 2, "main");
	add_fault(script, 110, 115, FL_KIND_COW);
	add_event(script, FL_EVENT_EXEC_BEGIN, 130);
	add_fault(script, 140, 150, FL_KIND_ANON)->inside = FL_IN_EXEC;
	as_task(script, 20, 20, 2, "cc");
	add_event(script, FL_EVENT_PROGRAM, 199)->program = (struct fl_program_event){
		.cpu_before_ns = 30, .argv = "cc", .argv_size = 3, .has_loader = true
	};
	add_exec(script, 130, 200, "/bin/cc");
	add_fault(script, 222, 224, FL_KIND_FILE)->inside = FL_IN_CALL | FL_IN_FAULT;
	add_fault(script, 220, 227, FL_KIND_FILE)->inside = FL_IN_CALL;
	add_operation(script, 210, 240, FL_OP_MMAP);
	add_reading(script, 300, FL_READING_ENTRY, 200);
	add_operation(script, 900, 1000, FL_OP_EXIT);
	add_reading(script, 1000, FL_READING_LAST, 900);
	add_exit(script, 1000, true);

	as_task(script, 10, 10, 1, "main");
	add_reading(script, 1100, FL_READING_LAST, 5080);
	as_task(script, 30, 30, 3, "unread");
	add_fault(script, 1200, 1203, FL_KIND_ANON);

	said.size = 0;
	run_script(script, NULL,
		   &(struct fl_sink){
			   .costs = say_costs, .settled = say_exec, .ops = BIT(FL_OP_EXEC) });
	/* The parts are fork, exec, loader, fault, mapping, exit and other. */
	assert_string_equal(fl_buf_string(&said), "[main 30 = 0 0 0 5 0 0 25]"
						  "[cc 870 = 0 60 70 17 23 100 600][cc loader 100]"
						  "[main 80 = 50 0 0 0 0 0 30]"
						  "[unread 3 = 0 0 0 3 0 0 0 partial]");
}

static void say_fault(struct fl_sink *sink, const struct fl_operation *op)
{
	fl_buf_printf(&said, "[%llu %s]", op->event->time.start_ns, op->origin.section ?: "-");
}

static void say_section(struct fl_sink *sink, const struct fl_section *section)
{
	fl_buf_printf(&said, "[%s %llu+%llu]", section->origin.section, section->start_ns,
		      section->duration_ns);
}

static void an_operation_is_in_the_section_where_it_began(void **state)
{
	struct fl_sink sink = { .operation = say_fault,
				.ops = BIT(FL_OP_FAULT),
				.section = say_section };
	struct script *script = *state;

	script->reader.recording.content |= FL_HAS_MARKS;
	add_event(script, FL_EVENT_MARK, 100)->mark.name = "warm";
	add_fault(script, 90, 110, FL_KIND_ANON);
	add_event(script, FL_EVENT_MARK, 200)->mark.name = "steady";
	add_fault(script, 190, 210, FL_KIND_ANON);
	add_fault(script, 220, 230, FL_KIND_ANON);
	said.size = 0;
	run_script(script, NULL, &sink);
	assert_string_equal(fl_buf_string(&said),
			    "[90 -][warm 100+100][190 warm][220 steady][steady 200+30]");
	said.size = 0;
	sink.section = NULL;
	run_script(script, &(struct fl_filter){ .during = "st*" }, &sink);
	assert_string_equal(fl_buf_string(&said), "[220 steady]");
}

static void a_cgroup_takes_those_below_it_and_no_namesake(void **state)
{
	const struct {
		const char *pattern, *cgroup;
		bool passes;
	} cases[] = {
		{ "/job", "/job", true },     { "/job/", "/job/a/b", true },
		{ "/job", "/jobs", false },   { "/", "/any", true },
		{ "job", "/job/a", true },    { "/j*b", "/job/a", true },
		{ "/job/a", "/job", false },  { "/job", NULL, false },
		{ "/a[1]", "/a[1]/b", true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(fl_filter_cgroup(&(struct fl_filter){ .cgroup = cases[i].pattern },
						  cases[i].cgroup),
				 cases[i].passes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRIPTED_TEST(sampled_stacks_give_each_caller_its_share),
		SCRIPTED_TEST(the_last_caller_before_a_pause_has_its_share_too),
		SCRIPTED_TEST(a_stack_stands_in_only_if_drawn_and_at_its_own_instruction),
		SCRIPTED_TEST(a_stack_stands_in_only_in_sections_of_its_own_name),
		SCRIPTED_TEST(sections_with_ever_new_names_share_their_stacks),
		SCRIPTED_TEST(cpu_time_is_split_with_nothing_counted_twice),
		SCRIPTED_TEST(an_operation_is_in_the_section_where_it_began),
		SCRIPTED_TEST(a_cgroup_takes_those_below_it_and_no_namesake),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
