/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stacks of a perf.data's samples: from the kernel's call chain, from the processor's record of
 * calls, or by unwinding a copy of the user stack.
 */
#ifndef FL_INPUT_PERF_STACKS_H
#define FL_INPUT_PERF_STACKS_H

#include "perfdata/binaries.h"
#include "perfdata/data.h"
#include "perfdata/sample.h"
#include "symbols/kallsyms.h"
#include "symbols/locations.h"
#include "symbols/unwind.h"

#define FL_PERF_RECENT_MAPPINGS 1024

/* All zeros can be given to fl_perf_stacks_deinit(). */
struct fl_perf_stacks {
	const struct fl_perf_data *data;
	struct fl_perf_binaries binaries;
	struct fl_kallsyms *kallsyms; /* or NULL */
	bool sought_kallsyms;
	u64 kernel_displacement;
	struct fl_map jit_maps; /* by pid */
	struct fl_stack_namer namer; /* for the user stacks that it gives */
	struct fl_map user_stacks; /* by a hash of their frames */
	struct fl_arena storage;
	u64 cut_count; /* of samples whose unwinding stopped short */

	/* Of the sample that is being read. */
	struct fl_code_finder finder;
	const struct fl_perf_space *space;
	FL_VEC(struct fl_frame) kernel;
	FL_VEC(struct fl_code) user;
	bool has_jit;

	/* A space is searched from end to end, and most frames are in a few of its mappings. */
	struct fl_perf_recent_mapping {
		const struct fl_perf_space *space;
		struct fl_perf_mapping mapping;
	} recent[FL_PERF_RECENT_MAPPINGS];
};

/* @stacks starts as zero. It fails only if the options name a file that cannot be read. */
enum fl_status fl_perf_stacks_init(struct fl_perf_stacks *stacks, const struct fl_perf_data *data,
				   const struct fl_read_options *options, struct fl_error *err);
void fl_perf_stacks_deinit(struct fl_perf_stacks *stacks);

/* Fill in @event's stacks. The kernel's lasts until the next call. @space may be NULL. */
void fl_perf_stacks_read(struct fl_perf_stacks *stacks, const struct fl_perf_sample *sample,
			 const struct fl_perf_space *space, struct fl_sample_event *event);

#endif
