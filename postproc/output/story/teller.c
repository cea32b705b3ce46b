// SPDX-License-Identifier: GPL-2.0
#include "output/story/teller.h"

#include "analysis/timeline/phrases.h"

#define LABEL_WIDTH 9

/* A stack that is being printed. */
struct stack_text {
	struct fl_teller *teller;
	const char *label; /* for its first line */
	int indent;
	u32 frames;
};

void fl_say(struct fl_teller *teller, const char *label)
{
	if (teller->line.size)
		fl_print_line(teller->out, FL_PLAIN, "%-*s%s", LABEL_WIDTH, label,
			      fl_buf_string(&teller->line));
	teller->line.size = 0;
}

static void end_line(struct stack_text *text, enum fl_style style)
{
	struct fl_teller *teller = text->teller;

	if (teller->line.size)
		fl_print_line(teller->out, style, "%-*s%s", text->indent, text->label,
			      fl_buf_string(&teller->line));
	teller->line.size = 0;
	text->label = "";
}

static void add_frame(struct stack_text *text, const char *name, enum fl_style style)
{
	struct fl_buf *line = &text->teller->line;

	if (text->indent + line->size + strlen(" < ") + strlen(name) > text->teller->width &&
	    line->size)
		end_line(text, style);
	fl_buf_printf(line, "%s%s%s", line->size ? " " : "", text->frames++ ? "< " : "", name);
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

void fl_tell_kernel_stack(struct fl_teller *teller, const struct fl_stack *stack, int indent)
{
	struct stack_text text = { teller, "", indent };
	u32 named = frames_to_print(stack, teller->last_stack);

	for (u32 i = 0; i < named; i++)
		add_frame(&text, stack->frames[i].function->name, FL_DIM);
	if (named < stack->depth)
		add_frame(&text, "(as above)", FL_DIM);
	end_line(&text, FL_DIM);
	if (stack->depth)
		teller->last_stack = stack;
}

static bool is_same_place(const struct fl_location *a, const struct fl_location *b)
{
	return a->frame.function == b->frame.function && a->line == b->line;
}

void fl_tell_user_stack(struct fl_teller *teller, const struct fl_named_stack *stack,
			const char *label)
{
	struct stack_text text = { teller, label, LABEL_WIDTH };
	struct fl_buf name = {};

	for (u32 i = 0, repeats; i < stack->depth; i += repeats) {
		const struct fl_location *place = &stack->frames[i];

		for (repeats = 1; i + repeats < stack->depth; repeats++)
			if (!is_same_place(place, place + repeats))
				break;
		name.size = 0;
		fl_add_function_name(&name, place->frame.function);
		if (place->source)
			fl_buf_printf(&name, " (%s:%u)", basename(place->source), place->line);
		if (repeats > 1)
			fl_buf_printf(&name, ", %u deep", repeats);
		add_frame(&text, fl_buf_string(&name), FL_PLAIN);
	}
	if (stack->cut)
		add_frame(&text, "(cut short)", FL_PLAIN);
	end_line(&text, FL_PLAIN);
	fl_buf_deinit(&name);
}
