/* SPDX-License-Identifier: GPL-2.0 */
/* The threads of a timeline. */
#ifndef FL_ANALYSIS_TIMELINE_THREADS_H
#define FL_ANALYSIS_TIMELINE_THREADS_H

#include "analysis/timeline/spill.h"
#include "model/model.h"

struct fl_timeline_thread {
	struct fl_recording *recording;
	u64 process; /* 0 for a thread that has no rows of its own, such as a waker */
	u64 birth;
	s32 pid;
	s32 tid; /* below 0 if it is not known */
	s32 ns_pid; /* or 0 */
	u32 number; /* in order of first sight, from 0 */
	const char *comm; /* at its latest row, or NULL */
	bool holds_sections; /* it is no thread, but the track of its recording's sections */

	u64 first_ns; /* FL_UNKNOWN if it has no rows */
	struct fl_lane intervals; /* its rows, but for its calls */
	struct fl_lane calls;

	/* For viewers, which need ids that are known and never reused. Usually the real ones. */
	s32 view_pid;
	s32 view_tid;
	const struct fl_timeline_thread *leader; /* which of its process's threads names it */
};

/* All zeros is empty. */
struct fl_timeline_threads {
	FL_VEC(struct fl_timeline_thread *) by_number;
	FL_VEC(struct fl_timeline_thread *) in_order; /* of their first rows; once finished */
	struct fl_map latest; /* by recording and ids */
	struct fl_arena storage;
};

/* Things arrive roughly in time order, so the latest thread to have had these ids is meant. */
struct fl_timeline_thread *fl_timeline_thread(struct fl_timeline_threads *threads,
					      const struct fl_origin *origin);
struct fl_timeline_thread *fl_timeline_sections(struct fl_timeline_threads *threads,
						struct fl_recording *recording);
/* Put them in order. Nothing can be added afterwards. */
void fl_timeline_threads_finish(struct fl_timeline_threads *threads);
/* After that, set @view_pid, @view_tid and @leader. */
void fl_assign_view_ids(struct fl_timeline_threads *threads);
void fl_timeline_threads_deinit(struct fl_timeline_threads *threads);

#endif
