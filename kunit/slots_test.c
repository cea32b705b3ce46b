// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "../kmod/slots.c"

/* The smallest table, which is one bucket. */
#define ROOM 16

/* The table never looks inside a task. */
static struct task_struct *task(int tid)
{
	return (struct task_struct *)(4096UL * tid);
}

static struct fl_slot *add(struct fl_slots *table, int tid)
{
	struct fl_slot *slot = fl_slot_claim(table, task(tid), tid);

	if (slot)
		fl_slot_publish(slot, task(tid));
	return slot;
}

static int set_up(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct fl_slots), GFP_KERNEL);
	return test->priv ? fl_slots_init(test->priv, 1) : -ENOMEM;
}

static void tear_down(struct kunit *test)
{
	fl_slots_deinit(test->priv);
}

static void a_task_is_found_until_it_is_removed(struct kunit *test)
{
	struct fl_slots *table = test->priv;
	struct fl_slot *first = add(table, 1), *second = add(table, 2);
	u32 index = 0;

	KUNIT_EXPECT_PTR_EQ(test, fl_slot_find(table, task(1)), first);
	fl_slot_remove(table, first);
	KUNIT_EXPECT_NULL(test, fl_slot_find(table, task(1)));
	KUNIT_EXPECT_PTR_EQ(test, fl_slot_find(table, task(2)), second);

	/* A slot that is still being filled in is not listed. */
	fl_slot_claim(table, task(3), 3);
	KUNIT_EXPECT_PTR_EQ(test, fl_slot_next(table, &index), second);
	KUNIT_EXPECT_NULL(test, fl_slot_next(table, &index));
}

static void each_refused_task_is_counted_once(struct kunit *test)
{
	struct fl_slots *table = test->priv;
	int round, tid;

	for (tid = 1; tid <= ROOM; tid++)
		KUNIT_ASSERT_NOT_NULL(test, add(table, tid));
	for (round = 0; round < 3; round++)
		for (tid = 100; tid < 1100; tid++)
			KUNIT_ASSERT_NULL(test, add(table, tid));
	KUNIT_EXPECT_EQ(test, atomic64_read(&table->refusals), 1000);
	KUNIT_EXPECT_FALSE(test, fl_slots_refused(table, 1));

	fl_slots_forget_tid(table, 100);
	add(table, 100);
	KUNIT_EXPECT_EQ(test, atomic64_read(&table->refusals), 1001);
}

static void a_copy_has_only_what_was_open_at_its_time(struct kunit *test)
{
	struct fl_slot *copy = kunit_kzalloc(test, sizeof(*copy), GFP_KERNEL);
	struct fl_slot *slot = add(test->priv, 1);

	KUNIT_ASSERT_NOT_NULL(test, copy);
	slot->operation.start = 10;
	slot->faults.open[0].start = 20;
	slot->faults.open[0].state = 0;
	slot->wait.start = 30;

	KUNIT_EXPECT_TRUE(test, fl_slot_copy(copy, slot, 30));
	KUNIT_EXPECT_TRUE(test, copy->operation.start && fl_in_fault(copy) && copy->wait.start);
	fl_slot_copy(copy, slot, 25);
	KUNIT_EXPECT_TRUE(test, copy->operation.start && fl_in_fault(copy) && !copy->wait.start);
	fl_slot_copy(copy, slot, 15);
	KUNIT_EXPECT_TRUE(test, copy->operation.start && !fl_in_fault(copy));
	fl_slot_copy(copy, slot, 5);
	KUNIT_EXPECT_FALSE(test, fl_is_busy(copy));

	fl_slot_remove(test->priv, slot);
	KUNIT_EXPECT_FALSE(test, fl_slot_copy(copy, slot, 30));
	KUNIT_EXPECT_FALSE(test, fl_is_busy(add(test->priv, 2)));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_task_is_found_until_it_is_removed),
	KUNIT_CASE(each_refused_task_is_counted_once),
	KUNIT_CASE(a_copy_has_only_what_was_open_at_its_time),
	{},
};

static struct kunit_suite suite = {
	.name = "faultline_slots",
	.init = set_up,
	.exit = tear_down,
	.test_cases = cases,
};
kunit_test_suite(suite);
