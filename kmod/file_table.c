// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <linux/log2.h>
#include <linux/random.h>

#include "file_table.h"
#include "memory.h"

#define SEALED (1U << 30)
/* Whether a file has been unlinked is in its path. */
#define FLAGS_OF_IDENTITY (FL_FILE_CODE | FL_FILE_CGROUP | FL_FILE_ANONYMOUS)

struct fl_file_table *fl_file_table_create(u32 capacity)
{
	struct fl_file_table *table;
	size_t head_size = struct_size(table, entries, capacity);
	u32 index_size = roundup_pow_of_two(capacity) * 2;
	u32 names_size = capacity * FL_NAME_BYTES_PER_FILE + 4 * FL_PATH_MAX;

	table = fl_alloc_table(head_size + index_size * sizeof(u32) + names_size, 1, NUMA_NO_NODE);
	if (!table)
		return NULL;
	table->capacity = capacity;
	table->index_mask = index_size - 1;
	table->hash_seed = get_random_u32();
	table->names_size = names_size;
	table->index = (void *)table + head_size;
	table->names = (char *)(table->index + index_size);
	return table;
}

/* Add @amount unless that would pass @limit. Gives the old value, or -1. */
static int claim(atomic_t *counter, u32 amount, u32 limit)
{
	int old = atomic_read(counter);

	do {
		if (old + amount > limit)
			return -1;
	} while (!atomic_try_cmpxchg(counter, &old, old + amount));
	return old;
}

u32 fl_file_table_count(const struct fl_file_table *table)
{
	return atomic_read(&table->count) & ~SEALED;
}

bool fl_file_table_is_half_full(const struct fl_file_table *table)
{
	return fl_file_table_count(table) >= table->capacity / 2 ||
	       atomic_read(&table->names_used) >= table->names_size / 2;
}

void fl_file_table_seal(struct fl_file_table *table)
{
	u32 count = atomic_fetch_or(SEALED, &table->count) & ~SEALED;

	WRITE_ONCE(table->next->ids_before, table->ids_before + count);
}

struct fl_file_entry *fl_file_table_entry(struct fl_file_table *table, u32 id)
{
	u32 index = id - table->ids_before - 1;

	return index < fl_file_table_count(table) ? &table->entries[index] : NULL;
}

const char *fl_file_table_keep_name(struct fl_file_table *table, const char *name, u32 size)
{
	int offset = claim(&table->names_used, size, table->names_size);

	return offset < 0 ? NULL : memcpy(table->names + offset, name, size);
}

/* Seeded, and of all that can differ without bound, so that no program can make one chain long. */
static u32 hash_of(const struct fl_file_table *table, const struct fl_file_key *key)
{
	const struct fl_file_info *info = &key->info;
	u32 seed = jhash_3words(info->inode, info->inode >> 32, info->generation, table->hash_seed);

	seed = jhash_2words(info->device, key->fingerprint >> 32, seed);
	if (info->flags & FL_FILE_CODE)
		seed = jhash_3words(info->mtime_sec, info->mtime_sec >> 32, info->mtime_nsec, seed);
	return jhash(key->path, info->path_size, seed);
}

/* A program that is rewritten in place keeps its inode, but must not keep its symbols. */
static bool matches(const struct fl_file_entry *entry, const struct fl_file_key *key)
{
	const struct fl_file_info *a = &entry->info, *b = &key->info;

	if (a->inode != b->inode || a->generation != b->generation || a->device != b->device ||
	    ((a->flags ^ b->flags) & FLAGS_OF_IDENTITY) || entry->fingerprint != key->fingerprint)
		return false;
	if ((a->flags & FL_FILE_CODE) &&
	    (a->mtime_sec != b->mtime_sec || a->mtime_nsec != b->mtime_nsec))
		return false;
	return key->fingerprint ||
	       (a->path_size == b->path_size && !memcmp(entry->path, key->path, a->path_size));
}

struct fl_file_entry *fl_file_table_find(struct fl_file_table *table, const struct fl_file_key *key)
{
	u32 at, number;

	/* Pairs with the cmpxchg() in fl_file_table_add(). */
	for (at = hash_of(table, key);
	     (number = smp_load_acquire(&table->index[at & table->index_mask])); at++)
		if (matches(&table->entries[number - 1], key))
			return &table->entries[number - 1];
	return NULL;
}

struct fl_file_entry *fl_file_table_add(struct fl_file_table *table, const struct fl_file_key *key)
{
	const char *path = fl_file_table_keep_name(table, key->path, key->info.path_size);
	int index = path ? claim(&table->count, 1, table->capacity) : -1;
	struct fl_file_entry *entry;
	u32 at = hash_of(table, key);

	if (index < 0)
		return NULL;
	entry = &table->entries[index];
	entry->info = key->info;
	entry->info.id = table->ids_before + index + 1;
	entry->path = path;
	entry->fingerprint = key->fingerprint;
	while (cmpxchg(&table->index[at & table->index_mask], 0, index + 1))
		at++;
	return entry;
}
