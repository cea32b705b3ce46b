/* SPDX-License-Identifier: GPL-2.0 */
/* The bounded table that names each mapped file once. It lives outside the rings. */
#ifndef FL_FILES_H
#define FL_FILES_H

#include <linux/fs.h>
#include <faultline/dump.h>

/* With @hold_code, a new executable file is held until fl_file_take() or fl_files_destroy(). */
int fl_files_create(u32 max_files, bool hold_code);
void fl_files_destroy(void);

/*
 * The id of @file under the path that the current task sees, or 0 if the table is full. It takes
 * no lock of ours and does not sleep. For task context, under fl_slot_hold(), with interrupts on.
 */
u32 fl_data_file_id(struct file *file);
u32 fl_code_file_id(struct file *file);
/* For a caller that can ask again later: 0 too if only a worker could name the file. */
u32 fl_code_id_now(struct file *file);
/* The id of the current task's executable, or 0. For the same context. */
u32 fl_exe_file_id(void);

/* The rest may sleep. */

/* NULL if @id is not in use yet. *@path is info->path_size bytes, without a NUL. */
const struct fl_file_info *fl_file_get(u32 id, const char **path);
/* The held file of an id that fl_file_get() has given, with its reference; or NULL. */
struct file *fl_file_take(u32 id);
bool fl_files_any_held(void);
void fl_files_totals(struct fl_totals *totals);

#endif
