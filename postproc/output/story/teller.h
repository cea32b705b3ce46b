/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of a story's text share: the line being written, and the printing of stacks. */
#ifndef FL_OUTPUT_STORY_TELLER_H
#define FL_OUTPUT_STORY_TELLER_H

#include "output/prose.h"
#include "output/story/story.h"

struct fl_teller {
	FILE *out;
	size_t width;
	const struct fl_story *story;
	struct fl_buf line;
	const struct fl_stack *last_stack; /* the kernel stack that was printed last */
};

/* Print what has been put in @teller->line, if anything, after @label. */
void fl_say(struct fl_teller *teller, const char *label);

/* Leaf first, with as many frames to a line as fit. */
void fl_tell_kernel_stack(struct fl_teller *teller, const struct fl_stack *stack, int indent);
/* The same with source lines, after @label. */
void fl_tell_user_stack(struct fl_teller *teller, const struct fl_named_stack *stack,
			const char *label);

/* The labelled lines at the top: who, when, what, why, and where the time went. */
void fl_tell_facts(struct fl_teller *teller);

#endif
