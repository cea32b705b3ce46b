/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names that operations and waits go by when their own is missing. None is NULL. Each is
 * constant or interned, so labels from one function compare by address.
 */
#ifndef FL_ANALYSIS_LATENCY_LABELS_H
#define FL_ANALYSIS_LATENCY_LABELS_H

#include "base/text.h"
#include "model/model.h"

#define FL_UNKNOWN_LABEL fl_region_label(FL_REGION_UNKNOWN)
#define FL_NO_SECTION_LABEL "[before any mark]"

/* "[heap]", "[stack]", "[anon]", "[special]", "[file]" if it has no name, or "[unknown]". */
const char *fl_region_label(enum fl_region region);

/* The file behind the fault's address, or else its region's label. */
static inline const char *fl_place_label(const struct fl_op_event *fault)
{
	const struct fl_file *file = fault->fault.file;

	return file && file->path ? file->path : fl_region_label(fault->fault.region);
}

/* The executable's path, or else the task's name. */
static inline const char *fl_program_label(const struct fl_task *task)
{
	if (task->exe && task->exe->path)
		return task->exe->path;
	return task->comm ?: FL_UNKNOWN_LABEL;
}

/* Where most of its time went: "on CPU", "reclaim", "runnable", its longest wait's reason... */
const char *fl_main_cost_label(const struct fl_operation *op);

/* madvise()'s advice: "dontneed" for MADV_DONTNEED, and so on; or "other". */
const char *fl_advice_name(u32 advice);

/* The waker's name, "[interrupt]" or "[unknown]". */
const char *fl_waker_label(const struct fl_wait_event *wait);

/* "fault" or "exec", whichever is innermost; NULL for neither. */
static inline const char *fl_inside_name(u8 inside)
{
	return inside & FL_IN_FAULT ? "fault" : inside & FL_IN_EXEC ? "exec" : NULL;
}

/* "ok", "ENOENT" and the like, or "open". */
struct fl_short_text fl_format_result(s32 result, bool open);

/* Append "/usr/bin/cc -c a.c", or for a script "./build.sh -v (/bin/sh)". */
void fl_add_command_label(struct fl_buf *out, const struct fl_exec_detail *exec);

/* Append @word, in quotes if a shell would need them. */
void fl_add_shell_word(struct fl_buf *out, const char *word);

#endif
