/* SPDX-License-Identifier: GPL-2.0 */
/* The threads and processes that are alive at one point in an input. */
#ifndef FL_MODEL_TASKS_H
#define FL_MODEL_TASKS_H

#include "base/map.h"
#include "model/account.h"
#include "model/pending.h"

struct fl_live_process {
	struct fl_process record; /* its origin's task is @main */
	struct fl_task main;
	struct fl_thread *threads;
	bool selected; /* the filter has passed one of its tasks */
	const struct fl_file *unstarted; /* the program, from its exec until its own code faults */
	bool in_loader;
	u64 startup_until_ns;
	struct fl_operation *settling; /* a copy of the exec whose start-up this is, or NULL */

	/* For causes.c. */
	struct fl_address_space *space;
	u64 space_born_ns; /* the time of the fork or exec that made it; 0 if that was not seen */
};

struct fl_thread {
	struct fl_task task; /* as it was when its name or cgroup last changed */
	struct fl_live_process *process;
	struct fl_thread *next; /* in its process */
	struct fl_thread **link; /* what points at it there */
	struct fl_pending pending;
	bool in_exec;
	bool judged; /* @selected is the filter's verdict on @task */
	bool selected;

	bool has_program; /* its exec has succeeded, and that event is still to come */
	struct fl_program_event program; /* its arguments are a copy */

	/* For stand_ins.c. */
	struct fl_site *latest_site;
	struct fl_recent_stacks *latest_stand_ins; /* its entry of @stand_ins, or else the site's */
	struct fl_map stand_ins; /* the thread's own latest samples, by site */

	struct fl_account account;
	u64 last_call_ns; /* when the stack builder was last fed for it */
	u64 calls_until_ns; /* the end of the window that its open calls lie in, or 0 */
};

#define FL_RECENT_THREADS 256

/*
 * The caller sets @context and the callbacks, which come just before a thread or process is freed.
 * Other fields start as zero.
 */
struct fl_tasks {
	struct fl_context *context;
	void (*thread_ends)(struct fl_tasks *tasks, struct fl_thread *thread);
	void (*process_ends)(struct fl_tasks *tasks, struct fl_live_process *process);
	struct fl_map threads; /* by tid and pid */
	struct fl_map processes; /* by pid */
	/* A cache of @threads, by the tid's low bits. */
	struct fl_thread *recent[FL_RECENT_THREADS];
};

/* Births that are not known cannot tell processes apart. */
static inline bool fl_same_birth(u64 a, u64 b)
{
	return a == b || !a || !b;
}

struct fl_thread *fl_tasks_enter(struct fl_tasks *tasks, const struct fl_task *task);

/* The thread of @task, made on first sight. A process that had its pid before is ended. */
static inline struct fl_thread *fl_tasks_get(struct fl_tasks *tasks, const struct fl_task *task)
{
	struct fl_thread *recent = tasks->recent[(u32)task->tid % FL_RECENT_THREADS];

	if (likely(recent && recent->task.tid == task->tid && recent->task.pid == task->pid &&
		   recent->task.birth == task->birth && recent->task.comm == task->comm &&
		   recent->task.cgroup == task->cgroup &&
		   recent->task.address_space == task->address_space))
		return recent;
	return fl_tasks_enter(tasks, task);
}

static inline struct fl_origin fl_thread_origin(struct fl_recording *recording,
						const struct fl_thread *thread)
{
	return (struct fl_origin){ .recording = recording,
				   .task = &thread->task,
				   .process = thread->process->record.origin.process,
				   .cpu = FL_NO_ID };
}

void fl_thread_keep_program(struct fl_thread *thread, const struct fl_program_event *program);
void fl_thread_forget_program(struct fl_thread *thread);

/* NULL if it is not known. */
struct fl_thread *fl_tasks_find(const struct fl_tasks *tasks, s32 pid, s32 tid);

/* Each applies one event of that type. Threads found before an exit may be gone after it. */
struct fl_thread *fl_tasks_fork(struct fl_tasks *tasks, const struct fl_event *event);
void fl_tasks_rename(struct fl_tasks *tasks, const struct fl_event *event);
void fl_tasks_exit(struct fl_tasks *tasks, const struct fl_event *event);

void fl_tasks_end_thread(struct fl_tasks *tasks, struct fl_thread *thread);
/* Ends whatever is still alive, oldest first. */
void fl_tasks_deinit(struct fl_tasks *tasks);

#endif
