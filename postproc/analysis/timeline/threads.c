// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/threads.h"

#include "model/tasks.h"

/* Above any id that Linux hands out. */
#define FIRST_SPARE_ID 10000000
/* In place of the ids, for a track of sections. */
#define SECTIONS_ID INT32_MIN

static bool is_of_another_process(const struct fl_timeline_thread *thread,
				  const struct fl_origin *origin)
{
	if (origin->process && thread->process)
		return origin->process != thread->process;
	return !fl_same_birth(origin->task->birth, thread->birth);
}

struct fl_timeline_thread *fl_timeline_thread(struct fl_timeline_threads *threads,
					      const struct fl_origin *origin)
{
	const struct fl_task *task = origin->task;
	u64 ids = (u64)(u32)task->pid << 32 | (u32)task->tid;
	struct fl_timeline_thread *thread = fl_map_get(&threads->latest,
						       (uintptr_t)origin->recording, ids);

	if (unlikely(!thread || is_of_another_process(thread, origin))) {
		thread = fl_arena_alloc(&threads->storage, sizeof(*thread));
		thread->recording = origin->recording;
		thread->pid = task->pid;
		thread->tid = task->tid;
		thread->number = threads->by_number.count;
		thread->first_ns = FL_UNKNOWN;
		*fl_vec_push(&threads->by_number) = thread;
		fl_map_put(&threads->latest, (uintptr_t)origin->recording, ids, thread);
	}
	thread->process = origin->process ?: thread->process;
	thread->birth = task->birth ?: thread->birth;
	thread->ns_pid = task->ns_pid ?: thread->ns_pid;
	thread->comm = task->comm ?: thread->comm;
	return thread;
}

struct fl_timeline_thread *fl_timeline_sections(struct fl_timeline_threads *threads,
						struct fl_recording *recording)
{
	const struct fl_task nobody = { .pid = SECTIONS_ID, .tid = SECTIONS_ID };
	const struct fl_origin origin = { .recording = recording, .task = &nobody };
	struct fl_timeline_thread *track = fl_timeline_thread(threads, &origin);

	track->holds_sections = true;
	return track;
}

static int compare_threads(const void *left, const void *right)
{
	const struct fl_timeline_thread *a = *(const void *const *)left;
	const struct fl_timeline_thread *b = *(const void *const *)right;

	if (a->holds_sections != b->holds_sections)
		return a->holds_sections ? -1 : 1;
	if (a->first_ns != b->first_ns)
		return FL_COMPARE(a->first_ns, b->first_ns);
	if (a->tid != b->tid)
		return FL_COMPARE(a->tid, b->tid);
	return FL_COMPARE(a->process, b->process) ?: FL_COMPARE(a->number, b->number);
}

struct id_pool {
	struct fl_map taken; /* by id, and 1 for a pid or 0 for a tid */
	s32 next_spare;
};

static s32 claim_id(struct id_pool *pool, s32 wanted, bool is_pid)
{
	while (wanted <= 0 || fl_map_get(&pool->taken, wanted, is_pid))
		wanted = pool->next_spare++;
	fl_map_put(&pool->taken, wanted, is_pid, pool);
	return wanted;
}

void fl_assign_view_ids(struct fl_timeline_threads *threads)
{
	struct id_pool pool = { .next_spare = FIRST_SPARE_ID };
	struct fl_map leaders = {}; /* by process, and for wakers by recording and pid */

	for (int main_threads = 1; main_threads >= 0; main_threads--) {
		fl_vec_for_each(each, &threads->in_order) {
			struct fl_timeline_thread *thread = *each;
			s32 pid = thread->pid == FL_NO_ID ? thread->tid : thread->pid;
			uintptr_t input = (uintptr_t)thread->recording;
			const struct fl_timeline_thread *leader;

			if ((pid == thread->tid) != main_threads)
				continue;
			leader = thread->process ? fl_map_get(&leaders, 0, thread->process) :
						   fl_map_get(&leaders, input, pid);
			if (!leader) {
				leader = fl_map_get(&leaders, input, pid);
				leader = leader && !leader->process ? leader : thread;
				fl_map_put(&leaders, 0, thread->process, (void *)leader);
				fl_map_put(&leaders, input, pid, (void *)leader);
			}
			thread->leader = leader;
			thread->view_pid = leader->view_pid ?: claim_id(&pool, pid, true);
			thread->view_tid = claim_id(
				&pool, main_threads ? thread->view_pid : thread->tid, false);
		}
	}
	fl_map_deinit(&leaders);
	fl_map_deinit(&pool.taken);
}

void fl_timeline_threads_finish(struct fl_timeline_threads *threads)
{
	fl_map_deinit(&threads->latest);
	fl_vec_for_each(thread, &threads->by_number)
		*fl_vec_push(&threads->in_order) = *thread;
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
	fl_vec_sort(&threads->in_order, compare_threads);
}

void fl_timeline_threads_deinit(struct fl_timeline_threads *threads)
{
	fl_vec_deinit(&threads->by_number);
	fl_vec_deinit(&threads->in_order);
	fl_map_deinit(&threads->latest);
	fl_arena_deinit(&threads->storage);
}
