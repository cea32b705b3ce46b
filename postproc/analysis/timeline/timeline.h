/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each thread's calls, execs, phases, faults and waits, as one strictly nested sequence. A row is
 * only known at its end, and its caller perhaps later still, so all are held in memory.
 */
#ifndef FL_ANALYSIS_TIMELINE_TIMELINE_H
#define FL_ANALYSIS_TIMELINE_TIMELINE_H

#include "base/arena.h"
#include "base/map.h"
#include "model/model.h"

/* Of two with the same times, the earlier type is the outer. */
enum fl_row_type { FL_ROW_EXEC, FL_ROW_PHASE, FL_ROW_FAULT, FL_ROW_WAIT, FL_ROW_CALL };

struct fl_row_fault {
	u64 address;
	struct fl_code ip;
	const char *place; /* the file, or a label such as "[heap]" */
	u64 offset; /* or FL_UNKNOWN */
	u64 blocked_ns;
	u64 runnable_ns;
	u32 retries;
	enum fl_mode mode;
};

struct fl_row_exec {
	const char *path; /* or NULL */
	const char *interpreter; /* or NULL */
	s32 result;
};

struct fl_row_wait {
	u64 blocked_ns;
	u64 runnable_ns;
	u64 wake; /* the id of the struct fl_wake that ended it, or 0 */
	s32 waker_tid;
	const char *waker; /* or NULL */
	const char *stack; /* names, leaf first, with " < " between; or NULL */
};

struct fl_row {
	u64 start_ns;
	u64 end_ns;
	const char *name; /* interned */
	union {
		const struct fl_function *function;
		const struct fl_row_fault *fault;
		const struct fl_row_exec *exec;
		const struct fl_row_wait *wait;
	};
	u32 depth;
	u8 type; /* enum fl_row_type */
	bool inferred; /* its start was not seen */
	bool open; /* it had not ended */
	bool endless; /* it ended, but nobody knows when: @end_ns is its start */
};

struct fl_row_list {
	struct fl_row *items;
	size_t count;
	size_t capacity;
};

struct fl_timeline_thread {
	struct fl_recording *recording;
	u64 process; /* 0 for a thread known only as a waker */
	s32 pid;
	s32 tid;
	const char *comm; /* its last, or NULL */
	struct fl_row_list rows; /* by start, each before what lies inside it */

	/* For viewers, which need ids that are known and never reused. Usually the real ones. */
	s32 view_pid;
	s32 view_tid;
	const struct fl_timeline_thread *leader; /* which of its process's threads names it */

	struct fl_row_list calls; /* until the timeline is finished */
};

/* One thread made another runnable. */
struct fl_wake {
	u64 id; /* from 1 */
	u64 time_ns;
	const struct fl_timeline_thread *waker;
	const struct fl_timeline_thread *woken;
};

struct fl_timeline {
	struct fl_sink sink;
	FL_VEC(struct fl_timeline_thread *) threads; /* by their first row */
	FL_VEC(struct fl_wake) wakes; /* by time */
	u64 row_count;

	struct fl_map live;
	struct fl_arena storage;
	const char *fault_names[FL_KIND_COUNT];
};

/* Run the model on @timeline->sink, finish, and then read. The readers must outlive it. */
void fl_timeline_init(struct fl_timeline *timeline, bool keep_thunks);
void fl_timeline_finish(struct fl_timeline *timeline);
void fl_timeline_deinit(struct fl_timeline *timeline);

/* "call", "fault" and so on. */
const char *fl_row_type_name(const struct fl_row *row);

#endif
