// SPDX-License-Identifier: GPL-2.0
#include "model/scope.h"

#include "model/feed.h"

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

struct collector {
	struct fl_sink sink;
	struct fl_scope *scope;
	bool keeps_empty; /* also the faults in which no event of interest was seen */
};

static void add_fault(struct fl_sink *sink, const struct fl_operation *fault)
{
	const struct collector *collector = container_of(sink, struct collector, sink);
	const struct fl_interval *time = &fault->event->time;
	const s32 tid = fault->origin.task->tid;
	struct fl_scope *scope = collector->scope;
	const struct thread_scope *known = fl_map_get(&scope->threads, tid, 0);
	struct fl_window window = { time->start_ns, time->start_ns + time->duration_ns };

	if (time->duration_ns == FL_UNKNOWN)
		return;
	if (!collector->keeps_empty && (!known || known->after_event_ns <= time->start_ns))
		return;
	add_window(&thread_scope(scope, tid)->windows, window);
	add_window(&scope->all, window);
}

enum fl_status fl_scope_collect(struct fl_scope *scope, struct fl_reader *reader,
				const struct fl_filter *filter, u32 types, struct fl_error *err)
{
	const u32 decoded = BIT(FL_EVENT_BRANCH) | BIT(FL_EVENT_GAP);
	struct collector collector = {
		.sink = { .operation = add_fault, .ops = BIT(FL_OP_FAULT) },
		.scope = scope,
		.keeps_empty = types & decoded && reader->recording.content & FL_HAS_BRANCHES,
	};
	struct fl_model *model = fl_model_begin(&reader->recording, filter, &collector.sink);
	const struct fl_demand demand = { .types = fl_model_types(model) | (types & ~decoded) };
	enum fl_status status = reader->ops->start(reader, &demand, err);
	const struct fl_event *event;

	while (!status && !(status = reader->ops->next(reader, &event, err))) {
		if (types & BIT(event->type))
			thread_scope(scope, event->task->tid)->after_event_ns = event->time_ns + 1;
		fl_model_feed(model, event);
	}
	fl_model_end(model);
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
