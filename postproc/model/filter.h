/* SPDX-License-Identifier: GPL-2.0 */
/* The filters that every command shares. The model applies them, so no analysis needs to. */
#ifndef FL_MODEL_FILTER_H
#define FL_MODEL_FILTER_H

#include "model/model.h"

/*
 * All zeros selects everything, and a thing must pass every part that is set.
 *
 * @kinds, @whys, @modes, @file, @caller and @min_duration_ns select faults, and with them the
 * waits, samples and calls that lie inside those faults. The last three select other operations
 * too. What has no operation to go by (a wait from --all-waits, a call in an input without faults)
 * is held to
 * @min_duration_ns itself.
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
	u32 whys; /* BIT(enum fl_why) */
	u32 modes; /* BIT(enum fl_mode) */
	const char *caller; /* a name or a glob, for the charged caller */
};

/* Whether it has a part that only a fault can pass. */
static inline bool fl_filter_names_faults(const struct fl_filter *filter)
{
	return filter->kinds || filter->whys || filter->modes;
}

/* Whether it is about one sort of fault, so that the waits of other operations are not wanted. */
static inline bool fl_filter_describes_faults(const struct fl_filter *filter)
{
	return fl_filter_names_faults(filter) || filter->file;
}

static inline bool fl_filter_selects_faults(const struct fl_filter *filter)
{
	return fl_filter_describes_faults(filter) || filter->caller || filter->min_duration_ns;
}

static inline bool fl_filter_selects_time(const struct fl_filter *filter)
{
	return filter->from_ns || filter->until_ns;
}

static inline bool fl_filter_is_empty(const struct fl_filter *filter)
{
	return !filter->pid_count && !filter->comm && !filter->cgroup && !filter->during &&
	       !fl_filter_selects_faults(filter) && !fl_filter_selects_time(filter);
}

/* Each tests some parts of the filter. What is unknown fails a part that is set. */
bool fl_filter_task(const struct fl_filter *filter, const struct fl_task *task);
bool fl_filter_cgroup(const struct fl_filter *filter, const char *cgroup);
bool fl_filter_path(const struct fl_filter *filter, const char *path);
bool fl_filter_section(const struct fl_filter *filter, const char *section);
bool fl_filter_caller(const struct fl_filter *filter, const struct fl_location *caller);

static inline bool fl_filter_kind(const struct fl_filter *filter, enum fl_kind kind)
{
	return !filter->kinds || filter->kinds & BIT(kind);
}

static inline bool fl_filter_why(const struct fl_filter *filter, enum fl_why why)
{
	return !filter->whys || filter->whys & BIT(why);
}

static inline bool fl_filter_sort_of_fault(const struct fl_filter *filter,
					   const struct fl_operation *fault)
{
	return fl_filter_kind(filter, fault->event->fault.kind) &&
	       fl_filter_why(filter, fault->why) &&
	       (!filter->modes || filter->modes & BIT(fault->event->fault.mode));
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
bool fl_filter_operation(const struct fl_filter *filter, const struct fl_operation *op);
bool fl_filter_fill(const struct fl_filter *filter, const struct fl_fill *fill);
/* Every part, for a wait that has no operation to speak for it. */
bool fl_filter_lone_wait(const struct fl_filter *filter, const struct fl_wait *wait);

#endif
