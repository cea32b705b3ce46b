// SPDX-License-Identifier: GPL-2.0
#include "pt/runners.h"

#include <stdio.h>

/* The kernel's PID_MAX_LIMIT, which no real thread reaches. */
#define FIRST_IDLE_TID (1 << 22)

static void take_name(struct fl_pt_runner *runner)
{
	const struct fl_perf_thread *history = runner->history;
	const struct fl_perf_name *name = &history->names.items[runner->next_name++];

	runner->task.comm = name->comm ?: runner->task.comm;
	runner->task.ppid = name->ppid;
	runner->after_exec |= runner->seen && name->cause == FL_PERF_NOTE_EXEC;
	runner->stale |= runner->seen && name->cause == FL_PERF_NOTE_FORK;
	runner->next_change = runner->next_name < history->names.count ? name[1].since : UINT64_MAX;
}

static void name_idle_task(struct fl_context *context, struct fl_task *task, s32 cpu)
{
	char comm[32];

	snprintf(comm, sizeof(comm), "swapper/%d", cpu);
	task->comm = fl_intern(context, comm);
	task->tid = FIRST_IDLE_TID + cpu % FIRST_IDLE_TID;
}

struct fl_pt_runner *fl_pt_runner_get(struct fl_pt_runners *runners,
				      const struct fl_perf_turn *turn, s32 cpu)
{
	u64 qualifier = turn->tid > 0 ? 0 : cpu;
	struct fl_pt_runner *runner = fl_map_get(&runners->by_tid, turn->tid, qualifier);

	if (!runner) {
		runner = fl_arena_alloc(&runners->arena, sizeof(*runner));
		runner->task = (struct fl_task){ .tid = turn->tid, .ppid = FL_NO_ID };
		if (turn->tid)
			runner->history = fl_perf_thread_of(&runners->trace->data->sideband,
							    turn->tid);
		else
			name_idle_task(runners->trace->recording->context, &runner->task,
				       FL_MAX(cpu, 0));
		runner->next_change = UINT64_MAX;
		if (runner->history)
			take_name(runner);
		fl_map_put(&runners->by_tid, turn->tid, qualifier, runner);
	}
	runner->task.pid = turn->pid;
	return runner;
}

void fl_pt_runner_advance(struct fl_pt_runner *runner, u64 tsc)
{
	while (runner->history && runner->next_name < runner->history->names.count &&
	       runner->next_change <= tsc)
		take_name(runner);
}

void fl_pt_runners_deinit(struct fl_pt_runners *runners)
{
	fl_map_deinit(&runners->by_tid);
	fl_arena_deinit(&runners->arena);
}
