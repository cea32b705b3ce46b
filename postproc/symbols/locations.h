/* SPDX-License-Identifier: GPL-2.0 */
/* From what is said of instructions to the names that are shown, and a stack's caller. */
#ifndef FL_SYMBOLS_LOCATIONS_H
#define FL_SYMBOLS_LOCATIONS_H

#include "event/names.h"
#include "symbols/code_names.h"

/* One name for @code: the function that has its symbol, with the innermost source line. */
struct fl_location fl_location_of(struct fl_context *context, const struct fl_code *code,
				  const struct fl_code_names *names);

/* The caller sets @context and @describe. Other fields start as zero. */
struct fl_stack_namer {
	struct fl_context *context;
	/* Asked once for each instruction. One with no file is JIT code, of the process @pid. */
	void (*describe)(struct fl_stack_namer *namer, const struct fl_code *code, s32 pid,
			 struct fl_code_names *names);
	struct fl_map instructions;
	struct fl_arena storage;
	FL_VEC(struct fl_location) frames; /* of the stack that is being named */
};

/* What a recording's name_stack() has to give. */
const struct fl_named_stack *fl_stack_namer_name(struct fl_stack_namer *namer,
						 const struct fl_user_stack *stack);
void fl_stack_namer_deinit(struct fl_stack_namer *namer);

#endif
