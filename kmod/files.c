// SPDX-License-Identifier: GPL-2.0
/*
 * Naming a file means d_path(), which is too slow for every sighting, so there are two levels.
 * A small cache knows a file by the dentry and mount through which it was opened. Behind it, the
 * table knows it by inode and path, so that a thousand containers which see one file under one
 * name share one entry.
 *
 * Under FL_RECORD_RENEW_FILES the tables form a list, from the oldest that the reader still needs
 * to the newest, which alone takes entries. Hooks use them under RCU.
 */
#include <linux/file.h>
#include <linux/fs_struct.h>
#include <linux/hash.h>
#include <linux/magic.h>
#include <linux/mount.h>

#include "files.h"
#include "late_put.h"
#include "paths.h"
#include "recording.h"
#include "wakeup.h"

#define for_each_table(table, first) \
	for (table = (first); table; table = table == newest() ? NULL : table->next)

static struct fl_file_table *newest(void)
{
	return rcu_dereference_check(fl_recording.files.newest,
				     rcu_read_lock_sched_held() ||
					     lockdep_is_held(&fl_recording.files.lock));
}

static struct fl_file_table *oldest(void)
{
	return rcu_dereference_check(fl_recording.files.oldest,
				     lockdep_is_held(&fl_recording.files.lock));
}

static struct fl_file_entry *entry_of(u32 id)
{
	struct fl_file_entry *entry = NULL;
	struct fl_file_table *table;

	for_each_table(table, oldest())
		entry = entry ?: fl_file_table_entry(table, id);
	return entry;
}

/* A new entry, in the table that is then *@table. NULL if there is no room. */
static struct fl_file_entry *add(struct fl_file_table **table, const struct fl_file_key *key)
{
	struct fl_files *files = &fl_recording.files;
	struct fl_file_entry *entry = fl_file_table_add(*table, key);
	/* Pairs with fl_files_renew(). */
	struct fl_file_table *next = smp_load_acquire(&(*table)->next);

	if (!entry && next) {
		fl_file_table_seal(*table);
		cmpxchg((struct fl_file_table __force **)&files->newest, *table, next);
		*table = next;
		entry = fl_file_table_add(next, key);
	} else if (!next && fl_wants(FL_RECORD_RENEW_FILES) && fl_file_table_is_half_full(*table) &&
		   !atomic_xchg(&files->wants_next, true)) {
		fl_wake_reader();
	}
	if (!entry)
		atomic64_inc(&files->refusals);
	return entry;
}

/* Holding a file that is open for writing would make a later exec of it fail with ETXTBSY. */
static bool should_hold(const struct fl_file_entry *entry, const struct file *file)
{
	return fl_recording.files.hold_code && (entry->info.flags & FL_FILE_CODE) &&
	       S_ISREG(file_inode(file)->i_mode) && !(file->f_mode & FMODE_WRITE);
}

static void publish(struct fl_file_entry *entry, struct file *file)
{
	bool hold = should_hold(entry, file);

	entry->held = hold ? get_file(file) : NULL;
	if (hold)
		atomic_inc(&fl_recording.files.held);
	/* Pairs with the acquire in fl_file_get(). */
	smp_store_release(&entry->state, FL_ENTRY_READY);
	if (hold)
		fl_wake_reader();
}

/* Each shared anonymous mapping is a new file on a mount of the kernel's own, under one name. */
static bool is_anonymous(const struct file *file)
{
	unsigned long magic = file_inode(file)->i_sb->s_magic;

	return (file->f_path.mnt->mnt_flags & MNT_INTERNAL) &&
	       (magic == TMPFS_MAGIC || magic == HUGETLBFS_MAGIC);
}

static struct fl_file_info info_of(struct file *file, bool as_code)
{
	const struct inode *inode = file_inode(file);
	u8 flags = d_unlinked(file_user_path(file)->dentry) || !inode->i_nlink ? FL_FILE_UNLINKED :
										 0;

	if (!as_code && is_anonymous(file))
		return (struct fl_file_info){ .flags = flags | FL_FILE_ANONYMOUS,
					      .device = inode->i_sb->s_dev };
	return (struct fl_file_info){
		.flags = flags | (as_code ? FL_FILE_CODE : 0),
		.device = inode->i_sb->s_dev,
		.generation = inode->i_generation,
		.inode = inode->i_ino,
		.size = i_size_read(inode),
		.mtime_sec = fl_inode_mtime(inode).tv_sec,
		.mtime_nsec = fl_inode_mtime(inode).tv_nsec,
	};
}

static void set_path(struct fl_file_key *key, const char *path)
{
	key->path = path ?: "";
	key->info.path_size = strlen(key->path);
	key->info.flags |= path ? 0 : FL_FILE_PATH_TOO_LONG;
}

static noinline struct fl_file_entry *name_now(struct fl_file_table **table, struct file *file,
					       bool as_code)
{
	struct fl_file_key key = { .info = info_of(file, as_code) };
	struct fl_file_entry *entry = NULL;
	struct fl_found_path path;

	fl_path_find(&path, file_user_path(file));
	set_path(&key, path.text);
	if (path.text || path.too_long) {
		entry = fl_file_table_find(*table, &key);
		if (!entry && (entry = add(table, &key)))
			publish(entry, file);
	} else {
		atomic64_inc(&fl_recording.files.refusals);
	}
	fl_path_release(&path);
	return entry;
}

/* An entry without a path is still published, since readers take the ids in order. */
static void name_entry(struct fl_file_table *table, struct fl_file_entry *entry)
{
	struct file *file = entry->held;
	struct fl_found_path path;
	const char *kept = NULL;

	fl_path_find_under(&path, file_user_path(file), &entry->root);
	if (path.text)
		kept = fl_file_table_keep_name(table, path.text, strlen(path.text));
	if (kept) {
		entry->path = kept;
		entry->info.path_size = strlen(path.text);
	} else if (path.too_long) {
		entry->info.flags |= FL_FILE_PATH_TOO_LONG;
	} else {
		atomic64_inc(&fl_recording.files.refusals);
	}
	publish(entry, file);
	fl_path_release(&path);
	fput(file);
}

static void name_deferred(struct work_struct *work)
{
	struct fl_file_table *table;
	u32 i;

	mutex_lock(&fl_recording.files.lock);
	for_each_table(table, oldest())
		for (i = 0; i < fl_file_table_count(table); i++)
			/* Pairs with the release in name_later(). */
			if (smp_load_acquire(&table->entries[i].state) == FL_ENTRY_UNNAMED)
				name_entry(table, &table->entries[i]);
	mutex_unlock(&fl_recording.files.lock);
}

/* Covers what decides the path, renames apart: the name, the way to it, and the task's root. */
static __always_inline u64 fingerprint(struct file *file, bool as_code)
{
	const struct path *path = file_user_path(file);
	u64 hash = (unsigned long)path->dentry + as_code + 2 * d_unhashed(path->dentry);

	hash = hash * GOLDEN_RATIO_64 + (unsigned long)path->mnt;
	hash = hash * GOLDEN_RATIO_64 + (unsigned long)READ_ONCE(current->fs->root.dentry);
	hash = hash * GOLDEN_RATIO_64 + READ_ONCE(path->dentry->d_name.hash_len);
	return hash * GOLDEN_RATIO_64;
}

/* Unlike the count of renames, this changes only when one of the file's own directories moves. */
static u64 mix_in_ancestors(u64 hash, const struct dentry *dentry)
{
	int depth;

	for (depth = 0; depth < FL_PATH_MAX / 2 && !IS_ROOT(dentry); depth++) {
		dentry = READ_ONCE(dentry->d_parent);
		hash = (hash + READ_ONCE(dentry->d_name.hash_len)) * GOLDEN_RATIO_64;
	}
	return hash;
}

/* On PREEMPT_RT d_path() may sleep, which a kprobe handler must not. A worker does it instead. */
static noinline struct fl_file_entry *name_later(struct fl_file_table **table, struct file *file,
						 bool as_code)
{
	struct fl_file_key key = {
		.info = info_of(file, as_code),
		.path = "",
		.fingerprint = mix_in_ancestors(fingerprint(file, as_code),
						file_user_path(file)->dentry) |
			       1,
	};
	struct fl_file_entry *entry = fl_file_table_find(*table, &key);

	if (entry)
		return entry;
	entry = add(table, &key);
	if (!entry)
		return NULL;
	entry->root = data_race(current->fs->root);
	entry->held = get_file(file);
	/* Pairs with the acquire in name_deferred(). */
	smp_store_release(&entry->state, FL_ENTRY_UNNAMED);
	schedule_work(&fl_recording.files.naming);
	return entry;
}

static noinline u32 name_and_cache(struct file *file, bool as_code, bool may_defer, u64 hash)
{
	struct fl_file_table *table = newest();
	struct fl_file_entry *entry = NULL;

	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || preemptible())
		entry = name_now(&table, file, as_code);
	else if (may_defer)
		entry = name_later(&table, file, as_code);
	if (!entry)
		return 0;
	fl_file_table_cache(table, hash, entry);
	return entry->info.id;
}

static __always_inline bool is_of_inode(const struct fl_file_info *info, const struct inode *inode)
{
	return info->inode == inode->i_ino && info->generation == inode->i_generation &&
	       info->device == inode->i_sb->s_dev;
}

static __always_inline bool is_still(const struct fl_file_info *info, const struct inode *inode,
				     bool as_code)
{
	if (!is_of_inode(info, inode) || !(info->flags & FL_FILE_CODE) == as_code)
		return false;
	return !as_code || (info->mtime_sec == fl_inode_mtime(inode).tv_sec &&
			    info->mtime_nsec == fl_inode_mtime(inode).tv_nsec);
}

/* As rcu_read_lock(), which is a call on most kernels. PREEMPT_RT must stay free to sleep. */
static __always_inline void hold_tables(void)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		rcu_read_lock();
	else
		rcu_read_lock_sched();
}

static __always_inline void release_tables(void)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		rcu_read_unlock();
	else
		rcu_read_unlock_sched();
}

static __always_inline u32 file_id(struct file *file, bool as_code, bool may_defer)
{
	const struct fl_file_entry *entry;
	u64 hash;
	u32 id;

	/* An exiting task has no root for a path to start from. */
	if (unlikely(!current->fs))
		return 0;
	hash = (fingerprint(file, as_code) + fl_rename_count()) * GOLDEN_RATIO_64;
	hold_tables();
	entry = fl_file_table_cached(newest(), hash);
	if (likely(entry && is_still(&entry->info, file_inode(file), as_code)))
		id = entry->info.id;
	else
		id = name_and_cache(file, as_code, may_defer, hash);
	release_tables();
	return id;
}

u32 fl_data_file_id(struct file *file)
{
	return file_id(file, false, true);
}

/* A program may close and run it sooner than a worker lets go of it: see should_hold(). */
u32 fl_read_file_id(struct file *file)
{
	return file_id(file, false, !(file->f_mode & FMODE_WRITE));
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

u32 fl_files_find_cgroup(u64 cgroup_id)
{
	const struct fl_file_entry *entry;
	u32 id = 0;

	rcu_read_lock();
	entry = fl_file_table_cached(newest(), cgroup_id * GOLDEN_RATIO_64);
	if (entry && (entry->info.flags & FL_FILE_CGROUP) && entry->info.inode == cgroup_id)
		id = entry->info.id;
	rcu_read_unlock();
	return id;
}

u32 fl_files_add_cgroup(u64 cgroup_id, const char *path)
{
	struct fl_file_key key = { .info = { .flags = FL_FILE_CGROUP, .inode = cgroup_id } };
	struct fl_file_table *table;
	struct fl_file_entry *entry;
	u32 id = 0;

	set_path(&key, path);
	rcu_read_lock();
	table = newest();
	entry = fl_file_table_find(table, &key);
	if (!entry && (entry = add(&table, &key)))
		publish(entry, NULL);
	if (entry) {
		fl_file_table_cache(table, cgroup_id * GOLDEN_RATIO_64, entry);
		id = entry->info.id;
	}
	rcu_read_unlock();
	return id;
}

bool fl_file_is(u32 id, const struct inode *inode)
{
	const struct fl_file_entry *entry;
	bool same;

	rcu_read_lock();
	entry = entry_of(id);
	same = entry && is_of_inode(&entry->info, inode);
	rcu_read_unlock();
	return same;
}

static int copy_entry(u32 id, struct fl_file_info *info, char *path)
{
	const struct fl_file_entry *entry;
	int err = -ENOENT;

	rcu_read_lock();
	entry = entry_of(id);
	/* Pairs with the release in publish(). */
	switch (entry ? smp_load_acquire(&entry->state) : FL_ENTRY_EMPTY) {
	case FL_ENTRY_EMPTY:
		err = id && id <= oldest()->ids_before ? -ESTALE : -ENOENT;
		break;
	case FL_ENTRY_UNNAMED:
		err = -EAGAIN;
		break;
	case FL_ENTRY_READY:
		*info = entry->info;
		memcpy(path, entry->path, info->path_size);
		err = 0;
	}
	rcu_read_unlock();
	return err;
}

int fl_file_get(u32 id, struct fl_file_info *info, char path[FL_PATH_MAX])
{
	int err = copy_entry(id, info, path);

	if (err == -EAGAIN) {
		flush_work(&fl_recording.files.naming);
		err = copy_entry(id, info, path);
	}
	return err == -EAGAIN ? -ENOENT : err;
}

static struct file *take_held(struct fl_file_entry *entry)
{
	struct file *file = entry->held;

	entry->held = NULL;
	if (file)
		atomic_dec(&fl_recording.files.held);
	return file;
}

struct file *fl_file_take(u32 id)
{
	struct fl_files *files = &fl_recording.files;
	struct fl_file_entry *entry;
	struct file *file;

	mutex_lock(&files->lock);
	entry = entry_of(id);
	file = entry ? take_held(entry) : NULL;
	if (id == files->fetched + 1)
		files->fetched = id;
	mutex_unlock(&files->lock);
	return file;
}

void fl_files_renew(void)
{
	struct fl_files *files = &fl_recording.files;
	struct fl_file_table *table;

	if (!fl_wants(FL_RECORD_RENEW_FILES))
		return;
	mutex_lock(&files->lock);
	table = oldest();
	if (table != newest() && files->fetched >= table->next->ids_before) {
		rcu_assign_pointer(files->oldest, table->next);
		kvfree_rcu(table, rcu);
	}
	/* A reader that falls behind must not make the list grow. */
	table = newest();
	if (table == oldest() && !table->next && fl_file_table_is_half_full(table))
		/* Pairs with add(). */
		smp_store_release(&table->next, fl_file_table_create(table->capacity));
	atomic_set(&files->wants_next, false);
	mutex_unlock(&files->lock);
}

bool fl_files_want_reader(void)
{
	return atomic_read(&fl_recording.files.held) || atomic_read(&fl_recording.files.wants_next);
}

u32 fl_files_first_id(void)
{
	u32 id;

	rcu_read_lock();
	id = oldest()->ids_before + 1;
	rcu_read_unlock();
	return id;
}

void fl_files_totals(struct fl_totals *totals)
{
	const struct fl_file_table *table;

	rcu_read_lock();
	table = newest();
	totals->files = table->ids_before + fl_file_table_count(table);
	rcu_read_unlock();
	totals->unnamed_files = atomic64_read(&fl_recording.files.refusals);
}

int fl_files_init(struct fl_files *files, u32 max_files, bool hold_code)
{
	struct fl_file_table *table = fl_file_table_create(max_files);

	if (!table)
		return -ENOMEM;
	*files = (struct fl_files){ .hold_code = hold_code };
	RCU_INIT_POINTER(files->newest, table);
	RCU_INIT_POINTER(files->oldest, table);
	mutex_init(&files->lock);
	INIT_WORK(&files->naming, name_deferred);
	return 0;
}

void fl_files_deinit(struct fl_files *files)
{
	struct fl_file_table *table, *next;
	u32 i;

	flush_work(&files->naming);
	for (table = rcu_dereference_protected(files->oldest, true); table; table = next) {
		for (i = 0; i < fl_file_table_count(table); i++)
			if (table->entries[i].held)
				fl_file_put_without_waiting(table->entries[i].held);
		next = table->next;
		kvfree(table);
	}
	mutex_destroy(&files->lock);
}
