// SPDX-License-Identifier: GPL-2.0
/* Why pages were missing, for histories that are hard to bring about in a guest. */
#include "script.h"

#include <errno.h>
#include <sys/mman.h>

#include "base/buf.h"

#define PAGE 4096ULL
#define BASE 0x7f0000000000ULL

/* From the sanitizer's run-time library, which every unit test is linked with. */
size_t __sanitizer_get_current_allocated_bytes(void); /* NOLINT */

static struct fl_buf said;
static u64 now;

/* The why of each fault, and after an @ the start of the call that dropped its page. */
static void say_why(struct fl_sink *sink, const struct fl_operation *op)
{
	fl_buf_printf(&said, "%s%s", said.size ? " " : "", fl_why_name(op->why) ?: "null");
	if (op->drop)
		fl_buf_printf(&said, "@%llu", op->drop->start_ns);
}

static void expect(struct script *script, const char *whys)
{
	said.size = 0;
	script->reader.recording.content |= FL_HAS_OPERATIONS | FL_HAS_CAUSES;
	run_script(script, NULL,
		   &(struct fl_sink){
			   .operation = say_why, .ops = BIT(FL_OP_FAULT), .find_causes = true });
	assert_string_equal(fl_buf_string(&said), whys);
}

static struct fl_fault_detail *touch(struct script *script, u64 page)
{
	struct fl_fault_detail *fault;

	now += 10;
	fault = &add_fault(script, now, now + 5, FL_KIND_ANON)->fault;
	fault->address = BASE + page * PAGE;
	fault->flags = FL_WAS_HANDLED;
	fault->access = FL_ACCESS_WRITE;
	return fault;
}

static struct fl_fault_detail *read_file(struct script *script, u64 page,
					 const struct fl_file *file, u64 file_page)
{
	struct fl_fault_detail *fault = touch(script, page);

	fault->kind = FL_KIND_FILE;
	fault->region = FL_REGION_FILE;
	fault->access = FL_ACCESS_READ;
	fault->file = file;
	fault->offset = file_page * PAGE;
	return fault;
}

/* It starts at @start_ns, which the script's clock then moves to. */
static struct fl_op_event *call(struct script *script, u64 start_ns, enum fl_op type, u64 page,
				u64 pages, u32 advice)
{
	struct fl_op_event *op = add_operation(script, start_ns, start_ns + 5, type);

	op->mapping = (struct fl_mapping_detail){ .address = BASE + page * PAGE,
						  .length = pages * PAGE,
						  .argument = advice };
	now = start_ns;
	return op;
}

static int setup(void **state)
{
	now = 0;
	return script_setup(state);
}

static void only_a_page_that_was_used_is_laid_to_a_drop(void **state)
{
	struct script *script = *state;

	touch(script, 63);
	touch(script, 64);
	touch(script, 66);
	call(script, 100, FL_OP_MUNMAP, 63, 3, 0);
	as_task(script, 10, 11, 1, "another thread");
	for (u64 page = 63; page <= 66; page++)
		touch(script, page);
	expect(script, "first first first munmap@100 munmap@100 first other");
}

static void the_call_that_took_the_page_is_named_and_not_a_later_one(void **state)
{
	struct script *script = *state;

	touch(script, 0);
	call(script, 100, FL_OP_MADVISE, 0, 1, MADV_DONTNEED);
	call(script, 200, FL_OP_MUNMAP, 0, 1ULL << 30, 0);
	touch(script, 0);
	call(script, 300, FL_OP_MADVISE, 0, 1, MADV_FREE);
	call(script, 400, FL_OP_MUNMAP, 0, 1ULL << 30, 0);
	touch(script, 0);
	expect(script, "first madvise@100 munmap@400");
}

static void calls_that_fail_or_only_advise_drop_nothing(void **state)
{
	struct script *script = *state;

	touch(script, 0);
	touch(script, 1);
	call(script, 100, FL_OP_MUNMAP, 0, 1, 0)->result = -EINVAL;
	call(script, 200, FL_OP_MADVISE, 0, 1, MADV_WILLNEED);
	call(script, 300, FL_OP_MPROTECT, 0, 1, 0);
	call(script, 400, FL_OP_MADVISE, 1, 100, MADV_DONTNEED)->result = -ENOMEM;
	touch(script, 0);
	touch(script, 1);
	expect(script, "first first other madvise@400");
}

static void a_lower_break_keeps_the_page_that_it_lies_in(void **state)
{
	struct script *script = *state;
	struct fl_mapping_detail *lower;

	touch(script, 0);
	touch(script, 1);
	lower = &call(script, 100, FL_OP_BRK, 0, 2, 0)->mapping;
	lower->new_address = lower->address += 8;
	lower->length -= 16;
	call(script, 200, FL_OP_BRK, 0, 2, 0)->mapping.new_address = BASE + 2 * PAGE;
	touch(script, 0);
	touch(script, 1);
	expect(script, "first first other brk@100");
}

static void history_moves_with_mremap(void **state)
{
	struct script *script = *state;
	struct fl_mapping_detail *move;

	for (u64 page = 0; page < 3; page++)
		touch(script, page);
	call(script, 100, FL_OP_MADVISE, 1, 1, MADV_DONTNEED);
	move = &call(script, 200, FL_OP_MREMAP, 0, 3, 0)->mapping;
	move->new_address = BASE + 1000 * PAGE;
	move->new_length = 2 * PAGE;
	call(script, 300, FL_OP_MUNMAP, 1000, 1, 0);
	touch(script, 1000);
	touch(script, 1001);
	touch(script, 0);
	touch(script, 2);
	expect(script, "first first first munmap@300 madvise@100 first mremap@200");
}

static void a_huge_page_is_used_and_dropped_whole(void **state)
{
	struct script *script = *state;

	touch(script, 5)->page_shift = 21;
	call(script, 100, FL_OP_MADVISE, 500, 20, MADV_DONTNEED);
	touch(script, 511);
	touch(script, 512);
	touch(script, 1024);
	call(script, 200, FL_OP_MUNMAP, 1024, 512, 0);
	touch(script, 1300)->page_shift = 21;
	expect(script, "first madvise@100 first first munmap@200");
}

static void a_files_page_is_known_wherever_it_is_mapped(void **state)
{
	const struct fl_file one = { .path = "/one" }, other = { .path = "/other" };
	struct script *script = *state;

	read_file(script, 0, &one, 0);
	call(script, 100, FL_OP_MUNMAP, 0, 64, 0);
	read_file(script, 0, &other, 0);
	touch(script, 1);
	read_file(script, 207, &one, 7); /* It had been mapped around the first fault. */
	read_file(script, 232, &one, 32);
	expect(script, "first first first munmap@100 first");
}

static void a_page_that_readahead_brought_back_had_been_evicted(void **state)
{
	const struct fl_file file = { .path = "/file" };
	struct script *script = *state;

	read_file(script, 0, &file, 0);
	read_file(script, 0, &file, 0)->kind = FL_KIND_FILE_IO;
	add_event(script, FL_EVENT_FILL, now + 6)->fill =
		(struct fl_fill_event){ &file, 32 * PAGE, 8 * PAGE, true, true };
	read_file(script, 39, &file, 39);
	read_file(script, 40, &file, 40);
	expect(script, "first evicted evicted first");
}

static void a_page_that_is_read_twice_was_evicted_though_the_kernel_forgot(void **state)
{
	const struct fl_file file = { .path = "/file" };
	struct script *script = *state;

	add_event(script, FL_EVENT_FILL, now + 1)->fill = (struct fl_fill_event){ &file, 0,
										  8 * PAGE, true };
	add_event(script, FL_EVENT_FILL, now + 2)->fill = (struct fl_fill_event){ &file, 7 * PAGE,
										  8 * PAGE, true };
	read_file(script, 7, &file, 7)->kind = FL_KIND_FILE_IO;
	read_file(script, 8, &file, 8);
	expect(script, "evicted first");
}

static void threads_that_race_for_a_page_have_one_cause(void **state)
{
	struct script *script = *state;

	touch(script, 0);
	call(script, 100, FL_OP_MUNMAP, 0, 1, 0);
	touch(script, 0);
	as_task(script, 10, 11, 1, "rival");
	now -= 8;
	touch(script, 0);
	expect(script, "first munmap@100 munmap@100");
}

static void only_a_fork_makes_fork_copies(void **state)
{
	struct script *script = *state;

	add_exec(script, 1, 2, "/bin/program");
	touch(script, 0)->flags |= FL_WAS_PRESENT | FL_WAS_ZERO_PAGE;
	touch(script, 1)->flags |= FL_WAS_PRESENT | FL_WAS_REUSED;
	add_fork(script, now + 6, 20, 2);
	touch(script, 0)->flags |= FL_WAS_PRESENT | FL_WAS_COPIED;
	touch(script, 1)->flags |= FL_WAS_PRESENT | FL_WAS_REUSED;
	call(script, 100, FL_OP_MUNMAP, 0, 1, 0);
	as_task(script, 20, 20, 2, "child");
	touch(script, 0);
	expect(script, "zero-page other fork-copy fork-reuse first");
}

static void after_loss_only_what_was_seen_again_is_told(void **state)
{
	struct script *script = *state;

	touch(script, 0);
	call(script, 100, FL_OP_MUNMAP, 0, 1, 0);
	add_event(script, FL_EVENT_BLIND, 106)->blind.until_ns = 200;
	touch(script, 1);
	call(script, 300, FL_OP_MUNMAP, 1, 1, 0);
	for (u64 page = 0; page < 3; page++)
		touch(script, page);
	touch(script, 3)->kind = FL_KIND_SWAP;
	call(script, 400, FL_OP_MUNMAP, 2, 1, 0);
	touch(script, 2);
	as_task(script, 30, 30, 3, "older than the loss");
	touch(script, 0);
	add_exec(script, now + 6, now + 7, "/bin/program");
	touch(script, 0);
	expect(script, "first null null null null evicted munmap@400 null first");
}

static size_t least_memory, most_memory;

static void note_memory(struct fl_sink *sink, const struct fl_process *process)
{
	size_t bytes = __sanitizer_get_current_allocated_bytes();

	least_memory = least_memory ?: bytes;
	most_memory = FL_MAX(most_memory, bytes);
}

static void a_dead_processs_pages_take_no_memory(void **state)
{
	struct script *script = *state;

	for (s32 pid = 100; pid < 2000; pid++) {
		as_task(script, pid, pid, pid, "short");
		touch(script, pid * 64);
		call(script, now + 10, FL_OP_MUNMAP, pid * 64, 1, 0);
		add_exit(script, now + 6, true);
	}
	script->reader.recording.content |= FL_HAS_OPERATIONS | FL_HAS_CAUSES;
	run_script(script, NULL, &(struct fl_sink){ .process = note_memory, .find_causes = true });
	assert_int_not_equal(least_memory, 0);
	assert_int_equal(most_memory, least_memory);
}

#define CAUSES_TEST(name) cmocka_unit_test_setup_teardown(name, setup, script_teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CAUSES_TEST(only_a_page_that_was_used_is_laid_to_a_drop),
		CAUSES_TEST(the_call_that_took_the_page_is_named_and_not_a_later_one),
		CAUSES_TEST(calls_that_fail_or_only_advise_drop_nothing),
		CAUSES_TEST(a_lower_break_keeps_the_page_that_it_lies_in),
		CAUSES_TEST(history_moves_with_mremap),
		CAUSES_TEST(a_huge_page_is_used_and_dropped_whole),
		CAUSES_TEST(a_files_page_is_known_wherever_it_is_mapped),
		CAUSES_TEST(a_page_that_readahead_brought_back_had_been_evicted),
		CAUSES_TEST(a_page_that_is_read_twice_was_evicted_though_the_kernel_forgot),
		CAUSES_TEST(threads_that_race_for_a_page_have_one_cause),
		CAUSES_TEST(only_a_fork_makes_fork_copies),
		CAUSES_TEST(after_loss_only_what_was_seen_again_is_told),
		CAUSES_TEST(a_dead_processs_pages_take_no_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
