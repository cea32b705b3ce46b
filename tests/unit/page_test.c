// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include "base/buf.h"
#include "dump/page.h"

static struct fl_context names;
static struct fl_recording recording = { .context = &names };

static void begin_page(struct fl_buf *bytes, u64 first_time)
{
	const struct fl_page page = { .version = FL_FORMAT_VERSION, .first_time = first_time };

	bytes->size = 0;
	fl_buf_add(bytes, &page, sizeof(page));
}

static void end_page(struct fl_buf *bytes)
{
	((struct fl_page *)bytes->data)->size = bytes->size;
}

#define ADD(bytes, type, ...) fl_buf_add(bytes, &(struct type){ __VA_ARGS__ }, sizeof(struct type))

static void add_context(struct fl_buf *bytes, u64 place_base)
{
	ADD(bytes, fl_rec_task, { FL_REC_TASK, 0, sizeof(struct fl_rec_task) }, .pid = 5, .tid = 6);
	ADD(bytes, fl_rec_mapping,
	    { FL_REC_PLACE + 3, FL_MAP_FILE | FL_MAP_PAGE_CACHE, sizeof(struct fl_rec_mapping) },
	    .base = place_base, .offset = 0x5000);
	ADD(bytes, fl_rec_mapping, { FL_REC_CODE, FL_MAP_ANON, sizeof(struct fl_rec_mapping) },
	    .base = 0x1fffff000);
}

/* Decode the page's first event, with a clock of one tick a nanosecond. */
static enum fl_status decode(struct fl_buf *bytes, struct fl_event *event)
{
	static const struct fl_map no_files;
	static struct fl_page_decoder decoder;
	struct fl_page_context context = { .recording = &recording,
					   .clock = { 0, 1ULL << 32, 32 },
					   .files = &no_files };
	struct fl_cursor pages = fl_cursor_over(bytes->data, bytes->size, "page", 0);
	enum fl_status status;
	struct fl_page header;
	struct fl_error err;

	end_page(bytes);
	decoder = (struct fl_page_decoder){ .context = &context };
	status = fl_page_begin(&decoder, &pages, &header, &err) ?: fl_page_next(&decoder, &err);
	*event = decoder.event;
	fl_buf_deinit(bytes);
	return status;
}

static void a_brief_fault_is_whole_across_a_4_gib_boundary(void **state)
{
	struct fl_buf bytes = {};
	struct fl_event event;

	begin_page(&bytes, 0x2ffffff00);
	add_context(&bytes, 0x7f12ffffe000);
	ADD(&bytes, fl_rec_brief,
	    FL_REC_BRIEF | FL_FAULT_WRITE | 3 << FL_BRIEF_PLACE_SHIFT |
		    0x30 << FL_BRIEF_DURATION_SHIFT,
	    .end = 0x10, .address = 0xfffff008, .ip = 0x123);
	assert_int_equal(decode(&bytes, &event), FL_OK);
	assert_int_equal(event.time_ns, 0x300000010);
	assert_int_equal(event.op.time.start_ns, 0x2ffffffe0);
	assert_int_equal(event.op.fault.address, 0x7f12fffff008);
	assert_int_equal(event.op.fault.offset, 0x6008);
	assert_int_equal(event.op.fault.ip.address, 0x200000123);
	assert_int_equal(event.op.fault.kind, FL_KIND_FILE_COW);
}

static void a_brief_fault_needs_its_mappings_in_the_same_page(void **state)
{
	struct fl_buf bytes = {};
	struct fl_event event;

	begin_page(&bytes, 100);
	add_context(&bytes, 0);
	ADD(&bytes, fl_rec_brief, FL_REC_BRIEF | 4 << FL_BRIEF_PLACE_SHIFT, .end = 100);
	assert_int_equal(decode(&bytes, &event), FL_E_CORRUPT);
}

static void what_a_later_release_adds_is_stepped_over(void **state)
{
	struct fl_buf bytes = {};
	struct fl_event event;

	begin_page(&bytes, 100);
	add_context(&bytes, 0);
	ADD(&bytes, fl_rec_span, { 0x3f, 0, sizeof(struct fl_rec_span) }, .time = 110);
	ADD(&bytes, fl_rec_span, { 0x7f, 0, sizeof(struct fl_rec_span) }, .time = 0);
	/* An exit that has grown a field. */
	ADD(&bytes, fl_rec_span, { FL_REC_EXIT, 0, sizeof(struct fl_rec_span) }, 9, 120, ~0ULL);
	assert_int_equal(decode(&bytes, &event), FL_OK);
	assert_int_equal(event.type, FL_EVENT_EXIT);
	assert_int_equal(event.exit.status, 9);
}

static void the_parts_of_a_fault_never_exceed_it(void **state)
{
	struct fl_buf bytes = {};
	struct fl_event event;

	begin_page(&bytes, 100);
	add_context(&bytes, 0);
	ADD(&bytes, fl_rec_fault, { FL_REC_FAULT, 0, sizeof(struct fl_rec_fault) }, .time = 900,
	    .start = 200, .end = 300, .blocked = 70, .runnable = 70);
	assert_int_equal(decode(&bytes, &event), FL_OK);
	assert_int_equal(event.op.time.duration_ns, 100);
	assert_int_equal(event.op.time.blocked_ns, 70);
	assert_int_equal(event.op.time.runnable_ns, 30);
	assert_int_equal(event.op.time.cpu_ns, 0);
}

static void add_sample(struct fl_buf *bytes, u16 depth, u64 time)
{
	ADD(bytes, fl_rec_sample, { FL_REC_SAMPLE, 0, sizeof(struct fl_rec_sample) }, depth,
	    .time = time);
}

static void samples_that_nothing_wants_still_show_their_task_time_and_damage(void **state)
{
	static const struct fl_map no_files;
	struct fl_page_context context = { .recording = &recording,
					   .clock = { 0, 1ULL << 32, 32 },
					   .files = &no_files };
	struct fl_page_decoder decoder = { .context = &context };
	struct fl_buf bytes = {};
	struct fl_cursor pages;
	struct fl_page header;
	struct fl_error err;

	begin_page(&bytes, 100);
	add_context(&bytes, 0);
	ADD(&bytes, fl_rec_instant, { FL_REC_CONTEXT - 1, 0, sizeof(struct fl_rec_instant) },
	    .time = 150);
	add_sample(&bytes, 0, 200);
	add_sample(&bytes, 0, 300);
	add_sample(&bytes, 1, 400); /* without its frame */
	end_page(&bytes);

	pages = fl_cursor_over(bytes.data, bytes.size, "page", 0);
	assert_int_equal(fl_page_begin(&decoder, &pages, &header, &err), FL_OK);
	assert_int_equal(fl_page_next(&decoder, &err), FL_OK);
	assert_int_equal(decoder.event.time_ns, 200);
	assert_int_equal(fl_page_next(&decoder, &err), FL_E_CORRUPT);
	assert_int_equal(context.latest_skipped, 300);
	assert_int_equal(decoder.events_seen, 3);
	fl_buf_deinit(&bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_brief_fault_is_whole_across_a_4_gib_boundary),
		cmocka_unit_test(a_brief_fault_needs_its_mappings_in_the_same_page),
		cmocka_unit_test(what_a_later_release_adds_is_stepped_over),
		cmocka_unit_test(the_parts_of_a_fault_never_exceed_it),
		cmocka_unit_test(samples_that_nothing_wants_still_show_their_task_time_and_damage),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
