// SPDX-License-Identifier: GPL-2.0
/* Chrome's JSON trace events: a complete ("X") event for each row, parents first. */
#include "output/story/timeline.h"

struct writer {
	struct fl_timeline_visitor visitor;
	struct fl_json json;
};

/* From integers, as rounding a start and a duration apart would make neighbours overlap. */
static void write_microseconds(struct fl_json *json, const char *key, u64 ns)
{
	char text[32];

	snprintf(text, sizeof(text), "%llu.%03llu", ns / 1000, ns % 1000);
	fl_json_literal(json, key, text);
}

static void begin_event(struct fl_json *json, const char *phase, const char *name,
			const struct fl_timeline_thread *thread, u64 time_ns)
{
	fl_json_begin_object(json, NULL);
	fl_json_string(json, "ph", phase);
	fl_json_string(json, "name", name);
	fl_json_int(json, "pid", thread->view_pid);
	fl_json_int(json, "tid", thread->view_tid);
	write_microseconds(json, "ts", time_ns);
}

static void write_name(struct fl_json *json, const struct fl_timeline_thread *thread, bool process)
{
	struct fl_buf name = {};

	fl_add_view_name(&name, thread, process);
	begin_event(json, "M", process ? "process_name" : "thread_name", thread, 0);
	fl_json_string(json, "cat", "__metadata");
	fl_json_begin_object(json, "args");
	fl_json_string(json, "name", fl_buf_string(&name));
	fl_json_end_object(json);
	fl_json_end_object(json);
	fl_buf_deinit(&name);
}

static void write_argument(struct fl_json *json, const struct fl_argument *argument)
{
	switch (argument->type) {
	case FL_ARG_TEXT:
		fl_json_string(json, argument->key, argument->text);
		break;
	case FL_ARG_NUMBER:
		fl_json_uint(json, argument->key, argument->number);
		break;
	case FL_ARG_SIGNED:
		fl_json_int(json, argument->key, (s64)argument->number);
		break;
	case FL_ARG_ADDRESS:
		fl_json_address(json, argument->key, argument->number);
		break;
	case FL_ARG_TRUE:
		fl_json_bool(json, argument->key, true);
		break;
	}
}

static void end_slice(struct fl_json *json, const char *category, u64 duration_ns,
		      const struct fl_arguments *arguments)
{
	write_microseconds(json, "dur", duration_ns);
	fl_json_string(json, "cat", category);
	fl_json_begin_object(json, "args");
	for (size_t i = 0; i < arguments->count; i++)
		write_argument(json, &arguments->items[i]);
	fl_json_end_object(json);
	fl_json_end_object(json);
}

static void write_edge(struct fl_timeline_visitor *visitor, const struct fl_row_edge *edge)
{
	struct fl_json *json = &container_of(visitor, struct writer, visitor)->json;
	const struct fl_row *row = edge->row;
	struct fl_arguments arguments;

	if (!edge->begins)
		return;
	fl_row_arguments(&arguments, edge->thread, row);
	begin_event(json, "X", row->name, edge->thread, row->start_ns);
	end_slice(json, fl_row_type_name(row), row->end_ns - row->start_ns, &arguments);
}

static void write_flow(struct fl_json *json, const struct fl_wake *wake, bool start)
{
	begin_event(json, start ? "s" : "f", "wake", start ? wake->waker : wake->woken,
		    wake->time_ns);
	fl_json_string(json, "cat", "wake");
	fl_json_uint(json, "id", wake->id);
	if (!start)
		fl_json_string(json, "bp", "e"); /* the enclosing slice, and not the next one */
	fl_json_end_object(json);
}

/* A flow must start on a slice, and the waker may have none at that moment. */
static void write_wake(struct fl_timeline_visitor *visitor, const struct fl_wake *wake)
{
	struct fl_json *json = &container_of(visitor, struct writer, visitor)->json;
	struct fl_arguments arguments = { { { "woken_tid", FL_ARG_SIGNED, wake->woken->tid } }, 1 };

	begin_event(json, "X", "wake", wake->waker, wake->time_ns);
	end_slice(json, "wake", 0, &arguments);
	write_flow(json, wake, true);
	write_flow(json, wake, false);
}

void fl_write_chrome(FILE *out, const struct fl_timeline *timeline)
{
	struct writer writer = { { write_edge, write_wake }, { .out = out, .wrap_depth = 2 } };
	struct fl_json *json = &writer.json;

	fl_json_begin_object(json, NULL);
	fl_json_begin_array(json, "traceEvents");
	fl_vec_for_each(thread, &timeline->threads) {
		if ((*thread)->leader == *thread)
			write_name(json, *thread, true);
		write_name(json, *thread, false);
	}
	fl_walk_timeline(timeline, &writer.visitor);
	fl_json_end_array(json);
	fl_json_string(json, "displayTimeUnit", "ns");
	fl_json_end_object(json);
}
