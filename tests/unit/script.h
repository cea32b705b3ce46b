/* SPDX-License-Identifier: GPL-2.0 */
/* A reader that yields the events that a test has written down, in the order written. */
#ifndef FL_TESTS_SCRIPT_H
#define FL_TESTS_SCRIPT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include "base/arena.h"
#include "base/context.h"
#include "model/run.h"

/* For the whole of a test program, whose helpers make names before they have a script. */
static struct fl_context script_context;

struct script {
	struct fl_reader reader;
	FL_VEC(struct fl_event) events;
	size_t next;
	struct fl_task task; /* whose the events being written are */
	struct fl_arena storage;
	int passes;
	FL_VEC(struct fl_window) windows; /* that the last pass asked for */
};

static inline enum fl_status script_start(struct fl_reader *reader, const struct fl_demand *demand,
					  struct fl_error *err)
{
	struct script *script = container_of(reader, struct script, reader);

	script->next = 0;
	script->passes++;
	script->windows.count = 0;
	for (size_t i = 0; i < demand->window_count; i++)
		*fl_vec_push(&script->windows) = demand->windows[i];
	return FL_OK;
}

static inline enum fl_status script_next(struct fl_reader *reader, const struct fl_event **event,
					 struct fl_error *err)
{
	struct script *script = container_of(reader, struct script, reader);

	if (script->next == script->events.count)
		return FL_END;
	*event = &script->events.items[script->next++];
	return FL_OK;
}

static inline void as_task(struct script *script, s32 pid, s32 tid, u64 birth, const char *comm)
{
	script->task = (struct fl_task){
		pid, tid, FL_NO_ID, birth, fl_intern(&script_context, comm), NULL
	};
}

static inline int script_setup(void **state)
{
	static const struct fl_reader_ops ops = { .start = script_start, .next = script_next };
	struct script *script = fl_calloc(1, sizeof(*script));

	script->reader.ops = &ops;
	script->reader.recording = (struct fl_recording){
		.context = &script_context,
		.name = "script",
		.format = "scripted",
		.content = FL_HAS_FAULTS | FL_HAS_SAMPLES | FL_HAS_TIME,
	};
	as_task(script, 10, 10, 1, "main");
	*state = script;
	return 0;
}

static inline int script_teardown(void **state)
{
	struct script *script = *state;

	fl_vec_deinit(&script->events);
	fl_vec_deinit(&script->windows);
	fl_arena_deinit(&script->storage);
	free(script);
	return 0;
}

#define SCRIPTED_TEST(name) cmocka_unit_test_setup_teardown(name, script_setup, script_teardown)

/* What these return can be changed until the next event is added. */
static inline struct fl_event *add_event(struct script *script, enum fl_event_type type, u64 ns)
{
	struct fl_event *event = fl_vec_push(&script->events);

	event->type = type;
	event->time_ns = ns;
	event->recording = &script->reader.recording;
	event->task = fl_arena_copy(&script->storage, &script->task, sizeof(script->task));
	return event;
}

static inline struct fl_op_event *add_fault(struct script *script, u64 from, u64 until,
					    enum fl_kind kind)
{
	struct fl_op_event *fault = &add_event(script, FL_EVENT_FAULT, until)->op;

	fault->time = (struct fl_interval){ from, until - from, until - from, 0, 0, false };
	fault->fault.kind = kind;
	fault->fault.last_attempt_ns = from;
	fault->fault.ip.address = fault->fault.offset = FL_UNKNOWN;
	return fault;
}

static inline struct fl_wait_event *add_wait(struct script *script, u64 from, u64 until, u8 inside)
{
	struct fl_wait_event *wait = &add_event(script, FL_EVENT_WAIT, until)->wait;

	wait->time = (struct fl_interval){ from, until - from, 0, until - from, 0, false };
	wait->inside = inside;
	wait->waker_pid = wait->waker_tid = FL_NO_ID;
	return wait;
}

static inline struct fl_op_event *add_exec(struct script *script, u64 from, u64 until,
					   const char *path)
{
	struct fl_op_event *exec = &add_event(script, FL_EVENT_EXEC, until)->op;

	exec->time = (struct fl_interval){ from, until - from, until - from, 0, 0, false };
	exec->type = FL_OP_EXEC;
	exec->exec.path = path;
	exec->exec.old_tid = script->task.tid;
	return exec;
}

/* Neither a fault nor an exec. */
static inline struct fl_op_event *add_operation(struct script *script, u64 from, u64 until,
						enum fl_op type)
{
	struct fl_op_event *op = &add_event(script, FL_EVENT_OP, until)->op;

	op->type = type;
	op->time = (struct fl_interval){ from, until - from, until - from, 0, 0, false };
	return op;
}

static inline void add_fork(struct script *script, u64 ns, s32 pid, u64 birth)
{
	add_event(script, FL_EVENT_FORK, ns)->fork = (struct fl_fork_event){ pid, pid, birth };
}

static inline void add_exit(struct script *script, u64 ns, bool last)
{
	add_event(script, FL_EVENT_EXIT, ns)->exit.last = last;
}

static inline const struct fl_function *kernel_function(const char *name)
{
	return fl_function_get(&script_context, fl_intern(&script_context, name),
			       fl_intern(&script_context, "kernel"), FL_FUNCTION_KERNEL);
}

/* From names with spaces between, leaf first. */
static inline struct fl_stack stack_of(struct script *script, const char *names)
{
	struct fl_frame *frames = fl_arena_alloc(&script->storage, 16 * sizeof(*frames));
	char *rest = *names ? fl_arena_copy(&script->storage, names, strlen(names)) : NULL;
	u32 depth = 0;

	while (rest)
		frames[depth++] = (struct fl_frame){ kernel_function(strsep(&rest, " ")), 0, 0 };
	return (struct fl_stack){ frames, depth };
}

/* A call from `record --calls` begins, or with @until, ends. */
static inline void add_call(struct script *script, const char *name, u64 from, u64 until)
{
	script->reader.recording.content |= FL_HAS_CALLS;
	add_event(script, until ? FL_EVENT_CALL_EXIT : FL_EVENT_CALL_ENTER, until ?: from)->call =
		(struct fl_call_event){ kernel_function(name), from };
}

static inline void run_script(struct script *script, const struct fl_filter *filter,
			      struct fl_sink *sink)
{
	struct fl_error err;

	assert_int_equal(fl_model_run(&script->reader, filter, sink, &err), FL_OK);
}

#endif
