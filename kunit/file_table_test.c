// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "../kmod/file_table.c"

#define CAPACITY 8

static struct fl_file_key key_of(u64 inode, const char *path)
{
	return (struct fl_file_key){ { .inode = inode, .path_size = strlen(path) }, path };
}

static u32 add_id(struct fl_file_table *table, struct fl_file_key key)
{
	const struct fl_file_entry *entry = fl_file_table_add(table, &key);

	return entry ? entry->info.id : 0;
}

static u32 find_id(struct fl_file_table *table, struct fl_file_key key)
{
	const struct fl_file_entry *entry = fl_file_table_find(table, &key);

	return entry ? entry->info.id : 0;
}

static int set_up(struct kunit *test)
{
	test->priv = fl_file_table_create(CAPACITY);
	return test->priv ? 0 : -ENOMEM;
}

static void tear_down(struct kunit *test)
{
	struct fl_file_table *table = test->priv;

	if (table)
		kvfree(table->next);
	kvfree(table);
}

static void a_file_is_its_inode_under_its_path(struct kunit *test)
{
	struct fl_file_table *table = test->priv;

	KUNIT_EXPECT_EQ(test, add_id(table, key_of(7, "/stage/prog")), 1);
	KUNIT_EXPECT_EQ(test, find_id(table, key_of(7, "/stage/prog")), 1);
	KUNIT_EXPECT_EQ(test, find_id(table, key_of(7, "/live/prog")), 0);
	KUNIT_EXPECT_EQ(test, find_id(table, key_of(8, "/stage/prog")), 0);
}

static void only_code_is_new_when_it_is_rewritten(struct kunit *test)
{
	struct fl_file_key data = key_of(7, "/file"), code = data;
	struct fl_file_table *table = test->priv;

	code.info.flags = FL_FILE_CODE;
	add_id(table, data);
	KUNIT_EXPECT_EQ(test, find_id(table, code), 0);
	add_id(table, code);
	data.info.mtime_nsec++;
	code.info.mtime_nsec++;
	KUNIT_EXPECT_EQ(test, find_id(table, data), 1);
	KUNIT_EXPECT_EQ(test, find_id(table, code), 0);
}

static void a_full_table_refuses_and_keeps_what_it_has(struct kunit *test)
{
	struct fl_file_table *table = test->priv;
	int i;

	for (i = 1; i <= CAPACITY; i++) {
		KUNIT_EXPECT_EQ(test, add_id(table, key_of(i, "/file")), i);
		KUNIT_EXPECT_EQ(test, fl_file_table_is_half_full(table), i >= CAPACITY / 2);
	}
	KUNIT_EXPECT_EQ(test, add_id(table, key_of(i, "/file")), 0);
	for (i = 1; i <= CAPACITY; i++)
		KUNIT_EXPECT_EQ(test, find_id(table, key_of(i, "/file")), i);
}

/* Long names fill it before its entries are used up. */
static void ids_go_on_in_the_next_table_without_a_gap(struct kunit *test)
{
	char *path = kunit_kzalloc(test, FL_PATH_MAX, GFP_KERNEL);
	struct fl_file_table *table = test->priv;
	u32 count = 0;

	table->next = fl_file_table_create(CAPACITY);
	KUNIT_ASSERT_TRUE(test, path && table->next);
	memset(path, 'x', FL_PATH_MAX - 1);
	while (add_id(table, key_of(count, path)))
		count++;
	KUNIT_EXPECT_LT(test, count, CAPACITY);
	fl_file_table_seal(table);
	fl_file_table_seal(table);

	KUNIT_EXPECT_EQ(test, add_id(table, key_of(99, "")), 0);
	KUNIT_EXPECT_EQ(test, add_id(table->next, key_of(99, "")), count + 1);
	KUNIT_EXPECT_NOT_NULL(test, fl_file_table_entry(table, count));
	KUNIT_EXPECT_NULL(test, fl_file_table_entry(table, count + 1));
	KUNIT_EXPECT_NULL(test, fl_file_table_entry(table->next, count));
	KUNIT_EXPECT_NULL(test, fl_file_table_entry(table, 0));
}

static void the_cache_answers_only_for_its_fingerprint(struct kunit *test)
{
	const u64 fingerprint = 0xabcdef0123456789;
	struct fl_file_key key = key_of(7, "/file");
	struct fl_file_table *table = test->priv;
	struct fl_file_entry *entry = fl_file_table_add(table, &key);

	KUNIT_EXPECT_NULL(test, fl_file_table_cached(table, 0));
	fl_file_table_cache(table, fingerprint, entry);
	KUNIT_EXPECT_PTR_EQ(test, fl_file_table_cached(table, fingerprint), entry);
	KUNIT_EXPECT_NULL(test, fl_file_table_cached(table, fingerprint ^ BIT_ULL(30)));
}

static void keys_cannot_be_chosen_to_collide(struct kunit *test)
{
	struct fl_file_table *table = test->priv;
	struct fl_file_key key = key_of(7, "/file"), high = key_of(7 | BIT_ULL(40), "/file");

	table->next = fl_file_table_create(CAPACITY);
	KUNIT_ASSERT_NOT_NULL(test, table->next);
	KUNIT_EXPECT_NE(test, hash_of(table, &key), hash_of(table->next, &key));
	KUNIT_EXPECT_NE(test, hash_of(table, &key), hash_of(table, &high));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_file_is_its_inode_under_its_path),
	KUNIT_CASE(only_code_is_new_when_it_is_rewritten),
	KUNIT_CASE(a_full_table_refuses_and_keeps_what_it_has),
	KUNIT_CASE(ids_go_on_in_the_next_table_without_a_gap),
	KUNIT_CASE(the_cache_answers_only_for_its_fingerprint),
	KUNIT_CASE(keys_cannot_be_chosen_to_collide),
	{},
};

static struct kunit_suite suite = {
	.name = "faultline_file_table",
	.init = set_up,
	.exit = tear_down,
	.test_cases = cases,
};
kunit_test_suite(suite);
