// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/timeline.h"

#include "analysis/latency/labels.h"
#include "analysis/timeline/nest.h"
#include "base/buf.h"
#include "base/context.h"

/* Above any id that Linux hands out. */
#define FIRST_SPARE_ID 10000000

static struct fl_timeline *timeline_of(struct fl_sink *sink)
{
	return container_of(sink, struct fl_timeline, sink);
}

/* Things arrive roughly in time order, so the latest thread to have had these ids is meant. */
static struct fl_timeline_thread *find_thread(struct fl_timeline *timeline,
					      const struct fl_origin *origin)
{
	const struct fl_task *task = origin->task;
	u64 ids = (u64)(u32)task->pid << 32 | (u32)task->tid;
	struct fl_timeline_thread *thread = fl_map_get(&timeline->live,
						       (uintptr_t)origin->recording, ids);

	if (!thread || (origin->process && thread->process && origin->process != thread->process)) {
		thread = fl_arena_alloc(&timeline->storage, sizeof(*thread));
		thread->recording = origin->recording;
		thread->pid = task->pid;
		thread->tid = task->tid;
		*fl_vec_push(&timeline->threads) = thread;
		fl_map_put(&timeline->live, (uintptr_t)origin->recording, ids, thread);
	}
	thread->process = origin->process ?: thread->process;
	thread->comm = task->comm ?: thread->comm;
	return thread;
}

static const char *prefixed(const char *prefix, const char *text)
{
	char *joined = fl_asprintf("%s: %s", prefix, text);
	const char *name = fl_intern(FL_GLOBAL, joined);

	free(joined);
	return name;
}

static struct fl_row *add_row(struct fl_timeline_thread *thread, enum fl_row_type type,
			      const char *name, const struct fl_interval *time)
{
	struct fl_row *row = fl_vec_push(&thread->rows);

	row->type = type;
	row->name = name;
	row->open = time->open;
	row->endless = time->duration_ns == FL_UNKNOWN;
	row->start_ns = time->start_ns;
	row->end_ns = fl_add_saturating(time->start_ns, row->endless ? 0 : time->duration_ns);
	return row;
}

static const char *stack_text(const struct fl_stack *stack)
{
	struct fl_buf text = {};
	const char *interned;

	for (u32 i = 0; i < stack->depth; i++)
		fl_buf_printf(&text, "%s%s", i ? " < " : "", stack->frames[i].function->name);
	interned = stack->depth ? fl_intern(FL_GLOBAL, fl_buf_string(&text)) : NULL;
	fl_buf_deinit(&text);
	return interned;
}

static u64 add_wake(struct fl_timeline *timeline, const struct fl_timeline_thread *woken,
		    const struct fl_wait_event *event)
{
	const struct fl_task waker = { .pid = event->waker_pid,
				       .tid = event->waker_tid,
				       .comm = event->waker_comm };
	const struct fl_origin origin = { .recording = woken->recording, .task = &waker };
	u64 id = timeline->wakes.count + 1;

	/* The task that an interrupt happened to land on had no part in the wake-up. */
	if (event->woken_by_interrupt || waker.tid <= 0 || event->time.blocked_ns == FL_UNKNOWN)
		return 0;
	*fl_vec_push(&timeline->wakes) =
		(struct fl_wake){ id, event->time.start_ns + event->time.blocked_ns,
				  find_thread(timeline, &origin), woken };
	return id;
}

static void take_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	struct fl_timeline *timeline = timeline_of(sink);
	struct fl_timeline_thread *thread = find_thread(timeline, &wait->origin);
	struct fl_row_wait *detail = fl_arena_alloc(&timeline->storage, sizeof(*detail));
	const struct fl_wait_event *event = wait->event;
	const char *name = prefixed("wait", event->preempted ? "preempted" : wait->reason);

	*detail = (struct fl_row_wait){ event->time.blocked_ns, event->time.runnable_ns,
					.waker_tid = FL_NO_ID };
	if (!event->preempted) {
		detail->wake = add_wake(timeline, thread, event);
		detail->waker_tid = event->woken_by_interrupt ? FL_NO_ID : event->waker_tid;
		detail->waker = event->time.open ? NULL : fl_waker_label(event);
		detail->stack = stack_text(&event->stack);
	}
	add_row(thread, FL_ROW_WAIT, name, &event->time)->wait = detail;
}

/* The model passes these only with what they held up, which for a nested fault is twice. */
static void take_preemptions(struct fl_sink *sink, const struct fl_wait *waits, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		if (waits[i].event->preempted)
			take_wait(sink, &waits[i]);
	}
}

static void take_fault(struct fl_sink *sink, const struct fl_operation *fault)
{
	struct fl_timeline *timeline = timeline_of(sink);
	struct fl_row_fault *detail = fl_arena_alloc(&timeline->storage, sizeof(*detail));
	const struct fl_op_event *event = fault->event;

	*detail = (struct fl_row_fault){
		.address = event->fault.address,
		.ip = event->fault.ip,
		.place = fl_place_label(event),
		.offset = event->fault.offset,
		.blocked_ns = event->time.blocked_ns,
		.runnable_ns = event->time.runnable_ns,
		.retries = event->fault.retries,
		.mode = event->fault.mode,
	};
	add_row(find_thread(timeline, &fault->origin), FL_ROW_FAULT,
		timeline->fault_names[event->fault.kind], &event->time)
		->fault = detail;
	take_preemptions(sink, fault->waits, fault->wait_count);
}

static void take_exec(struct fl_sink *sink, const struct fl_operation *exec)
{
	struct fl_timeline *timeline = timeline_of(sink);
	struct fl_timeline_thread *thread = find_thread(timeline, &exec->origin);
	struct fl_row_exec *detail = fl_arena_alloc(&timeline->storage, sizeof(*detail));
	const struct fl_op_event *event = exec->event;

	detail->path = event->exec.path ? fl_intern(FL_GLOBAL, event->exec.path) : NULL;
	detail->interpreter = event->exec.interpreter ?
				      fl_intern(FL_GLOBAL, event->exec.interpreter) :
				      NULL;
	detail->result = event->result;
	add_row(thread, FL_ROW_EXEC, prefixed("exec", fl_exec_label(event)), &event->time)->exec =
		detail;
	for (u32 i = 0; i < event->phase_count; i++) {
		const struct fl_phase_span *phase = &event->phases[i];
		struct fl_interval time = { phase->start_ns, phase->duration_ns,
					    .open = event->time.open &&
						    i + 1 == event->phase_count };

		add_row(thread, FL_ROW_PHASE, prefixed("phase", fl_phase_name(phase->phase)),
			&time);
	}
	take_preemptions(sink, exec->waits, exec->wait_count);
}

static void take_span(struct fl_sink *sink, const struct fl_span *span)
{
	struct fl_timeline_thread *thread = find_thread(timeline_of(sink), &span->origin);

	*fl_vec_push(&thread->calls) = (struct fl_row){
		.start_ns = span->start_ns,
		.end_ns = span->start_ns + span->duration_ns,
		.name = span->function->name,
		.function = span->function,
		.depth = FL_MIN(span->descendants, thread->calls.count - 1),
		.type = FL_ROW_CALL,
		.inferred = span->inferred,
		.open = span->open,
	};
}

void fl_timeline_init(struct fl_timeline *timeline, bool keep_thunks)
{
	*timeline = (struct fl_timeline){
		.sink = { .fault = take_fault,
			  .exec = take_exec,
			  .wait = take_wait,
			  .span = take_span,
			  .keep_thunks = keep_thunks,
			  .spans_from_samples = true },
	};
	for (int kind = 0; kind < FL_KIND_COUNT; kind++)
		timeline->fault_names[kind] = prefixed("fault", fl_kind_name(kind));
}

static u64 first_ns(const struct fl_timeline_thread *thread)
{
	return thread->rows.count ? thread->rows.items[0].start_ns : FL_UNKNOWN;
}

static int compare_threads(const void *left, const void *right)
{
	const struct fl_timeline_thread *a = *(const void *const *)left;
	const struct fl_timeline_thread *b = *(const void *const *)right;

	return FL_COMPARE(first_ns(a), first_ns(b)) ?:
		       FL_COMPARE(a->tid, b->tid)   ?:
						      FL_COMPARE(a->process, b->process);
}

static int compare_wakes(const void *left, const void *right)
{
	const struct fl_wake *a = left, *b = right;

	return FL_COMPARE(a->time_ns, b->time_ns) ?: FL_COMPARE(a->id, b->id);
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

static void assign_view_ids(struct fl_timeline *timeline)
{
	struct id_pool pool = { .next_spare = FIRST_SPARE_ID };
	struct fl_map leaders = {}; /* by process, and for wakers by recording and pid */

	for (int main_threads = 1; main_threads >= 0; main_threads--) {
		fl_vec_for_each(each, &timeline->threads) {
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

void fl_timeline_finish(struct fl_timeline *timeline)
{
	fl_vec_for_each(thread, &timeline->threads) {
		fl_nest_rows(&(*thread)->rows, &(*thread)->calls);
		timeline->row_count += (*thread)->rows.count;
	}
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
	fl_vec_sort(&timeline->threads, compare_threads);
	fl_vec_sort(&timeline->wakes, compare_wakes);
	assign_view_ids(timeline);
}

void fl_timeline_deinit(struct fl_timeline *timeline)
{
	fl_vec_for_each(thread, &timeline->threads) {
		fl_vec_deinit(&(*thread)->rows);
		fl_vec_deinit(&(*thread)->calls);
	}
	fl_vec_deinit(&timeline->threads);
	fl_vec_deinit(&timeline->wakes);
	fl_map_deinit(&timeline->live);
	fl_arena_deinit(&timeline->storage);
}

const char *fl_row_type_name(const struct fl_row *row)
{
	static const char *const names[] = { "exec", "phase", "fault", "wait", "call" };

	if (row->type == FL_ROW_CALL && row->function->flags & FL_FUNCTION_LABEL)
		return "gap";
	return names[row->type];
}
