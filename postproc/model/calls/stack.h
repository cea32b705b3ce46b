/* SPDX-License-Identifier: GPL-2.0 */
/* Follows one thread's stack through branches and samples, by the rules in docs/calls.md. */
#ifndef FL_MODEL_CALLS_STACK_H
#define FL_MODEL_CALLS_STACK_H

#include "model/calls/batch.h"
#include "model/calls/roles.h"

struct fl_stack_entry {
	const struct fl_function *function;
	u64 address; /* as sampled */
	/* The module's hook wraps a function and calls it again. That is shown as one call. */
	u8 wrapped; /* the role of the diversion, if the wrapper is running under this name */
	bool hidden; /* it is one of those two, and its end is not shown */
};

enum fl_signal_state { FL_NO_SIGNAL, FL_IN_HANDLER, FL_HANDLER_RETURNED };

/* A system call, interrupt or signal handler has a stack of its own, above the one it suspends. */
struct fl_stack_level {
	size_t base; /* how many entries lie below it */
	enum fl_branch_kind thunk; /* what the thunk now running stands for, or FL_BRANCH_NONE */
	enum fl_signal_state signal;
};

/* Why the trace last stopped, where that changes what its restart means. */
enum fl_trace_pause { FL_PAUSE_OTHER, FL_PAUSE_JUMPED_OUT, FL_PAUSE_LEFT_KERNEL };

struct fl_held_branch {
	struct fl_branch_event branch;
	u64 time_ns;
};

struct fl_call_stack {
	struct fl_roles *roles;
	struct fl_call_batch batch;
	FL_VEC(struct fl_stack_entry) entries;
	struct fl_stack_level level;
	FL_VEC(struct fl_stack_level) suspended;
	FL_VEC(struct fl_held_branch) transaction;
	u64 now_ns;
	u64 reset_ns;
	enum fl_trace_pause pause;
	bool off_cpu;
	bool in_exec; /* the user stack will not be returned to */
};

void fl_call_stack_init(struct fl_call_stack *stack, struct fl_roles *roles,
			struct fl_call_track *track, u64 time_ns);
/* Ends what is open at @time_ns. */
void fl_call_stack_deinit(struct fl_call_stack *stack, u64 time_ns);

void fl_call_stack_branch(struct fl_call_stack *stack, const struct fl_branch_event *branch,
			  u64 time_ns);
void fl_call_stack_sample(struct fl_call_stack *stack, const struct fl_stack *sample, u64 time_ns);
/* Ends every call. @message, unless NULL, is shown in the gap. */
void fl_call_stack_gap(struct fl_call_stack *stack, const char *message, u64 time_ns);

#endif
