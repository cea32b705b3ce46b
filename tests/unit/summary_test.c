// SPDX-License-Identifier: GPL-2.0
/* What is made of a summary: findings. And the process tree, and what is said of loss. */
#include "script.h"

#include "analysis/advice/findings.h"
#include "analysis/latency/coverage.h"
#include "analysis/latency/process_tree.h"
#include "base/buf.h"

#define MS 1000000ULL

static void summarise(struct script *script, struct fl_summary *summary)
{
	fl_summary_init(summary, 3);
	run_script(script, NULL, &summary->sink);
	fl_summary_update(summary);
}

/* 100 ms of first touches, ending at one second. */
static void add_ordinary_faults(struct script *script)
{
	for (u64 i = 0; i < 100; i++)
		add_fault(script, i * 10 * MS, (i * 10 + 1) * MS, FL_KIND_ANON);
}

static void add_blocked_fault(struct script *script, u64 from, u64 ns, enum fl_kind kind,
			      enum fl_wait_cause cause, const struct fl_file *file)
{
	struct fl_op_event *fault;

	add_wait(script, from, from + ns, FL_IN_FAULT)->cause = cause;
	fault = add_fault(script, from, from + ns, kind);
	fault->time.cpu_ns = 0;
	fault->time.blocked_ns = ns;
	fault->fault.file = file;
}

static void expect_findings(struct script *script, const char *expected)
{
	struct fl_findings findings;
	struct fl_summary summary;
	struct fl_buf text = {};

	summarise(script, &summary);
	fl_findings_init(&findings, &summary, " a.data");
	for (size_t i = 0; i < findings.count; i++)
		fl_buf_printf(&text, "%s `%s`\n", findings.items[i].text,
			      findings.items[i].command);
	assert_string_equal(fl_buf_string(&text), expected);
	fl_buf_deinit(&text);
	fl_findings_deinit(&findings);
	fl_summary_deinit(&summary);
}

static void an_ordinary_run_has_no_findings(void **state)
{
	expect_findings(*state, "");
	add_ordinary_faults(*state);
	expect_findings(*state, "");
}

static void findings_name_the_weightiest_causes(void **state)
{
	const struct fl_file big = { .path = "/big" };
	const struct fl_file small = { .path = "/small" };
	struct script *script = *state;
	u64 now = 1000 * MS;

	add_ordinary_faults(script);
	for (int i = 0; i < 10; i++, now += 100 * MS) {
		add_blocked_fault(script, now, 20 * MS, FL_KIND_FILE_IO, FL_CAUSE_PAGE_READ, &big);
		add_blocked_fault(script, now + 20 * MS, 5 * MS, FL_KIND_FILE_IO,
				  FL_CAUSE_PAGE_READ, &small);
		add_blocked_fault(script, now + 30 * MS, 15 * MS, FL_KIND_ANON, FL_CAUSE_MMAP_LOCK,
				  NULL);
	}
	expect_findings(script, "Page-cache misses that needed a disk read took 50% of fault time "
				"(250 ms), led by /big (200 ms). "
				"`faultline faults --kind file-io --by file a.data`\n"
				"Waiting for mmap_lock took 30% of fault time (150 ms). "
				"`faultline waits --by waker a.data`\n");
}

static void a_stuck_fault_is_a_finding(void **state)
{
	add_ordinary_faults(*state);
	add_fault(*state, 1000 * MS, 1300 * MS, FL_KIND_ANON)->time.open = true;
	expect_findings(*state, "A fault had not ended after 300 ms, when the recording stopped. "
				"`faultline faults --list --open a.data`\n");
}

static void the_tree_adds_descendants_to_their_ancestors(void **state)
{
	struct script *script = *state;
	struct fl_process_tree tree;
	struct fl_buf text = {};

	add_fork(script, 10, 20, 2);
	add_fork(script, 11, 30, 3);
	add_fault(script, 12, 13, FL_KIND_ANON);
	as_task(script, 20, 20, 2, "elder");
	add_fork(script, 20, 40, 4);
	add_fault(script, 30, 40, FL_KIND_ANON);
	add_exit(script, 50, true);
	as_task(script, 40, 40, 4, "orphan");
	add_exec(script, 60, 67, "/orphan");
	add_fault(script, 100, 200, FL_KIND_ANON);
	fl_process_tree_init(&tree);
	run_script(script, NULL, &tree.sink);
	fl_process_tree_finish(&tree);
	fl_vec_for_each(node, &tree.nodes)
		fl_buf_printf(&text, "%u:%d %llu/%llu exec %llu; ", (*node)->depth, (*node)->pid,
			      (*node)->own.faults.total_ns, (*node)->total.faults.total_ns,
			      (*node)->total.exec_ns);
	assert_string_equal(fl_buf_string(&text), "0:10 1/111 exec 7; 1:20 10/110 exec 7; "
						  "2:40 100/100 exec 7; 1:30 0/0 exec 0; ");
	fl_buf_deinit(&text);
	fl_process_tree_deinit(&tree);
}

/* @recording has one gap, whose message names the option @remedy, or with NULL none at all. */
static void expect_remedy(struct fl_recording recording, const char *remedy)
{
	struct fl_gaps gaps;
	const char *option;

	recording.content = FL_HAS_FAULTS;
	fl_find_gaps(&gaps, &recording);
	assert_int_equal(gaps.count, 1);
	option = strstr(gaps.items[0].message.text, "--");
	assert_string_equal(option ?: "", remedy ?: "");
}

static void a_remedy_is_offered_only_where_it_would_help(void **state)
{
	expect_remedy((struct fl_recording){ .lost_events = 5, .dropped_events = 5 },
		      "--buffer-size");
	expect_remedy((struct fl_recording){ .lost_events = 5, .missed_events = 5 }, NULL);
	expect_remedy((struct fl_recording){ .lost_events = 5, .overwritten_events = 5 }, NULL);
	expect_remedy((struct fl_recording){ .lost_events = 5 }, NULL);
	expect_remedy((struct fl_recording){ .damage = 1 }, NULL);
	expect_remedy((struct fl_recording){ .untraced_tasks = 1 }, "--max-tasks");
	expect_remedy((struct fl_recording){ .unnamed_files = 1 }, "--max-files");
	expect_remedy((struct fl_recording){ .overlong_paths = 1 }, NULL);
	expect_remedy((struct fl_recording){ .silenced = "kprobes were switched off" }, NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRIPTED_TEST(an_ordinary_run_has_no_findings),
		SCRIPTED_TEST(findings_name_the_weightiest_causes),
		SCRIPTED_TEST(a_stuck_fault_is_a_finding),
		SCRIPTED_TEST(the_tree_adds_descendants_to_their_ancestors),
		cmocka_unit_test(a_remedy_is_offered_only_where_it_would_help),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
