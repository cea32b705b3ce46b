// SPDX-License-Identifier: GPL-2.0
/* Seeded properties of the stack builder and the timeline, on programs made up at random. */
#include "script.h"
#include "timeline_rows.h"

#include "model/calls/spans.h"
#include "model/tee.h"

#define SEEDS 200
#define KERNEL_TEXT 0xffffffff81000000ULL
#define MAX_DEPTH 7

enum habits { THUNKS = BIT(0), COARSE_TIME = BIT(1), RECORDED_CALLS = BIT(2) };

/* Writes a run's events, and beside them what really happened. */
struct program {
	struct script *script;
	struct fl_row_list truth;
	u32 habits;
	u32 loss_percent;
	u64 now_ns;
};

/* The totals, each path as one number. */
struct totals {
	struct fl_sink sink;
	u64 calls;
	u64 self_ns;
	u64 calls_by_path;
	u64 self_by_path;
};

static u32 pick(u32 limit)
{
	return lrand48() % limit;
}

static const struct fl_function *some_function(void)
{
	static const char *const names[] = { "a", "b", "c", "d", "e" };

	return kernel_function(names[pick(ARRAY_SIZE(names))]);
}

static u64 tick(struct program *program)
{
	program->now_ns += program->habits & COARSE_TIME ? 50 * !pick(12) : 2 + pick(9);
	return program->now_ns;
}

static struct fl_branch_event *branch(struct program *program, enum fl_branch_kind kind,
				      const struct fl_function *to)
{
	struct fl_branch_event *event =
		&add_event(program->script, FL_EVENT_BRANCH, tick(program))->branch;

	program->script->reader.recording.content |= FL_HAS_BRANCHES;
	*event =
		(struct fl_branch_event){ kind, 0, { to, KERNEL_TEXT, 1 }, { to, KERNEL_TEXT, 1 } };
	return event;
}

/* One branch, or the several that a hardened kernel takes in its place. */
static void transfer(struct program *program, enum fl_branch_kind kind,
		     const struct fl_function *to)
{
	u64 offset = kind == FL_BRANCH_RETURN;
	const struct fl_function *retpoline = kernel_function("__x86_indirect_thunk_rax");
	bool thunks = program->habits & THUNKS;

	if (thunks && kind != FL_BRANCH_RETURN && pick(2)) {
		branch(program, kind, retpoline);
		branch(program, FL_BRANCH_CALL, retpoline);
		kind = FL_BRANCH_RETURN;
	}
	if (thunks && kind == FL_BRANCH_RETURN && pick(2))
		branch(program, FL_BRANCH_JUMP, kernel_function("__x86_return_thunk"));
	branch(program, kind, to)->to.offset = offset;
}

static size_t begin_truth(struct program *program, const struct fl_function *function, u32 depth)
{
	*fl_vec_push(&program->truth) = (struct fl_row){ .start_ns = program->now_ns,
							 .name = function->name,
							 .depth = depth };
	return program->truth.count - 1;
}

static void run_body(struct program *program, const struct fl_function *function, u32 depth);

static void run_call(struct program *program, const struct fl_function *caller, u32 depth)
{
	const struct fl_function *callee = some_function(), *next = some_function();
	bool interrupt = !pick(6);
	size_t row;

	if (interrupt)
		branch(program, FL_BRANCH_INTERRUPT, callee);
	else
		transfer(program, FL_BRANCH_CALL, callee);
	row = begin_truth(program, callee, depth);
	run_body(program, callee, depth);
	if (next != callee && !pick(4)) {
		transfer(program, FL_BRANCH_JUMP, next);
		program->truth.items[row].end_ns = program->now_ns;
		row = begin_truth(program, next, depth);
		run_body(program, next, depth);
	}
	if (interrupt)
		branch(program, FL_BRANCH_IRET, caller);
	else
		transfer(program, FL_BRANCH_RETURN, caller);
	program->truth.items[row].end_ns = program->now_ns;
}

static void run_recorded_call(struct program *program, u32 depth)
{
	const struct fl_function *callee = some_function();
	u64 start_ns = tick(program);
	bool exit_lost = pick(100) < program->loss_percent;
	size_t row = exit_lost ? 0 : begin_truth(program, callee, depth);

	if (pick(100) >= program->loss_percent)
		add_call(program->script, callee->name, start_ns, 0);
	run_body(program, callee, depth - exit_lost);
	if (exit_lost)
		return;
	add_call(program->script, callee->name, start_ns, tick(program));
	program->truth.items[row].end_ns = program->now_ns;
}

static void run_body(struct program *program, const struct fl_function *function, u32 depth)
{
	if (program->habits & THUNKS && pick(2)) {
		branch(program, FL_BRANCH_CALL, kernel_function("__fentry__"));
		transfer(program, FL_BRANCH_RETURN, function);
	}
	for (u32 steps = depth < MAX_DEPTH ? pick(4) : 0; steps; steps--) {
		if (program->habits & RECORDED_CALLS) {
			if (program->script->events.count < 2000)
				run_recorded_call(program, depth + 1);
		} else if (pick(8)) {
			run_call(program, function, depth + 1);
		} else {
			branch(program, FL_BRANCH_CALL, some_function())->flags = FL_IN_TX;
			branch(program, FL_BRANCH_TX_ABORT, function);
		}
	}
}

static struct program start_program(struct script *script, u32 seed, u32 habits)
{
	srand48(seed);
	script->events.count = 0;
	script->reader.recording.content = FL_HAS_TIME;
	return (struct program){ .script = script, .habits = habits };
}

/* The trace starts, at time 0, inside a function that is still running when it ends. */
static void run_main(struct program *program)
{
	const struct fl_function *root = kernel_function("root");
	size_t row = begin_truth(program, root, 0);

	branch(program, FL_BRANCH_JUMP, root);
	program->script->events.items[0].time_ns = 0;
	for (int i = 0; i < 5; i++)
		run_call(program, root, 1);
	program->truth.items[row].end_ns = program->now_ns;
}

static u64 extend_path(u64 path, const char *name)
{
	return fl_hash_pair(path, (uintptr_t)name);
}

static void add_total(struct fl_sink *sink, const struct fl_call_total *total)
{
	struct totals *totals = container_of(sink, struct totals, sink);
	u64 path = 0;

	for (u32 i = total->stack.depth; i--;)
		path = extend_path(path, total->stack.frames[i].function->name);
	totals->calls += total->calls;
	totals->self_ns += total->self_ns;
	totals->calls_by_path += path * total->calls;
	totals->self_by_path += path * total->self_ns;
}

/* Checks that the rows nest, and adds them up as the stack builder should have. */
static struct totals check_rows(const struct fl_row_list *rows)
{
	struct level {
		u64 path;
		u64 end_ns;
	};
	FL_VEC(struct level) open = {};
	struct totals totals = {};
	u64 now_ns = 0;

	*fl_vec_push(&open) = (struct level){ 0, FL_UNKNOWN };
	fl_vec_for_each(row, rows) {
		u64 duration_ns = row->end_ns - row->start_ns;
		struct level parent;

		assert_in_range(row->depth, 0, open.count - 1);
		while (open.count > row->depth + 1)
			now_ns = open.items[--open.count].end_ns;
		parent = open.items[row->depth];
		assert_in_range(row->start_ns, now_ns, row->end_ns);
		assert_true(row->end_ns <= parent.end_ns);
		now_ns = row->start_ns;
		*fl_vec_push(&open) = (struct level){ extend_path(parent.path, row->name),
						      row->end_ns };
		totals.calls++;
		totals.self_ns += row->depth ? 0 : duration_ns;
		totals.calls_by_path += open.items[row->depth + 1].path;
		totals.self_by_path += (open.items[row->depth + 1].path - parent.path) *
				       duration_ns;
	}
	fl_vec_deinit(&open);
	return totals;
}

/* Gives the one thread's rows, which last until the timeline's end. */
static const struct fl_row_list *build(struct script *script, struct fl_timeline *timeline,
				       struct totals *totals)
{
	struct fl_sink *sinks[] = { &timeline->sink, &totals->sink };
	struct fl_tee tee;

	*totals = (struct totals){ .sink.call_total = add_total };
	fl_timeline_init(timeline, &(struct fl_timeline_options){});
	fl_tee_init(&tee, sinks, ARRAY_SIZE(sinks));
	run_script(script, NULL, &tee.sink);
	fl_timeline_finish(timeline, &(struct fl_error){});
	assert_int_equal(timeline->threads.in_order.count, 1);
	return rows_of(timeline, 0);
}

/* The calls must be those of the truth, and the totals those of the calls. */
static void check_program(struct program *program, u32 call_depth)
{
	struct fl_row_list calls = {};
	struct fl_timeline timeline;
	struct totals totals, wanted;
	const struct fl_row_list *rows = build(program->script, &timeline, &totals);

	fl_vec_for_each(row, rows) {
		if (row->type != FL_ROW_CALL)
			continue;
		*fl_vec_push(&calls) = *row;
		calls.items[calls.count - 1].depth -= call_depth;
	}
	assert_int_equal(calls.count, program->truth.count);
	for (size_t i = 0; i < calls.count; i++) {
		const struct fl_row *truth = &program->truth.items[i];

		assert_string_equal(calls.items[i].name, truth->name);
		assert_int_equal(calls.items[i].depth + call_depth, truth->depth);
		if (program->habits & COARSE_TIME)
			continue;
		assert_int_equal(calls.items[i].start_ns, truth->start_ns);
		assert_int_equal(calls.items[i].end_ns, truth->end_ns);
	}
	wanted = check_rows(&calls);
	assert_int_equal(totals.calls_by_path, wanted.calls_by_path);
	assert_int_equal(totals.self_by_path, wanted.self_by_path);
	fl_vec_deinit(&calls);
	fl_vec_deinit(&program->truth);
	fl_timeline_deinit(&timeline);
}

static void branches_give_the_calls_that_were_made(void **state)
{
	for (u32 seed = 0; seed < SEEDS; seed++) {
		struct program program = start_program(*state, seed, seed % 4);

		run_main(&program);
		check_program(&program, 0);
	}
}

static void loss_costs_only_the_calls_whose_exits_it_took(void **state)
{
	for (u32 seed = 0; seed < SEEDS; seed++) {
		struct program program = start_program(*state, seed, RECORDED_CALLS);

		program.loss_percent = seed % 4 * 10;
		for (int fault = 0; fault < 4; fault++) {
			u64 start_ns = tick(&program);

			run_recorded_call(&program, 1);
			add_fault(program.script, start_ns, tick(&program), FL_KIND_ANON);
		}
		check_program(&program, 1);
	}
}

static void callers_learnt_late_join_earlier_paths(void **state)
{
	struct script *script = *state;
	struct program program = start_program(script, 1, 0);
	struct fl_timeline timeline;
	struct totals totals, wanted;
	const struct fl_row_list *rows;

	branch(&program, FL_BRANCH_JUMP, kernel_function("inner"));
	for (int caller = 0; caller < 50; caller++) {
		const struct fl_function *function = some_function();

		branch(&program, FL_BRANCH_RETURN, function);
		run_body(&program, function, MAX_DEPTH - 2);
	}
	rows = build(script, &timeline, &totals);
	assert_string_equal(rows->items[50].name, "inner");
	assert_int_equal(rows->items[50].depth, 50);
	assert_true(rows->items[0].inferred && rows->items[0].open);
	wanted = check_rows(rows);
	assert_int_equal(totals.calls_by_path, wanted.calls_by_path);
	assert_int_equal(totals.self_by_path, wanted.self_by_path);
	fl_vec_deinit(&program.truth);
	fl_timeline_deinit(&timeline);
}

static void nonsense_still_nests_and_adds_up(void **state)
{
	static const char *const names[] = {
		"a",
		"__switch_to",
		"ret_from_fork",
		"finalize_exec",
		"_start",
		"fl_direct_landing",
		"fl_fault_landing",
		"__fentry__",
		"__pfx_a",
		"a.cold",
		"__x86_return_thunk",
		"__x86_indirect_thunk_rax",
	};

	for (u32 seed = 0; seed < SEEDS; seed++) {
		struct program program = start_program(*state, seed, seed % 2 * COARSE_TIME);
		struct fl_timeline timeline;
		struct totals totals, wanted;
		const struct fl_row_list *rows;
		u64 inferred = 0;

		for (int i = 0; i < 300; i++) {
			struct fl_branch_event *event =
				branch(&program, pick(pick(2) ? 4 : FL_BRANCH_VMEXIT + 1),
				       kernel_function(names[pick(ARRAY_SIZE(names))]));

			event->flags = pick(4) ? 0 : pick(2 * FL_AFTER_EXEC);
			event->to.address = pick(2) ? KERNEL_TEXT : 0x400000;
			event->to.offset = pick(2);
			if (!pick(100))
				add_event(program.script, FL_EVENT_GAP, pick(program.now_ns + 1));
		}
		rows = build(program.script, &timeline, &totals);
		wanted = check_rows(rows);
		fl_vec_for_each(row, rows)
			inferred += row->inferred;
		/* What a gap finds running may have been counted before it. */
		assert_in_range(totals.calls, wanted.calls - inferred, wanted.calls);
		assert_int_equal(totals.self_ns, wanted.self_ns);
		fl_timeline_deinit(&timeline);
	}
}

static void calls_past_the_depth_limit_go_to_their_caller(void **state)
{
	struct program program = start_program(*state, 1, 0);
	const struct fl_function *function = some_function();
	struct fl_timeline timeline;
	const struct fl_row_list *rows;

	for (int i = 0; i < 100000; i++)
		branch(&program, FL_BRANCH_CALL, function);
	branch(&program, FL_BRANCH_IRET, function);
	fl_timeline_init(&timeline, &(struct fl_timeline_options){});
	run_script(program.script, NULL, &timeline.sink);
	fl_timeline_finish(&timeline, &(struct fl_error){});
	rows = rows_of(&timeline, 0);
	assert_int_equal(rows->items[FL_MAX_CALL_DEPTH - 1].depth, FL_MAX_CALL_DEPTH - 1);
	assert_int_equal(rows->items[FL_MAX_CALL_DEPTH - 1].end_ns, rows->items[0].end_ns);
	assert_int_equal(rows->items[FL_MAX_CALL_DEPTH].depth, 0);
	fl_timeline_deinit(&timeline);
}

/* An exec over the whole run, cut into phases, with a fault in each and a wait in that. */
static u64 add_marks(struct program *program, struct fl_phase_span phases[FL_EXEC_PHASE_COUNT])
{
	u64 length_ns = program->now_ns / FL_EXEC_PHASE_COUNT, fault_ns = 0;
	struct fl_op_event *exec;

	program->script->reader.recording.content |= FL_HAS_FAULTS;
	for (int i = 0; i < FL_EXEC_PHASE_COUNT; i++) {
		u64 from = i * length_ns + pick(length_ns / 2 + 1);
		u64 until = from + pick(length_ns / 2 + 1);

		phases[i] = (struct fl_phase_span){ i, i * length_ns, length_ns };
		add_wait(program->script, from + (until - from) / 2, until,
			 FL_IN_FAULT | FL_IN_EXEC);
		add_fault(program->script, from, until, FL_KIND_FILE)->inside = FL_IN_EXEC;
		fault_ns += until - from;
	}
	exec = add_exec(program->script, 0, FL_EXEC_PHASE_COUNT * length_ns, "/bin/true");
	exec->phases = phases;
	exec->phase_count = FL_EXEC_PHASE_COUNT;
	return fault_ns;
}

static void marks_keep_their_times_among_calls(void **state)
{
	for (u32 seed = 0; seed < SEEDS; seed++) {
		struct program program = start_program(*state, seed, seed % 2 * COARSE_TIME);
		u64 ns[FL_ROW_CALL + 1] = {}, count[FL_ROW_CALL + 1] = {}, fault_ns;
		struct fl_phase_span phases[FL_EXEC_PHASE_COUNT];
		struct fl_timeline timeline;
		const struct fl_row_list *rows;
		struct totals totals;

		run_main(&program);
		fault_ns = add_marks(&program, phases);
		rows = build(program.script, &timeline, &totals);
		check_rows(rows);
		fl_vec_for_each(row, rows) {
			ns[row->type] += row->end_ns - row->start_ns;
			count[row->type]++;
		}
		assert_int_equal(ns[FL_ROW_OPERATION], FL_EXEC_PHASE_COUNT * phases[0].duration_ns);
		assert_int_equal(ns[FL_ROW_PHASE], ns[FL_ROW_OPERATION]);
		assert_int_equal(ns[FL_ROW_FAULT], fault_ns);
		assert_int_equal(count[FL_ROW_FAULT], FL_EXEC_PHASE_COUNT);
		assert_int_equal(count[FL_ROW_CALL], program.truth.count);
		fl_vec_deinit(&program.truth);
		fl_timeline_deinit(&timeline);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRIPTED_TEST(branches_give_the_calls_that_were_made),
		SCRIPTED_TEST(loss_costs_only_the_calls_whose_exits_it_took),
		SCRIPTED_TEST(callers_learnt_late_join_earlier_paths),
		SCRIPTED_TEST(nonsense_still_nests_and_adds_up),
		SCRIPTED_TEST(calls_past_the_depth_limit_go_to_their_caller),
		SCRIPTED_TEST(marks_keep_their_times_among_calls),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
