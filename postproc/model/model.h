/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns events into operations, waits, samples and call spans, and hands each to a sink when
 * it completes. Only live tasks are kept. What a callback is given lasts until it returns;
 * interned strings, functions, files and recordings last longer.
 */
#ifndef FL_MODEL_MODEL_H
#define FL_MODEL_MODEL_H

#include "event/reader.h"

/* Where and by whom something was done. */
struct fl_origin {
	struct fl_recording *recording;
	const struct fl_task *task;
	u64 process; /* not 0; unique among all runs: a reused pid gets a new number */
	s32 cpu; /* or FL_NO_ID */
	const char *section; /* interned: the latest mark before it began; or NULL */
};

struct fl_wait {
	struct fl_origin origin;
	const struct fl_wait_event *event;
	const char *reason; /* interned: plain words, or the blocking function */
	const struct fl_op_event *op; /* for the wait callback: the one it held up, or NULL */
};

struct fl_fault_total {
	u64 count;
	u64 total_ns;
};

static inline void fl_fault_total_add(struct fl_fault_total *total, u64 duration_ns)
{
	total->count++;
	if (duration_ns != FL_UNKNOWN)
		total->total_ns = fl_add_saturating(total->total_ns, duration_ns);
}

static inline void fl_fault_total_merge(struct fl_fault_total *to,
					const struct fl_fault_total *from)
{
	to->count += from->count;
	to->total_ns = fl_add_saturating(to->total_ns, from->total_ns);
}

/*
 * Start-up follows a successful exec: the dynamic loader's work, up to the first fault from the
 * program's own code, and then FL_STARTUP_NS. An exit or another exec ends it early. The main
 * thread's time inside faults is left out of both limits, so that a cold run's start-up covers
 * the same work as a warm one's.
 */
#define FL_MAX_LOADING_NS (10 * FL_NS_PER_SEC)
#define FL_STARTUP_NS 100000000ULL

/* The call by which a process gave a page back. */
struct fl_drop {
	enum fl_op type;
	u32 advice; /* of madvise */
	u64 start_ns;
	u64 address; /* the range that it dropped */
	u64 length;
	s32 tid;
	const char *comm;
	const struct fl_user_stack *user_stack; /* or NULL */
	const struct fl_user_stack *charged_stack; /* as an operation's */
};

struct fl_operation {
	struct fl_origin origin;
	const struct fl_op_event *event;
	/*
	 * With sink->charge_stacks. @site is a cut stack of one frame, the user instruction that
	 * faulted, or NULL. @charged_stack is for totals, and never for showing as this
	 * operation's: it is event->user_stack, or else the latest that was sampled at the same
	 * instruction of the same program, or else @site. See model/callers.h.
	 */
	const struct fl_user_stack *site;
	const struct fl_user_stack *charged_stack;
	/* Fewer than there were, after loss. Waits include preemptions. */
	const struct fl_wait *waits;
	u32 wait_count;
	u32 attempt_count;
	const struct fl_attempt_event *attempts;
	bool startup; /* part of the start-up that follows an exec */
	bool loading; /* it came between an exec and the program's first instruction */

	/* Of a fault, with sink->find_causes. */
	enum fl_why why;
	const struct fl_drop *drop; /* where @why names a call; else NULL */

	struct fl_fault_total faults_inside; /* of any type but a fault */
	/* Of an exec, and only for the settled callback. */
	struct fl_fault_total faults_after;
	u64 loader_ns; /* from the call's return to the program's first instruction, or FL_UNKNOWN
			*/
};

/* A compound literal would clear it with a slow "rep stos", for every fault. */
static inline void fl_operation_init(struct fl_operation *op, struct fl_origin origin,
				     const struct fl_op_event *event)
{
	op->origin = origin;
	op->event = event;
	op->site = op->charged_stack = NULL;
	op->waits = NULL;
	op->wait_count = op->attempt_count = 0;
	op->attempts = NULL;
	op->startup = op->loading = false;
	op->why = FL_WHY_UNKNOWN;
	op->drop = NULL;
	op->faults_inside = op->faults_after = (struct fl_fault_total){};
	op->loader_ns = FL_UNKNOWN;
}

/* What CPU time went on. Time in a nested operation counts towards the innermost alone. */
enum fl_cost {
	FL_COST_FORK,
	FL_COST_EXEC,
	FL_COST_LOADER, /* without its faults and mapping calls */
	FL_COST_FAULT,
	FL_COST_MAPPING,
	FL_COST_EXIT,
	FL_COST_OTHER,
	FL_COST_COUNT
};

/*
 * One thread's time while it ran one program. An exec counts towards the program that it starts.
 * The filter's tasks and cgroup select these; its other parts do not apply.
 */
struct fl_costs {
	struct fl_origin origin;
	u64 start_ns;
	u64 end_ns;
	u64 cpu_ns; /* by the scheduler's account; the sum of @parts_ns */
	u64 parts_ns[FL_COST_COUNT];
	u64 blocked_ns; /* inside operations */
	u64 io_wait_ns; /* blocked on I/O outside them, or FL_UNKNOWN */
	bool partial; /* a reading of that account is missing, so FL_COST_OTHER is too low */
};

/* From one mark to the next, or to the end. */
struct fl_section {
	struct fl_origin origin; /* of the mark; its section is this one's name */
	u64 start_ns;
	u64 duration_ns;
};

/* One process, from its fork to its last thread's exit. */
struct fl_process {
	struct fl_origin origin; /* the task is its main thread, as last seen */
	u64 parent; /* the parent's origin.process, or 0 if it was not seen */
	u64 start_ns; /* FL_UNKNOWN if the fork was not seen */
	u64 end_ns; /* FL_UNKNOWN if the exit was not seen */
	s32 status; /* as from wait(), if @end_ns is known */
	struct fl_fault_total faults; /* its own that pass the filter */
};

struct fl_sample {
	struct fl_origin origin;
	u64 time_ns; /* or FL_UNKNOWN */
	const struct fl_sample_event *event;
};

struct fl_fill {
	struct fl_origin origin;
	u64 time_ns;
	const struct fl_fill_event *event;
};

/* One call, from the stack builder. A call's callees complete before it. */
struct fl_span {
	struct fl_origin origin;
	const struct fl_function *function;
	u64 start_ns;
	u64 duration_ns;
	u64 descendants; /* this many of its thread's spans, those just before it, lie inside it */
	bool inferred; /* its start was not seen */
	bool open; /* its end was not seen: the trace stopped first */
};

/*
 * The calls that one thread made along one path, added up. A span cannot tell its path, as a
 * caller may only come to light when it is returned to. One path can be reported several times.
 */
struct fl_call_total {
	struct fl_origin origin;
	struct fl_stack stack; /* never empty; only the functions are known */
	u64 calls; /* of the leaf by its caller: the number of spans that this stands for */
	u64 self_ns; /* in the leaf, without its callees */
};

/* Any callback may be NULL; the model and the readers then skip the work for it. */
struct fl_sink {
	/* When it ends. Only the types in @ops. */
	void (*operation)(struct fl_sink *sink, const struct fl_operation *op);
	/* The same, but a successful exec is held back until the start-up that follows it is over.
	 */
	void (*settled)(struct fl_sink *sink, const struct fl_operation *op);
	/* Each time a task blocked, just before its operation. Preemptions are not passed. */
	void (*wait)(struct fl_sink *sink, const struct fl_wait *wait);
	void (*sample)(struct fl_sink *sink, const struct fl_sample *sample);
	void (*span)(struct fl_sink *sink, const struct fl_span *span);
	/* For profiles, and much cheaper than spans. Never made from samples. */
	void (*call_total)(struct fl_sink *sink, const struct fl_call_total *total);
	/* When it has ended, or the input has, and after all else of that process. */
	void (*process)(struct fl_sink *sink, const struct fl_process *process);
	/* When the thread ends or runs another program, or the input ends. */
	void (*costs)(struct fl_sink *sink, const struct fl_costs *costs);
	/* When it ends, whatever the filter. */
	void (*section)(struct fl_sink *sink, const struct fl_section *section);
	/* A range that was read from the disk, just before the operation that caused it. */
	void (*fill)(struct fl_sink *sink, const struct fl_fill *fill);
	/* Events as the reader gave them. */
	void (*event)(struct fl_sink *sink, const struct fl_event *event);

	u32 ops; /* BIT(enum fl_op) */
	u32 event_types; /* for the event callback: BIT(enum fl_event_type), or 0 for all */
	/*
	 * The sink looks only at operations, waits and samples themselves: not at their sections or
	 * start-up, nor at processes, costs or calls. A reader may then skip most of what lies
	 * outside the filter's range of time.
	 */
	bool needs_no_history;
	bool charge_stacks; /* fill in each operation's site and charged stack */
	bool find_causes; /* fill in each fault's why and drop */
	bool keep_thunks; /* show retpolines, return thunks and __fentry__ as calls */
	bool spans_from_samples; /* where the input has nothing better */
};

#endif
