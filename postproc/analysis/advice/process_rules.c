// SPDX-License-Identifier: GPL-2.0
/* Advice on how processes are started. */
#include "analysis/advice/verdict.h"

#include "analysis/latency/labels.h"

#define LEAST_PROCESSES 50
#define LEAST_MISSES 20
/* Every dynamic program has the loader and the C library. */
#define USUAL_LIBRARIES 2
#define LEAST_LIBRARIES (USUAL_LIBRARIES + 8)
#define LIBRARIES_NAMED 3

u64 fl_judge_fork_to_exec(struct fl_verdict *verdict)
{
	const struct fl_case *found = verdict->found;
	u64 ns = found->ns;

	/* With no other fork left, nothing would write-protect the parent's pages. */
	if (found->count == fl_related_case(verdict, FL_PATTERN_LARGE_FORK)->count)
		ns += fl_related_case(verdict, FL_PATTERN_AFTER_FORK)->ns;
	fl_buf_printf(&verdict->text,
		      "%s has %s in memory, and copies its page tables only to run another program",
		      fl_short_subject(found), fl_format_size(found->largest_bytes).text);
	fl_say_count_and_cost(verdict, "fork", ns);
	fl_say_code(verdict, "It forks in", fl_chief_suspect(found)->caller);
	fl_buf_add_string(&verdict->advice,
			  "Start the child with `posix_spawn()`, which copies nothing.");
	return ns;
}

u64 fl_judge_tiny_processes(struct fl_verdict *verdict)
{
	const struct fl_case *found = verdict->found;

	if (found->count < LEAST_PROCESSES || found->ns < found->cpu_ns / 2)
		return 0;
	fl_buf_printf(
		&verdict->text,
		"%s is started again and again, and spends %d%% of its time starting and ending",
		fl_short_subject(found), (int)fl_percent_of(found->ns, found->cpu_ns));
	fl_say_count_and_cost(verdict, "run", found->ns);
	fl_buf_add_string(
		&verdict->advice,
		"Give each run more to do, as `xargs` or `find -exec ... +` does, or use a builtin of the shell.");
	return found->ns;
}

u64 fl_judge_search(struct fl_verdict *verdict)
{
	const struct fl_case *found = verdict->found;
	const char *folders = fl_case_setting(found, "path.folders");

	if (found->count < LEAST_MISSES || !found->found_in || found->found_in[0] != '/')
		return 0;
	fl_buf_printf(&verdict->text, "%s is sought along ", found->subject);
	if (folders)
		fl_buf_printf(&verdict->text, "a PATH of %s folders", folders);
	else
		fl_buf_add_string(&verdict->text, "PATH");
	fl_say_count_and_cost(verdict, "failed exec", found->ns);
	fl_buf_add_string(&verdict->advice, "Give its full path, or run with `PATH=");
	fl_add_shell_word(&verdict->advice, found->found_in);
	fl_buf_add_string(&verdict->advice, ":$PATH`.");
	return found->ns;
}

static int compare_suspects(const void *a, const void *b)
{
	const struct fl_suspect *const *first = a, *const *second = b;

	return FL_COMPARE((*second)->ns, (*first)->ns) ?: strcmp((*first)->file, (*second)->file);
}

u64 fl_judge_loader(struct fl_verdict *verdict)
{
	const struct fl_case *found = verdict->found;
	FL_VEC(const struct fl_suspect *) files = {};
	size_t count;

	fl_vec_for_each(suspect, &found->suspects)
		if ((*suspect)->file && strstr((*suspect)->file, ".so") &&
		    !strstr((*suspect)->file, ".so.cache"))
			*fl_vec_push(&files) = *suspect;
	count = files.count;
	if (count < LEAST_LIBRARIES || !found->count) {
		fl_vec_deinit(&files);
		return 0;
	}
	fl_vec_sort(&files, compare_suspects);
	fl_buf_printf(&verdict->text, "%s loads %zu libraries before its first instruction",
		      fl_short_subject(found), count);
	fl_say_count_and_cost(verdict, "start", found->ns);
	for (size_t i = 0; i < LIBRARIES_NAMED; i++)
		fl_buf_printf(&verdict->text, "%s%s (%s)",
			      i ? ", " : " Mapping and faulting cost most for ",
			      basename(files.items[i]->file),
			      fl_format_duration(files.items[i]->ns).text);
	fl_buf_add_byte(&verdict->text, '.');
	fl_buf_add_string(
		&verdict->advice,
		"Link with `-Wl,--as-needed`, load what is seldom used with dlopen(), or link with `-static`.");
	fl_vec_deinit(&files);
	return found->ns / count * (count - USUAL_LIBRARIES);
}
