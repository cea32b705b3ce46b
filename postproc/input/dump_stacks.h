/* SPDX-License-Identifier: GPL-2.0 */
/* A dump's user stacks and user names: from the dump itself where it has them, else from here. */
#ifndef FL_INPUT_DUMP_STACKS_H
#define FL_INPUT_DUMP_STACKS_H

#include "dump/user_names.h"
#include "dump/user_unwinder.h"
#include "symbols/binary_cache.h"
#include "symbols/locations.h"

/* It must not move once it is set up. */
struct fl_dump_stacks {
	struct fl_binary_cache binaries;
	struct fl_user_code code;
	struct fl_user_stacks table;
	struct fl_user_unwinder unwinder; /* a live reader gives its pages to this */
	struct fl_user_names recorded;
	struct fl_stack_namer namer;
	bool table_read;
	bool names_read;
};

/* Nothing is read yet. @symfs may be NULL. */
void fl_dump_stacks_init(struct fl_dump_stacks *stacks, const struct fl_dump *dump,
			 const char *symfs, bool was_run_here);
void fl_dump_stacks_deinit(struct fl_dump_stacks *stacks);

/* For the page decoder; NULL if the dump has no stacks. An unfinished dump is unwound now. */
struct fl_user_stacks *fl_dump_stacks_table(struct fl_dump_stacks *stacks);

/* Name one instruction, which has a file. */
struct fl_location fl_dump_stacks_locate(struct fl_dump_stacks *stacks, const struct fl_code *code);

static inline const struct fl_named_stack *fl_dump_stacks_name(struct fl_dump_stacks *stacks,
							       const struct fl_user_stack *stack)
{
	return fl_stack_namer_name(&stacks->namer, stack);
}

#endif
