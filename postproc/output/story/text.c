// SPDX-License-Identifier: GPL-2.0
/* A story as text: a headline, the facts, and then its steps, calls and samples. */
#include <ctype.h>

#include "output/story/teller.h"

#define MAX_SAMPLED_STACKS 3
#define MAX_CALL_INDENT 60
#define DEFAULT_WIDTH 100
/* The width of the two times that start a step's line. */
#define TIMES_WIDTH 21

/* Prints teller->line after the times of something that happened inside the story. */
static void say_at(struct fl_teller *teller, u64 start_ns, u64 duration_ns, int indent)
{
	u64 began_ns = teller->story->op->event->time.start_ns;
	char offset[40];

	snprintf(offset, sizeof(offset), "+%s",
		 fl_format_duration(start_ns - FL_MIN(began_ns, start_ns)).text);
	fl_print_line(teller->out, FL_PLAIN, "%9s %9s  %*s%s", offset,
		      fl_format_duration(duration_ns).text, indent, "",
		      fl_buf_string(&teller->line));
	teller->line.size = 0;
}

static bool stack_was_shown(const struct fl_story *story, const struct fl_step *step)
{
	for (const struct fl_step *earlier = story->steps.items; earlier < step; earlier++)
		if (earlier->type == FL_STEP_WAIT &&
		    fl_same_functions(&earlier->wait->event->stack, &step->wait->event->stack))
			return true;
	return false;
}

static void tell_wait_stacks(struct fl_teller *teller, const struct fl_step *step, int indent)
{
	const struct fl_wait_event *event = step->wait->event;

	if (event->stack.depth && stack_was_shown(teller->story, step))
		fl_print_line(teller->out, FL_DIM, "%*s(a stack shown above)", indent, "");
	else
		fl_tell_kernel_stack(teller, &event->stack, indent);
	if (!event->waker_stack.depth)
		return;
	fl_print_line(teller->out, FL_PLAIN, "%*sthe holder let go in:", indent, "");
	fl_tell_kernel_stack(teller, &event->waker_stack, indent + 2);
}

static void tell_step(struct fl_teller *teller, const struct fl_step *step, int indent)
{
	fl_add_step_text(&teller->line, step);
	say_at(teller, step->start_ns, step->duration_ns, indent);
	if (step->type == FL_STEP_WAIT)
		tell_wait_stacks(teller, step, TIMES_WIDTH + indent + 2);
}

static void begin_section(struct fl_teller *teller, const char *title)
{
	fputc('\n', teller->out);
	fl_print_line(teller->out, FL_BOLD, "%9s %9s  %s", "AT", "TOOK", title);
}

static void tell_omitted(struct fl_teller *teller, u64 count, const char *what)
{
	if (count)
		fl_print_line(teller->out, FL_PLAIN, "%*sand %s shorter %s%s, which --all shows",
			      TIMES_WIDTH, "", fl_format_count(count).text, what, fl_plural(count));
}

static void tell_steps(struct fl_teller *teller)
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

static void tell_calls(struct fl_teller *teller)
{
	const struct fl_story *story = teller->story;

	if (!story->calls.count) {
		if (story->op->origin.recording->content & FL_HAS_BRANCHES)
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

static void tell_samples(struct fl_teller *teller)
{
	const struct fl_story *story = teller->story;

	if (story->stacks.count)
		fputc('\n', teller->out);
	for (size_t i = 0; i < FL_MIN(story->stacks.count, MAX_SAMPLED_STACKS); i++) {
		fl_print_line(teller->out, FL_BOLD,
			      "On CPU, %llu of %llu sample%s:", story->stacks.items[i].samples,
			      story->samples, fl_plural(story->samples));
		fl_tell_kernel_stack(teller, &story->stacks.items[i].stack, 4);
	}
}

static void tell_headline(struct fl_teller *teller)
{
	const struct fl_story *story = teller->story;
	const struct fl_interval *time = &story->op->event->time;
	const char *type = fl_op_name(story->op->event->type);

	fl_buf_printf(&teller->line, "%c%s", toupper(type[0]), type + 1);
	if (story->ranked_among_all)
		fl_buf_add_string(&teller->line, ", operation");
	if (story->rank)
		fl_buf_printf(&teller->line, " %s of %s, slowest first",
			      fl_format_count(story->rank).text,
			      fl_format_count(story->out_of).text);
	fl_print_line(teller->out, FL_BOLD, "%s: %s%s", fl_buf_string(&teller->line),
		      fl_format_duration(time->duration_ns).text,
		      time->open ? ", and still open when the recording stopped" : "");
	teller->line.size = 0;
}

void fl_write_story_text(FILE *out, const struct fl_story *story, size_t width)
{
	struct fl_teller teller = { .out = out, .width = width ?: DEFAULT_WIDTH, .story = story };

	tell_headline(&teller);
	fl_tell_facts(&teller);
	if (story->incomplete)
		fl_print_line(out, FL_RED, "Warning  some of its steps were lost or overwritten");
	tell_steps(&teller);
	tell_calls(&teller);
	tell_samples(&teller);
	fl_buf_deinit(&teller.line);
}
