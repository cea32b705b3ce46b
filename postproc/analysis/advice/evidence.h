/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the rules go by. Each operation that fits a pattern is added to a case: that pattern, in one
 * program, file or cgroup. Its memory grows with those and with the code, not with the operations.
 */
#ifndef FL_ANALYSIS_ADVICE_EVIDENCE_H
#define FL_ANALYSIS_ADVICE_EVIDENCE_H

#include "model/model.h"

/* Beside each is what its cases are about, if that is not a program. */
enum fl_pattern {
	/* Faults on pages that had been given back, by who did that. */
	FL_PATTERN_MALLOC_TRIM,
	FL_PATTERN_MALLOC_UNMAP,
	FL_PATTERN_JEMALLOC,
	FL_PATTERN_OWN_MADVISE,
	FL_PATTERN_OWN_UNMAP,

	FL_PATTERN_EVICTED, /* a cgroup. Also the reclaim in other faults; bytes are distinct ones
			     */
	FL_PATTERN_COMPACTION, /* the machine */
	FL_PATTERN_READ_IN_ORDER, /* a file: faults that read the part after the one before */
	FL_PATTERN_READ_AT_RANDOM, /* a file: its other faults that read */
	FL_PATTERN_AFTER_FORK,
	FL_PATTERN_ZERO_PAGE,
	FL_PATTERN_FRESH_READ, /* the reads that map the zero page */
	FL_PATTERN_DENSE, /* first touches that nearly fill what would be a huge page */

	FL_PATTERN_LARGE_FORK,
	/* Those of them whose child ran another program, and its teardown. */
	FL_PATTERN_FORK_TO_EXEC,
	/* Its time is what starting and ending cost; its CPU time is all of it. */
	FL_PATTERN_PROCESS,
	FL_PATTERN_SEARCH, /* a program's bare name: execs that did not find it */
	FL_PATTERN_LOADING, /* the loader's CPU time, with its faults and calls */
	FL_PATTERN_COUNT
};

/* Some code, or a file, and its share of a case. */
struct fl_suspect {
	const struct fl_location *caller; /* or NULL */
	const struct fl_location *dropper; /* or NULL */
	const char *file; /* or NULL */
	u64 ns;
};

struct fl_case {
	enum fl_pattern pattern;
	const char *subject; /* interned, or NULL */
	const struct fl_recording *recording; /* of its latest operation, for the settings */
	u64 count;
	u64 ns;
	u64 cpu_ns;
	u64 bytes;
	u64 largest_bytes; /* of one dropped range, or one parent */
	FL_VEC(struct fl_suspect *) suspects;

	/* For some patterns. */
	u64 reach_bytes; /* the most that one process had given back, and took again, in a row */
	u64 readahead_ns; /* on the CPU */
	u32 device; /* of the file */
	u8 advice; /* the mapping's: FL_ADVICE_* */
	const char *found_in; /* the directory where a search ended */

	/* Private. */
	struct fl_suspect *latest_suspect;
	u64 latest_process;
	u64 low, high; /* the addresses, or the offsets, of the latest faults */
};

#define FL_DENSE_BLOCKS 64

/* The first touches in one aligned 2 MiB. */
struct fl_dense_block {
	u64 process;
	u64 block;
	u64 count;
	u64 ns;
};

#define FL_RECENT_SPAWNS 64

/* A successful exec. A child can run first, and be past this before its parent's fork returns. */
struct fl_spawn {
	const struct fl_recording *recording;
	s32 pid;
	u64 start_ns;
	u64 teardown_ns;
};

/* All zeros is empty. It must not outlive the readers. */
struct fl_evidence {
	FL_VEC(struct fl_case *) cases;

	/* Private. */
	struct fl_case *latest[FL_PATTERN_COUNT];
	struct fl_map cases_by_subject;
	struct fl_map suspects;
	struct fl_map droppers; /* the pattern, by the dropping call's stack and type */
	struct fl_map evicted; /* bitmaps of pages, by file or process */
	struct fl_map children; /* of large forks, by recording and pid, until they exec */
	struct fl_spawn spawns[FL_RECENT_SPAWNS]; /* the latest that no such fork has claimed */
	size_t spawn_count;
	struct fl_dense_block dense[FL_DENSE_BLOCKS];
	struct fl_arena storage;
};

/* For the settled, fill and costs callbacks of a sink that asks for causes and charged stacks. */
void fl_evidence_take_fill(struct fl_evidence *evidence, const struct fl_fill *fill);
void fl_evidence_take_costs(struct fl_evidence *evidence, const struct fl_costs *costs);

void fl_evidence_examine(struct fl_evidence *evidence, const struct fl_operation *op);

static inline void fl_evidence_take_op(struct fl_evidence *evidence, const struct fl_operation *op)
{
	/* No pattern fits a fault in a recording that has no causes. */
	if (op->event->work || op->event->type != FL_OP_FAULT)
		fl_evidence_examine(evidence, op);
}

/* NULL if there is none. */
const struct fl_case *fl_evidence_find(const struct fl_evidence *evidence, enum fl_pattern pattern,
				       const char *subject);
void fl_evidence_deinit(struct fl_evidence *evidence);

#endif
