// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>
#include <linux/module.h>
#include <linux/prandom.h>

/* Built in, so that the suite runs the module's own code in a kernel that cannot load it. */
#include "../kmod/ring.c"

#define PAGES 4
#define CPU 7
/* A page of 8192 bytes, less its header of 56, in events of 16. */
#define EVENTS_PER_PAGE 508

struct event {
	struct fl_rec_head head;
	u32 unused;
	u64 number;
};

struct fixture {
	struct fl_ring ring;
	struct fl_page *copy;
	u64 made;
	u64 next_expected; /* the reader has accounted for every event before this */
	u64 read;
	u64 missing;
};

static struct fixture *make(struct kunit *test, u64 keep_from)
{
	struct fixture *fixture = kunit_kzalloc(test, sizeof(*fixture), GFP_KERNEL);
	void *pages = kunit_kzalloc(test, PAGES * FL_PAGE_SIZE, GFP_KERNEL);

	KUNIT_ASSERT_TRUE(test, fixture && pages);
	fixture->copy = kunit_kzalloc(test, FL_PAGE_SIZE, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, fixture->copy);
	fl_ring_init(&fixture->ring, CPU, pages, PAGES, keep_from);
	return fixture;
}

/* As the module's writer does it. With @nest, a second writer arrives in the middle. */
static bool write_event(struct fixture *fixture, size_t size, bool nest)
{
	struct fl_ring *ring = &fixture->ring;
	struct event *event = NULL;
	u64 number = fixture->made++;

	if (fl_ring_enter(ring)) {
		if (fl_ring_fits(ring, size) || fl_ring_turn_page(ring, number))
			event = fl_ring_take_event(ring, size);
		if (nest)
			write_event(fixture, sizeof(*event), false);
		if (event)
			*event = (struct event){ .head.size = size, .number = number };
		fl_ring_leave(ring);
	}
	if (!event)
		fl_ring_drop(ring);
	return event;
}

static u64 write_many(struct fixture *fixture, u64 count)
{
	u64 written = 0;

	while (count--)
		written += write_event(fixture, sizeof(struct event), false);
	return written;
}

/* Events are numbered as they are made, so the gaps say what is lost, whatever the ring claims. */
static void read_page(struct kunit *test, struct fixture *fixture, u64 sequence)
{
	const struct fl_page *page = fixture->copy;
	size_t offset = sizeof(*page);
	u32 events = 0;

	KUNIT_ASSERT_TRUE(test, fl_ring_copy_page(&fixture->ring, sequence, fixture->copy));
	KUNIT_ASSERT_EQ(test, page->sequence, sequence);
	KUNIT_ASSERT_EQ(test, page->cpu, CPU);
	KUNIT_ASSERT_LE(test, page->size, FL_PAGE_SIZE);
	for (; offset < page->size; events++) {
		const struct event *event = (void *)page + offset;

		if (!events)
			KUNIT_ASSERT_EQ(test, event->number,
					page->written_before + page->dropped_before);
		KUNIT_ASSERT_GE(test, event->number, fixture->next_expected);
		KUNIT_ASSERT_GE(test, event->head.size, sizeof(*event));
		fixture->missing += event->number - fixture->next_expected;
		fixture->next_expected = event->number + 1;
		offset += event->head.size;
	}
	KUNIT_ASSERT_EQ(test, offset, page->size);
	KUNIT_ASSERT_EQ(test, events, page->events);
	fixture->read += events;
}

static void drain(struct kunit *test, struct fixture *fixture)
{
	struct fl_ring *ring = &fixture->ring;

	while (ring->keep_from < fl_ring_produced(ring)) {
		read_page(test, fixture, ring->keep_from);
		KUNIT_ASSERT_TRUE(test, fl_ring_consume(ring, ring->keep_from + 1));
	}
}

static void read_all_that_is_left(struct kunit *test, struct fixture *fixture)
{
	u64 sequence;

	fl_ring_complete_page(&fixture->ring, 0);
	for (sequence = fl_ring_oldest(&fixture->ring); sequence < fixture->ring.produced;
	     sequence++)
		read_page(test, fixture, sequence);
}

static void an_open_page_is_not_shown(struct kunit *test)
{
	struct fixture *fixture = make(test, 0);

	write_many(fixture, EVENTS_PER_PAGE);
	KUNIT_EXPECT_EQ(test, fl_ring_produced(&fixture->ring), 0);
	write_many(fixture, 1);
	KUNIT_EXPECT_EQ(test, fl_ring_produced(&fixture->ring), 1);
	fl_ring_complete_page(&fixture->ring, 0);
	fl_ring_complete_page(&fixture->ring, 0);
	KUNIT_EXPECT_EQ(test, fl_ring_produced(&fixture->ring), 2);
}

static void wrapping_loses_nothing_while_the_reader_keeps_up(struct kunit *test)
{
	struct fixture *fixture = make(test, 0);
	int round;

	for (round = 0; round < 10 * PAGES; round++) {
		KUNIT_ASSERT_EQ(test, write_many(fixture, 700), 700);
		drain(test, fixture);
	}
	fl_ring_complete_page(&fixture->ring, 0);
	drain(test, fixture);
	KUNIT_EXPECT_EQ(test, fixture->read, 10 * PAGES * 700);
	KUNIT_EXPECT_EQ(test, fixture->missing, 0);
}

static void a_full_ring_drops_new_events_and_counts_them(struct kunit *test)
{
	struct fixture *fixture = make(test, 0);

	KUNIT_EXPECT_EQ(test, write_many(fixture, PAGES * EVENTS_PER_PAGE + 99),
			PAGES * EVENTS_PER_PAGE);
	KUNIT_EXPECT_EQ(test, local_read(&fixture->ring.dropped), 99);
	drain(test, fixture);
	KUNIT_EXPECT_EQ(test, fixture->missing, 0);

	KUNIT_EXPECT_EQ(test, write_many(fixture, 1), 1);
	fl_ring_complete_page(&fixture->ring, 0);
	drain(test, fixture);
	KUNIT_EXPECT_EQ(test, fixture->copy->dropped_before, 99);
	KUNIT_EXPECT_EQ(test, fixture->missing, 99);
}

static void a_nested_writer_is_counted_and_harms_nothing(struct kunit *test)
{
	struct fixture *fixture = make(test, 0);

	KUNIT_EXPECT_TRUE(test, write_event(fixture, sizeof(struct event), true));
	write_many(fixture, EVENTS_PER_PAGE - 1);
	/* This one turns the page. */
	KUNIT_EXPECT_TRUE(test, write_event(fixture, sizeof(struct event), true));
	KUNIT_EXPECT_EQ(test, write_many(fixture, 1), 1);
	read_all_that_is_left(test, fixture);
	KUNIT_EXPECT_EQ(test, fixture->read, EVENTS_PER_PAGE + 2);
	KUNIT_EXPECT_EQ(test, fixture->missing, 2);
	KUNIT_EXPECT_EQ(test, local_read(&fixture->ring.dropped), 2);
}

static void overwriting_keeps_the_newest_pages(struct kunit *test)
{
	struct fixture *fixture = make(test, FL_RING_KEEP_NONE);

	KUNIT_EXPECT_EQ(test, write_many(fixture, 10 * EVENTS_PER_PAGE), 10 * EVENTS_PER_PAGE);
	read_all_that_is_left(test, fixture);
	KUNIT_EXPECT_EQ(test, fixture->read, PAGES * EVENTS_PER_PAGE);
	KUNIT_EXPECT_EQ(test, fixture->missing, (10 - PAGES) * EVENTS_PER_PAGE);
	KUNIT_EXPECT_EQ(test, local_read(&fixture->ring.dropped), 0);
}

static void a_page_that_is_written_over_is_not_given_out(struct kunit *test)
{
	struct fixture *fixture = make(test, FL_RING_KEEP_NONE);

	write_many(fixture, PAGES * EVENTS_PER_PAGE);
	KUNIT_EXPECT_TRUE(test, fl_ring_copy_page(&fixture->ring, 0, fixture->copy));
	write_many(fixture, 1);
	KUNIT_EXPECT_FALSE(test, fl_ring_copy_page(&fixture->ring, 0, fixture->copy));
	KUNIT_EXPECT_TRUE(test, fl_ring_copy_page(&fixture->ring, 1, fixture->copy));
}

static void kept_pages_survive_overwriting(struct kunit *test)
{
	struct fixture *fixture = make(test, FL_RING_KEEP_NONE);

	write_many(fixture, 6 * EVENTS_PER_PAGE);
	fixture->ring.keep_from = 4;
	KUNIT_EXPECT_EQ(test, write_many(fixture, 9 * EVENTS_PER_PAGE), 2 * EVENTS_PER_PAGE);
	read_page(test, fixture, 4);
	KUNIT_EXPECT_EQ(test, fixture->missing, 4 * EVENTS_PER_PAGE);
}

static void a_reader_cannot_go_back_or_pass_the_writer(struct kunit *test)
{
	struct fixture *fixture = make(test, 0);

	write_many(fixture, 2 * EVENTS_PER_PAGE + 1);
	KUNIT_EXPECT_FALSE(test, fl_ring_consume(&fixture->ring, 3));
	KUNIT_EXPECT_FALSE(test, fl_ring_consume(&fixture->ring, FL_RING_KEEP_NONE));
	KUNIT_EXPECT_TRUE(test, fl_ring_consume(&fixture->ring, 2));
	KUNIT_EXPECT_FALSE(test, fl_ring_consume(&fixture->ring, 1));
}

static void a_ring_without_memory_drops_everything(struct kunit *test)
{
	struct fixture *fixture = make(test, 0);

	fixture->ring.pages = NULL;
	KUNIT_EXPECT_EQ(test, write_many(fixture, 5), 0);
	KUNIT_EXPECT_EQ(test, local_read(&fixture->ring.dropped), 5);
	KUNIT_EXPECT_EQ(test, fl_ring_produced(&fixture->ring), 0);
}

static void every_event_is_read_or_counted_whatever_the_order(struct kunit *test)
{
	struct rnd_state random;
	int seed, step;

	for (seed = 1; seed <= 20; seed++) {
		struct fixture *fixture = make(test, 0);

		prandom_seed_state(&random, seed);
		for (step = 0; step < 5000; step++) {
			u32 roll = prandom_u32_state(&random);
			size_t size = roll % 50 ? 16 + (roll >> 8) % 40 * 8 : FL_RING_MAX_RECORD;

			write_event(fixture, size, !(roll % 17));
			if (!(roll % 211))
				fl_ring_complete_page(&fixture->ring, 0);
			if (!(roll % 131))
				drain(test, fixture);
		}
		fl_ring_complete_page(&fixture->ring, 0);
		drain(test, fixture);
		KUNIT_EXPECT_GT(test, fixture->missing, 0);
		KUNIT_EXPECT_EQ_MSG(test, fixture->read + local_read(&fixture->ring.dropped),
				    fixture->made, "seed %d", seed);
	}
}

static struct kunit_case cases[] = { KUNIT_CASE(an_open_page_is_not_shown),
				     KUNIT_CASE(wrapping_loses_nothing_while_the_reader_keeps_up),
				     KUNIT_CASE(a_full_ring_drops_new_events_and_counts_them),
				     KUNIT_CASE(a_nested_writer_is_counted_and_harms_nothing),
				     KUNIT_CASE(overwriting_keeps_the_newest_pages),
				     KUNIT_CASE(a_page_that_is_written_over_is_not_given_out),
				     KUNIT_CASE(kept_pages_survive_overwriting),
				     KUNIT_CASE(a_reader_cannot_go_back_or_pass_the_writer),
				     KUNIT_CASE(a_ring_without_memory_drops_everything),
				     KUNIT_CASE(every_event_is_read_or_counted_whatever_the_order),
				     {} };

static struct kunit_suite suite = { .name = "faultline_ring", .test_cases = cases };
kunit_test_suite(suite);

MODULE_DESCRIPTION("faultline's KUnit tests");
MODULE_LICENSE("GPL");
