// SPDX-License-Identifier: GPL-2.0
/* What the findings go by, in orders of events that a guest's scheduler seldom gives. */
#include "script.h"

#include "analysis/advice/evidence.h"

static struct fl_evidence evidence;

static void examine(struct fl_sink *sink, const struct fl_operation *op)
{
	fl_evidence_take_op(&evidence, op);
}

static void add_large_fork(struct script *script, u64 from, u64 until, s32 child)
{
	as_task(script, 10, 10, 1, "main");
	add_operation(script, from, until, FL_OP_FORK)->fork =
		(struct fl_fork_detail){ .child_tid = child, .resident_bytes = 1 << 30 };
}

static void add_short_life(struct script *script, u64 ns, s32 pid)
{
	as_task(script, pid, pid, ns, "true");
	add_exec(script, ns, ns + 10, "/bin/true");
	add_exit(script, ns + 20, true);
}

static void a_fork_finds_its_exec_whichever_ends_first(void **state)
{
	struct script *script = *state;
	const struct fl_case *found;

	add_large_fork(script, 100, 101, 20);
	add_short_life(script, 110, 20);

	add_short_life(script, 210, 30);
	add_large_fork(script, 200, 300, 30);

	/* This exec was of an earlier process with the same pid. */
	add_short_life(script, 400, 40);
	add_large_fork(script, 500, 510, 40);

	run_script(script, NULL,
		   &(struct fl_sink){ .settled = examine,
				      .ops = BIT(FL_OP_FORK) | BIT(FL_OP_EXEC) });
	found = evidence.latest[FL_PATTERN_FORK_TO_EXEC];
	assert_int_equal(found->count, 2);
	assert_int_equal(found->ns, 101);
	fl_evidence_deinit(&evidence);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRIPTED_TEST(a_fork_finds_its_exec_whichever_ends_first),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
