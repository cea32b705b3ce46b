/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rewriting one CPU's pages without their registers, stack bytes and code maps. Each record that
 * has a stack gets its id instead. Pages that are left part empty are joined, and the context
 * records that they repeat are dropped: else those would cost more than the stacks do.
 */
#ifndef FL_DUMP_USER_STRIPPER_H
#define FL_DUMP_USER_STRIPPER_H

#include "dump/user_stacks.h"

/* The task, each place and each code. */
#define FL_CONTEXT_SLOTS (FL_REC_TASK - FL_REC_CONTEXT + 1)

/* The caller sets @stacks, which the pages have been unwound into. Other fields start as zero. */
struct fl_stack_stripper {
	struct fl_user_stacks *stacks;
	struct fl_buf finished; /* whole pages, for the caller to take away */

	struct fl_page header; /* of the page that is being filled; its size is 0 if none is */
	u8 page[FL_PAGE_SIZE];
	u16 context[FL_CONTEXT_SLOTS]; /* where in it the latest record of each type is; or 0 */
	u64 full_time;
};

/* Add whole pages, as a raw chunk holds them. */
enum fl_status fl_stack_stripper_add(struct fl_stack_stripper *stripper, struct fl_cursor *pages,
				     struct fl_error *err);
/* Move the page that is being filled to @stripper->finished. */
void fl_stack_stripper_flush(struct fl_stack_stripper *stripper);
void fl_stack_stripper_deinit(struct fl_stack_stripper *stripper);

#endif
