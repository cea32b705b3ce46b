// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/labels.h"

#include <stdio.h>

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@="

const char *fl_region_label(enum fl_region region)
{
	static const char *const labels[] = {
		[FL_REGION_UNKNOWN] = "[unknown]", [FL_REGION_FILE] = "[file]",
		[FL_REGION_ANON] = "[anon]",	   [FL_REGION_HEAP] = "[heap]",
		[FL_REGION_STACK] = "[stack]",	   [FL_REGION_SPECIAL] = "[special]",
	};

	return labels[region];
}

const char *fl_main_cost_label(const struct fl_operation *op)
{
	const struct fl_interval *time = &op->event->time;
	const struct fl_op_work *work = op->event->work;
	const char *reason = "blocked";
	u64 longest_ns = 0;

	if (work && work->reclaim_ns > time->duration_ns / 2)
		return "reclaim";
	if (work && work->compact_ns > time->duration_ns / 2)
		return "compaction";
	if (work && work->readahead_ns > time->duration_ns / 2)
		return "read-ahead";
	if (time->cpu_ns >= time->blocked_ns && time->cpu_ns >= time->runnable_ns)
		return "on CPU";
	if (time->runnable_ns > time->blocked_ns)
		return "runnable";
	for (u32 i = 0; i < op->wait_count; i++) {
		if (op->waits[i].event->time.blocked_ns > longest_ns) {
			longest_ns = op->waits[i].event->time.blocked_ns;
			reason = op->waits[i].reason;
		}
	}
	return reason;
}

const char *fl_advice_name(u32 advice)
{
	/* By number, since the C library may be older than the kernel that was traced. */
	static const char *const names[] = {
		[0] = "normal",		  [1] = "random",	  [2] = "sequential",
		[3] = "willneed",	  [4] = "dontneed",	  [8] = "free",
		[9] = "remove",		  [10] = "dontfork",	  [11] = "dofork",
		[12] = "mergeable",	  [13] = "unmergeable",	  [14] = "hugepage",
		[15] = "nohugepage",	  [16] = "dontdump",	  [17] = "dodump",
		[18] = "wipeonfork",	  [19] = "keeponfork",	  [20] = "cold",
		[21] = "pageout",	  [22] = "populate_read", [23] = "populate_write",
		[24] = "dontneed_locked", [25] = "collapse",
	};

	return advice < ARRAY_SIZE(names) && names[advice] ? names[advice] : "other";
}

const char *fl_waker_label(const struct fl_wait_event *wait)
{
	return wait->woken_by_interrupt ? "[interrupt]" : wait->waker_comm ?: FL_UNKNOWN_LABEL;
}

struct fl_short_text fl_format_result(s32 result, bool open)
{
	const char *name = open ? "open" : !result ? "ok" : strerrorname_np(-(u32)result);
	struct fl_short_text out;

	if (name)
		snprintf(out.text, sizeof(out.text), "%s", name);
	else
		snprintf(out.text, sizeof(out.text), "%d", result);
	return out;
}

void fl_add_shell_word(struct fl_buf *out, const char *word)
{
	if (*word && !word[strspn(word, PLAIN_CHARACTERS)]) {
		fl_buf_add_string(out, word);
		return;
	}
	fl_buf_add_byte(out, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			fl_buf_add_string(out, "'\\''");
		else
			fl_buf_add_byte(out, *word);
	}
	fl_buf_add_byte(out, '\'');
}

static const char *next_word(const char *word)
{
	return word + strlen(word) + 1;
}

/* The word that the path stands for. A script's follows the interpreter and its option. */
static const char *program_word(const struct fl_exec_detail *exec)
{
	const char *end = exec->argv + exec->argv_size;

	if (exec->interpreter && exec->path)
		for (const char *word = exec->argv; word < end; word = next_word(word))
			if (!strcmp(word, exec->path))
				return word;
	return exec->argv;
}

static void add_arguments(struct fl_buf *out, const struct fl_exec_detail *exec)
{
	const char *end = exec->argv + exec->argv_size;

	for (const char *word = next_word(program_word(exec)); word < end; word = next_word(word)) {
		fl_buf_add_byte(out, ' ');
		fl_add_shell_word(out, word);
	}
	if (exec->argv_cut)
		fl_buf_add_string(out, " [cut]");
}

void fl_add_command_label(struct fl_buf *out, const struct fl_exec_detail *exec)
{
	fl_buf_add_string(out, exec->path ?: FL_UNKNOWN_LABEL);
	if (exec->argv && exec->argv_size)
		add_arguments(out, exec);
	if (exec->interpreter)
		fl_buf_printf(out, " (%s)", exec->interpreter);
}
