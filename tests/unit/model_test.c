// SPDX-License-Identifier: GPL-2.0
#include "script.h"

#include "base/buf.h"
#include "model/reason.h"

#define MS 1000000ULL

/* From the sanitizer's run-time library, which every unit test is linked with. */
size_t __sanitizer_get_current_allocated_bytes(void); /* NOLINT */

/* Each callback appends a short account of what it was given. */
static struct fl_buf said;

static void say_waits(const struct fl_wait *waits, u32 count)
{
	for (u32 i = 0; i < count; i++)
		fl_buf_printf(&said, " w%llu", waits[i].event->time.start_ns);
}

static void say_fault(struct fl_sink *sink, const struct fl_operation *fault)
{
	fl_buf_printf(&said, "[fault %llu", fault->event->time.start_ns);
	for (u32 i = 0; i < fault->attempt_count; i++)
		fl_buf_printf(&said, " a%llu", fault->attempts[i].start_ns);
	say_waits(fault->waits, fault->wait_count);
	fl_buf_add_string(&said, fault->startup ? " startup]" : "]");
}

static void say_exec(struct fl_sink *sink, const struct fl_operation *exec)
{
	fl_buf_printf(&said, "[exec %s inside %llu after %llu", exec->event->exec.path,
		      exec->faults_inside.count, exec->faults_after.count);
	say_waits(exec->waits, exec->wait_count);
	fl_buf_add_string(&said, "]");
}

static void say_only_faults(struct fl_sink *sink, const struct fl_operation *op)
{
	if (op->event->type == FL_OP_FAULT)
		say_fault(sink, op);
}

static void say_only_execs(struct fl_sink *sink, const struct fl_operation *op)
{
	if (op->event->type == FL_OP_EXEC)
		say_exec(sink, op);
}

static void say_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	fl_buf_printf(&said, "[wait %llu%s]", wait->event->time.start_ns, wait->op ? " held" : "");
}

static void say_sample(struct fl_sink *sink, const struct fl_sample *sample)
{
	fl_buf_printf(&said, "[sample %llu]", sample->time_ns);
}

static void say_span(struct fl_sink *sink, const struct fl_span *span)
{
	fl_buf_printf(&said, "[%s %llu+%llu]", span->function->name, span->start_ns,
		      span->duration_ns);
}

static void say_process(struct fl_sink *sink, const struct fl_process *process)
{
	fl_buf_printf(&said, "[%s %lld..%lld faults %llu]", process->origin.task->comm,
		      process->start_ns, process->end_ns, process->faults.count);
}

#define expect(script, filter, text, ...)                                     \
	do {                                                                  \
		said.size = 0;                                                \
		run_script(script, filter, &(struct fl_sink){ __VA_ARGS__ }); \
		assert_string_equal(fl_buf_string(&said), text);              \
	} while (0)

#define FAULTS(callback) .operation = (callback), .ops = BIT(FL_OP_FAULT)
#define SETTLED_EXECS(callback) .settled = (callback), .ops = BIT(FL_OP_EXEC)
#define FILTER(...) (&(const struct fl_filter){ __VA_ARGS__ })

static void add_attempt(struct script *script, u64 from, u64 until)
{
	add_event(script, FL_EVENT_ATTEMPT, until)->attempt.start_ns = from;
}

static void parts_join_their_own_threads_fault(void **state)
{
	struct script *script = *state;

	add_wait(script, 110, 120, FL_IN_FAULT);
	add_attempt(script, 105, 125);
	add_wait(script, 126, 128, FL_IN_FAULT)->preempted = true;
	as_task(script, 10, 11, 1, "other");
	add_fault(script, 90, 130, FL_KIND_ANON);
	as_task(script, 10, 10, 1, "main");
	add_fault(script, 100, 140, FL_KIND_FILE_IO);
	expect(script, NULL, "[fault 90][wait 110 held][fault 100 a105 w110 w126]",
	       FAULTS(say_fault), .wait = say_wait);
}

static void parts_of_a_lost_fault_join_no_other(void **state)
{
	struct script *script = *state;

	add_wait(script, 110, 120, FL_IN_FAULT);
	add_attempt(script, 105, 125);
	add_wait(script, 210, 220, FL_IN_FAULT);
	add_fault(script, 200, 240, FL_KIND_ANON);
	add_wait(script, 310, 320, FL_IN_FAULT);
	expect(script, NULL, "[wait 210 held][fault 200 w210][wait 110][wait 310]",
	       FAULTS(say_fault), .wait = say_wait);
	expect(script, FILTER(.kinds = BIT(FL_KIND_ANON)), "[wait 210 held]", .wait = say_wait);
}

static void a_nested_fault_leaves_the_outer_its_parts(void **state)
{
	struct script *script = *state;

	add_wait(script, 110, 120, FL_IN_FAULT);
	add_attempt(script, 105, 125);
	add_fault(script, 130, 135, FL_KIND_INVALID)->inside = FL_IN_FAULT;
	add_fault(script, 100, 140, FL_KIND_FILE_IO);
	expect(script, NULL, "[fault 130][fault 100 a105 w110]", FAULTS(say_fault));
}

static void an_exec_keeps_its_parts_when_the_tid_changes(void **state)
{
	struct script *script = *state;

	as_task(script, 10, 11, 1, "worker");
	add_event(script, FL_EVENT_EXEC_BEGIN, 100);
	add_wait(script, 112, 114, FL_IN_FAULT | FL_IN_EXEC);
	add_fault(script, 110, 115, FL_KIND_ANON)->inside = FL_IN_EXEC;
	/* The old leader dies under the tid that it has been given in exchange. */
	add_exit(script, 120, false);
	as_task(script, 10, 10, 1, "new");
	add_wait(script, 130, 140, FL_IN_EXEC);
	add_fault(script, 150, 155, FL_KIND_FILE)->inside = FL_IN_EXEC;
	add_exec(script, 100, 200, "/new")->exec.old_tid = 11;
	add_exit(script, 300, true);
	expect(script, NULL,
	       "[wait 112 held][wait 130 held][exec /new inside 2 after 0 w112 w130][new -1..300 faults 2]",
	       SETTLED_EXECS(say_exec), .wait = say_wait, .process = say_process);
}

static void faults_of_a_lost_exec_count_for_no_other(void **state)
{
	struct script *script = *state;

	add_fault(script, 110, 115, FL_KIND_ANON)->inside = FL_IN_EXEC;
	add_fault(script, 210, 215, FL_KIND_ANON)->inside = FL_IN_EXEC;
	add_exec(script, 200, 300, "/second");
	expect(script, NULL, "[exec /second inside 1 after 0]", SETTLED_EXECS(say_exec));
}

static void startup_lasts_100_ms_outside_faults(void **state)
{
	struct script *script = *state;

	add_exec(script, 0, 1 * MS, "/a");
	add_fault(script, 2 * MS, 502 * MS, FL_KIND_FILE_IO);
	add_exec(script, 510 * MS, 511 * MS, "/missing")->result = -2;
	add_fault(script, 600 * MS, 600 * MS + 1, FL_KIND_ANON);
	add_fault(script, 602 * MS, 603 * MS, FL_KIND_ANON);
	expect(script, NULL,
	       "[fault 2000000 startup][exec /missing inside 0 after 0][fault 600000000 startup]"
	       "[exec /a inside 0 after 2][fault 602000000]",
	       .operation = say_only_faults, .settled = say_only_execs, .ops = FL_ALL_OPS);
}

static void startup_takes_in_a_slow_loader(void **state)
{
	const struct fl_file program = { .path = "/a" }, loader = { .path = "/ld.so" };
	struct script *script = *state;

	script->task.exe = &program;
	add_exec(script, 0, 1 * MS, "/a");
	add_fault(script, 500 * MS, 500 * MS, FL_KIND_FILE)->fault.ip.file = &loader;
	add_fault(script, 900 * MS, 900 * MS, FL_KIND_FILE)->fault.ip.file = &program;
	add_fault(script, 999 * MS, 999 * MS, FL_KIND_ANON)->fault.ip.file = &program;
	add_fault(script, 1001 * MS, 1001 * MS, FL_KIND_ANON)->fault.ip.file = &program;
	expect(script, NULL, "[exec /a inside 0 after 3]", SETTLED_EXECS(say_exec));
}

static void a_reused_pid_is_a_new_process(void **state)
{
	struct script *script = *state;

	add_fork(script, 10, 20, 5);
	as_task(script, 20, 20, 5, "first");
	add_wait(script, 30, 40, FL_IN_FAULT);
	/* Its exit and the next fork are lost, so only the birth tells. */
	as_task(script, 20, 20, 6, "second");
	add_fault(script, 25, 60, FL_KIND_ANON);
	add_exit(script, 70, true);
	expect(script, NULL,
	       "[first 10..-1 faults 0][fault 25][second -1..70 faults 1][main -1..-1 faults 0]",
	       FAULTS(say_fault), .process = say_process);
}

static void threads_that_die_together_end_one_process(void **state)
{
	struct script *script = *state;

	add_fault(script, 1, 2, FL_KIND_ANON);
	as_task(script, 10, 11, 1, "worker");
	add_fault(script, 3, 4, FL_KIND_ANON);
	add_exit(script, 5, true);
	as_task(script, 10, 10, 1, "main");
	add_exit(script, 6, true);
	as_task(script, 10, 12, 1, "idler");
	add_exit(script, 7, true);
	expect(script, NULL, "[main -1..6 faults 2]", .process = say_process);
}

static void each_filter_selects_faults(void **state)
{
	struct script *script = *state;
	const struct fl_file file = { .path = fl_intern(&script_context, "/lib/a[1].so") };

	add_fault(script, 100, 110, FL_KIND_ANON);
	as_task(script, 10, 11, 1, "worker");
	add_fault(script, 200, 250, FL_KIND_FILE)->fault.file = &file;
	as_task(script, 20, 20, 2, "other");
	add_fault(script, 300, 400, FL_KIND_INVALID)->time.duration_ns = FL_UNKNOWN;

	expect(script, FILTER(.pids = (s32[]){ 10 }, .pid_count = 1), "[fault 100][fault 200]",
	       FAULTS(say_fault));
	expect(script, FILTER(.pids = (s32[]){ 11, 20 }, .pid_count = 2), "[fault 200][fault 300]",
	       FAULTS(say_fault));
	expect(script, FILTER(.comm = "*er"), "[fault 200][fault 300]", FAULTS(say_fault));
	expect(script, FILTER(.comm = "work"), "", FAULTS(say_fault));
	expect(script, FILTER(.file = "a[1].so"), "[fault 200]", FAULTS(say_fault));
	expect(script, FILTER(.file = "/lib/*"), "[fault 200]", FAULTS(say_fault));
	expect(script, FILTER(.from_ns = 200, .until_ns = 300), "[fault 200]", FAULTS(say_fault));
	expect(script, FILTER(.min_duration_ns = 50), "[fault 200]", FAULTS(say_fault));
	expect(script, FILTER(.kinds = BIT(FL_KIND_ANON), .comm = "worker"), "", FAULTS(say_fault));
}

static void fault_filters_limit_samples_and_calls(void **state)
{
	struct script *script = *state;

	add_call(script, "cheap", 101, 0);
	add_event(script, FL_EVENT_SAMPLE, 105);
	add_call(script, "cheap", 101, 109);
	add_fault(script, 100, 110, FL_KIND_ANON);
	add_call(script, "dear", 201, 0);
	add_event(script, FL_EVENT_SAMPLE, 205);
	as_task(script, 10, 11, 1, "bystander");
	add_event(script, FL_EVENT_SAMPLE, 206);
	as_task(script, 10, 10, 1, "main");
	add_call(script, "dear", 201, 290);
	add_fault(script, 200, 300, FL_KIND_SWAP);
	add_event(script, FL_EVENT_SAMPLE, 305);
	expect(script, FILTER(.kinds = BIT(FL_KIND_SWAP)), "[sample 205][dear 201+89]",
	       .sample = say_sample, .span = say_span);
}

static void branches_are_decoded_only_inside_matching_faults(void **state)
{
	struct script *script = *state;

	script->reader.recording.content |= FL_HAS_BRANCHES;
	add_fault(script, 100, 110, FL_KIND_ANON);
	add_fault(script, 200, 300, FL_KIND_SWAP);
	as_task(script, 10, 11, 1, "worker");
	add_fault(script, 150, 350, FL_KIND_SWAP);
	add_fault(script, 500, 600, FL_KIND_SWAP);
	expect(script, FILTER(.min_duration_ns = 100), "", .span = say_span);
	assert_int_equal(script->windows.count, 2);
	assert_memory_equal(script->windows.items,
			    ((struct fl_window[]){ { 150, 350 }, { 500, 600 } }),
			    2 * sizeof(struct fl_window));
}

static void filters_that_an_input_cannot_meet_are_refused(void **state)
{
	struct script *script = *state;
	struct fl_sink sink = {};
	struct fl_error err;

	script->reader.recording.content = FL_HAS_SAMPLES;
	assert_int_equal(fl_model_run(&script->reader, FILTER(.kinds = 1), &sink, &err),
			 FL_E_UNSUPPORTED);
	assert_int_equal(fl_model_run(&script->reader, FILTER(.from_ns = 1), &sink, &err),
			 FL_E_UNSUPPORTED);
}

static void waits_have_plain_reasons(void **state)
{
	static const struct {
		enum fl_wait_cause cause;
		const char *stack;
		const char *reason;
	} cases[] = {
		{ FL_CAUSE_MMAP_LOCK, "", "mmap_lock" },
		{ FL_CAUSE_NONE,
		  "__schedule rwsem_down_read_slowpath down_read_killable lock_mm_and_find_vma",
		  "mmap_lock" },
		{ FL_CAUSE_NONE,
		  "__schedule rwsem_down_read_slowpath ext4_map_blocks do_user_addr_fault",
		  "ext4_map_blocks" },
		{ FL_CAUSE_NONE, "__schedule schedule handle_userfault", "userfaultfd" },
		{ FL_CAUSE_PAGE_READ, "io_schedule folio_wait_bit_common __folio_lock",
		  "disk read" },
		{ FL_CAUSE_NONE, "io_schedule folio_wait_bit_common __folio_lock", "page lock" },
		{ FL_CAUSE_NONE, "schedule p9_client_rpc read_pages filemap_fault", "disk read" },
		{ FL_CAUSE_NONE, "schedule_timeout reclaim_throttle shrink_node read_pages",
		  "reclaim" },
		{ FL_CAUSE_NONE, "__schedule __mutex_lock.constprop.0 de_thread.isra.0",
		  "de_thread" },
		{ FL_CAUSE_NONE, "", "unknown" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct fl_wait_event wait = { .cause = cases[i].cause,
						    .stack = stack_of(*state, cases[i].stack) };

		assert_string_equal(fl_wait_reason(&script_context, &wait), cases[i].reason);
	}
}

static size_t least_memory = SIZE_MAX, most_memory;

static void note_memory(struct fl_sink *sink, const struct fl_operation *exec)
{
	size_t bytes = __sanitizer_get_current_allocated_bytes();

	least_memory = FL_MIN(least_memory, bytes);
	most_memory = FL_MAX(most_memory, bytes);
}

static void memory_is_flat_over_many_execs(void **state)
{
	struct script *script = *state;

	for (u64 i = 1; i <= 10000; i++) {
		as_task(script, 10, 10, 1, "shell");
		add_fork(script, i * 100, 100 + i, i);
		as_task(script, 100 + i, 100 + i, i, "child");
		add_wait(script, i * 100 + 2, i * 100 + 3, FL_IN_EXEC);
		add_exec(script, i * 100 + 1, i * 100 + 5, "/bin/true");
		add_exit(script, i * 100 + 9, true);
	}
	run_script(script, NULL, &(struct fl_sink){ SETTLED_EXECS(note_memory) });
	assert_in_range(most_memory - least_memory, 0, 4096);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRIPTED_TEST(parts_join_their_own_threads_fault),
		SCRIPTED_TEST(parts_of_a_lost_fault_join_no_other),
		SCRIPTED_TEST(a_nested_fault_leaves_the_outer_its_parts),
		SCRIPTED_TEST(an_exec_keeps_its_parts_when_the_tid_changes),
		SCRIPTED_TEST(faults_of_a_lost_exec_count_for_no_other),
		SCRIPTED_TEST(startup_lasts_100_ms_outside_faults),
		SCRIPTED_TEST(startup_takes_in_a_slow_loader),
		SCRIPTED_TEST(a_reused_pid_is_a_new_process),
		SCRIPTED_TEST(threads_that_die_together_end_one_process),
		SCRIPTED_TEST(each_filter_selects_faults),
		SCRIPTED_TEST(fault_filters_limit_samples_and_calls),
		SCRIPTED_TEST(branches_are_decoded_only_inside_matching_faults),
		SCRIPTED_TEST(filters_that_an_input_cannot_meet_are_refused),
		SCRIPTED_TEST(waits_have_plain_reasons),
		SCRIPTED_TEST(memory_is_flat_over_many_execs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
