/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a sample or a trace does not say: who ran on a CPU, under which name, with which code
 * mapped. Notes come in file order. fl_perf_sideband_settle() turns them into histories, which any
 * thread may then search by time.
 */
#ifndef FL_PERFDATA_SIDEBAND_H
#define FL_PERFDATA_SIDEBAND_H

#include "base/arena.h"
#include "base/map.h"
#include "perfdata/space.h"

/* perf's clock: ns = zero + (tsc * mult >> shift). */
struct fl_perf_clock {
	u64 zero;
	u32 mult; /* 0 if unknown */
	u32 shift;
};

enum fl_perf_note_type {
	FL_PERF_NOTE_MAP,
	FL_PERF_NOTE_NAME,
	FL_PERF_NOTE_EXEC,
	FL_PERF_NOTE_FORK,
	FL_PERF_NOTE_PARENT, /* a task that was there already, and has its own mappings listed */
	FL_PERF_NOTE_SWITCH_IN,
	FL_PERF_NOTE_SWITCH_OUT,
};

struct fl_perf_note {
	u64 time; /* perf's; 0 if it has none */
	u32 order;
	enum fl_perf_note_type type;
	s32 cpu;
	s32 pid;
	s32 tid;
	s32 other_pid; /* the parent, or the task switched to; FL_NO_ID if unknown */
	s32 other_tid;
	union {
		const struct fl_perf_mapping *mapping; /* from the sideband's arena */
		const char *comm; /* interned */
	};
};

struct fl_perf_name {
	u64 since;
	const char *comm;
	s32 pid;
	s32 ppid;
	enum fl_perf_note_type cause;
};

struct fl_perf_thread {
	FL_VEC(struct fl_perf_name) names;
};

/* A task's turn on a CPU. The switch to it happened between @from and @by. */
struct fl_perf_turn {
	u64 from;
	u64 by;
	s32 pid;
	s32 tid;
};

struct fl_perf_schedule {
	FL_VEC(struct fl_perf_turn) turns;
	u64 vacated; /* while settling: when the last task left, for a successor not yet known */
	bool arriving; /* while settling: the last turn's @by is a guess */
};

/* All zeros is empty. */
struct fl_perf_sideband {
	FL_VEC(struct fl_perf_note) notes;
	struct fl_map processes; /* by pid */
	struct fl_map threads; /* by tid */
	struct fl_map schedules; /* by CPU */
	struct fl_arena arena;
	s32 last_mapper; /* the process that mapped code last */
};

/* The histories count time in @clock's ticks: the TSC for PT, and nanoseconds for samples. */
void fl_perf_sideband_settle(struct fl_perf_sideband *sideband, const struct fl_perf_clock *clock);
void fl_perf_sideband_deinit(struct fl_perf_sideband *sideband);

/* All three give NULL for what the sideband never mentions. */
const struct fl_perf_space *fl_perf_space_at(const struct fl_perf_sideband *sideband, s32 pid,
					     u64 time);
const struct fl_perf_thread *fl_perf_thread_of(const struct fl_perf_sideband *sideband, s32 tid);
const struct fl_perf_schedule *fl_perf_schedule_of(const struct fl_perf_sideband *sideband,
						   s32 cpu);

/* The name that a thread had at @time, or its first. */
const struct fl_perf_name *fl_perf_name_at(const struct fl_perf_thread *thread, u64 time);

/* The last turn that could have begun by @time, or the first. */
size_t fl_perf_turn_at(const struct fl_perf_schedule *schedule, u64 time);

/* The index of the last of @vec's items whose @field is at most @key, or 0. */
#define fl_perf_last_at(vec, field, key)                            \
	({                                                          \
		size_t low_ = 0, high_ = (vec)->count;              \
		while (high_ - low_ > 1) {                          \
			size_t middle_ = low_ + (high_ - low_) / 2; \
			if ((vec)->items[middle_].field <= (key))   \
				low_ = middle_;                     \
			else                                        \
				high_ = middle_;                    \
		}                                                   \
		low_;                                               \
	})

/* 0, which is earlier than any trace, for no time or an unknown clock. */
u64 fl_perf_tsc_of(const struct fl_perf_clock *clock, u64 perf_ns);

#endif
