// SPDX-License-Identifier: GPL-2.0
/* The labelled lines at the top of a story's text. */
#include "analysis/fields/subject.h"
#include "analysis/latency/sites.h"
#include "analysis/timeline/phrases.h"
#include "output/story/teller.h"
#include "output/value.h"

#define MAIN_PHASES 3
#define BASE_PAGE_SHIFT 12

static void add_separator(struct fl_buf *line)
{
	fl_buf_add_string(line, line->size ? ", " : "");
}

static void tell_who(struct fl_teller *teller, const struct fl_operation *op)
{
	const struct fl_task *task = op->origin.task;
	bool is_exec = op->event->type == FL_OP_EXEC;
	struct fl_buf *line = &teller->line;

	fl_buf_printf(line, "%s, pid %d", task->comm ?: "[unknown]", task->pid);
	if (task->ns_pid > 0 && task->ns_pid != task->pid)
		fl_buf_printf(line, " (%d in its own namespace)", task->ns_pid);
	if (task->tid != task->pid)
		fl_buf_printf(line, ", thread %d", task->tid);
	if (is_exec && op->event->exec.old_tid != task->tid)
		fl_buf_printf(line, ", called from thread %d", op->event->exec.old_tid);
	if (!is_exec && task->exe && task->exe->path)
		fl_buf_printf(line, " (%s)", task->exe->path);
	fl_say(teller, "Who");
	if (task->cgroup && strcmp(task->cgroup, "/"))
		fl_buf_add_string(line, task->cgroup);
	fl_say(teller, "Cgroup");
}

static void tell_when(struct fl_teller *teller, const struct fl_operation *op)
{
	const struct fl_origin *origin = &op->origin;
	u64 start_ns = op->event->time.start_ns;
	struct fl_buf *line = &teller->line;

	fl_buf_printf(line, "%llu.%06llu s into %s", start_ns / FL_NS_PER_SEC,
		      start_ns % FL_NS_PER_SEC / 1000, origin->recording->name);
	if (origin->cpu != FL_NO_ID)
		fl_buf_printf(line, ", on CPU %d", origin->cpu);
	if (origin->cpu != FL_NO_ID && origin->recording->host)
		fl_buf_printf(line, " of %s", origin->recording->host);
	if (op->event->inside & FL_IN_EXEC)
		fl_buf_add_string(line, ", inside an exec");
	else if (op->loading)
		fl_buf_add_string(line, ", while the program was being loaded");
	else if (op->startup)
		fl_buf_add_string(line, ", during start-up");
	if (origin->section)
		fl_buf_printf(line, ", in section %s", origin->section);
	fl_say(teller, "When");
}

static void add_code(struct fl_buf *line, const struct fl_location *place)
{
	const struct fl_function *function = place->frame.function;

	fl_add_function_name(line, function);
	if (place->source)
		fl_buf_printf(line, ", %s:%u", place->source, place->line);
	else if (function->module && !(function->flags & FL_FUNCTION_UNKNOWN) &&
		 strcmp(function->name, basename(function->module)))
		fl_buf_printf(line, " in %s", function->module);
}

static void tell_caller_line(struct fl_teller *teller, const struct fl_story_code *code,
			     const char *label)
{
	if (code->caller) {
		add_code(&teller->line, code->caller);
	} else if (code->likely_caller) {
		fl_buf_add_string(&teller->line, "not known; the latest sample like it was in ");
		add_code(&teller->line, code->likely_caller);
	}
	fl_say(teller, label);
}

static void tell_drop(struct fl_teller *teller, const struct fl_operation *op)
{
	const struct fl_story *story = teller->story;
	const struct fl_drop *drop = op->drop;
	u64 start_ns = op->event->time.start_ns;
	struct fl_buf *line = &teller->line;

	fl_buf_printf(line, "%s earlier: %s of %s at 0x%llx",
		      fl_format_duration(start_ns - FL_MIN(start_ns, drop->start_ns)).text,
		      fl_op_name(drop->type), fl_format_size(drop->length).text, drop->address);
	if (drop->type == FL_OP_MADVISE) {
		add_separator(line);
		fl_add_advice(line, drop->advice);
	}
	if (drop->tid != op->origin.task->tid)
		fl_buf_printf(line, ", in %s (thread %d)", drop->comm ?: "[unknown]", drop->tid);
	fl_say(teller, "Freed");
	tell_caller_line(teller, &story->dropper, "Freed by");
	if (story->dropper.stack)
		fl_tell_user_stack(teller, story->dropper.stack, "");
}

static void tell_fault(struct fl_teller *teller, const struct fl_operation *op)
{
	static const char *const modes[] = { "from user mode", "from the kernel",
					     "by get_user_pages" };
	const struct fl_fault_detail *fault = &op->event->fault;
	struct fl_site site = fl_describe_site(op->origin.recording->context, &teller->story->ip);
	struct fl_buf *line = &teller->line;

	fl_buf_printf(line, "%s: %s", fl_kind_name(fault->kind), fl_fault_meaning(fault));
	fl_say(teller, "Cause");
	if (op->why != FL_WHY_UNKNOWN && !(fault->flags & FL_WAS_ATOMIC))
		fl_buf_printf(line, "%s: %s", fl_why_name(op->why), fl_why_meaning(op->why));
	fl_say(teller, "Why");
	if (op->drop)
		tell_drop(teller, op);
	fl_buf_printf(line, "%s of 0x%llx %s",
		      fault->access == FL_ACCESS_EXECUTE ? "instruction fetch" :
							   fl_access_name(fault->access),
		      fault->address, modes[fault->mode]);
	fl_say(teller, "Access");
	fl_add_fault_place(line, op->event);
	if (fault->page_shift > BASE_PAGE_SHIFT && fault->page_shift < 64)
		fl_buf_printf(line, ", a page of %s",
			      fl_format_size(1ULL << fault->page_shift).text);
	fl_say(teller, fault->file ? "File" : "Memory");
	if (!site.symbol)
		return;
	fl_buf_add_string(line, site.symbol);
	if (site.module)
		fl_buf_printf(line, " in %s", site.module);
	if (site.source)
		fl_buf_printf(line, ", %s:%u", site.source, site.line);
	fl_say(teller, "Code");
}

static void add_failure(struct fl_buf *line, const struct fl_op_event *event)
{
	if (fl_op_has_failed(event))
		fl_buf_printf(line, "%sfailed with %s", line->size ? ": " : "",
			      fl_format_result(event->result, false).text);
}

static void tell_exec(struct fl_teller *teller, const struct fl_operation *op)
{
	const struct fl_exec_detail *exec = &op->event->exec;
	struct fl_buf *line = &teller->line;

	fl_buf_add_string(line, exec->path ?: "[unknown]");
	if (exec->interpreter)
		fl_buf_printf(line, ", a script for %s", exec->interpreter);
	add_failure(line, op->event);
	fl_say(teller, "Path");
	if (exec->argv)
		fl_add_command_line(line, exec);
	fl_say(teller, "Command");
	if (exec->has_loader && op->loader_ns != FL_UNKNOWN)
		fl_buf_printf(line, "%s more, from its return to the program's first instruction",
			      fl_format_duration(op->loader_ns).text);
	fl_say(teller, "Loader");
}

static void tell_call(struct fl_teller *teller, const struct fl_operation *op)
{
	fl_add_subject(&teller->line, op->event);
	add_failure(&teller->line, op->event);
	fl_say(teller, "What");
}

static void tell_caller(struct fl_teller *teller, const struct fl_operation *op)
{
	const struct fl_story_code *code = &teller->story->code;
	u32 content = op->origin.recording->content;

	tell_caller_line(teller, code, "Caller");
	if (code->stack)
		fl_tell_user_stack(teller, code->stack, "Stack");
	else if (content & FL_HAS_USER_STACKS && !(content & FL_HAS_ALL_STACKS) &&
		 op->event->type == FL_OP_FAULT && !(op->event->inside & FL_IN_EXEC))
		fl_buf_add_string(&teller->line,
				  "not sampled; `record --stacks all` takes every one");
	fl_say(teller, "Stack");
}

static void tell_phases(struct fl_teller *teller, const struct fl_op_event *event)
{
	u64 ns[FL_PHASE_COUNT];

	fl_phase_totals(event, ns);
	fl_add_main_phases(&teller->line, ns, MAIN_PHASES);
	fl_say(teller, "Phases");
}

static void tell_faults_within(struct fl_teller *teller, const struct fl_operation *op)
{
	bool is_exec = op->event->type == FL_OP_EXEC;

	if (is_exec || op->faults_inside.count)
		fl_buf_printf(&teller->line, "%s inside it (%s)",
			      fl_format_count(op->faults_inside.count).text,
			      fl_format_duration(op->faults_inside.total_ns).text);
	if (is_exec)
		fl_buf_printf(&teller->line, ", and %s in the start-up after it (%s)",
			      fl_format_count(op->faults_after.count).text,
			      fl_format_duration(op->faults_after.total_ns).text);
	fl_say(teller, "Faults");
}

static void add_work(struct fl_buf *line, const char *what, u64 ns, u64 whole_ns)
{
	if (!ns || ns == FL_UNKNOWN)
		return;
	add_separator(line);
	fl_buf_printf(line, "%.0f%% %s (%s)", fl_percent_of(ns, FL_MAX(ns, whole_ns)), what,
		      fl_format_duration(ns).text);
}

static void tell_time(struct fl_teller *teller, const struct fl_op_event *event)
{
	const struct fl_interval *time = &event->time;
	const struct fl_op_work *work = event->work;
	struct fl_buf *line = &teller->line;

	fl_add_time_split(line, time->cpu_ns, time->blocked_ns, time->runnable_ns);
	fl_say(teller, "Time");
	if (!work)
		return;
	add_work(line, "reclaim", work->reclaim_ns, time->duration_ns);
	add_work(line, "compaction", work->compact_ns, time->duration_ns);
	add_work(line, "read-ahead", work->readahead_ns, time->duration_ns);
	if (work->read_bytes && work->read_bytes != FL_UNKNOWN)
		fl_buf_printf(line, "%s%s read from disk", line->size ? "; " : "",
			      fl_format_size(work->read_bytes).text);
	fl_say(teller, "Work");
}

static void add_peers(struct fl_buf *line, const struct fl_op_event *event, u64 count)
{
	if (event->type == FL_OP_FAULT)
		fl_buf_printf(line, "%s fault%s", fl_kind_name(event->fault.kind),
			      fl_plural(count));
	else if (event->type == FL_OP_EXEC)
		fl_buf_printf(line, "exec%s of this path", fl_plural(count));
	else
		fl_buf_printf(line, "%s%s", fl_op_name(event->type), fl_plural(count));
}

static void tell_comparison(struct fl_teller *teller, const struct fl_story *story)
{
	struct fl_buf *line = &teller->line;

	if (story->peers->count == 1) {
		fl_buf_add_string(line, "it is the only ");
		add_peers(line, story->op->event, 1);
	} else if (story->usual.p50_ns) {
		fl_buf_printf(line, "%.*f times the median of %s ", story->times_median < 10,
			      story->times_median, fl_format_count(story->peers->count).text);
		add_peers(line, story->op->event, story->peers->count);
		fl_buf_printf(line, " (p50 %s, p99 %s)",
			      fl_format_duration(story->usual.p50_ns).text,
			      fl_format_duration(story->usual.p99_ns).text);
	}
	fl_say(teller, "Compared");
}

void fl_tell_facts(struct fl_teller *teller)
{
	const struct fl_operation *op = teller->story->op;

	tell_who(teller, op);
	tell_when(teller, op);
	if (op->event->type == FL_OP_FAULT)
		tell_fault(teller, op);
	else if (op->event->type == FL_OP_EXEC)
		tell_exec(teller, op);
	else
		tell_call(teller, op);
	tell_caller(teller, op);
	tell_phases(teller, op->event);
	tell_faults_within(teller, op);
	tell_time(teller, op->event);
	if (teller->story->peers)
		tell_comparison(teller, teller->story);
}
