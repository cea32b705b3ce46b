// SPDX-License-Identifier: GPL-2.0
/* The rules that give advice. docs/findings.md describes each, and says how to add one. */
#include "analysis/advice/search.h"
#include "analysis/advice/verdict.h"

/* A smaller win is not worth a change, whatever its share. */
#define LEAST_WIN_NS 2000000

static const struct rule {
	const char *name;
	enum fl_pattern pattern;
	fl_judge *judge;
	u32 least_percent; /* of the job's CPU time, that the advice must be able to win */
	const char *command; /* that shows more */
	u32 explains; /* enum fl_topic */
} rules[] = {
	{ "malloc-trim", FL_PATTERN_MALLOC_TRIM, fl_judge_malloc, 5,
	  "faults --by dropped_by,caller --why brk,madvise" },
	{ "malloc-mmap", FL_PATTERN_MALLOC_UNMAP, fl_judge_malloc, 5,
	  "faults --by dropped_by,caller --why munmap,mremap" },
	{ "jemalloc-purge", FL_PATTERN_JEMALLOC, fl_judge_jemalloc, 5,
	  "faults --by dropped_by,caller --why madvise,munmap" },
	{ "dontneed", FL_PATTERN_OWN_MADVISE, fl_judge_own_madvise, 5,
	  "faults --by dropped_by,caller --why madvise" },
	{ "remap", FL_PATTERN_OWN_UNMAP, fl_judge_own_unmap, 5,
	  "faults --by dropped_by,caller --why munmap,mmap,mremap,brk" },
	{ "memory-limit", FL_PATTERN_EVICTED, fl_judge_memory_limit, 5,
	  "faults --by cgroup,file --why evicted", FL_TOPIC_READS | FL_TOPIC_RECLAIM },
	{ "compaction", FL_PATTERN_COMPACTION, fl_judge_compaction, 5,
	  "faults --by caller,page_size", FL_TOPIC_HUGE_PAGES },
	{ "little-readahead", FL_PATTERN_READ_IN_ORDER, fl_judge_little_readahead, 10,
	  "faults --kind file-io --by file,caller", FL_TOPIC_READS },
	{ "much-readahead", FL_PATTERN_READ_AT_RANDOM, fl_judge_much_readahead, 10,
	  "pages --by file", FL_TOPIC_READS },
	{ "after-fork", FL_PATTERN_AFTER_FORK, fl_judge_after_fork, 10,
	  "faults --by caller,why --why fork-copy,fork-reuse" },
	{ "zero-page", FL_PATTERN_ZERO_PAGE, fl_judge_zero_page, 5,
	  "faults --by caller --why zero-page" },
	{ "first-touch", FL_PATTERN_DENSE, fl_judge_dense, 10, "faults --by caller --why first" },
	{ "fork-to-exec", FL_PATTERN_FORK_TO_EXEC, fl_judge_fork_to_exec, 5, "ops --by op,caller" },
	{ "tiny-processes", FL_PATTERN_PROCESS, fl_judge_tiny_processes, 20, "costs --by exe" },
	{ "path-search", FL_PATTERN_SEARCH, fl_judge_search, 5, "execs --by path",
	  FL_TOPIC_FAILED_EXECS },
	{ "slow-loader", FL_PATTERN_LOADING, fl_judge_loader, 20, "costs --by exe" },
};

/* Of the rule's cases, the one with most to win. Its advice is NULL if none has enough. */
static struct fl_finding best_case(const struct rule *rule, struct fl_verdict *verdict)
{
	const u64 cpu_ns = verdict->summary->costs.latency.total_ns;
	struct fl_finding best = { .rule = rule->name };

	fl_vec_for_each(found, &verdict->summary->evidence.cases) {
		u64 win_ns;

		if ((*found)->pattern != rule->pattern)
			continue;
		verdict->found = *found;
		verdict->waits = rule->explains & FL_TOPIC_READS;
		verdict->text.size = verdict->advice.size = 0;
		win_ns = rule->judge(verdict);
		if (win_ns < LEAST_WIN_NS || win_ns <= best.win_ns ||
		    fl_percent_of(win_ns, cpu_ns) < rule->least_percent)
			continue;
		free(best.text);
		free(best.advice);
		best.text = fl_strdup(fl_buf_string(&verdict->text));
		best.advice = fl_asprintf("%s That could win about %s.",
					  fl_buf_string(&verdict->advice),
					  fl_format_duration(win_ns).text);
		best.win_ns = best.weight_ns = win_ns;
	}
	return best;
}

void fl_apply_rules(struct fl_search *search)
{
	const struct fl_group *costs = &search->summary->costs;
	struct fl_verdict verdict = { .summary = search->summary };

	/* Without the job's time, as in a dump of release 0.1.0, nothing can be weighed. */
	for (size_t i = 0; costs->latency.total_ns && i < ARRAY_SIZE(rules); i++) {
		struct fl_finding finding = best_case(&rules[i], &verdict);

		if (!finding.advice)
			continue;
		search->explained |= rules[i].explains;
		fl_search_offer(search, finding, rules[i].command);
	}
	fl_buf_deinit(&verdict.text);
	fl_buf_deinit(&verdict.advice);
}
