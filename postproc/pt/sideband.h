/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the trace does not say: who ran on a CPU, under which name, with which code mapped.
 * Notes come in file order, and fl_pt_sideband_settle() turns them into histories that any thread
 * may then search by the TSC.
 */
#ifndef FL_PT_SIDEBAND_H
#define FL_PT_SIDEBAND_H

#include "base/arena.h"
#include "base/map.h"
#include "pt/space.h"

/* perf's clock: ns = zero + (tsc * mult >> shift). */
struct fl_pt_clock {
	u64 zero;
	u32 mult; /* 0 if unknown */
	u32 shift;
};

enum fl_pt_note_type {
	FL_PT_NOTE_MAP,
	FL_PT_NOTE_NAME,
	FL_PT_NOTE_EXEC,
	FL_PT_NOTE_FORK,
	FL_PT_NOTE_PARENT, /* a task that was there already, and has its own mappings listed */
	FL_PT_NOTE_SWITCH_IN,
	FL_PT_NOTE_SWITCH_OUT,
};

struct fl_pt_note {
	u64 time; /* perf's; 0 if it has none */
	u32 order;
	enum fl_pt_note_type type;
	s32 cpu;
	s32 pid;
	s32 tid;
	s32 other_pid; /* the parent, or the task switched to; FL_NO_ID if unknown */
	s32 other_tid;
	union {
		const struct fl_pt_mapping *mapping; /* from the sideband's arena */
		const char *comm; /* interned */
	};
};

struct fl_pt_name {
	u64 since;
	const char *comm;
	s32 pid;
	s32 ppid;
	enum fl_pt_note_type cause;
};

struct fl_pt_thread {
	FL_VEC(struct fl_pt_name) names;
};

/* A task's turn on a CPU. The switch to it happened between @from and @by. */
struct fl_pt_turn {
	u64 from;
	u64 by;
	s32 pid;
	s32 tid;
};

struct fl_pt_schedule {
	FL_VEC(struct fl_pt_turn) turns;
	u64 vacated; /* while settling: when the last task left, for a successor not yet known */
	bool arriving; /* while settling: the last turn's @by is a guess */
};

/* All zeros is empty. */
struct fl_pt_sideband {
	FL_VEC(struct fl_pt_note) notes;
	struct fl_map processes; /* by pid */
	struct fl_map threads; /* by tid */
	struct fl_map schedules; /* by CPU */
	struct fl_arena arena;
	s32 last_mapper; /* the process that mapped code last */
};

void fl_pt_sideband_settle(struct fl_pt_sideband *sideband, const struct fl_pt_clock *clock);
void fl_pt_sideband_deinit(struct fl_pt_sideband *sideband);

/* All three give NULL for what the sideband never mentions. */
const struct fl_pt_space *fl_pt_space_at(const struct fl_pt_sideband *sideband, s32 pid, u64 tsc);
const struct fl_pt_thread *fl_pt_thread_of(const struct fl_pt_sideband *sideband, s32 tid);
const struct fl_pt_schedule *fl_pt_schedule_of(const struct fl_pt_sideband *sideband, s32 cpu);

/* The last turn that could have begun by @tsc, or the first. */
size_t fl_pt_turn_at(const struct fl_pt_schedule *schedule, u64 tsc);

/* The index of the last of @vec's items whose @field is at most @key, or 0. */
#define fl_pt_last_at(vec, field, key)                              \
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
u64 fl_pt_tsc_of(const struct fl_pt_clock *clock, u64 perf_ns);

#endif
