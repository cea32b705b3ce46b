// SPDX-License-Identifier: GPL-2.0
/* Stack records in pages that the test writes. All code is JIT code, with frame pointers. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include "dump/page.h"
#include "dump/user_records.h"
#include "dump/user_stripper.h"
#include "dump/user_unwinder.h"

#define CODE 0x400000
#define TID 7
#define MAP 1
/* The first frame is just below a multiple of the image's size, and the second above. */
#define STACK (0x7fff0000 - 16)

struct rig {
	struct fl_context context;
	struct fl_source source;
	struct fl_dump dump;
	struct fl_user_code code;
	struct fl_user_stacks stacks;
	struct fl_user_unwinder unwinder;
	struct fl_buf pages;
	size_t page; /* where the last one starts */
};

static int set_up(void **state)
{
	struct rig *rig = fl_calloc(1, sizeof(*rig));

	rig->source.context = &rig->context;
	rig->dump = (struct fl_dump){ .source = &rig->source, .info.ticks_per_ms = 1 };
	rig->code.dump = &rig->dump;
	rig->unwinder = (struct fl_user_unwinder){ .stacks = &rig->stacks, .code = &rig->code };
	fl_user_stacks_init(&rig->stacks, &rig->context, &rig->dump.files);
	*state = rig;
	return 0;
}

static int tear_down(void **state)
{
	struct rig *rig = *state;

	fl_buf_deinit(&rig->pages);
	fl_user_unwinder_deinit(&rig->unwinder);
	fl_user_code_deinit(&rig->code);
	fl_user_stacks_deinit(&rig->stacks);
	fl_context_deinit(&rig->context);
	free(rig);
	return 0;
}

static void add(struct rig *rig, const void *record, size_t size)
{
	struct fl_page *page;

	fl_buf_add(&rig->pages, record, size);
	page = (struct fl_page *)(rig->pages.data + rig->page);
	page->size += size;
	page->events += *(const u8 *)record < FL_REC_CONTEXT || *(const u8 *)record & FL_REC_BRIEF;
}

static void add_page(struct rig *rig, u32 cpu, u64 sequence, u64 written_before)
{
	const struct fl_page page = { FL_FORMAT_VERSION, sizeof(page), cpu, sequence,
				      written_before };
	const struct fl_rec_task task = { { FL_REC_TASK, 0, sizeof(task) }, TID, TID };

	rig->page = rig->pages.size;
	fl_buf_add(&rig->pages, &page, sizeof(page));
	add(rig, &task, sizeof(task));
}

static void add_frame(struct rig *rig, u8 flags, u64 address, u64 outer, u64 returns_to)
{
	const struct {
		struct fl_rec_stack_words start;
		u64 words[2];
	} record = { { { FL_REC_STACK_WORDS, flags, sizeof(record) },
		       address % FL_STACK_IMAGE_SIZE },
		     { outer, returns_to } };

	add(rig, &record, sizeof(record));
}

static void add_two_frames(struct rig *rig)
{
	add_frame(rig, FL_WORDS_RESET, STACK, STACK + 16, CODE + 0x21);
	add_frame(rig, 0, STACK + 16, 0, CODE + 0x31);
}

static void add_stack(struct rig *rig, u8 subject, u64 start)
{
	const struct fl_rec_user_stack record = {
		.head = { FL_REC_USER_STACK, 0, sizeof(record) },
		.subject = subject,
		.reason = subject == FL_SUBJECT_FAULT ? FL_TAKEN_SAMPLED : FL_TAKEN_SLOW,
		.subject_start = start,
		.code_map = MAP,
		.address = STACK,
		.size = 32,
		.registers = { [FL_REGISTER_SP] = STACK,
			       [6] = STACK,
			       [FL_REGISTER_IP] = CODE + 0x10 },
	};

	add(rig, &record, sizeof(record));
}

/* Every register but the instruction pointer is left out. */
static void add_repeated_stack(struct rig *rig, u64 start, u64 ip)
{
	const size_t size = offsetof(struct fl_rec_user_stack, registers) + sizeof(ip);
	const struct fl_rec_user_stack record = {
		.head = { FL_REC_USER_STACK, 0, size },
		.repeated = UINT16_MAX,
		.subject_start = start,
		.code_map = MAP,
		.address = STACK,
		.size = 32,
		.registers = { ip },
	};

	add(rig, &record, size);
}

static void add_map(struct rig *rig)
{
	const struct {
		struct fl_rec_code_map start;
		struct fl_code_range range;
	} record = { { { FL_REC_CODE_MAP, FL_CODE_MAP_LAST, sizeof(record) },
		       sizeof(record.start),
		       sizeof(record.range),
		       0,
		       MAP },
		     { CODE, CODE + 0x1000 } };

	add(rig, &record, sizeof(record));
}

static struct fl_rec_fault fault_at(u64 start)
{
	return (struct fl_rec_fault){ { FL_REC_FAULT, 0, sizeof(struct fl_rec_fault) },
				      .start = start };
}

static struct fl_cursor unwind(struct rig *rig)
{
	struct fl_cursor pages = fl_cursor_over(rig->pages.data, rig->pages.size, "pages", 0);

	fl_note_code_maps(&rig->unwinder, pages);
	fl_unwind_pages(&rig->unwinder, pages);
	return pages;
}

static const struct fl_user_stack *stack_of_fault(struct rig *rig, s32 tid, u64 start)
{
	const struct fl_rec_fault record = fault_at(start);
	const struct fl_task task = { .tid = tid };
	struct fl_event event = { .task = &task };

	fl_attach_user_stack(&rig->stacks, (struct fl_rec_stack_id){},
			     fl_cursor_over(&record, sizeof(record), NULL, 0), 0, &event);
	return event.op.user_stack;
}

static void joins_words_from_many_pages_with_a_late_map(void **state)
{
	struct rig *rig = *state;
	const struct fl_user_stack *stack;

	add_page(rig, 0, 5, 0);
	add_two_frames(rig);
	add_stack(rig, FL_SUBJECT_FAULT, 100);
	add_page(rig, 0, 6, 1);
	add_stack(rig, FL_SUBJECT_FAULT, 200);
	add_frame(rig, 0, STACK + 16, 0, CODE + 0x41);
	add_stack(rig, FL_SUBJECT_FAULT, 300);
	add_page(rig, 1, 0, 0);
	add_map(rig);
	unwind(rig);

	stack = stack_of_fault(rig, TID, 100);
	assert_int_equal(stack->depth, 3);
	assert_int_equal(stack->pid, TID);
	assert_true(stack->cut);
	for (u32 i = 0; i < 3; i++)
		assert_int_equal(stack->frames[i].address, CODE + 0x10 * (i + 1));
	assert_ptr_equal(stack_of_fault(rig, TID, 200), stack);
	assert_int_equal(stack_of_fault(rig, TID, 300)->frames[2].address, CODE + 0x40);
	assert_null(stack_of_fault(rig, TID, 101));
	assert_null(stack_of_fault(rig, TID + 1, 100));
}

static void uses_no_bytes_from_before_a_missing_page(void **state)
{
	struct rig *rig = *state;

	add_page(rig, 0, 5, 0);
	add_map(rig);
	add_two_frames(rig);
	add_page(rig, 0, 7, 10);
	add_stack(rig, FL_SUBJECT_FAULT, 100);
	add_two_frames(rig);
	add_stack(rig, FL_SUBJECT_FAULT, 200);
	unwind(rig);

	assert_int_equal(stack_of_fault(rig, TID, 100)->depth, 1);
	assert_int_equal(stack_of_fault(rig, TID, 200)->depth, 3);
}

static void registers_are_repeated_only_within_a_page(void **state)
{
	struct rig *rig = *state;

	add_page(rig, 0, 0, 0);
	add_map(rig);
	add_two_frames(rig);
	add_stack(rig, FL_SUBJECT_FAULT, 100);
	add_repeated_stack(rig, 200, CODE + 0x18);
	add_page(rig, 0, 1, 2);
	add_repeated_stack(rig, 300, CODE + 0x18);
	unwind(rig);

	assert_int_equal(stack_of_fault(rig, TID, 200)->depth, 3);
	assert_int_equal(stack_of_fault(rig, TID, 200)->frames[0].address, CODE + 0x18);
	assert_int_equal(stack_of_fault(rig, TID, 300)->depth, 1);
}

static void a_live_reader_forgets_only_what_is_over(void **state)
{
	struct rig *rig = *state;

	add_page(rig, 0, 0, 0);
	add_stack(rig, FL_SUBJECT_FAULT, 100);
	add_stack(rig, FL_SUBJECT_EXEC, 100);
	add_stack(rig, FL_SUBJECT_FAULT, 300);
	unwind(rig);
	fl_user_unwinder_forget(&rig->unwinder, 200);

	assert_int_equal(rig->stacks.taken.count, 2);
	assert_null(stack_of_fault(rig, TID, 100));
	assert_non_null(stack_of_fault(rig, TID, 300));
}

/* The finished pages last as long as @stripper. */
static struct fl_cursor strip(struct fl_stack_stripper *stripper, struct fl_cursor pages)
{
	struct fl_error err;

	assert_int_equal(fl_stack_stripper_add(stripper, &pages, &err), FL_OK);
	fl_stack_stripper_flush(stripper);
	return fl_cursor_over(stripper->finished.data, stripper->finished.size, NULL, 0);
}

static void expect_page(struct fl_cursor *pages, struct fl_page wanted, const char *types)
{
	struct fl_cursor records = {}, record = {};
	struct fl_page page = {};

	assert_true(fl_take_page(pages, &page, &records));
	assert_int_equal(page.cpu, wanted.cpu);
	assert_int_equal(page.written_before, wanted.written_before);
	assert_int_equal(page.events, wanted.events);
	assert_int_equal(page.reserved, wanted.reserved);
	for (; *types && fl_take_record(&records, &record); types++)
		assert_int_equal(*record.next, *types);
	assert_false(*types || fl_cursor_left(&records));
}

static void stripping_joins_pages_but_keeps_counts_and_losses(void **state)
{
	const struct fl_rec_exec exec = { { FL_REC_EXEC, 0, sizeof(exec) },
					  .start = 50,
					  .old_tid = TID };
	const struct fl_rec_fault first = fault_at(100), second = fault_at(200);
	struct rig *rig = *state;
	struct fl_stack_stripper stripper = { .stacks = &rig->stacks };
	struct fl_cursor pages;

	add_page(rig, 0, 0, 0);
	add(rig, &exec, sizeof(exec));
	add_page(rig, 1, 0, 0);
	add_map(rig);
	add_two_frames(rig);
	add_stack(rig, FL_SUBJECT_EXEC, 50);
	add_stack(rig, FL_SUBJECT_FAULT, 100);
	add_page(rig, 1, 1, 2);
	add(rig, &first, sizeof(first));
	add_page(rig, 1, 3, 9);
	add(rig, &second, sizeof(second));
	pages = strip(&stripper, unwind(rig));

	expect_page(&pages, (struct fl_page){ .cpu = 0, .events = 1 },
		    (const char[]){ FL_REC_TASK, FL_REC_STACK_ID, FL_REC_EXEC, 0 });
	expect_page(&pages, (struct fl_page){ .cpu = 1, .events = 3, .reserved = 2 },
		    (const char[]){ FL_REC_TASK, FL_REC_STACK_ID, FL_REC_FAULT, 0 });
	expect_page(&pages, (struct fl_page){ .cpu = 1, .written_before = 9, .events = 1 },
		    (const char[]){ FL_REC_TASK, FL_REC_FAULT, 0 });
	assert_false(fl_cursor_left(&pages));
	fl_stack_stripper_deinit(&stripper);
}

/* The next fault of the page, as the decoder gives it. */
static const struct fl_user_stack *next_stack(struct fl_page_decoder *decoder)
{
	struct fl_error err;

	assert_int_equal(fl_page_next(decoder, &err), FL_OK);
	return decoder->event.op.user_stack;
}

static void expect_stack_on_second_of_three(struct rig *rig, struct fl_cursor pages)
{
	struct fl_recording recording = { .context = &rig->context };
	struct fl_page_context context = { &recording, fl_clock_of(&rig->dump.info),
					   &rig->dump.files, .user_stacks = &rig->stacks };
	struct fl_page_decoder decoder = { &context };
	struct fl_page header;
	struct fl_error err;

	assert_int_equal(fl_page_begin(&decoder, &pages, &header, &err), FL_OK);
	assert_null(next_stack(&decoder));
	assert_int_equal(next_stack(&decoder)->depth, 3);
	assert_null(next_stack(&decoder));
}

static void add_brief(struct rig *rig, u32 start, u32 duration)
{
	const struct fl_rec_brief brief = { FL_REC_BRIEF | duration << FL_BRIEF_DURATION_SHIFT,
					    start + duration };

	add(rig, &brief, sizeof(brief));
}

static void a_brief_fault_has_its_stack_before_and_after_stripping(void **state)
{
	const struct fl_rec_mapping place = { { FL_REC_PLACE, FL_MAP_ANON, sizeof(place) } };
	const struct fl_rec_mapping code = { { FL_REC_CODE, FL_MAP_ANON, sizeof(code) } };
	struct rig *rig = *state;
	struct fl_stack_stripper stripper = { .stacks = &rig->stacks };
	struct fl_cursor pages;

	add_page(rig, 0, 0, 0);
	add(rig, &place, sizeof(place));
	add(rig, &code, sizeof(code));
	add_brief(rig, 100, 20);
	add_map(rig);
	add_two_frames(rig);
	add_stack(rig, FL_SUBJECT_FAULT, 200);
	add_brief(rig, 200, 30);
	add_brief(rig, 300, 40);
	pages = unwind(rig);
	expect_stack_on_second_of_three(rig, pages);

	pages = strip(&stripper, pages);
	rig->stacks.taken.count = 0;
	expect_stack_on_second_of_three(rig, pages);
	fl_stack_stripper_deinit(&stripper);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(joins_words_from_many_pages_with_a_late_map),
		TEST(uses_no_bytes_from_before_a_missing_page),
		TEST(registers_are_repeated_only_within_a_page),
		TEST(a_live_reader_forgets_only_what_is_over),
		TEST(stripping_joins_pages_but_keeps_counts_and_losses),
		TEST(a_brief_fault_has_its_stack_before_and_after_stripping),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
