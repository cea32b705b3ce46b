/* SPDX-License-Identifier: GPL-2.0 */
/* The filters that every command shares. The model applies them, so no analysis needs to. */
#ifndef FL_MODEL_FILTER_H
#define FL_MODEL_FILTER_H

#include "event/event.h"

/*
 * All zeros selects everything, and a thing must pass every part that is set.
 *
 * @kinds, @file and @min_duration_ns select faults, and with them the waits, samples and calls
 * that lie inside those faults. An exec is selected by its path and its duration. What has no
 * fault or exec to go by (a wait from --all-waits, a call in an input without faults) is held
 * to @min_duration_ns itself.
 */
struct fl_filter {
	const s32 *pids; /* any of these processes, or threads */
	size_t pid_count;
	const char *comm; /* a name, or a glob */
	u32 kinds; /* BIT(enum fl_kind) */
	const char *file; /* a path or a last component, or a glob for either */
	u64 from_ns; /* things count by their start; calls are cut to the range */
	u64 until_ns; /* exclusive; 0 for no limit */
	u64 min_duration_ns;
	const char *cgroup; /* a path or a glob; it also takes the cgroups below */
	const char *during; /* a section's name, or a glob */
	/* These select faults, as @kinds does. */
	u32 whys; /* BIT(enum fl_why) */
	u32 modes; /* BIT(enum fl_mode) */
	const char *caller; /* a name or a glob, for any operation's charged caller */
};

static inline bool fl_filter_selects_faults(const struct fl_filter *filter)
{
	return filter->kinds || filter->file || filter->min_duration_ns;
}

static inline bool fl_filter_selects_time(const struct fl_filter *filter)
{
	return filter->from_ns || filter->until_ns;
}

static inline bool fl_filter_is_empty(const struct fl_filter *filter)
{
	return !filter->pid_count && !filter->comm && !fl_filter_selects_faults(filter) &&
	       !fl_filter_selects_time(filter);
}

/* Each tests one part of the filter. What is unknown fails a part that is set. */
bool fl_filter_task(const struct fl_filter *filter, const struct fl_task *task);
bool fl_filter_path(const struct fl_filter *filter, const char *path);

static inline bool fl_filter_kind(const struct fl_filter *filter, enum fl_kind kind)
{
	return !filter->kinds || filter->kinds & BIT(kind);
}

static inline bool fl_filter_time(const struct fl_filter *filter, u64 ns)
{
	if (ns == FL_UNKNOWN)
		return !fl_filter_selects_time(filter);
	return ns >= filter->from_ns && (!filter->until_ns || ns < filter->until_ns);
}

static inline bool fl_filter_duration(const struct fl_filter *filter, u64 ns)
{
	return ns == FL_UNKNOWN ? !filter->min_duration_ns : ns >= filter->min_duration_ns;
}

/* These two test every part but the task. */
static inline bool fl_filter_fault(const struct fl_filter *filter, const struct fl_op_event *fault)
{
	return fl_filter_kind(filter, fault->fault.kind) &&
	       fl_filter_duration(filter, fault->time.duration_ns) &&
	       fl_filter_time(filter, fault->time.start_ns) &&
	       (!filter->file ||
		(fault->fault.file && fl_filter_path(filter, fault->fault.file->path)));
}

bool fl_filter_exec(const struct fl_filter *filter, const struct fl_op_event *exec);

#endif
