/* SPDX-License-Identifier: GPL-2.0 */
/* What decoding a slice gives: branches that have no names yet, and what lies between them. */
#ifndef FL_PT_STEP_H
#define FL_PT_STEP_H

#include "perfdata/space.h"

enum fl_pt_step_type {
	FL_PT_STEP_BRANCH,
	FL_PT_STEP_TURN, /* the steps after it are this task's, in this space */
	FL_PT_STEP_LIKELY_TURN, /* the same by the clock alone; the slice before knows better */
	FL_PT_STEP_GAP,
};

enum fl_pt_gap {
	FL_PT_GAP_OVERFLOW,
	FL_PT_GAP_NO_CODE,
	FL_PT_GAP_NO_CALLER, /* a return to a call that was made during an earlier gap */
	FL_PT_GAP_GUEST,
	FL_PT_GAP_BAD_PACKET,
	FL_PT_GAP_MISMATCH,
};

struct fl_pt_step {
	u64 tsc; /* in an untimed trace, the instructions since the slice began */
	union {
		struct {
			u64 from; /* 0 where tracing starts */
			u64 to; /* 0 where it ends, unless the trace says */
		};
		struct {
			size_t turn; /* in the stream's schedule */
			const struct fl_perf_space *space;
		};
		struct {
			u64 address; /* of the code that is missing */
			u64 position; /* in the stream */
		};
	};
	u8 type;
	u8 kind; /* enum fl_branch_kind, or enum fl_pt_gap */
	u8 flags; /* enum fl_branch_flags */
};

struct fl_pt_steps {
	struct fl_pt_step *items;
	size_t count;
	size_t capacity;
	u64 libipt_bytes; /* of the segments begun whose packets libipt read */
};

#endif
