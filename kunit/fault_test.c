// SPDX-License-Identifier: GPL-2.0
/* The state machine of open faults, and the work that is charged to them. */
#include <kunit/test.h>

#include "../kmod/fault_stack.c"
#include "../kmod/work.c"

#define ADDRESS 0x7000
#define IP 0x4000

struct fixture {
	struct fl_slot slot;
	int count;
	struct recorded {
		struct fl_fault fault;
		u64 end;
	} recorded[8];
};

void fl_fault_record(struct fl_slot *slot, const struct fl_fault *fault, u64 end, u64 now)
{
	struct fixture *fixture = container_of(slot, struct fixture, slot);

	fixture->recorded[fixture->count++] = (struct recorded){ *fault, end };
}

/* A slot whose last owner left everything behind. */
static struct fixture *make(struct kunit *test)
{
	struct fixture *fixture = kunit_kzalloc(test, sizeof(*fixture), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, fixture);
	memset(&fixture->slot, 0xfe, sizeof(fixture->slot));
	fl_slot_reset(&fixture->slot);
	return fixture;
}

static struct fl_fault *enter_handler(struct fl_slot *slot, u64 now)
{
	struct fl_fault *fault = fl_fault_push(slot, FL_FAULT_KERNEL, ADDRESS + now, IP, 0, now);

	if (fault)
		fl_fault_begin_attempt(fault, false, now);
	return fault;
}

static void a_reset_slot_has_nothing_open(struct kunit *test)
{
	struct fixture *fixture = make(test);
	struct fl_slot *slot = &fixture->slot;

	KUNIT_EXPECT_FALSE(test, fl_is_busy(slot));
	KUNIT_EXPECT_NULL(test, fl_work_account(slot));
	fl_faults_abandon(slot, 1);
	fl_atomic_faults_abandon(slot, 1);
	KUNIT_EXPECT_EQ(test, fixture->count, 0);
	KUNIT_EXPECT_NULL(test, memchr_inv(&slot->faults.open[0].details, 0,
					   sizeof(struct fl_fault_details)));
}

static void a_retry_is_the_same_fault(struct kunit *test)
{
	struct fixture *fixture = make(test);
	struct fl_slot *slot = &fixture->slot;
	struct fl_fault *fault = &slot->faults.open[0];

	fl_fault_begin(fault, 0, ADDRESS, IP, FL_FAULT_WRITE, 10);
	fl_fault_begin_attempt(fl_fault_awaiting_handler(slot), true, 11);
	KUNIT_EXPECT_NULL(test, fl_fault_awaiting_handler(slot));
	KUNIT_EXPECT_EQ(test, fl_fault_end_attempt(fault, 20),
			FL_ATTEMPT_VMA_LOCK | FL_RETRY_MMAP_LOCK);
	fl_fault_begin_attempt(fl_fault_awaiting_handler(slot), false, 25);
	fault->details.retry_reason = FL_RETRY_READ;
	KUNIT_EXPECT_EQ(test, fl_fault_end_attempt(fault, 30), FL_RETRY_READ);
	fl_fault_begin_attempt(fl_fault_awaiting_handler(slot), false, 35);
	fl_fault_end(slot, FL_FAULT_MAJOR, 40, 40);

	KUNIT_ASSERT_EQ(test, fixture->count, 1);
	fault = &fixture->recorded[0].fault;
	KUNIT_EXPECT_EQ(test, fault->start, 10);
	KUNIT_EXPECT_EQ(test, fault->details.retries, 2);
	KUNIT_EXPECT_EQ(test, fault->details.attempt_start, 35);
	KUNIT_EXPECT_EQ(test, fault->details.facts, FL_FAULT_MAPPED | FL_FAULT_MAJOR);
	KUNIT_EXPECT_FALSE(test, fl_in_fault(slot));
	KUNIT_EXPECT_EQ(test, slot->faults.open[0].details.retries, 0);
}

static void a_retry_that_never_comes_ends_with_its_last_attempt(struct kunit *test)
{
	struct fixture *fixture = make(test);

	fl_fault_end_attempt(enter_handler(&fixture->slot, 10), 20);
	enter_handler(&fixture->slot, 50);

	KUNIT_ASSERT_EQ(test, fixture->count, 1);
	KUNIT_EXPECT_EQ(test, fixture->recorded[0].end, 20);
	KUNIT_EXPECT_FALSE(test, fixture->recorded[0].fault.details.facts & FL_FAULT_END_UNKNOWN);
	KUNIT_EXPECT_FALSE(test, fixture->slot.faults.open[0].details.facts & FL_FAULT_NESTED);
}

static void faults_nest_to_a_limit_and_end_inside_out(struct kunit *test)
{
	struct fixture *fixture = make(test);
	int i;

	for (i = 1; i <= FL_FAULT_DEPTH; i++)
		KUNIT_EXPECT_NOT_NULL(test, enter_handler(&fixture->slot, i));
	KUNIT_EXPECT_NULL(test, enter_handler(&fixture->slot, i));
	fl_faults_abandon(&fixture->slot, 99);

	KUNIT_ASSERT_EQ(test, fixture->count, FL_FAULT_DEPTH);
	for (i = 0; i < FL_FAULT_DEPTH; i++) {
		const struct fl_fault *fault = &fixture->recorded[i].fault;

		KUNIT_EXPECT_EQ(test, fault->start, FL_FAULT_DEPTH - i);
		KUNIT_EXPECT_TRUE(test, fault->details.facts & FL_FAULT_END_UNKNOWN);
		KUNIT_EXPECT_EQ(test, !!(fault->details.facts & FL_FAULT_NESTED), fault->start > 1);
	}
}

static void a_brief_fault_keeps_its_mappings_when_another_begins(struct kunit *test)
{
	struct fixture *fixture = make(test);
	struct fl_slot *slot = &fixture->slot;
	struct fl_fault *fault = &slot->faults.open[0];

	slot->known.places[5].mapping.file = 55;
	slot->known.codes[2].mapping.file = 22;
	fl_fault_begin(fault, 0, ADDRESS, IP, FL_FAULT_WRITE, 10);
	fault->word |= FL_REC_BRIEF | 5 << FL_BRIEF_PLACE_SHIFT | 2 << FL_BRIEF_CODE_SHIFT;
	enter_handler(slot, 20);
	slot->known.places[5].mapping.file = 1;

	KUNIT_EXPECT_EQ(test, fixture->count, 0);
	KUNIT_EXPECT_EQ(test, fault->details.place.file, 55);
	KUNIT_EXPECT_EQ(test, fault->details.code.file, 22);
	KUNIT_EXPECT_EQ(test, fault->word, FL_FAULT_WRITE);
}

static void a_fault_says_which_operation_it_is_in(struct kunit *test)
{
	struct fl_slot *slot = &make(test)->slot;

	slot->operation.start = 1;
	slot->operation.type = FL_OPERATION_MREMAP;
	KUNIT_EXPECT_EQ(test, FL_FAULT_OPERATION(enter_handler(slot, 2)->details.facts),
			FL_OPERATION_MREMAP);
	fl_fault_pop(slot);
	slot->operation.type = FL_OPERATION_EXEC;
	KUNIT_EXPECT_EQ(test, enter_handler(slot, 3)->details.facts,
			FL_FAULT_KERNEL | FL_FAULT_MAPPED | FL_FAULT_IN_EXEC);
}

static void an_atomic_fault_leaves_the_others_alone(struct kunit *test)
{
	struct fixture *fixture = make(test);
	struct fl_slot *slot = &fixture->slot;

	fl_fault_begin(&slot->faults.open[0], 0, ADDRESS, IP, 0, 10);
	fl_atomic_fault_begin(slot, 2, FL_FAULT_ATOMIC, 0x10, IP, 11);
	fl_atomic_fault_begin(slot, 3, FL_FAULT_ATOMIC, 0x20, IP, 12);
	fl_atomic_fault_end(slot, 3, FL_FAULT_FIXED_UP, 13);
	fl_atomic_faults_abandon(slot, 14);

	KUNIT_ASSERT_EQ(test, fixture->count, 2);
	KUNIT_EXPECT_EQ(test, fixture->recorded[0].fault.address, 0x20);
	KUNIT_EXPECT_EQ(test, fixture->recorded[1].fault.details.facts,
			FL_FAULT_ATOMIC | FL_FAULT_NESTED | FL_FAULT_END_UNKNOWN);
	KUNIT_EXPECT_EQ(test, slot->faults.open[0].state, 0);
}

static void work_inside_work_is_counted_once(struct kunit *test)
{
	struct fl_slot *slot = &make(test)->slot;
	const struct fl_work *work;

	slot->operation = (struct fl_operation){ .start = 1, .type = FL_OPERATION_MMAP };
	work = &enter_handler(slot, 10)->details.spent.work;
	fl_work_begin(slot, FL_WORK_READAHEAD, 100);
	fl_work_begin(slot, FL_WORK_RECLAIM, 103);
	fl_work_end(slot, 153);
	fl_work_begin(slot, FL_WORK_COMPACT, 154);
	fl_work_end(slot, 174);
	fl_work_end(slot, 179);
	fl_work_end(slot, 500);

	KUNIT_EXPECT_EQ(test, work->readahead, 3 + 1 + 5);
	KUNIT_EXPECT_EQ(test, work->reclaim, 50);
	KUNIT_EXPECT_EQ(test, work->compact, 20);
	KUNIT_EXPECT_EQ(test, fl_work_any(&slot->operation.spent.work), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_reset_slot_has_nothing_open),
	KUNIT_CASE(a_retry_is_the_same_fault),
	KUNIT_CASE(a_retry_that_never_comes_ends_with_its_last_attempt),
	KUNIT_CASE(faults_nest_to_a_limit_and_end_inside_out),
	KUNIT_CASE(a_brief_fault_keeps_its_mappings_when_another_begins),
	KUNIT_CASE(a_fault_says_which_operation_it_is_in),
	KUNIT_CASE(an_atomic_fault_leaves_the_others_alone),
	KUNIT_CASE(work_inside_work_is_counted_once),
	{},
};

static struct kunit_suite suite = { .name = "faultline_fault", .test_cases = cases };
kunit_test_suite(suite);
