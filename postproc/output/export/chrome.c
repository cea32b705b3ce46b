// SPDX-License-Identifier: GPL-2.0
/* Chrome's JSON trace events: a complete ("X") event for each row, parents first. */
#include "output/story/timeline.h"

struct writer {
	struct fl_timeline_visitor visitor;
	const struct fl_timeline *timeline;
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
	case FL_ARG_NAME:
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
	default:
		fl_json_bool(json, argument->key, true);
		break;
	}
}

static void write_flow(struct fl_json *json, const struct fl_timeline_thread *thread,
		       const struct fl_row *wake, bool start)
{
	begin_event(json, start ? "s" : "f", "wake", thread, wake->start_ns);
	fl_json_string(json, "cat", "wake");
	fl_json_uint(json, "id", wake->wake);
	if (!start)
		fl_json_string(json, "bp", "e"); /* the enclosing slice, and not the next one */
	fl_json_end_object(json);
}

/* A wake is a slice of no length, since a flow must start on one and the waker may have none. */
static void write_row(struct fl_timeline_visitor *visitor, const struct fl_timeline_thread *thread,
		      const struct fl_row *row)
{
	struct writer *writer = container_of(visitor, struct writer, visitor);
	struct fl_row_arguments arguments = fl_arguments_of(writer->timeline, row);
	struct fl_json *json = &writer->json;

	begin_event(json, row->type == FL_ROW_TASK ? "i" : "X", row->name, thread, row->start_ns);
	if (row->type == FL_ROW_TASK)
		fl_json_string(json, "s", "t"); /* drawn on its own thread alone */
	else
		write_microseconds(json, "dur", row->end_ns - row->start_ns);
	fl_json_string(json, "cat", row->category);
	fl_json_begin_object(json, "args");
	while (fl_next_argument(&arguments))
		write_argument(json, &arguments.current);
	fl_json_end_object(json);
	fl_json_end_object(json);
	if (row->type == FL_ROW_WAKE) {
		write_flow(json, thread, row, true);
		write_flow(json, writer->timeline->threads.by_number.items[row->woken], row, false);
	}
}

enum fl_status fl_write_chrome(FILE *out, struct fl_timeline *timeline, struct fl_error *err)
{
	struct writer writer = { { .begin = write_row },
				 timeline,
				 { .out = out, .wrap_depth = 2 } };
	struct fl_json *json = &writer.json;
	enum fl_status status;

	fl_json_begin_object(json, NULL);
	fl_json_begin_array(json, "traceEvents");
	fl_vec_for_each(thread, &timeline->threads.in_order) {
		if ((*thread)->leader == *thread)
			write_name(json, *thread, true);
		write_name(json, *thread, false);
	}
	status = fl_walk_timeline(timeline, &writer.visitor, err);
	fl_json_end_array(json);
	fl_json_string(json, "displayTimeUnit", "ns");
	fl_json_end_object(json);
	return status;
}
