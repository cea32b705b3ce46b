/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns events into faults, execs, waits, samples and call spans, and hands each to a sink when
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
};

struct fl_wait {
	struct fl_origin origin;
	const struct fl_wait_event *event;
	const char *reason; /* interned: plain words, or the blocking function */
	const struct fl_fault_event *fault; /* for the wait callback: the one it held up, or NULL */
};

struct fl_fault {
	struct fl_origin origin;
	const struct fl_fault_event *event;
	bool startup; /* part of the start-up that follows an exec */
	/* Fewer than there were, after loss. Waits include preemptions. */
	const struct fl_attempt_event *attempts;
	u32 attempt_count;
	const struct fl_wait *waits;
	u32 wait_count;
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

struct fl_exec {
	struct fl_origin origin;
	const struct fl_exec_event *event;
	const struct fl_wait *waits;
	u32 wait_count;
	struct fl_fault_total faults_inside;
	struct fl_fault_total faults_after; /* set only for the exec_settled callback */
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
	void (*fault)(struct fl_sink *sink, const struct fl_fault *fault);
	/* When the system call returns. */
	void (*exec)(struct fl_sink *sink, const struct fl_exec *exec);
	/* Again, once the start-up that follows it is over too. */
	void (*exec_settled)(struct fl_sink *sink, const struct fl_exec *exec);
	/* Each time a task blocked, just before its fault or exec. Preemptions are not passed. */
	void (*wait)(struct fl_sink *sink, const struct fl_wait *wait);
	void (*sample)(struct fl_sink *sink, const struct fl_sample *sample);
	void (*span)(struct fl_sink *sink, const struct fl_span *span);
	/* For profiles, and much cheaper than spans. Never made from samples. */
	void (*call_total)(struct fl_sink *sink, const struct fl_call_total *total);
	/* When it has ended, or the input has, and after all else of that process. */
	void (*process)(struct fl_sink *sink, const struct fl_process *process);
	/* Every event, as the reader gave it. */
	void (*event)(struct fl_sink *sink, const struct fl_event *event);

	bool keep_thunks; /* show retpolines, return thunks and __fentry__ as calls */
	bool spans_from_samples; /* where the input has nothing better */
};

#endif
