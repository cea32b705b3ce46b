/* SPDX-License-Identifier: GPL-2.0 */
/* Gathers samples, waits, faults or calls into the one call tree that every profile is drawn from.
 */
#ifndef FL_ANALYSIS_PROFILE_PROFILE_H
#define FL_ANALYSIS_PROFILE_PROFILE_H

#include "analysis/profile/calltree.h"
#include "analysis/overview/slots.h"
#include "base/arena.h"
#include "base/map.h"
#include "model/model.h"

/* Beside each is what its stacks hold, root first, and what they weigh. */
enum fl_profile_of {
	FL_OF_CPU, /* process, user frames, kernel frames: samples, or their period */
	FL_OF_WAITS, /* reason, user frames, kernel frames: time blocked */
	FL_OF_FAULTS, /* program, kind, file: the fault's duration */
	FL_OF_CALLS, /* process, frames: time in the leaf itself */
	FL_OF_CALLERS, /* program, the user frames that the fault is charged to: its duration */
	FL_OF_DEFAULT,
};

/* "cpu", "waits", "faults", "calls", "callers", NULL. */
extern const char *const fl_profile_names[];
/* What each counts: "samples", "waits", "faults" or "calls". */
extern const char *const fl_profile_things[];

enum fl_profile_split { FL_SPLIT_HOST, FL_SPLIT_PID, FL_SPLIT_TID, FL_SPLIT_NONE };

/* What weights count. A weight of 1 is 10^-@decimals of it. */
struct fl_unit {
	const char *name; /* "ns", "samples", or the sampled event */
	u32 decimals;
	u32 hz; /* samples a second on a CPU; 0 if that is not known */
	bool is_time;
};

struct fl_profile_options {
	enum fl_profile_of of;
	enum fl_profile_split split;
	bool offsets; /* tell apart places within a function */
	bool no_process; /* start at the frames, where there are any */
	bool culprit; /* keep one frame: the one that ran, asked to block, faulted or called */
	bool keep_thunks;
	const struct fl_slots *slots; /* also keep weights by time; not for calls. Or NULL. */
	struct fl_context *context;
};

/* How many faults had a user stack of their own, and how many are charged to a stand-in. */
struct fl_sampling {
	struct fl_fault_total own;
	struct fl_fault_total estimated;
};

struct fl_profile {
	struct fl_sink sink;
	struct fl_profile_options options;
	struct fl_unit unit;
	struct fl_calltree tree;
	struct fl_map slices; /* by node and slot: a u64, the part of the node's own weight */
	struct fl_sampling sampling; /* of FL_OF_CALLERS */

	struct fl_arena storage;
	struct fl_map process_frames;
	struct fl_map labels;
	struct fl_map codes;
	struct fl_map user_stacks; /* by stack and parent node: a u32, the node of its leaf */
	struct fl_map programs; /* by path: a u64, the weight of those who ran it */
};

/* Does @recording have the data for that profile? */
bool fl_profile_possible(const struct fl_recording *recording, enum fl_profile_of of);

/*
 * Widen @unit, which starts as all zeros, to hold @recording's weights too. FL_E_UNSUPPORTED if
 * they count something else.
 */
enum fl_status fl_unit_include(struct fl_unit *unit, const struct fl_recording *recording,
			       enum fl_profile_of of, struct fl_error *err);

/* Run the model into @profile->sink, and then call fl_calltree_sum(). */
void fl_profile_init(struct fl_profile *profile, const struct fl_profile_options *options,
		     const struct fl_unit *unit);
void fl_profile_deinit(struct fl_profile *profile);

/* The path of the program with the most weight, or NULL if none is known. The tree is summed. */
const char *fl_profile_main_program(const struct fl_profile *profile);

#endif
