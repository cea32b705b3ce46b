// SPDX-License-Identifier: GPL-2.0
#include "model/tasks.h"

/* Some inputs give only a tid. Each such thread then stands for a process. */
static s32 process_id(const struct fl_task *task)
{
	return task->pid == FL_NO_ID ? task->tid : task->pid;
}

static struct fl_live_process *find_process(const struct fl_tasks *tasks, s32 pid)
{
	return fl_map_get(&tasks->processes, pid, 0);
}

struct fl_thread *fl_tasks_find(const struct fl_tasks *tasks, s32 pid, s32 tid)
{
	return fl_map_get(&tasks->threads, tid, pid);
}

void fl_thread_forget_program(struct fl_thread *thread)
{
	free((char *)thread->program.argv);
	thread->program = (struct fl_program_event){};
	thread->has_program = false;
}

void fl_thread_keep_program(struct fl_thread *thread, const struct fl_program_event *program)
{
	fl_thread_forget_program(thread);
	thread->has_program = true;
	thread->program = *program;
	if (program->argv)
		thread->program.argv = memcpy(fl_malloc(program->argv_size), program->argv,
					      program->argv_size);
}

void fl_tasks_end_thread(struct fl_tasks *tasks, struct fl_thread *thread)
{
	tasks->thread_ends(tasks, thread);
	fl_map_remove(&tasks->threads, thread->task.tid, thread->task.pid);
	*thread->link = thread->next;
	if (thread->next)
		thread->next->link = thread->link;
	tasks->recent[(u32)thread->task.tid % FL_RECENT_THREADS] = NULL;
	fl_pending_deinit(&thread->pending);
	fl_thread_forget_program(thread);
	free(thread);
}

static void end_process(struct fl_tasks *tasks, struct fl_live_process *process)
{
	for (struct fl_thread *thread = process->threads, *next; thread; thread = next) {
		next = thread->next;
		fl_tasks_end_thread(tasks, thread);
	}
	tasks->process_ends(tasks, process);
	fl_map_remove(&tasks->processes, process_id(&process->main), 0);
	free(process);
}

static struct fl_live_process *add_process(struct fl_tasks *tasks, const struct fl_task *task)
{
	struct fl_live_process *process = fl_malloc(sizeof(*process));
	const struct fl_live_process *parent = task->ppid == FL_NO_ID ?
						       NULL :
						       find_process(tasks, task->ppid);

	*process = (struct fl_live_process){ .main = *task };
	process->main.tid = process_id(task);
	process->record = (struct fl_process){
		.origin = { .task = &process->main,
			    .process = ++tasks->context->process_count,
			    .cpu = FL_NO_ID },
		.parent = parent ? parent->record.origin.process : 0,
		.start_ns = FL_UNKNOWN,
		.end_ns = FL_UNKNOWN,
	};
	fl_map_put(&tasks->processes, process_id(task), 0, process);
	return process;
}

static struct fl_thread *add_thread(struct fl_tasks *tasks, struct fl_live_process *process,
				    const struct fl_task *task)
{
	struct fl_thread *thread = fl_malloc(sizeof(*thread));

	*thread = (struct fl_thread){ .process = process,
				      .next = process->threads,
				      .link = &process->threads };
	if (thread->next)
		thread->next->link = &thread->next;
	process->threads = thread;
	fl_map_put(&tasks->threads, task->tid, task->pid, thread);
	return thread;
}

struct fl_thread *fl_tasks_enter(struct fl_tasks *tasks, const struct fl_task *task)
{
	struct fl_thread *thread = fl_tasks_find(tasks, task->pid, task->tid);
	struct fl_live_process *process = thread ? thread->process :
						   find_process(tasks, process_id(task));

	if (process && !fl_same_birth(process->main.birth, task->birth)) {
		end_process(tasks, process);
		process = NULL;
		thread = NULL;
	}
	if (!process)
		process = add_process(tasks, task);
	if (!thread)
		thread = add_thread(tasks, process, task);
	if (thread->task.comm != task->comm || thread->task.cgroup != task->cgroup)
		thread->judged = false;
	thread->task = *task;
	if (task->tid == process->main.tid) {
		process->main.comm = task->comm;
		process->main.exe = task->exe;
		process->main.cgroup = task->cgroup;
	}
	if (task->ns_pid)
		process->main.ns_pid = task->ns_pid;
	if (task->birth)
		process->main.birth = task->birth;
	tasks->recent[(u32)task->tid % FL_RECENT_THREADS] = thread;
	return thread;
}

struct fl_thread *fl_tasks_fork(struct fl_tasks *tasks, const struct fl_event *event)
{
	const struct fl_fork_event *fork = &event->fork;
	u64 parent = fl_tasks_get(tasks, event->task)->process->record.origin.process;
	struct fl_live_process *namesake = find_process(tasks, fork->pid);
	struct fl_task child = *event->task;
	struct fl_thread *thread;

	child.tid = fork->tid;
	if (fork->pid == event->task->pid)
		return fl_tasks_enter(tasks, &child);

	/* Only an equal birth shows that this is the child, seen early on another CPU. */
	if (namesake && (!fork->birth || namesake->main.birth != fork->birth))
		end_process(tasks, namesake);
	child.pid = fork->pid;
	child.ppid = event->task->pid;
	child.birth = fork->birth;
	/* Only the child's own events can say these. */
	child.ns_pid = 0;
	child.address_space = 0;
	thread = fl_tasks_enter(tasks, &child);
	thread->process->record.parent = parent;
	thread->process->record.start_ns = event->time_ns;
	return thread;
}

void fl_tasks_rename(struct fl_tasks *tasks, const struct fl_event *event)
{
	const struct fl_thread *thread = fl_tasks_find(tasks, event->rename.pid, event->rename.tid);
	struct fl_task renamed;

	if (!thread)
		return;
	renamed = thread->task;
	renamed.comm = event->rename.comm;
	fl_tasks_enter(tasks, &renamed);
}

void fl_tasks_exit(struct fl_tasks *tasks, const struct fl_event *event)
{
	struct fl_live_process *process = find_process(tasks, process_id(event->task));
	struct fl_thread *thread;

	/* Threads that die together can each see that none is left. */
	if (!process && event->task->tid != process_id(event->task))
		return;
	thread = fl_tasks_enter(tasks, event->task);
	process = thread->process;
	if (event->exit.last) {
		process->record.end_ns = event->time_ns;
		process->record.status = event->exit.status;
	} else if (thread->in_exec) {
		/* This is the old leader, which dies under the tid of the thread that execs. */
		return;
	}
	fl_tasks_end_thread(tasks, thread);
	if (!process->threads && process->record.end_ns != FL_UNKNOWN)
		end_process(tasks, process);
}

static int compare_ages(const void *a, const void *b)
{
	const struct fl_live_process *const *x = a, *const *y = b;

	return FL_COMPARE((*x)->record.origin.process, (*y)->record.origin.process);
}

void fl_tasks_deinit(struct fl_tasks *tasks)
{
	FL_VEC(struct fl_live_process *) alive = {};
	struct fl_live_process *process;

	fl_map_for_each(process, &tasks->processes)
		*fl_vec_push(&alive) = process;
	fl_vec_sort(&alive, compare_ages);
	fl_vec_for_each(oldest, &alive)
		end_process(tasks, *oldest);
	fl_vec_deinit(&alive);
	fl_map_deinit(&tasks->threads);
	fl_map_deinit(&tasks->processes);
}
