/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that the stack builder must know by name. Each name is looked at only once. */
#ifndef FL_MODEL_CALLS_ROLES_H
#define FL_MODEL_CALLS_ROLES_H

#include "base/alloc.h"
#include "base/map.h"
#include "event/names.h"

enum fl_role {
	FL_ROLE_UNSET,
	FL_ROLE_PLAIN,
	FL_ROLE_NAMELESS, /* all code without a symbol: only addresses tell it apart */
	FL_ROLE_SWITCH_ASM, /* swaps the kernel stacks of two tasks */
	FL_ROLE_SWITCH, /* the first code to run on the incoming task's stack */
	FL_ROLE_FORK_RETURN, /* where a new task begins */
	FL_ROLE_EXEC, /* runs only once an exec is past the point of no return */
	FL_ROLE_PROGRAM_START,
	FL_ROLE_COLD_PART, /* of a function, which it jumps back into */
	FL_ROLE_PADDING, /* before a function, and runs on into it */

	/* The thunks come last. */
	FL_ROLE_INDIRECT_THUNK,
	FL_ROLE_RETURN_THUNK,
	FL_ROLE_FENTRY,
	FL_ROLE_DIVERSION, /* from a function's entry into our own wrapper around it */
	FL_ROLE_OLD_DIVERSION, /* the same in 0.1.0, whose wrapper is shown whole inside the
				  function */
};

/* Frames that stand for something other than a function. */
enum fl_label {
	FL_LABEL_UNKNOWN,
	FL_LABEL_UNTRACED,
	FL_LABEL_SYSCALL,
	FL_LABEL_OFF_CPU,
	FL_LABEL_GUEST,
	FL_LABEL_COUNT
};

struct fl_roles {
	struct fl_context *context;
	bool keep_thunks; /* they are then FL_ROLE_PLAIN */
	FL_VEC(u8) by_id;
	struct fl_map by_address;
	struct fl_map padded; /* the function after each padding, by the padding's id */
	const struct fl_function *labels[FL_LABEL_COUNT];
};

void fl_roles_init(struct fl_context *context, struct fl_roles *roles, bool keep_thunks);
void fl_roles_deinit(struct fl_roles *roles);

enum fl_role fl_role_learn(struct fl_roles *roles, const struct fl_function *function);

static inline enum fl_role fl_role_of(struct fl_roles *roles, const struct fl_function *function)
{
	if (likely(function->id < roles->by_id.count && roles->by_id.items[function->id]))
		return roles->by_id.items[function->id];
	return fl_role_learn(roles, function);
}

static inline bool fl_role_is_thunk(enum fl_role role)
{
	return role >= FL_ROLE_INDIRECT_THUNK;
}

/* For FL_ROLE_NAMELESS: a function called "[unknown @ ADDRESS (MODULE)]". */
const struct fl_function *fl_name_by_address(struct fl_roles *roles, const struct fl_frame *frame);

/* For FL_ROLE_PADDING: the function that it leads into. */
const struct fl_function *fl_padded_function(struct fl_roles *roles,
					     const struct fl_function *padding);

#endif
