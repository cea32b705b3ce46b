// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
#include <faultline/dump.h>

#include "dump/pack.h"

#define ADD(bytes, type, ...) fl_buf_add(bytes, &(struct type){ __VA_ARGS__ }, sizeof(struct type))

/* Gives its offset, for end_page(). */
static size_t begin_page(struct fl_buf *bytes, u64 first_time)
{
	ADD(bytes, fl_page, .version = FL_FORMAT_VERSION, .first_time = first_time);
	return bytes->size - sizeof(struct fl_page);
}

static void end_page(struct fl_buf *bytes, size_t offset)
{
	((struct fl_page *)(bytes->data + offset))->size = bytes->size - offset;
}

/* Checks that @bytes come back, frees them, and gives the packed size of one @column. */
static size_t round_trip(struct fl_buf *bytes, enum fl_pack_column column)
{
	struct fl_buf joined = {}, back = {};
	struct fl_packed packed = {};
	struct fl_cursor cur;
	size_t size;

	assert_true(fl_pack(&packed, bytes->data, bytes->size));
	fl_packed_join(&packed, &joined);
	cur = fl_cursor_over(joined.data, joined.size, "packed", 0);
	assert_true(fl_unpack(&cur, &back));
	assert_int_equal(back.size, bytes->size);
	assert_memory_equal(back.data, bytes->data, bytes->size);

	cur = fl_cursor_over(joined.data, joined.size - 1, "packed", 0);
	assert_false(fl_unpack(&cur, &back));
	size = packed.columns[column].size;
	fl_packed_deinit(&packed);
	fl_buf_deinit(&joined);
	fl_buf_deinit(&back);
	fl_buf_deinit(bytes);
	return size;
}

/* Most are of a known type, but of any size, with any values, and now and then with zeros. */
static void add_random_record(struct fl_buf *bytes)
{
	static const u8 types[] = { 0, FL_REC_PLACE, FL_REC_CODE, FL_REC_TASK, FL_REC_BRIEF };
	u8 type = types[lrand48() % ARRAY_SIZE(types)] + (lrand48() % 3 ? lrand48() % 16 : 0);
	struct fl_rec_head head = { type, lrand48(), (1 + lrand48() % 16) * sizeof(u64) };
	u64 words[16];

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = ((u64)mrand48() << 32 ^ mrand48()) >> lrand48() % 64;
	words[lrand48() % ARRAY_SIZE(words)] = lrand48() % 2 ? 0 : 1ULL << 63;
	memcpy(words, &head, sizeof(head));
	fl_buf_add(bytes, words, type & FL_REC_BRIEF ? sizeof(struct fl_rec_brief) : head.size);
}

static void any_well_framed_pages_come_back(void **state)
{
	for (long seed = 0; seed < 300; seed++) {
		struct fl_buf bytes = {};

		srand48(seed);
		for (long pages = 1 + seed % 30; pages; pages--) {
			size_t page = begin_page(&bytes, mrand48());

			for (long count = seed % 60; count; count--)
				add_random_record(&bytes);
			end_page(&bytes, page);
		}
		round_trip(&bytes, FL_PACK_SHAPES);
	}
}

static void add_brief(struct fl_buf *bytes, u32 place, u32 duration, u32 end, u32 address, u32 ip)
{
	ADD(bytes, fl_rec_brief,
	    FL_REC_BRIEF | place << FL_BRIEF_PLACE_SHIFT | duration << FL_BRIEF_DURATION_SHIFT, end,
	    address, ip);
}

/* As a program's runs are with ASLR: the same faults, from another pid, address and place. */
static size_t shapes_of_runs(int runs)
{
	struct fl_buf bytes = {};

	srand48(1);
	for (int run = 0; run < runs; run++) {
		u64 base = 0x7f0000000000 + ((u64)(run * 37 % 101) << 30) + (lrand48() % 999 << 12);
		size_t page = begin_page(&bytes, 1000);
		u32 place = lrand48() % FL_PLACES;

		ADD(&bytes, fl_rec_task, { FL_REC_TASK, 0, sizeof(struct fl_rec_task) }, 9 + run,
		    9 + run, 7, 1 + lrand48());
		ADD(&bytes, fl_rec_mapping, { FL_REC_CODE, 0, sizeof(struct fl_rec_mapping) }, 1,
		    base);
		ADD(&bytes, fl_rec_mapping,
		    { FL_REC_PLACE + place, 0, sizeof(struct fl_rec_mapping) }, 2, base + 0x20000);
		for (u32 i = 0; i < 20; i++)
			add_brief(&bytes, place, lrand48() % 5000, lrand48(),
				  base + 0x20000 + i * i, base + 3 * i);
		end_page(&bytes, page);
	}
	return round_trip(&bytes, FL_PACK_SHAPES);
}

static void later_runs_of_a_program_add_no_shapes(void **state)
{
	assert_int_equal(shapes_of_runs(100), shapes_of_runs(2));
}

static size_t bits_with_clock_step(u32 step)
{
	struct fl_buf bytes = {};
	size_t page = begin_page(&bytes, 5);
	u32 time = 5;

	srand48(1);
	for (int i = 0; i < 400; i++) {
		u32 duration = (1000 + lrand48() % 1000) * step;

		/* Once, the clock slips. */
		time += (1000 + lrand48() % 1000) * step + duration + (i == 201);
		add_brief(&bytes, 0, duration, time, 0, 0);
	}
	end_page(&bytes, page);
	return round_trip(&bytes, FL_PACK_BITS);
}

static void a_clock_that_counts_in_steps_takes_no_more_bits(void **state)
{
	assert_in_range(bits_with_clock_step(26), 400, bits_with_clock_step(1) + sizeof(u64));
}

static void too_many_shapes_are_refused(void **state)
{
	struct fl_packed packed = {};
	struct fl_buf bytes = {};

	for (u32 serial = 0; serial < 0x10000;) {
		size_t page = begin_page(&bytes, 0);

		for (int i = 0; i < 512; i++, serial++) {
			ADD(&bytes, fl_rec_head, FL_REC_BRIEF - 1, 0, FL_RECORD_ALIGN);
			fl_buf_add(&bytes, &serial, sizeof(serial));
		}
		end_page(&bytes, page);
	}
	assert_false(fl_pack(&packed, bytes.data, bytes.size));
	fl_packed_deinit(&packed);
	/* With one fewer they fit. */
	memset(bytes.data + bytes.size - sizeof(u32), 0, sizeof(u32));
	round_trip(&bytes, FL_PACK_SHAPES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_well_framed_pages_come_back),
		cmocka_unit_test(later_runs_of_a_program_add_no_shapes),
		cmocka_unit_test(a_clock_that_counts_in_steps_takes_no_more_bits),
		cmocka_unit_test(too_many_shapes_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
