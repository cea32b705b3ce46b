// SPDX-License-Identifier: GPL-2.0
/* Advice on what is read from the disk, and on the limits that make it be read again. */
#include "analysis/advice/verdict.h"

#include "analysis/latency/labels.h"

#define MIB (1ULL << 20)
#define PAGE_BYTES (1ULL << FL_SMALL_PAGE_SHIFT)
/* What one fault on a cached file maps, and so the most of it that the fault can show to be used.
 */
#define FAULT_AROUND_BYTES (64ULL << 10)
/* Fewer show no habit. */
#define LEAST_READS 64
/* The kernel's default read-ahead is twice this. */
#define SMALL_READ_BYTES (64ULL << 10)
#define AMPLE_READAHEAD_KB 1024

/* The lower of the cgroup's two limits, or 0 if it has none. *@file is that limit's name. */
static u64 limit_of(const struct fl_case *found, const char **file)
{
	static const char *const files[] = { "memory.max", "memory.high" };
	u64 lowest = 0;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		u64 limit = strtoull(
			fl_case_setting(found, "cgroup.%s:%s", files[i], found->subject) ?: "",
			NULL, 10);

		if (limit && (!lowest || limit < lowest)) {
			lowest = limit;
			*file = files[i];
		}
	}
	return lowest;
}

u64 fl_judge_memory_limit(struct fl_verdict *verdict)
{
	const struct fl_case *found = verdict->found;
	const char *file = NULL, *owner;
	u64 limit = found->subject ? limit_of(found, &file) : 0, enough;
	char *path;

	/* With no reclaim of its own, it was the machine that ran short and not the cgroup. */
	if (!limit || !found->bytes || !fl_group_sums(&verdict->summary->faults)->work.reclaim_ns)
		return 0;
	/* What never had to come back fitted under the limit, so this errs on the high side. */
	enough = (limit + found->bytes + MIB - 1) / MIB;
	owner = fl_case_setting(found, "cgroup.%s.owner:%s", file, found->subject) ?:
										     found->subject;

	fl_buf_printf(
		&verdict->text,
		"The working set of cgroup %s is above its %s of %s, so pages are evicted and read again",
		owner, file, fl_format_size(limit).text);
	fl_say_count_and_cost(verdict, "fault", found->ns);
	fl_say_code(verdict, "Most are in", fl_chief_suspect(found)->caller);
	fl_buf_printf(&verdict->advice, "Raise the limit, at most to %llu MiB: `echo %lluM >",
		      enough, enough);
	/* A cgroup's name may be anyone's choice, and root will paste this. */
	path = fl_asprintf("/sys/fs/cgroup%s/%s", strcmp(owner, "/") ? owner : "", file);
	fl_add_shell_word(&verdict->advice, path);
	fl_buf_add_string(&verdict->advice, "`.");
	free(path);
	return found->ns;
}

/* The kernel keeps a device's major number above 20 bits of its minor. */
static const char *device_setting(const struct fl_case *found, const char *name)
{
	return fl_case_setting(found, "%s:%u:%u", name, found->device >> 20,
			       found->device & 0xfffff);
}

/* False, with nothing said, if the file is on no disk. */
static bool advise_readahead(struct fl_verdict *verdict, const char *before, u64 kb)
{
	const char *disk = device_setting(verdict->found, "disk");
	const char *now = device_setting(verdict->found, "read_ahead_kb");
	char *path;

	if (!disk || !now)
		return false;
	path = fl_asprintf("/sys/block/%s/queue/read_ahead_kb", disk);
	fl_buf_printf(&verdict->advice, "%s `echo %llu >", before, kb);
	fl_add_shell_word(&verdict->advice, path);
	fl_buf_printf(&verdict->advice, "` (now %s).", now);
	free(path);
	return true;
}

u64 fl_judge_little_readahead(struct fl_verdict *verdict)
{
	const struct fl_case *found = verdict->found;

	if (found->count < LEAST_READS ||
	    found->count < 3 * fl_related_case(verdict, FL_PATTERN_READ_AT_RANDOM)->count ||
	    found->bytes / found->count >= SMALL_READ_BYTES)
		return 0;
	fl_buf_printf(&verdict->text, "%s is read in order, but only %s at a time", found->subject,
		      fl_format_size(found->bytes / found->count).text);
	fl_say_count_and_cost(verdict, "read", found->ns);
	fl_say_code(verdict, "Most are for", fl_chief_suspect(found)->caller);
	if (found->advice & FL_ADVICE_RANDOM)
		fl_buf_add_string(
			&verdict->advice,
			"Its mapping has MADV_RANDOM, which turns read-ahead off. Use `madvise(MADV_SEQUENTIAL)`.");
	else if (!advise_readahead(verdict, "Let the disk read further ahead:", AMPLE_READAHEAD_KB))
		fl_buf_add_string(&verdict->advice,
				  "Call `madvise(MADV_WILLNEED)` on the mapping.");
	/* The bytes still have to come. */
	return found->ns / 2;
}

static u64 faults_on(const struct fl_summary *summary, const char *path)
{
	u64 count = 0;

	fl_vec_for_each(file, &summary->files.all)
		count += (*file)->name == path ? (*file)->count : 0;
	return count;
}

u64 fl_judge_much_readahead(struct fl_verdict *verdict)
{
	const struct fl_case *found = verdict->found;
	u64 most_used;

	if (found->count < LEAST_READS ||
	    found->count < 3 * fl_related_case(verdict, FL_PATTERN_READ_IN_ORDER)->count)
		return 0;
	most_used = faults_on(verdict->summary, found->subject) * FAULT_AROUND_BYTES;
	if (most_used > found->bytes / 4 * 3)
		return 0;
	fl_buf_printf(
		&verdict->text,
		"%s is used here and there, but %s is read around each miss. Of %s read, at most %s was used",
		found->subject, fl_format_size(found->bytes / found->count).text,
		fl_format_size(found->bytes).text, fl_format_size(most_used).text);
	fl_say_count_and_cost(verdict, "read", found->ns);
	fl_say_code(verdict, "Most are for", fl_chief_suspect(found)->caller);
	fl_buf_add_string(&verdict->advice, "Call `madvise(MADV_RANDOM)` on the mapping.");
	advise_readahead(verdict, " Or, for the whole disk:", PAGE_BYTES >> 10);
	/* What the disk would save depends on the disk, so only the CPU's part is promised. */
	return found->readahead_ns -
	       (u64)((double)found->readahead_ns * (double)most_used / (double)found->bytes);
}
