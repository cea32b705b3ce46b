/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From the module's records of registers, stack bytes and code maps to entries in a table of user
 * stacks. It goes over pages before they are decoded, and twice, since a stack's code map can come
 * after it or from another CPU. The decoder then finds each record's stack in the table.
 */
#ifndef FL_DUMP_USER_UNWINDER_H
#define FL_DUMP_USER_UNWINDER_H

#include "dump/user_code.h"
#include "dump/user_code_maps.h"

/* The caller sets @stacks and @code. Other fields start as zero. */
struct fl_user_unwinder {
	struct fl_user_stacks *stacks;
	struct fl_user_code *code;
	struct fl_code_maps maps;
	struct fl_map images; /* by CPU */
};

/* Do all of @unwinder->code->dump. Damage is passed over: the decoder will report it. */
void fl_unwind_dump(struct fl_user_unwinder *unwinder);

/*
 * The two steps, for a live reader: give all new pages to the first, and then all of them to the
 * second, each CPU's in order. @pages is whole pages, back to back.
 */
void fl_note_code_maps(struct fl_user_unwinder *unwinder, struct fl_cursor pages);
void fl_unwind_pages(struct fl_user_unwinder *unwinder, struct fl_cursor pages);
/*
 * A live reader calls this every few seconds, once it has decoded the records up to @ticks. It
 * drops what only those needed. Stacks that have been given out stay.
 */
void fl_user_unwinder_forget(struct fl_user_unwinder *unwinder, u64 ticks);

void fl_user_unwinder_deinit(struct fl_user_unwinder *unwinder);

#endif
