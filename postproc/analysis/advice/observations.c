// SPDX-License-Identifier: GPL-2.0
/* What stands out in a summary though no rule has advice for it. */
#include "analysis/advice/search.h"

#include "base/text.h"
#include "model/reason.h"

/* Less time than this is not worth a sentence, whatever its share. */
#define LEAST_NS 1000000
/* Any recording can stop in the middle of a fault. One that had lasted this long was stuck. */
#define STUCK_NS 10000000
/* Among fewer, one is bound to take a large share. */
#define LEAST_PEERS 20
#define NOTABLE_PERCENT 20
#define NOTABLE_WAIT_PERCENT 10

static u64 fault_ns(const struct fl_search *search)
{
	return search->summary->faults.latency.total_ns;
}

static bool stands_out(u64 ns, u64 whole_ns, double percent)
{
	return ns >= LEAST_NS && fl_percent_of(ns, whole_ns) >= percent;
}

/* Takes over @text. */
static void offer(struct fl_search *search, u64 weight_ns, const char *command, char *text)
{
	fl_search_offer(
		search,
		(struct fl_finding){ .text = text, .win_ns = FL_UNKNOWN, .weight_ns = weight_ns },
		command);
}

/* "87% of fault time (1.20 s)". */
static void add_share(struct fl_buf *text, u64 ns, u64 whole_ns, const char *whole)
{
	/* Rounded down, so that only all of it is ever 100%. */
	fl_buf_printf(text, "%d%% of %s time (%s)", (int)fl_percent_of(ns, whole_ns), whole,
		      fl_format_duration(ns).text);
}

static void offer_share(struct fl_search *search, const char *subject, u64 ns, const char *ending,
			const char *command)
{
	struct fl_buf text = {};

	fl_buf_printf(&text, "%s took ", subject);
	add_share(&text, ns, fault_ns(search), "fault");
	offer(search, ns, command, fl_asprintf("%s%s.", fl_buf_string(&text), ending));
	fl_buf_deinit(&text);
}

static void find_reads(struct fl_search *search)
{
	const struct fl_group *reads = search->summary->by_kind[FL_KIND_FILE_IO];
	const struct fl_groups *files = &search->summary->files_read;
	const struct fl_group *top;
	char *ending;

	if (search->explained & FL_TOPIC_READS || !reads ||
	    !stands_out(reads->latency.total_ns, fault_ns(search), NOTABLE_PERCENT))
		return;
	top = files->all.items[0];
	if (files->all.count == 1)
		ending = fl_asprintf(", all for %s", top->name);
	else
		ending = fl_asprintf(", led by %s (%s)", top->name,
				     fl_format_duration(top->latency.total_ns).text);
	offer_share(search, "Page-cache misses that needed a disk read", reads->latency.total_ns,
		    ending, "faults --kind file-io --by file");
	free(ending);
}

/* First touches, cached files and copies on write are the ordinary run of things. */
static void find_unusual_kinds(struct fl_search *search)
{
	static const struct {
		enum fl_kind kind;
		const char *subject;
		const char *command;
		u32 topic;
	} kinds[] = {
		{ FL_KIND_SWAP, "Swapping pages back in", "faults --kind swap --by exe",
		  FL_TOPIC_RECLAIM },
		{ FL_KIND_UFFD, "Faults handed to userfaultfd", "waits --kind uffd --by waker" },
		{ FL_KIND_NUMA, "NUMA balancing", "faults --kind numa --by exe" },
		{ FL_KIND_HUGE, "Faults that mapped huge pages", "faults --kind huge --by exe",
		  FL_TOPIC_HUGE_PAGES },
		{ FL_KIND_INVALID, "Invalid accesses", "faults --kind invalid --by ip" },
		{ FL_KIND_FILE_WRITE, "Dirtying shared file pages",
		  "faults --kind file-write --by file" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const struct fl_group *kind = search->summary->by_kind[kinds[i].kind];

		if (kind && !(search->explained & kinds[i].topic) &&
		    stands_out(kind->latency.total_ns, fault_ns(search), NOTABLE_PERCENT))
			offer_share(search, kinds[i].subject, kind->latency.total_ns, "",
				    kinds[i].command);
	}
}

static char *describe_waiting(const char *reason)
{
	if (!strcmp(reason, FL_REASON_MMAP_LOCK))
		return fl_strdup("Waiting for mmap_lock");
	if (!strcmp(reason, FL_REASON_PAGE_LOCK))
		return fl_strdup("Waiting for pages that others had locked");
	if (!strcmp(reason, FL_REASON_RECLAIM))
		return fl_strdup("Waiting in memory reclaim");
	if (!strcmp(reason, FL_REASON_DISK_READ))
		return fl_strdup("Waiting for disk reads");
	if (!strcmp(reason, FL_REASON_UNKNOWN))
		return fl_strdup("Being blocked");
	return fl_asprintf("Waiting in %s", reason);
}

static void find_fault_waits(struct fl_search *search)
{
	fl_vec_for_each(item, &search->summary->fault_waits.all) {
		const struct fl_group *reason = *item;
		bool on_lock = !strcmp(reason->name, FL_REASON_MMAP_LOCK);
		char *subject;

		/* The kinds of fault tell of these two. */
		if (!strcmp(reason->name, FL_REASON_DISK_READ) ||
		    !strcmp(reason->name, FL_REASON_USERFAULTFD) ||
		    (search->explained & FL_TOPIC_RECLAIM &&
		     !strcmp(reason->name, FL_REASON_RECLAIM)) ||
		    !stands_out(reason->latency.total_ns, fault_ns(search), NOTABLE_WAIT_PERCENT))
			continue;
		subject = describe_waiting(reason->name);
		offer_share(search, subject, reason->latency.total_ns, "",
			    on_lock ? "waits --by waker" : "waits --by stack --top 5");
		free(subject);
	}
}

/* Both mostly run on the CPU, so the waits do not show them. */
static void find_work(struct fl_search *search)
{
	const struct fl_op_work *work = &fl_group_sums(&search->summary->faults)->work;

	if (!(search->explained & FL_TOPIC_RECLAIM) &&
	    stands_out(work->reclaim_ns, fault_ns(search), NOTABLE_PERCENT))
		offer_share(search, "Reclaiming memory", work->reclaim_ns, "",
			    "faults --by cgroup,why");
	if (!(search->explained & FL_TOPIC_HUGE_PAGES) &&
	    stands_out(work->compact_ns, fault_ns(search), NOTABLE_PERCENT))
		offer_share(search, "Compacting memory", work->compact_ns, "",
			    "faults --by caller,page_size");
}

static void find_crowded_cpus(struct fl_search *search)
{
	u64 runnable_ns = search->summary->faults.runnable_ns;

	if (stands_out(runnable_ns, fault_ns(search), NOTABLE_PERCENT))
		offer_share(search, "Waiting for a CPU while runnable", runnable_ns, "",
			    "faults --by cpu");
}

static void find_outlier(struct fl_search *search)
{
	const struct fl_summary *summary = search->summary;
	u64 max_ns = summary->faults.latency.max_ns;

	if (summary->faults.count >= LEAST_PEERS &&
	    max_ns != fl_group_sums(&summary->faults)->longest_open_ns &&
	    stands_out(max_ns, fault_ns(search), NOTABLE_PERCENT))
		offer_share(search, "A single fault", max_ns, "", "explain 1");
}

/* These outweigh everything, since the time that they will take is not known. */
static void find_stuck(struct fl_search *search, const char *what, u64 ns, const char *list)
{
	if (ns >= STUCK_NS)
		offer(search, FL_UNKNOWN, list,
		      fl_asprintf("%s had not ended after %s, when the recording stopped.", what,
				  fl_format_duration(ns).text));
}

static void offer_exec_share(struct fl_search *search, char *subject, u64 ns, const char *command)
{
	struct fl_buf share = {};

	add_share(&share, ns, search->summary->execs.latency.total_ns, "exec");
	offer(search, ns, command, fl_asprintf("%s took %s.", subject, fl_buf_string(&share)));
	fl_buf_deinit(&share);
	free(subject);
}

/* Exec time matters only where it is not lost beside fault time. */
static void find_in_execs(struct fl_search *search)
{
	const struct fl_sums *execs = fl_group_sums(&search->summary->execs);
	u64 exec_ns = search->summary->execs.latency.total_ns;

	if (exec_ns < fault_ns(search) / 20)
		return;
	if (!(search->explained & FL_TOPIC_FAILED_EXECS) && execs->failed >= LEAST_PEERS &&
	    stands_out(execs->failed_ns, exec_ns, NOTABLE_PERCENT))
		offer_exec_share(search,
				 fl_asprintf("The %s execs that failed",
					     fl_format_count(execs->failed).text),
				 execs->failed_ns, "execs --by path");
	fl_vec_for_each(item, &search->summary->exec_waits.all) {
		u64 ns = (*item)->latency.total_ns;

		if (stands_out(ns, exec_ns, NOTABLE_PERCENT))
			offer_exec_share(search, describe_waiting((*item)->name), ns,
					 "waits --by stack --top 5");
	}
}

void fl_observe(struct fl_search *search)
{
	const struct fl_summary *summary = search->summary;

	find_stuck(search, "A fault", fl_group_sums(&summary->faults)->longest_open_ns,
		   "faults --list --open");
	find_stuck(search, "An exec", fl_group_sums(&summary->execs)->longest_open_ns,
		   "execs --list --open");
	find_reads(search);
	find_unusual_kinds(search);
	find_fault_waits(search);
	find_work(search);
	find_crowded_cpus(search);
	find_outlier(search);
	find_in_execs(search);
}
