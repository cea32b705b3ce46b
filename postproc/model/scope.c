// SPDX-License-Identifier: GPL-2.0
#include "model/scope.h"

struct thread_scope {
	struct fl_window_list windows;
	u64 after_event_ns; /* one past the time of its latest event of interest */
};

static struct thread_scope *thread_scope(struct fl_scope *scope, s32 tid)
{
	struct thread_scope *thread = fl_map_get(&scope->threads, tid, 0);

	if (!thread) {
		thread = fl_calloc(1, sizeof(*thread));
		fl_map_put(&scope->threads, tid, 0, thread);
	}
	return thread;
}

/* Windows come in the order of their ends, so a new one can overlap only the last few. */
static void add_window(struct fl_window_list *list, struct fl_window window)
{
	for (; list->count; list->count--) {
		const struct fl_window *last = &list->items[list->count - 1];

		if (last->until_ns < window.from_ns)
			break;
		window.from_ns = FL_MIN(window.from_ns, last->from_ns);
		window.until_ns = FL_MAX(window.until_ns, last->until_ns);
	}
	*fl_vec_push(list) = window;
}

static void add_fault(struct fl_scope *scope, const struct fl_event *event, bool even_if_empty)
{
	const struct fl_interval *time = &event->op.time;
	const struct thread_scope *known = fl_map_get(&scope->threads, event->task->tid, 0);
	struct fl_window window = { time->start_ns, time->start_ns + time->duration_ns };

	if (time->duration_ns == FL_UNKNOWN)
		return;
	if (!even_if_empty && (!known || known->after_event_ns <= time->start_ns))
		return;
	add_window(&thread_scope(scope, event->task->tid)->windows, window);
	add_window(&scope->all, window);
}

enum fl_status fl_scope_collect(struct fl_scope *scope, struct fl_reader *reader,
				const struct fl_filter *filter, u32 types, struct fl_error *err)
{
	const u32 decoded = BIT(FL_EVENT_BRANCH) | BIT(FL_EVENT_GAP);
	bool branches = types & decoded && reader->recording.content & FL_HAS_BRANCHES;
	const struct fl_demand demand = { .types = BIT(FL_EVENT_FAULT) | (types & ~decoded) };
	enum fl_status status = reader->ops->start(reader, &demand, err);
	const struct fl_event *event;

	while (!status && !(status = reader->ops->next(reader, &event, err))) {
		if (event->type == FL_EVENT_FAULT) {
			if (fl_filter_fault(filter, &event->op) &&
			    fl_filter_task(filter, event->task))
				add_fault(scope, event, branches);
		} else if (types & BIT(event->type)) {
			thread_scope(scope, event->task->tid)->after_event_ns = event->time_ns + 1;
		}
	}
	return status == FL_END ? FL_OK : status;
}

static int compare_to_window(const void *key, const void *item)
{
	const struct fl_window *window = item;
	u64 ns = *(const u64 *)key;

	return ns < window->from_ns ? -1 : ns > window->until_ns;
}

const struct fl_window *fl_scope_find(const struct fl_scope *scope, s32 tid, u64 ns)
{
	const struct thread_scope *thread = fl_map_get(&scope->threads, tid, 0);

	if (!thread || !thread->windows.count)
		return NULL;
	return bsearch(&ns, thread->windows.items, thread->windows.count, sizeof(struct fl_window),
		       compare_to_window);
}

void fl_scope_deinit(struct fl_scope *scope)
{
	struct thread_scope *thread;

	fl_map_for_each(thread, &scope->threads) {
		fl_vec_deinit(&thread->windows);
		free(thread);
	}
	fl_map_deinit(&scope->threads);
	fl_vec_deinit(&scope->all);
}
