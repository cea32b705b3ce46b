// SPDX-License-Identifier: GPL-2.0
/* Advice on a program's use of its own memory. */
#include "analysis/advice/verdict.h"

#define MIB (1ULL << 20)
/* The most that every glibc accepts. */
#define MAX_MMAP_THRESHOLD (32 * MIB)
#define THP_DIRECTORY "/sys/kernel/mm/transparent_hugepage"

static void say_given_back(struct fl_verdict *verdict, const char *who)
{
	const struct fl_suspect *chief = fl_chief_suspect(verdict->found);

	fl_buf_printf(&verdict->text, "%s faults in again what %s gave back to the kernel",
		      fl_short_subject(verdict->found), who);
	fl_say_count_and_cost(verdict, "fault", verdict->found->ns);
	fl_say_code(verdict, "It is freed in", chief->dropper);
	fl_say_code(verdict, "It is touched again in", chief->caller);
}

/* Setting either threshold stops glibc from adjusting the other, so the advice sets both. */
u64 fl_judge_malloc(struct fl_verdict *verdict)
{
	const struct fl_case *trimmed = fl_related_case(verdict, FL_PATTERN_MALLOC_TRIM);
	const struct fl_case *unmapped = fl_related_case(verdict, FL_PATTERN_MALLOC_UNMAP);
	const struct fl_case *found = verdict->found;
	u64 threshold = 64 * MIB;

	/* The two have one cure, so only the heavier speaks. */
	if (found != (trimmed->ns >= unmapped->ns ? trimmed : unmapped))
		return 0;
	while (threshold < MIB << 20 &&
	       threshold / 2 < trimmed->reach_bytes + unmapped->reach_bytes)
		threshold *= 2;
	say_given_back(verdict, "malloc");
	fl_buf_printf(&verdict->advice,
		      "Let malloc keep the memory: run with `MALLOC_TRIM_THRESHOLD_=%llu ",
		      threshold);
	if (unmapped->largest_bytes >= MAX_MMAP_THRESHOLD)
		fl_buf_add_string(&verdict->advice, "MALLOC_MMAP_MAX_=0`.");
	else
		fl_buf_printf(&verdict->advice, "MALLOC_MMAP_THRESHOLD_=%llu`.",
			      MAX_MMAP_THRESHOLD);
	return found->ns;
}

u64 fl_judge_jemalloc(struct fl_verdict *verdict)
{
	say_given_back(verdict, "jemalloc");
	fl_buf_add_string(
		&verdict->advice,
		"Let jemalloc keep the memory: run with `MALLOC_CONF=dirty_decay_ms:-1,oversize_threshold:0`.");
	return verdict->found->ns;
}

u64 fl_judge_own_madvise(struct fl_verdict *verdict)
{
	say_given_back(verdict, "its own madvise()");
	fl_buf_add_string(
		&verdict->advice,
		"Keep the pages or, if they need not come back as zeros, use `MADV_FREE`: the kernel then takes them only when it is short.");
	return verdict->found->ns;
}

u64 fl_judge_own_unmap(struct fl_verdict *verdict)
{
	say_given_back(verdict, "its own unmapping");
	fl_buf_add_string(&verdict->advice, "Keep the mapping, and use it again.");
	return verdict->found->ns;
}

u64 fl_judge_compaction(struct fl_verdict *verdict)
{
	const struct fl_case *found = verdict->found;
	const char *defrag = fl_case_setting(found, "thp.defrag");

	if (!defrag || !strcmp(defrag, "defer") || !strcmp(defrag, "never"))
		return 0;
	fl_buf_add_string(&verdict->text, "Faults stop to compact memory for huge pages");
	fl_say_count_and_cost(verdict, "fault", found->ns);
	fl_say_code(verdict, "Most are in", fl_chief_suspect(found)->caller);
	fl_buf_printf(
		&verdict->advice,
		"Leave compaction to the background: `echo defer >" THP_DIRECTORY
		"/defrag` (now %s). A fault then takes a small page when no huge one is free.",
		defrag);
	return found->ns;
}

u64 fl_judge_after_fork(struct fl_verdict *verdict)
{
	const struct fl_case *found = verdict->found;
	const u64 large_forks = fl_related_case(verdict, FL_PATTERN_LARGE_FORK)->count;

	/* A small parent has little to leave out, and one that forks to exec has a better cure. */
	if (fl_related_case(verdict, FL_PATTERN_FORK_TO_EXEC)->count * 2 >= large_forks)
		return 0;
	fl_buf_printf(&verdict->text, "%s writes to memory that a fork has write-protected",
		      fl_short_subject(found));
	fl_say_count_and_cost(verdict, "fault", found->ns);
	fl_say_code(verdict, "Most are in", fl_chief_suspect(found)->caller);
	fl_buf_add_string(
		&verdict->advice,
		"Keep what the child does not need out of the fork with `madvise(MADV_DONTFORK)`, or fork less often.");
	return found->ns;
}

u64 fl_judge_zero_page(struct fl_verdict *verdict)
{
	const struct fl_case *found = verdict->found;
	const struct fl_case *reads = fl_related_case(verdict, FL_PATTERN_FRESH_READ);
	/* The writes would still fault. It is the reads before them that are needless. */
	u64 win_ns = reads->count ? reads->ns / reads->count * FL_MIN(found->count, reads->count) :
				    0;

	fl_buf_printf(&verdict->text,
		      "%s reads fresh memory before writing it, so that each page faults twice",
		      fl_short_subject(found));
	fl_say_count_and_cost(verdict, "page", found->ns + win_ns);
	fl_say_code(verdict, "The write is in", fl_chief_suspect(found)->caller);
	fl_buf_add_string(
		&verdict->advice,
		"Write each page first, or call `madvise(MADV_POPULATE_WRITE)` on the block.");
	return win_ns;
}

u64 fl_judge_dense(struct fl_verdict *verdict)
{
	const struct fl_case *found = verdict->found;
	const char *mode = fl_case_setting(found, "thp.enabled");

	/* Where huge pages were on offer already, or were refused, there is nothing to ask for. */
	if (!mode || !strcmp(mode, "always") ||
	    found->advice & (FL_ADVICE_HUGEPAGE | FL_ADVICE_NOHUGEPAGE))
		return 0;
	fl_buf_printf(&verdict->text, "%s fills %s of fresh memory one small page at a time: ",
		      fl_short_subject(found), fl_format_size(found->bytes).text);
	fl_say_cost(verdict, found->ns);
	fl_buf_add_byte(&verdict->text, '.');
	fl_say_code(verdict, "Most is touched in", fl_chief_suspect(found)->caller);
	if (!strcmp(mode, "never"))
		fl_buf_add_string(&verdict->advice,
				  "Allow huge pages on request: `echo madvise >" THP_DIRECTORY
				  "/enabled`. ");
	fl_buf_add_string(
		&verdict->advice,
		"Ask for huge pages: run with `GLIBC_TUNABLES=glibc.malloc.hugetlb=1` if the memory is malloc's, or else call `madvise(MADV_HUGEPAGE)` on it.");
	/* The kernel still has to clear the memory, which is a good part of each fault. */
	return found->ns / 2;
}
