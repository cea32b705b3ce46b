/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One bounded table of named files. It knows no VFS, so KUnit drives it. Nothing here locks,
 * allocates or sleeps once it exists.
 *
 * Entries are never changed once published, nor removed. Two CPUs that meet a file at once may
 * both add it, which costs an entry and nothing else.
 */
#ifndef FL_FILE_TABLE_H
#define FL_FILE_TABLE_H

#include <linux/atomic.h>
#include <linux/path.h>
#include <linux/types.h>
#include <faultline/dump.h>

#define FL_FILE_CACHE_BITS 12
#define FL_FILE_CACHE_NUMBER ((1ULL << 20) - 1) /* above FL_MAX_FILES */
#define FL_NAME_BYTES_PER_FILE 128

enum fl_entry_state { FL_ENTRY_EMPTY, FL_ENTRY_UNNAMED, FL_ENTRY_READY };

struct fl_file_entry {
	struct fl_file_info info;
	enum fl_entry_state state;
	const char *path;
	struct file *held;

	/* Only if it was added before it could be named. */
	u64 fingerprint;
	struct path root; /* the task's, without a reference: taking one can sleep too */
};

struct fl_file_table {
	struct rcu_head rcu;
	struct fl_file_table *next; /* takes over when this is full */
	u32 ids_before; /* given by earlier tables */
	u32 capacity;
	u32 index_mask;
	u32 hash_seed;
	u32 names_size;
	u32 *index; /* entries' numbers from 1, by hash; at most half full */
	char *names;
	/* An entry's number, below the top of the fingerprint by which it was last found. */
	u64 cache[1 << FL_FILE_CACHE_BITS];
	atomic_t count; /* with a high bit, once it is sealed */
	atomic_t names_used;
	struct fl_file_entry entries[];
};

/* Free it with kvfree(). */
struct fl_file_table *fl_file_table_create(u32 capacity);

u32 fl_file_table_count(const struct fl_file_table *table);
bool fl_file_table_is_half_full(const struct fl_file_table *table);
/* It takes no more entries, and the ids of its next table follow its last. Any number may call. */
void fl_file_table_seal(struct fl_file_table *table);
/* In any state. NULL if @id is not one of this table's. */
struct fl_file_entry *fl_file_table_entry(struct fl_file_table *table, u32 id);

/* What tells one entry from another. */
struct fl_file_key {
	struct fl_file_info info; /* without its id */
	const char *path; /* info.path_size bytes */
	u64 fingerprint; /* instead of a path, for a file that cannot be named yet; else 0 */
};

struct fl_file_entry *fl_file_table_find(struct fl_file_table *table,
					 const struct fl_file_key *key);
/* NULL if there is no room. The entry is FL_ENTRY_EMPTY until the caller publishes it. */
struct fl_file_entry *fl_file_table_add(struct fl_file_table *table, const struct fl_file_key *key);
/* A copy of @size bytes that lasts as long as the table, or NULL. */
const char *fl_file_table_keep_name(struct fl_file_table *table, const char *name, u32 size);

static __always_inline u64 *fl_file_cache_place(struct fl_file_table *table, u64 fingerprint)
{
	return &table->cache[fingerprint >> (64 - FL_FILE_CACHE_BITS)];
}

/* Fingerprints can collide, so the caller must check the entry. NULL if there is none. */
static __always_inline struct fl_file_entry *fl_file_table_cached(struct fl_file_table *table,
								  u64 fingerprint)
{
	/* Pairs with fl_file_table_cache(). */
	u64 known = smp_load_acquire(fl_file_cache_place(table, fingerprint));
	u32 number = known & FL_FILE_CACHE_NUMBER;

	return (known ^ fingerprint) <= FL_FILE_CACHE_NUMBER && number ?
		       &table->entries[number - 1] :
		       NULL;
}

static inline void fl_file_table_cache(struct fl_file_table *table, u64 fingerprint,
				       const struct fl_file_entry *entry)
{
	/* The entry is filled in before another CPU can find it. */
	smp_store_release(fl_file_cache_place(table, fingerprint),
			  (fingerprint & ~FL_FILE_CACHE_NUMBER) | (entry - table->entries + 1));
}

#endif
