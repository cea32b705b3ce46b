// SPDX-License-Identifier: GPL-2.0
/*
 * Naming a file means d_path(), which is too slow for every sighting, so there are two levels.
 * A small cache knows a file by the dentry and mount through which it was opened. Behind it, the
 * table knows it by inode and path, so that a thousand containers which see one file under one
 * name share one entry.
 *
 * Entries are never changed once published, nor removed. Two CPUs that meet a file at once may
 * both add it, which costs an entry and nothing else.
 */
#include <linux/dcache.h>
#include <linux/file.h>
#include <linux/fs_struct.h>
#include <linux/hash.h>
#include <linux/jhash.h>
#include <linux/log2.h>
#include <linux/workqueue.h>

#include "files.h"
#include "memory.h"
#include "paths.h"
#include "wakeup.h"

#define CACHE_BITS 12
#define CACHE_ID_MASK ((1ULL << 20) - 1) /* above FL_MAX_FILES; the rest is a fingerprint */
#define NAME_BYTES_PER_FILE 128

enum entry_state { ENTRY_EMPTY, ENTRY_UNNAMED, ENTRY_READY };

struct entry {
	struct fl_file_info info;
	enum entry_state state;
	const char *path;
	struct file *held;

	/* Only if it was added before it could be named. */
	u64 fingerprint;
	struct path root; /* the task's, without a reference: taking one can sleep too */
};

static struct {
	u64 *cache;
	struct entry *entries; /* by id */
	u32 *index; /* ids, by hash of inode and path; at most half full */
	char *names;
	u32 max_files;
	u32 index_mask;
	u32 names_size;
	bool hold_code;
} table __read_mostly;

static atomic_t last_id;
static atomic_t names_used;
static atomic_t held_count;
static atomic64_t refusals;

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

static char *claim_name(u32 size)
{
	int offset = claim(&names_used, size, table.names_size);

	return offset < 0 ? NULL : table.names + offset;
}

/* A program that is rewritten in place keeps its inode, but must not keep its symbols. */
static __always_inline bool is_same_inode(const struct entry *entry, const struct inode *inode,
					  bool as_code)
{
	const struct fl_file_info *info = &entry->info;

	if (info->inode != inode->i_ino || info->generation != inode->i_generation ||
	    info->device != inode->i_sb->s_dev || !(info->flags & FL_FILE_CODE) == as_code)
		return false;
	return !as_code || (info->mtime_sec == fl_inode_mtime(inode).tv_sec &&
			    info->mtime_nsec == fl_inode_mtime(inode).tv_nsec);
}

static struct entry *new_entry(const struct inode *inode, bool as_code)
{
	int previous = claim(&last_id, 1, table.max_files);
	struct entry *entry;

	if (previous < 0)
		return NULL;
	entry = &table.entries[previous + 1];
	entry->info = (struct fl_file_info){
		.id = previous + 1,
		.flags = as_code ? FL_FILE_CODE : 0,
		.device = inode->i_sb->s_dev,
		.generation = inode->i_generation,
		.inode = inode->i_ino,
		.size = i_size_read(inode),
		.mtime_sec = fl_inode_mtime(inode).tv_sec,
		.mtime_nsec = fl_inode_mtime(inode).tv_nsec,
	};
	return entry;
}

/* Holding a file that is open for writing would make a later exec of it fail with ETXTBSY. */
static bool should_hold(const struct entry *entry, const struct file *file)
{
	return table.hold_code && (entry->info.flags & FL_FILE_CODE) &&
	       S_ISREG(file_inode(file)->i_mode) && !(file->f_mode & FMODE_WRITE);
}

/* An entry without a path is still published, since readers take the ids in order. */
static void publish(struct entry *entry, struct file *file, const char *path)
{
	const struct dentry *dentry = file_user_path(file)->dentry;
	size_t size = path ? strlen(path) : 0;
	bool hold = should_hold(entry, file);

	if (size) {
		char *copy = claim_name(size);

		path = copy ? memcpy(copy, path, size) : NULL;
	}
	if (!path)
		atomic64_inc(&refusals);
	entry->path = path;
	entry->info.path_size = path ? size : 0;
	if (d_unlinked(dentry) || !file_inode(file)->i_nlink)
		entry->info.flags |= FL_FILE_UNLINKED;
	entry->held = hold ? get_file(file) : NULL;
	if (hold)
		atomic_inc(&held_count);
	/* Pairs with the acquire in fl_file_get(). */
	smp_store_release(&entry->state, ENTRY_READY);
	if (hold)
		fl_wake_reader();
}

/* Gives the entry that the index has at *@at and moves on, or NULL at a free place. */
static struct entry *next_indexed(u32 *at)
{
	/* Pairs with add_to_index(). */
	u32 id = smp_load_acquire(&table.index[*at & table.index_mask]);

	*at += !!id;
	return id ? &table.entries[id] : NULL;
}

static u32 add_to_index(const struct entry *entry, u32 at)
{
	while (cmpxchg(&table.index[at & table.index_mask], 0, entry->info.id))
		at++;
	return entry->info.id;
}

static u32 find_or_add(struct file *file, bool as_code, const char *path)
{
	const struct inode *inode = file_inode(file);
	size_t size = strlen(path);
	u32 at = jhash(path, size, inode->i_ino);
	struct entry *entry;

	while ((entry = next_indexed(&at)))
		if (!entry->fingerprint && is_same_inode(entry, inode, as_code) &&
		    entry->info.path_size == size && !memcmp(entry->path, path, size))
			return entry->info.id;
	entry = new_entry(inode, as_code);
	if (!entry)
		return 0;
	publish(entry, file, path);
	return add_to_index(entry, at);
}

static noinline u32 name_now(struct file *file, bool as_code)
{
	struct fl_found_path path;
	u32 id;

	fl_path_find(&path, file_user_path(file));
	id = path.text ? find_or_add(file, as_code, path.text) : 0;
	fl_path_release(&path);
	return id;
}

static void name_deferred(struct work_struct *work)
{
	struct fl_found_path path;
	u32 id;

	for (id = 1; id <= atomic_read(&last_id); id++) {
		struct entry *entry = &table.entries[id];
		struct file *file;

		/* Pairs with the release in add_deferred(). */
		if (smp_load_acquire(&entry->state) != ENTRY_UNNAMED)
			continue;
		file = entry->held;
		fl_path_find_under(&path, file_user_path(file), &entry->root);
		publish(entry, file, path.text);
		fl_path_release(&path);
		fput(file);
	}
}
static DECLARE_WORK(naming_work, name_deferred);

/* On PREEMPT_RT d_path() may sleep, which a kprobe handler must not. A worker does it instead. */
static noinline u32 add_deferred(struct file *file, bool as_code, u64 fingerprint)
{
	u32 at = fingerprint >> 32;
	struct entry *entry;

	while ((entry = next_indexed(&at)))
		if (entry->fingerprint == fingerprint &&
		    is_same_inode(entry, file_inode(file), as_code))
			return entry->info.id;
	entry = new_entry(file_inode(file), as_code);
	if (!entry)
		return 0;
	entry->fingerprint = fingerprint;
	entry->root = data_race(current->fs->root);
	entry->held = get_file(file);
	/* Pairs with the acquire in name_deferred(). */
	smp_store_release(&entry->state, ENTRY_UNNAMED);
	schedule_work(&naming_work);
	return add_to_index(entry, at);
}

/* Covers what decides the path: the name, the way to it, and the task's root. */
static __always_inline u64 fingerprint(struct file *file, bool as_code)
{
	const struct path *path = file_user_path(file);
	u64 hash = (unsigned long)path->dentry + as_code;

	hash = hash * GOLDEN_RATIO_64 + (unsigned long)path->mnt;
	hash = hash * GOLDEN_RATIO_64 + (unsigned long)READ_ONCE(current->fs->root.dentry);
	hash = hash * GOLDEN_RATIO_64 + READ_ONCE(path->dentry->d_name.hash_len);
	return hash * GOLDEN_RATIO_64 | 1;
}

static u64 *cache_entry(u64 fingerprint)
{
	return &table.cache[fingerprint >> (64 - CACHE_BITS)];
}

static noinline u32 name_and_cache(struct file *file, bool as_code, bool may_defer, u64 hash)
{
	u32 id;

	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || preemptible())
		id = name_now(file, as_code);
	else if (may_defer)
		id = add_deferred(file, as_code, hash);
	else
		return 0;
	if (id)
		/* The entry is filled in before another CPU can find it. */
		smp_store_release(cache_entry(hash), (hash & ~CACHE_ID_MASK) | id);
	else
		atomic64_inc(&refusals);
	return id;
}

static __always_inline u32 file_id(struct file *file, bool as_code, bool may_defer)
{
	u64 hash, known;
	u32 id;

	/* An exiting task has no root for a path to start from. */
	if (unlikely(!current->fs))
		return 0;
	hash = fingerprint(file, as_code);
	/* Pairs with the release in name_and_cache(). */
	known = smp_load_acquire(cache_entry(hash));
	id = known & CACHE_ID_MASK;
	if (likely((known ^ hash) <= CACHE_ID_MASK) && id &&
	    is_same_inode(&table.entries[id], file_inode(file), as_code))
		return id;
	return name_and_cache(file, as_code, may_defer, hash);
}

u32 fl_data_file_id(struct file *file)
{
	return file_id(file, false, true);
}

u32 fl_code_file_id(struct file *file)
{
	return file_id(file, true, true);
}

u32 fl_code_id_now(struct file *file)
{
	return file_id(file, true, false);
}

u32 fl_exe_file_id(void)
{
	struct file *exe;
	u32 id;

	rcu_read_lock();
	exe = current->mm ? fl_get_exe_file(current->mm) : NULL;
	rcu_read_unlock();
	if (!exe)
		return 0;
	id = fl_code_file_id(exe);
	fput(exe);
	return id;
}

const struct fl_file_info *fl_file_get(u32 id, const char **path)
{
	struct entry *entry;

	if (!id || id > atomic_read(&last_id))
		return NULL;
	entry = &table.entries[id];
	if (READ_ONCE(entry->state) == ENTRY_UNNAMED)
		flush_work(&naming_work);
	/* Pairs with the release in publish(). */
	if (smp_load_acquire(&entry->state) != ENTRY_READY)
		return NULL;
	*path = entry->path ?: "";
	return &entry->info;
}

struct file *fl_file_take(u32 id)
{
	struct file *file = xchg(&table.entries[id].held, NULL);

	if (file)
		atomic_dec(&held_count);
	return file;
}

bool fl_files_any_held(void)
{
	return atomic_read(&held_count);
}

void fl_files_totals(struct fl_totals *totals)
{
	totals->files = atomic_read(&last_id);
	totals->unnamed_files = atomic64_read(&refusals);
}

int fl_files_create(u32 max_files, bool hold_code)
{
	atomic_set(&last_id, 0);
	atomic_set(&names_used, 0);
	atomic64_set(&refusals, 0);
	table.max_files = max_files;
	table.hold_code = hold_code;
	table.index_mask = roundup_pow_of_two(max_files) * 2 - 1;
	table.names_size = max_files * NAME_BYTES_PER_FILE + 4 * FL_PATH_MAX;

	table.cache = fl_alloc_table(1 << CACHE_BITS, sizeof(*table.cache), NUMA_NO_NODE);
	table.entries = fl_alloc_table(max_files + 1, sizeof(*table.entries), NUMA_NO_NODE);
	table.index = fl_alloc_table(table.index_mask + 1, sizeof(*table.index), NUMA_NO_NODE);
	table.names = fl_alloc_table(table.names_size, 1, NUMA_NO_NODE);
	if (table.cache && table.entries && table.index && table.names)
		return 0;
	fl_files_destroy();
	return -ENOMEM;
}

void fl_files_destroy(void)
{
	u32 id;

	flush_work(&naming_work);
	for (id = 1; id <= atomic_read(&last_id); id++) {
		struct file *file = fl_file_take(id);

		if (file)
			fput(file);
	}
	vfree(table.names);
	vfree(table.index);
	vfree(table.entries);
	vfree(table.cache);
}
