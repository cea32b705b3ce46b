/* SPDX-License-Identifier: GPL-2.0 */
/* Ids for files and cgroups, each named once. The names live outside the rings. */
#ifndef FL_FILES_H
#define FL_FILES_H

#include <linux/dcache.h>
#include <linux/fs.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "file_table.h"

struct fl_files {
	struct fl_file_table __rcu *newest;
	bool hold_code;
	atomic_t held;
	atomic_t wants_next; /* the newest table is half full, and no reader has seen that yet */
	atomic64_t refusals;

	struct mutex lock; /* for the two below, and for adding and freeing tables */
	struct fl_file_table __rcu *oldest;
	u32 fetched; /* the reader has asked for every id up to this one */
	struct work_struct naming;
};

/* With @hold_code, a new executable file is held until fl_file_take() or fl_files_deinit(). */
int fl_files_init(struct fl_files *files, u32 max_files, bool hold_code);
void fl_files_deinit(struct fl_files *files);

/*
 * The id of @file under the path that the current task sees, or 0 if the table is full. It takes
 * no lock of ours and does not sleep. For task context, under fl_slot_hold(), with interrupts on.
 */
u32 fl_data_file_id(struct file *file);
u32 fl_code_file_id(struct file *file);
/* For one that is being read: 0 too if it is open for writing and only a worker could name it. */
u32 fl_read_file_id(struct file *file);
/* For a caller that can ask again later: 0 too if only a worker could name the file. */
u32 fl_code_id_now(struct file *file);
/* The id of the current task's executable, or 0. For the same context. */
u32 fl_exe_file_id(void);

/* These four are for any context but an NMI. */

/* Each gives an id, or 0. @path is NULL if it is too long. */
u32 fl_files_find_cgroup(u64 cgroup_id);
u32 fl_files_add_cgroup(u64 cgroup_id, const char *path);
bool fl_file_is(u32 id, const struct inode *inode);

/* Changes with every rename on the machine, any of which may have moved a directory on a path. */
static __always_inline unsigned int fl_rename_count(void)
{
	/* The accessors can wait for the writer on PREEMPT_RT. */
	return READ_ONCE(rename_lock.seqcount.seqcount.sequence);
}

/* The rest may sleep. */

/* @path gets info->path_size bytes, without a NUL. -ENOENT if @id is not in use yet, or -ESTALE. */
int fl_file_get(u32 id, struct fl_file_info *info, char path[FL_PATH_MAX]);
/* The reader has that entry now. Gives its held file, with the reference; or NULL. */
struct file *fl_file_take(u32 id);
/* Have a table ready to take over from the newest, and free those that the reader is done with. */
void fl_files_renew(void);
bool fl_files_want_reader(void);
u32 fl_files_first_id(void);
void fl_files_totals(struct fl_totals *totals);

#endif
