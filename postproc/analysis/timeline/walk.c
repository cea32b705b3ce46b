// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/walk.h"

#include "base/heap.h"

struct cursor {
	struct fl_row_edge edge;
	size_t next_row;
	FL_VEC(size_t) open;
};

/* Frees the cursor's memory when it returns false. */
static bool advance(struct cursor *cursor)
{
	const struct fl_row_list *rows = &cursor->edge.thread->rows;
	struct fl_row_edge *edge = &cursor->edge;

	edge->begins = cursor->next_row < rows->count &&
		       rows->items[cursor->next_row].depth >= cursor->open.count;
	if (edge->begins) {
		*fl_vec_push(&cursor->open) = cursor->next_row;
		edge->row = &rows->items[cursor->next_row++];
		edge->time_ns = edge->row->start_ns;
	} else if (cursor->open.count) {
		edge->row = &rows->items[cursor->open.items[--cursor->open.count]];
		edge->time_ns = edge->row->end_ns;
	} else {
		fl_vec_deinit(&cursor->open);
		return false;
	}
	return true;
}

void fl_walk_thread(const struct fl_timeline_thread *thread, struct fl_timeline_visitor *visitor)
{
	struct cursor cursor = { .edge.thread = thread };

	while (advance(&cursor))
		visitor->edge(visitor, &cursor.edge);
}

void fl_walk_timeline(const struct fl_timeline *timeline, struct fl_timeline_visitor *visitor)
{
	struct cursor *cursors = fl_calloc(timeline->threads.count + 1, sizeof(*cursors));
	struct fl_heap_entry *top;
	struct fl_heap heap = {};
	size_t next_wake = 0;

	for (size_t i = 0; i < timeline->threads.count; i++) {
		cursors[i].edge.thread = timeline->threads.items[i];
		if (advance(&cursors[i]))
			fl_heap_push(&heap, cursors[i].edge.time_ns, i, &cursors[i]);
	}
	while ((top = fl_heap_top(&heap))) {
		struct cursor *cursor = top->value;

		while (next_wake < timeline->wakes.count &&
		       timeline->wakes.items[next_wake].time_ns <= top->key)
			visitor->wake(visitor, &timeline->wakes.items[next_wake++]);
		visitor->edge(visitor, &cursor->edge);
		if (advance(cursor)) {
			top->key = cursor->edge.time_ns;
			fl_heap_settle(&heap);
		} else {
			fl_heap_pop(&heap);
		}
	}
	fl_heap_deinit(&heap);
	free(cursors);
}

static void add_number(struct fl_arguments *arguments, const char *key, enum fl_argument_type type,
		       u64 number)
{
	if (number != FL_UNKNOWN || type == FL_ARG_SIGNED)
		arguments->items[arguments->count++] = (struct fl_argument){ key, type, number };
}

static void add_text(struct fl_arguments *arguments, const char *key, const char *text)
{
	if (text)
		arguments->items[arguments->count++] = (struct fl_argument){ key, FL_ARG_TEXT,
									     .text = text };
}

static void describe_fault(struct fl_arguments *arguments, struct fl_recording *recording,
			   const struct fl_row_fault *fault)
{
	add_number(arguments, "address", FL_ARG_ADDRESS, fault->address);
	add_text(arguments, "file", fault->place);
	add_number(arguments, "offset", FL_ARG_NUMBER, fault->offset);
	add_text(arguments, "mode", fl_mode_name(fault->mode));
	add_number(arguments, "ip", FL_ARG_ADDRESS, fault->ip.address);
	if (fault->ip.address != FL_UNKNOWN) {
		const struct fl_function *function =
			fl_locate(recording, &fault->ip).frame.function;

		if (!(function->flags & FL_FUNCTION_UNKNOWN))
			add_text(arguments, "function", function->name);
	}
	add_number(arguments, "retries", FL_ARG_NUMBER, fault->retries);
	add_number(arguments, "blocked_ns", FL_ARG_NUMBER, fault->blocked_ns);
	add_number(arguments, "runnable_ns", FL_ARG_NUMBER, fault->runnable_ns);
}

static void describe_wait(struct fl_arguments *arguments, const struct fl_row_wait *wait)
{
	add_number(arguments, "blocked_ns", FL_ARG_NUMBER, wait->blocked_ns);
	add_number(arguments, "runnable_ns", FL_ARG_NUMBER, wait->runnable_ns);
	add_text(arguments, "waker", wait->waker);
	if (wait->waker_tid != FL_NO_ID)
		add_number(arguments, "waker_tid", FL_ARG_NUMBER, wait->waker_tid);
	add_text(arguments, "stack", wait->stack);
}

void fl_row_arguments(struct fl_arguments *arguments, const struct fl_timeline_thread *thread,
		      const struct fl_row *row)
{
	arguments->count = 0;
	if (row->type == FL_ROW_CALL) {
		add_text(arguments, "module", row->function->module);
	} else if (row->type == FL_ROW_FAULT) {
		describe_fault(arguments, thread->recording, row->fault);
	} else if (row->type == FL_ROW_WAIT) {
		describe_wait(arguments, row->wait);
	} else if (row->type == FL_ROW_EXEC) {
		add_text(arguments, "path", row->exec->path);
		add_text(arguments, "interpreter", row->exec->interpreter);
		if (!row->open)
			add_number(arguments, "result", FL_ARG_SIGNED, (s64)row->exec->result);
	}
	if (row->inferred)
		add_number(arguments, "inferred", FL_ARG_TRUE, 1);
	if (row->open)
		add_number(arguments, "open", FL_ARG_TRUE, 1);
	if (row->endless)
		add_number(arguments, "end_not_seen", FL_ARG_TRUE, 1);
}
