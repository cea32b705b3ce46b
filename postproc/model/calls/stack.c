// SPDX-License-Identifier: GPL-2.0
#include "model/calls/stack.h"

#include "model/calls/spans.h"

static void queue(struct fl_call_stack *stack, enum fl_stack_step step,
		  const struct fl_function *function)
{
	fl_call_batch_add(&stack->batch, step, function, stack->now_ns);
}

/* What follows a reset is kept clear of it, so that a viewer cannot nest the two. */
static void set_clock(struct fl_call_stack *stack, u64 time_ns)
{
	if (unlikely(time_ns == stack->reset_ns && time_ns))
		time_ns++;
	stack->now_ns = FL_MAX(stack->now_ns, time_ns);
}

static bool is_empty(const struct fl_call_stack *stack)
{
	return stack->entries.count == stack->level.base;
}

static struct fl_stack_entry *newest(const struct fl_call_stack *stack)
{
	return &stack->entries.items[stack->entries.count - 1];
}

static const struct fl_function *top(const struct fl_call_stack *stack)
{
	return is_empty(stack) ? NULL : newest(stack)->function;
}

static bool top_is(const struct fl_call_stack *stack, const struct fl_function *function)
{
	return !is_empty(stack) && top(stack)->name == function->name;
}

static const struct fl_function *label(const struct fl_call_stack *stack, enum fl_label which)
{
	return stack->roles->labels[which];
}

static bool in_kernel(const struct fl_frame *frame)
{
	return (s64)frame->address < 0;
}

static const struct fl_function *name_of(struct fl_call_stack *stack, const struct fl_frame *frame)
{
	enum fl_role role = fl_role_of(stack->roles, frame->function);

	if (unlikely(role == FL_ROLE_NAMELESS))
		return fl_name_by_address(stack->roles, frame);
	if (unlikely(role == FL_ROLE_PADDING))
		return fl_padded_function(stack->roles, frame->function);
	return frame->function;
}

static bool is_thunk(struct fl_call_stack *stack, const struct fl_function *function)
{
	return fl_role_is_thunk(fl_role_of(stack->roles, function));
}

static void push(struct fl_call_stack *stack, const struct fl_function *function)
{
	fl_vec_push(&stack->entries)->function = function;
	queue(stack, FL_STEP_BEGIN, function);
}

static bool is_past_entry(const struct fl_frame *frame)
{
	return frame->offset && frame->offset != FL_UNKNOWN;
}

/* The trace starts at @frame, whose function may have been running for any time. */
static void push_running(struct fl_call_stack *stack, const struct fl_frame *frame)
{
	const struct fl_function *function = name_of(stack, frame);
	/* Without symbols, only a gap before it says that the call is not a new one. */
	bool joins = frame->offset == FL_UNKNOWN ? stack->batch.track->had_gap : frame->offset;

	fl_vec_push(&stack->entries)->function = function;
	queue(stack, joins ? FL_STEP_JOIN : FL_STEP_BEGIN, function);
}

/*
 * The wrapper's call of the function that it wraps is no new call. What the wrapper does
 * afterwards, such as copying a user stack, can take longer than the function did, and is left
 * outside it.
 */
static void call_wrapped(struct fl_call_stack *stack)
{
	struct fl_stack_entry *wrapper = newest(stack);
	const struct fl_stack_entry body = { wrapper->function,
					     .hidden = wrapper->hidden ||
						       wrapper->wrapped == FL_ROLE_OLD_DIVERSION };

	wrapper->hidden |= !body.hidden;
	*fl_vec_push(&stack->entries) = body;
}

static void call(struct fl_call_stack *stack, const struct fl_function *function)
{
	if (unlikely(!is_empty(stack) && newest(stack)->wrapped && top_is(stack, function)))
		call_wrapped(stack);
	else
		push(stack, function);
}

static void end_newest(struct fl_call_stack *stack, enum fl_stack_step how)
{
	if (likely(!newest(stack)->hidden))
		queue(stack, how, NULL);
	stack->entries.count--;
}

static void pop(struct fl_call_stack *stack)
{
	if (is_empty(stack))
		queue(stack, FL_STEP_ORPHAN, label(stack, FL_LABEL_UNKNOWN));
	else
		end_newest(stack, FL_STEP_END);
}

static void pop_level(struct fl_call_stack *stack, enum fl_stack_step how)
{
	while (!is_empty(stack))
		end_newest(stack, how);
}

/* Make the top frame @function, which is known to be running. */
static void sync_to(struct fl_call_stack *stack, const struct fl_function *function)
{
	if (is_empty(stack)) {
		fl_vec_push(&stack->entries)->function = function;
		queue(stack, FL_STEP_ADOPT, function);
	} else if (!top_is(stack, function) && !newest(stack)->wrapped) {
		pop(stack);
		push(stack, function);
	}
}

static void suspend(struct fl_call_stack *stack)
{
	*fl_vec_push(&stack->suspended) = stack->level;
	stack->level = (struct fl_stack_level){ .base = stack->entries.count };
	queue(stack, FL_STEP_SUSPEND, NULL);
}

static bool resume(struct fl_call_stack *stack)
{
	if (!stack->suspended.count)
		return false;
	stack->level = stack->suspended.items[--stack->suspended.count];
	queue(stack, FL_STEP_RESUME, NULL);
	return true;
}

static void pop_all_levels(struct fl_call_stack *stack, enum fl_stack_step how)
{
	do
		pop_level(stack, how);
	while (resume(stack));
	fl_call_batch_flush(&stack->batch, stack->batch.time_ns);
}

/* Forget all about the thread's past. Its calls must have been ended. */
static void start_afresh(struct fl_call_stack *stack)
{
	fl_call_batch_reset(&stack->batch, stack->now_ns);
	stack->reset_ns = stack->now_ns;
	stack->level = (struct fl_stack_level){};
	stack->pause = FL_PAUSE_OTHER;
	stack->off_cpu = false;
	stack->in_exec = false;
}

static void start_program(struct fl_call_stack *stack, const struct fl_function *entry)
{
	pop_all_levels(stack, FL_STEP_END);
	start_afresh(stack);
	push(stack, entry);
}

/* The kernel has let user code go on at @to, which need not be where it left off. */
static void follow_signals(struct fl_call_stack *stack, const struct fl_frame *to)
{
	if (in_kernel(to))
		return;
	if (stack->level.signal == FL_HANDLER_RETURNED && !top_is(stack, name_of(stack, to))) {
		pop_level(stack, FL_STEP_END);
		resume(stack);
	}
	if (!to->offset && !is_empty(stack) && !top_is(stack, to->function) &&
	    !is_thunk(stack, to->function)) {
		suspend(stack);
		stack->level.signal = FL_IN_HANDLER;
		push(stack, name_of(stack, to));
	}
}

static void return_from_kernel(struct fl_call_stack *stack, const struct fl_frame *to)
{
	if (stack->in_exec && !in_kernel(to)) {
		start_program(stack, name_of(stack, to));
		return;
	}
	pop_level(stack, FL_STEP_END);
	if (resume(stack)) {
		follow_signals(stack, to);
		return;
	}
	stack->level.thunk = FL_BRANCH_NONE;
	queue(stack, in_kernel(to) ? FL_STEP_BORN_NOW : FL_STEP_BORN_AT_RESET, NULL);
	if (!is_thunk(stack, to->function))
		sync_to(stack, name_of(stack, to));
}

/* An address filter can end the trace at any branch, not only where the kernel is entered. */
static void trace_ends(struct fl_call_stack *stack, const struct fl_branch_event *branch)
{
	enum fl_role role = fl_role_of(stack->roles, branch->to.function);
	bool jump = branch->kind == FL_BRANCH_NONE || branch->kind == FL_BRANCH_JUMP;

	stack->pause = FL_PAUSE_OTHER;
	if (branch->kind == FL_BRANCH_RETURN || (jump && role == FL_ROLE_RETURN_THUNK)) {
		if (is_empty(stack) && !is_thunk(stack, branch->from.function))
			sync_to(stack, name_of(stack, &branch->from));
		stack->level.thunk = FL_BRANCH_NONE;
		pop(stack);
	} else if (branch->kind == FL_BRANCH_CALL && !fl_role_is_thunk(role)) {
		push(stack, name_of(stack, &branch->to));
	} else if (branch->kind == FL_BRANCH_SYSCALL) {
		push(stack, label(stack, FL_LABEL_SYSCALL));
	} else {
		if (branch->kind == FL_BRANCH_SYSRET || branch->kind == FL_BRANCH_IRET) {
			pop_level(stack, FL_STEP_END);
			stack->pause = FL_PAUSE_LEFT_KERNEL;
		} else if (jump && branch->to.address && branch->to.address != FL_UNKNOWN) {
			stack->pause = FL_PAUSE_JUMPED_OUT;
		}
		push(stack, label(stack, FL_LABEL_UNTRACED));
	}
}

static void trace_starts(struct fl_call_stack *stack, const struct fl_frame *to)
{
	const struct fl_function *function = name_of(stack, to);
	enum fl_role role = fl_role_of(stack->roles, to->function);
	enum fl_trace_pause pause = stack->pause;
	bool at_entry = !to->offset && !fl_role_is_thunk(role);

	stack->pause = FL_PAUSE_OTHER;
	if (pause == FL_PAUSE_LEFT_KERNEL && in_kernel(to)) {
		/* Only the kernel is traced, and this is a new visit to it. */
		pop_level(stack, FL_STEP_END);
		queue(stack, FL_STEP_BORN_NOW, NULL);
	} else if (is_empty(stack)) {
		if (!fl_role_is_thunk(role))
			push_running(stack, to);
	} else if (at_entry && role == FL_ROLE_PROGRAM_START &&
		   top(stack) == label(stack, FL_LABEL_SYSCALL)) {
		start_program(stack, function);
	} else if (pause == FL_PAUSE_JUMPED_OUT) {
		/* Unless it has jumped back, the function that jumped out made a tail call. */
		pop(stack);
		if (!is_empty(stack) && (at_entry || !top_is(stack, function)))
			pop(stack);
		if (at_entry || is_empty(stack))
			push_running(stack, to);
	} else if (!at_entry || top(stack)->flags & FL_FUNCTION_LABEL) {
		pop(stack);
		follow_signals(stack, to);
	} else {
		push(stack, function);
	}
}

/*
 * A run of branches through thunks stands for one call, jump or return. The way in says which,
 * and the way out says where to.
 */
static void enter_thunk(struct fl_call_stack *stack, enum fl_branch_kind kind, enum fl_role role)
{
	if (role >= FL_ROLE_DIVERSION && stack->level.thunk && !is_empty(stack))
		newest(stack)->wrapped = role;
	if (stack->level.thunk)
		return;
	if (role == FL_ROLE_INDIRECT_THUNK) {
		stack->level.thunk = kind;
	} else if (kind == FL_BRANCH_JUMP) {
		stack->level.thunk = FL_BRANCH_RETURN;
	} else {
		/* A call that comes straight back changes no more than a jump in the caller. */
		if (kind == FL_BRANCH_RETURN)
			pop(stack);
		stack->level.thunk = FL_BRANCH_JUMP;
	}
}

static void leave_cpu(struct fl_call_stack *stack)
{
	push(stack, label(stack, FL_LABEL_OFF_CPU));
	stack->off_cpu = true;
	/* The next timestamp is after the sleep, of which the calls that led here get no share. */
	fl_call_batch_flush(&stack->batch, stack->now_ns);
}

/* The lowest entry that a jump can reach. It can leave a signal handler, but no other level. */
static size_t lowest_reachable(const struct fl_call_stack *stack)
{
	const struct fl_stack_level *level = &stack->level;

	for (size_t i = stack->suspended.count; i && level->signal; i--)
		level = &stack->suspended.items[i - 1];
	return FL_MAX(level->base,
		      stack->entries.count - FL_MIN(stack->entries.count, FL_MAX_CALL_DEPTH));
}

/*
 * longjmp() and exceptions go straight into the middle of a function lower in the stack. End the
 * calls that this skips. A trace has no stack pointer, so under recursion the innermost is taken.
 */
static void skip_down_to(struct fl_call_stack *stack, const struct fl_function *function)
{
	size_t lowest = lowest_reachable(stack), kept = stack->entries.count;

	while (kept > lowest && stack->entries.items[kept - 1].function->name != function->name)
		kept--;
	while (kept > lowest && stack->entries.count > kept) {
		if (!is_empty(stack))
			pop(stack);
		if (is_empty(stack))
			resume(stack);
	}
}

static bool may_skip_calls(struct fl_call_stack *stack, enum fl_branch_kind kind,
			   const struct fl_frame *to)
{
	return !is_empty(stack) && !top_is(stack, to->function) && is_past_entry(to) &&
	       !newest(stack)->wrapped &&
	       (kind == FL_BRANCH_RETURN ||
		fl_role_of(stack->roles, top(stack)) != FL_ROLE_COLD_PART);
}

/* A call, return or jump. */
static void near_branch(struct fl_call_stack *stack, enum fl_branch_kind kind,
			const struct fl_branch_event *branch)
{
	enum fl_role role = fl_role_of(stack->roles, branch->to.function);
	const struct fl_function *function = branch->to.function;

	if (unlikely(role != FL_ROLE_PLAIN)) {
		if (fl_role_is_thunk(role)) {
			enter_thunk(stack, kind, role);
			return;
		}
		function = name_of(stack, &branch->to);
		stack->in_exec |= role == FL_ROLE_EXEC && in_kernel(&branch->to);
		/* These calls only fill the CPU's return predictor, and never return. */
		if (role == FL_ROLE_SWITCH_ASM && branch->from.function == function)
			kind = FL_BRANCH_JUMP;
	}
	if (unlikely(stack->level.thunk)) {
		if (kind != FL_BRANCH_CALL)
			kind = stack->level.thunk;
		stack->level.thunk = FL_BRANCH_NONE;
	}

	if (kind == FL_BRANCH_CALL) {
		call(stack, function);
	} else if (unlikely(role == FL_ROLE_FORK_RETURN && kind == FL_BRANCH_RETURN &&
			    !branch->to.offset)) {
		pop_level(stack, FL_STEP_END);
		push(stack, function);
	} else {
		if (kind == FL_BRANCH_RETURN)
			pop(stack);
		if (unlikely(may_skip_calls(stack, kind, &branch->to)))
			skip_down_to(stack, function);
		if (unlikely(stack->level.signal == FL_IN_HANDLER && is_empty(stack))) {
			/* This is the stub that asks the kernel to resume what was interrupted. */
			stack->level.signal = FL_HANDLER_RETURNED;
			push(stack, function);
		}
		sync_to(stack, function);
	}

	if (unlikely(role == FL_ROLE_SWITCH && !branch->to.offset && kind != FL_BRANCH_RETURN))
		leave_cpu(stack);
}

static void far_branch(struct fl_call_stack *stack, const struct fl_branch_event *branch)
{
	switch (branch->kind) {
	case FL_BRANCH_SYSCALL:
	case FL_BRANCH_INTERRUPT:
		suspend(stack);
		push(stack, name_of(stack, &branch->to));
		break;
	case FL_BRANCH_VMENTRY:
		suspend(stack);
		push(stack, label(stack, FL_LABEL_GUEST));
		break;
	case FL_BRANCH_SYSRET:
	case FL_BRANCH_IRET:
	case FL_BRANCH_VMEXIT:
		return_from_kernel(stack, &branch->to);
		break;
	default:
		near_branch(stack, FL_BRANCH_JUMP, branch);
	}
}

static void follow(struct fl_call_stack *stack, const struct fl_branch_event *branch, u64 time_ns)
{
	u32 edge = branch->flags & (FL_TRACE_START | FL_TRACE_END);
	struct fl_branch_event unpadded;

	if (unlikely(fl_role_of(stack->roles, branch->to.function) == FL_ROLE_PADDING)) {
		unpadded = *branch;
		unpadded.to.function = name_of(stack, &branch->to);
		unpadded.to.offset = 0;
		branch = &unpadded;
	}
	set_clock(stack, time_ns);
	if (unlikely(stack->off_cpu)) {
		stack->off_cpu = false;
		pop(stack);
	}
	if (unlikely(branch->flags & FL_AFTER_EXEC)) {
		stack->in_exec = true;
		if (edge == FL_TRACE_START && !in_kernel(&branch->to)) {
			start_program(stack, name_of(stack, &branch->to));
			return;
		}
	}
	if (edge == FL_TRACE_START)
		trace_starts(stack, &branch->to);
	else if (edge == FL_TRACE_END)
		trace_ends(stack, branch);
	else if (edge)
		return;
	else if (likely(branch->kind <= FL_BRANCH_JUMP))
		near_branch(stack, branch->kind, branch);
	else
		far_branch(stack, branch);
}

void fl_call_stack_branch(struct fl_call_stack *stack, const struct fl_branch_event *branch,
			  u64 time_ns)
{
	if (unlikely(!branch->kind && !(branch->flags & (FL_TRACE_START | FL_TRACE_END))))
		return;
	if (unlikely(branch->kind == FL_BRANCH_TX_ABORT)) {
		stack->transaction.count = 0;
	} else if (unlikely(branch->flags & FL_IN_TX)) {
		*fl_vec_push(&stack->transaction) = (struct fl_held_branch){ *branch, time_ns };
		return;
	}
	fl_vec_for_each(held, &stack->transaction)
		follow(stack, &held->branch, held->time_ns);
	stack->transaction.count = 0;
	follow(stack, branch, time_ns);
}

/* Samples from folded or symbol-only text have no addresses, and are compared by name. */
static bool same_frame(const struct fl_stack_entry *entry, const struct fl_frame *frame)
{
	return entry->address == frame->address &&
	       (frame->address != FL_UNKNOWN || entry->function == frame->function);
}

void fl_call_stack_sample(struct fl_call_stack *stack, const struct fl_stack *sample, u64 time_ns)
{
	size_t kept = stack->level.base;
	u32 left = sample->depth;

	set_clock(stack, time_ns);
	for (; left; left--) {
		const struct fl_frame *frame = &sample->frames[left - 1];

		if (is_thunk(stack, frame->function))
			continue;
		if (kept == stack->entries.count || !same_frame(&stack->entries.items[kept], frame))
			break;
		kept++;
	}
	while (stack->entries.count > kept)
		pop(stack);
	for (; left; left--) {
		const struct fl_frame *frame = &sample->frames[left - 1];

		if (is_thunk(stack, frame->function))
			continue;
		push(stack, name_of(stack, frame));
		newest(stack)->address = frame->address;
	}
}

void fl_call_stack_gap(struct fl_call_stack *stack, const char *message, u64 time_ns)
{
	set_clock(stack, time_ns);
	stack->transaction.count = 0;
	pop_all_levels(stack, FL_STEP_ABANDON);
	stack->batch.track->had_gap = true;
	if (message) {
		char *name = fl_asprintf("[decode error: %s]", message);

		fl_call_track_instant(stack->batch.track,
				      fl_function_get(stack->roles->context,
						      fl_intern(stack->roles->context, name), NULL,
						      FL_FUNCTION_LABEL),
				      stack->now_ns);
		free(name);
	}
	start_afresh(stack);
}

void fl_call_stack_init(struct fl_call_stack *stack, struct fl_roles *roles,
			struct fl_call_track *track, u64 time_ns)
{
	*stack = (struct fl_call_stack){ .roles = roles, .now_ns = time_ns, .reset_ns = time_ns };
	fl_call_batch_init(&stack->batch, track, time_ns);
}

void fl_call_stack_deinit(struct fl_call_stack *stack, u64 time_ns)
{
	stack->now_ns = FL_MAX(stack->now_ns, time_ns);
	pop_all_levels(stack, FL_STEP_ABANDON);
	fl_call_batch_deinit(&stack->batch);
	fl_vec_deinit(&stack->entries);
	fl_vec_deinit(&stack->suspended);
	fl_vec_deinit(&stack->transaction);
}
