/* SPDX-License-Identifier: GPL-2.0 */
/* What a rule makes of one case, and the words that rules share. */
#ifndef FL_ANALYSIS_ADVICE_VERDICT_H
#define FL_ANALYSIS_ADVICE_VERDICT_H

#include "analysis/latency/summary.h"
#include "base/text.h"

struct fl_verdict {
	const struct fl_summary *summary;
	const struct fl_case *found;
	bool waits; /* the case's time can be spent off the CPU */
	struct fl_buf text; /* the cause and the code */
	struct fl_buf advice; /* the change to try */
};

/* Write the verdict, and give the time that its advice could win; or 0 if it does not apply. */
typedef u64 fl_judge(struct fl_verdict *verdict);

/* memory_rules.c */
fl_judge fl_judge_malloc, fl_judge_jemalloc, fl_judge_own_madvise, fl_judge_own_unmap;
fl_judge fl_judge_compaction, fl_judge_after_fork, fl_judge_zero_page, fl_judge_dense;
/* disk_rules.c */
fl_judge fl_judge_memory_limit, fl_judge_little_readahead, fl_judge_much_readahead;
/* process_rules.c */
fl_judge fl_judge_fork_to_exec, fl_judge_tiny_processes, fl_judge_search, fl_judge_loader;

/* "120 ms, 31% of the job's CPU time"; or "of fault time", for a case that waits. */
void fl_say_cost(struct fl_verdict *verdict, u64 ns);
/* ": 14,507 faults, 120 ms, 31% of fault time." with the case's count, and @thing. */
void fl_say_count_and_cost(struct fl_verdict *verdict, const char *thing, u64 ns);
/* " @before fill (server.c:30).", if @code is known. */
void fl_say_code(struct fl_verdict *verdict, const char *before, const struct fl_location *code);

/* The case's suspect that took most time, or one that knows nothing. */
const struct fl_suspect *fl_chief_suspect(const struct fl_case *found);
/* The other case of the same subject, or one that is empty. */
const struct fl_case *fl_related_case(const struct fl_verdict *verdict, enum fl_pattern pattern);
/* The last component of the case's subject. */
const char *fl_short_subject(const struct fl_case *found);

/* The setting that @fmt names, of the case's recording; or NULL. */
const char *fl_case_setting(const struct fl_case *found, const char *fmt, ...) FL_PRINTF(2, 3);

#endif
