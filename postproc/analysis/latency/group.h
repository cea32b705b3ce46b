/* SPDX-License-Identifier: GPL-2.0 */
/* The counts and durations of several operations or waits, added up. */
#ifndef FL_ANALYSIS_LATENCY_GROUP_H
#define FL_ANALYSIS_LATENCY_GROUP_H

#include "analysis/fields/value.h"
#include "analysis/latency/histogram.h"
#include "model/model.h"

/* What an ordinary fault adds nothing to. A group has these only once it needs them. */
struct fl_sums {
	u64 longest_open_ns;
	u64 failed;
	u64 failed_ns;
	u64 retried;
	u64 major;
	u64 length; /* of mapping calls and reads */
	struct fl_op_work work;
	u64 phase_ns[FL_PHASE_COUNT];
	struct fl_fault_total faults_inside;
	struct fl_fault_total faults_after;
	struct fl_fault_total loader; /* the execs whose loader_ns is known, and its sum */
	const char *interpreter; /* interned: the latest seen for the group's path, or NULL */

	/* Of struct fl_costs. */
	u64 cost_ns[FL_COST_COUNT];
	u64 cost_blocked_ns;
	u64 io_wait_ns; /* FL_UNKNOWN if any is */
	u64 partial;
};

/* All zeros is empty. */
struct fl_group {
	u64 count; /* @latency leaves out those whose duration is unknown */
	struct fl_histogram latency;
	u64 blocked_ns;
	u64 runnable_ns;
	u64 open;
	const char *host; /* NULL if unknown, or if its members come from several */
	u32 lacks; /* enum fl_content: what one of its members' recordings does not have */
	struct fl_sums *sums; /* see fl_group_sums() */

	/* The rest is set by struct fl_groups. */
	const char *name; /* the text that its first key gave; or NULL */
	struct fl_value *values; /* see fl_group_value() */
	u64 estimated_ns; /* of members that only a charged stack puts here */
	const u64
		*heaviest_ns; /* the time of the members that gave @values, for FL_PICK_HEAVIEST */
};

/* Never NULL. */
const struct fl_sums *fl_group_sums(const struct fl_group *group);

static inline u64 fl_group_cpu_ns(const struct fl_group *group)
{
	return group->latency.total_ns - group->blocked_ns - group->runnable_ns;
}

/* Call this for a member before adding it, or once if all come from one recording. */
static inline void fl_group_note_recording(struct fl_group *group,
					   const struct fl_recording *recording)
{
	if (unlikely(group->host != recording->host))
		group->host = group->count ? NULL : recording->host;
	group->lacks |= ~recording->content;
}

static inline void fl_group_add_time(struct fl_group *group, const struct fl_interval *time)
{
	group->count++;
	if (unlikely(time->duration_ns == FL_UNKNOWN))
		return;
	group->blocked_ns += time->blocked_ns;
	group->runnable_ns += time->runnable_ns;
	fl_histogram_add(&group->latency, time->duration_ns);
}

static inline void fl_group_add(struct fl_group *group, const struct fl_origin *origin,
				const struct fl_interval *time)
{
	fl_group_note_recording(group, origin->recording);
	fl_group_add_time(group, time);
}

/* An exit's result is the process's status, and no failure of the exit. */
static inline bool fl_op_failed(const struct fl_op_event *op)
{
	return !op->time.open && op->result && op->type != FL_OP_EXIT;
}

/* Most operations are faults that ran straight through, and add only to a count and a latency. */
static inline bool fl_fault_is_plain(const struct fl_op_event *fault)
{
	const struct fl_op_work *work = fault->work;

	return fault->time.cpu_ns == fault->time.duration_ns &&
	       fault->time.duration_ns != FL_UNKNOWN &&
	       !(fault->time.open | fault->fault.retries | (fault->fault.flags & FL_WAS_MAJOR)) &&
	       !(work &&
		 (work->reclaim_ns | work->compact_ns | work->readahead_ns | work->read_bytes));
}

/* @bucket is fl_bucket_of() its duration. */
static inline void fl_group_add_plain_fault(struct fl_group *group, u64 ns, u32 bucket)
{
	group->count++;
	fl_histogram_add_known(&group->latency, ns, bucket);
}

/* An exec must come from the settled callback. */
void fl_group_add_op(struct fl_group *group, const struct fl_operation *op);

/* The group's duration is then CPU time. */
void fl_group_add_costs(struct fl_group *group, const struct fl_costs *costs);

void fl_group_merge(struct fl_group *to, const struct fl_group *from);
/* It is empty afterwards. */
void fl_group_deinit(struct fl_group *group);

#endif
