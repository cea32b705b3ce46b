// SPDX-License-Identifier: GPL-2.0
#include "output/story/story.h"

#include "analysis/latency/labels.h"
#include "analysis/latency/sites.h"
#include "output/table/exec_tables.h"
#include "output/prose.h"

#define MAX_SAMPLED_STACKS 3
#define MAX_CALL_INDENT 60
#define DEFAULT_WIDTH 100
/* The width of the two times that start a step's line. */
#define TIMES_WIDTH 21

struct teller {
	FILE *out;
	const struct fl_story *story;
	struct fl_buf line;
	const struct fl_stack *last_stack; /* that was printed */
};

/* Prints what has been put in teller->line, after @label. */
static void say(struct teller *teller, const char *label)
{
	fl_print_line(teller->out, FL_PLAIN, "%-8s %s", label, fl_buf_string(&teller->line));
	teller->line.size = 0;
}

const char *fl_kind_meaning(enum fl_kind kind)
{
	static const char *const meanings[FL_KIND_COUNT] = {
		[FL_KIND_INVALID] = "the access ended in a signal or EFAULT",
		[FL_KIND_UFFD] = "the fault was handed to userfaultfd",
		[FL_KIND_SWAP] = "the page was swapped in, from disk or the swap cache",
		[FL_KIND_NUMA] = "NUMA balancing had marked the page, to see who uses it",
		[FL_KIND_HUGE] = "a huge page was mapped",
		[FL_KIND_FILE_IO] = "the page had to be read from its file",
		[FL_KIND_FILE_COW] = "a write to a private file mapping copied the page",
		[FL_KIND_COW] = "a write to a write-protected anonymous page",
		[FL_KIND_SHMEM] = "a page of shared memory or tmpfs",
		[FL_KIND_FILE_WRITE] = "a write dirtied a shared file page",
		[FL_KIND_FILE] = "the page was in the page cache",
		[FL_KIND_ANON] = "the first touch of anonymous memory",
		[FL_KIND_OTHER] = "the recording does not show the cause",
	};

	return meanings[kind];
}

static void tell_who(struct teller *teller)
{
	const struct fl_story *story = teller->story;
	const struct fl_origin *origin = story->origin;
	const struct fl_task *task = origin->task;
	u64 start_ns = story->time->start_ns;

	fl_buf_printf(&teller->line, "%s, pid %d", task->comm ?: "[unknown]", task->pid);
	if (task->tid != task->pid)
		fl_buf_printf(&teller->line, ", thread %d", task->tid);
	if (story->exec && story->exec->event->exec.old_tid != task->tid)
		fl_buf_printf(&teller->line, ", called from thread %d",
			      story->exec->event->exec.old_tid);
	if (story->fault && task->exe)
		fl_buf_printf(&teller->line, " (%s)", fl_program_label(task));
	say(teller, "Who");

	fl_buf_printf(&teller->line, "%llu.%06llu s into %s", start_ns / FL_NS_PER_SEC,
		      start_ns % FL_NS_PER_SEC / 1000, origin->recording->name);
	if (origin->cpu != FL_NO_ID)
		fl_buf_printf(&teller->line, ", on CPU %d", origin->cpu);
	if (origin->cpu != FL_NO_ID && origin->recording->host)
		fl_buf_printf(&teller->line, " of %s", origin->recording->host);
	if (story->fault && story->fault->event->inside & FL_IN_EXEC)
		fl_buf_add_string(&teller->line, ", inside an exec");
	else if (story->fault && story->fault->startup)
		fl_buf_add_string(&teller->line, ", during start-up");
	say(teller, "When");
}

static void add_place(struct fl_buf *line, const struct fl_op_event *fault)
{
	fl_buf_add_string(line, fl_place_label(fault));
	if (fault->fault.file && fault->fault.file->deleted)
		fl_buf_add_string(line, " (deleted)");
	if (fault->fault.offset != FL_UNKNOWN)
		fl_buf_printf(line, " at offset 0x%llx", fault->fault.offset);
}

static void tell_fault(struct teller *teller, const struct fl_op_event *fault)
{
	static const char *const modes[] = { "from user mode", "from the kernel",
					     "by get_user_pages" };
	struct fl_site site = fl_site_of(&teller->story->ip);

	fl_buf_printf(&teller->line, "%s: %s", fl_kind_name(fault->fault.kind),
		      fl_kind_meaning(fault->fault.kind));
	say(teller, "Cause");
	fl_buf_printf(&teller->line, "%s of 0x%llx %s",
		      fault->fault.access == FL_ACCESS_EXECUTE ?
			      "instruction fetch" :
			      fl_access_name(fault->fault.access),
		      fault->fault.address, modes[fault->fault.mode]);
	say(teller, "Access");
	add_place(&teller->line, fault);
	say(teller, fault->fault.file ? "File" : "Memory");
	if (!site.symbol)
		return;
	fl_buf_add_string(&teller->line, site.symbol);
	if (site.module)
		fl_buf_printf(&teller->line, " in %s", site.module);
	if (site.source)
		fl_buf_printf(&teller->line, ", %s:%u", site.source, site.line);
	say(teller, "Code");
}

static void tell_exec(struct teller *teller, const struct fl_operation *exec)
{
	const struct fl_op_event *event = exec->event;
	u64 ns[FL_EXEC_PHASE_COUNT];

	fl_buf_add_string(&teller->line, fl_exec_label(event));
	if (event->exec.interpreter)
		fl_buf_printf(&teller->line, ", a script for %s", event->exec.interpreter);
	if (fl_exec_failed(event))
		fl_buf_printf(&teller->line, ": failed with %s",
			      fl_format_result(event->result, false).text);
	say(teller, "Path");
	fl_exec_phase_totals(event, ns);
	fl_add_main_phases(&teller->line, ns, 3);
	say(teller, "Phases");
	fl_buf_printf(&teller->line, "%s inside it (%s), and %s in the start-up after it (%s)",
		      fl_format_count(exec->faults_inside.count).text,
		      fl_format_duration(exec->faults_inside.total_ns).text,
		      fl_format_count(exec->faults_after.count).text,
		      fl_format_duration(exec->faults_after.total_ns).text);
	say(teller, "Faults");
}

static void tell_time(struct teller *teller)
{
	const struct fl_story *story = teller->story;
	const struct fl_interval *time = story->time;
	const char *name = story->peers->name;
	char *peers = story->fault ?
			      fl_asprintf("%s fault%s", name, fl_plural(story->peers->count)) :
			      fl_asprintf("exec%s of this path", fl_plural(story->peers->count));

	fl_add_time_split(&teller->line, time->cpu_ns, time->blocked_ns, time->runnable_ns);
	say(teller, "Time");
	if (story->peers->count == 1)
		fl_buf_printf(&teller->line, "it is the only %s", peers);
	else if (story->usual.p50_ns)
		fl_buf_printf(&teller->line, "%.*f times the median of %s %s (p50 %s, p99 %s)",
			      story->times_median < 10, story->times_median,
			      fl_format_count(story->peers->count).text, peers,
			      fl_format_duration(story->usual.p50_ns).text,
			      fl_format_duration(story->usual.p99_ns).text);
	if (teller->line.size)
		say(teller, "Compared");
	free(peers);
}

/* How many frames to print. Where the rest are those of @earlier, one of them is enough. */
static u32 frames_to_print(const struct fl_stack *stack, const struct fl_stack *earlier)
{
	u32 shared = 0;

	while (earlier && shared < FL_MIN(stack->depth, earlier->depth) &&
	       stack->frames[stack->depth - shared - 1].function ==
		       earlier->frames[earlier->depth - shared - 1].function)
		shared++;
	return shared > 2 ? stack->depth - shared + 1 : stack->depth;
}

/* Leaf first, and as many frames to a line as fit, to keep the story short. */
static void print_stack(struct teller *teller, const struct fl_stack *stack, int indent)
{
	size_t width = fl_terminal_width(teller->out) ?: DEFAULT_WIDTH;
	u32 named = frames_to_print(stack, teller->last_stack);
	struct fl_buf *line = &teller->line;

	for (u32 i = 0; i < stack->depth && i <= named; i++) {
		const char *name = i < named ? stack->frames[i].function->name : "(as above)";

		if (i && indent + line->size + strlen(" < ") + strlen(name) > width) {
			fl_print_line(teller->out, FL_DIM, "%*s%s", indent, "",
				      fl_buf_string(line));
			line->size = 0;
		}
		fl_buf_printf(line, "%s%s%s", line->size ? " " : "", i ? "< " : "", name);
	}
	if (!stack->depth)
		return;
	fl_print_line(teller->out, FL_DIM, "%*s%s", indent, "", fl_buf_string(line));
	line->size = 0;
	teller->last_stack = stack;
}

/* Prints teller->line after the times of something that happened inside the story. */
static void say_at(struct teller *teller, u64 start_ns, u64 duration_ns, int indent)
{
	u64 began_ns = teller->story->time->start_ns;
	char offset[40];

	snprintf(offset, sizeof(offset), "+%s",
		 fl_format_duration(start_ns - FL_MIN(began_ns, start_ns)).text);
	fl_print_line(teller->out, FL_PLAIN, "%9s %9s  %*s%s", offset,
		      fl_format_duration(duration_ns).text, indent, "",
		      fl_buf_string(&teller->line));
	teller->line.size = 0;
}

static void describe_attempt(struct fl_buf *line, const struct fl_step *step, bool open)
{
	const struct fl_attempt_event *retried = step->attempt.retried;

	if (step->attempt.number)
		fl_buf_printf(line, "attempt %u", step->attempt.number);
	else
		fl_buf_add_string(line, "an attempt");
	if (!retried) {
		fl_buf_add_string(line, open ? ", not finished" : "");
		return;
	}
	if (retried->vma_lock)
		fl_buf_add_string(line, ", under the mapping's own lock");
	fl_buf_add_string(line,
			  retried->major ? ": started I/O, to be retried" : ": to be retried");
}

static void describe_wait(struct fl_buf *line, const struct fl_wait *wait)
{
	const struct fl_wait_event *event = wait->event;

	if (event->preempted) {
		fl_buf_add_string(line, "preempted");
		return;
	}
	fl_buf_printf(line, "blocked: %s", wait->reason);
	if (event->woken_by_interrupt)
		fl_buf_add_string(line, "; woken by an interrupt");
	else if (event->waker_tid != FL_NO_ID)
		fl_buf_printf(line, "; woken by %s (thread %d)", fl_waker_label(event),
			      event->waker_tid);
	else if (event->time.open)
		fl_buf_add_string(line, "; not woken yet");
	if (event->time.runnable_ns)
		fl_buf_printf(line, ", then runnable for %s",
			      fl_format_duration(event->time.runnable_ns).text);
}

static bool stack_was_shown(const struct fl_story *story, const struct fl_step *step)
{
	for (const struct fl_step *earlier = story->steps.items; earlier < step; earlier++)
		if (earlier->type == FL_STEP_WAIT &&
		    fl_same_functions(&earlier->wait->event->stack, &step->wait->event->stack))
			return true;
	return false;
}

static void tell_step(struct teller *teller, const struct fl_step *step, int indent)
{
	const struct fl_stack *stack = step->type == FL_STEP_WAIT ? &step->wait->event->stack :
								    NULL;
	int stack_indent = TIMES_WIDTH + indent + 2;

	switch (step->type) {
	case FL_STEP_ATTEMPT:
		describe_attempt(&teller->line, step, teller->story->time->open);
		break;
	case FL_STEP_PHASE:
		fl_buf_add_string(&teller->line, fl_phase_name(step->phase));
		break;
	case FL_STEP_FAULT:
		fl_buf_printf(&teller->line, "%s fault on ", fl_kind_name(step->fault.fault.kind));
		add_place(&teller->line, &step->fault);
		break;
	case FL_STEP_WAIT:
		describe_wait(&teller->line, step->wait);
		break;
	}
	say_at(teller, step->start_ns, step->duration_ns, indent);
	if (stack && stack->depth && stack_was_shown(teller->story, step))
		fl_print_line(teller->out, FL_DIM, "%*s(a stack shown above)", stack_indent, "");
	else if (stack)
		print_stack(teller, stack, stack_indent);
}

static void begin_section(struct teller *teller, const char *title)
{
	fputc('\n', teller->out);
	fl_print_line(teller->out, FL_BOLD, "%9s %9s  %s", "AT", "TOOK", title);
}

static void tell_omitted(struct teller *teller, u64 count, const char *what)
{
	if (count)
		fl_print_line(teller->out, FL_PLAIN, "%*sand %s shorter %s%s, which --all shows",
			      TIMES_WIDTH, "", fl_format_count(count).text, what, fl_plural(count));
}

static void tell_steps(struct teller *teller)
{
	const struct fl_story *story = teller->story;
	u64 ends_ns[FL_STEP_WAIT] = {}; /* of the latest step of each type that can hold others */

	if (!story->steps.count)
		return;
	begin_section(teller, "STEP");
	fl_vec_for_each(step, &story->steps) {
		int indent = 0;

		for (u32 outer = 0; outer < step->type; outer++)
			indent += step->start_ns < ends_ns[outer] ? 2 : 0;
		if (step->type < FL_STEP_WAIT && step->duration_ns != FL_UNKNOWN)
			ends_ns[step->type] = step->start_ns + step->duration_ns;
		tell_step(teller, step, indent);
	}
	tell_omitted(teller, story->omitted_steps, "step");
}

static void tell_calls(struct teller *teller)
{
	const struct fl_story *story = teller->story;

	if (!story->calls.count) {
		if (story->origin->recording->content & FL_HAS_BRANCHES)
			fputs("\nThe branch trace has no calls for this stretch.\n", teller->out);
		return;
	}
	begin_section(teller, "CALL");
	fl_vec_for_each(call, &story->calls) {
		fl_buf_printf(&teller->line, "%s%s", call->function->name,
			      call->inferred ? " (already running)" : "");
		say_at(teller, call->start_ns, call->duration_ns,
		       2 * FL_MIN(call->depth, MAX_CALL_INDENT));
	}
	tell_omitted(teller, story->omitted_calls, "call");
}

static void tell_samples(struct teller *teller)
{
	const struct fl_story *story = teller->story;

	if (story->stacks.count)
		fputc('\n', teller->out);
	for (size_t i = 0; i < FL_MIN(story->stacks.count, MAX_SAMPLED_STACKS); i++) {
		fl_print_line(teller->out, FL_BOLD,
			      "On CPU, %llu of %llu sample%s:", story->stacks.items[i].samples,
			      story->samples, fl_plural(story->samples));
		print_stack(teller, &story->stacks.items[i].stack, 4);
	}
}

void fl_write_story_text(FILE *out, const struct fl_story *story)
{
	struct teller teller = { .out = out, .story = story };

	fl_print_line(out, FL_BOLD, "%s %s of %s, slowest first: %s%s",
		      story->fault ? "Fault" : "Exec", fl_format_count(story->rank).text,
		      fl_format_count(story->out_of).text,
		      fl_format_duration(story->time->duration_ns).text,
		      story->time->open ? ", and still open when the recording stopped" : "");
	tell_who(&teller);
	if (story->fault)
		tell_fault(&teller, story->fault->event);
	else
		tell_exec(&teller, story->exec);
	tell_time(&teller);
	if (story->incomplete)
		fl_print_line(out, FL_RED, "Warning  some of its steps were lost or overwritten");
	tell_steps(&teller);
	tell_calls(&teller);
	tell_samples(&teller);
	fl_buf_deinit(&teller.line);
}
