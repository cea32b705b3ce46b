// SPDX-License-Identifier: GPL-2.0
/*
 * ftrace's function_graph text, as calls. A call's duration is exact, but comes at its end, and
 * its start is rounded or missing. So each outermost call is held until it ends, and then its
 * callees are placed inside it: at their times as far as those fit, or else end to end.
 */
#include "base/map.h"
#include "input/text/graph_line.h"
#include "input/text/text_reader.h"

#define OUTERMOST_INDENT 2
#define MAX_CPUS 8192

struct graph_call {
	const struct fl_function *function;
	u64 time_ns; /* as printed, or FL_UNKNOWN; in the end, its start */
	u64 duration_ns; /* FL_UNKNOWN until its exit is seen */
	u64 callees_ns;
	size_t indent;
};

struct graph_thread {
	struct fl_task task;
	FL_VEC(struct graph_call) calls; /* each before its callees */
	FL_VEC(size_t) running; /* indexes in @calls, outermost first */
	u64 now_ns; /* the end of the last call that was placed */
};

struct graph_edge {
	const struct fl_function *function;
	u64 start_ns;
	u64 end_ns; /* FL_UNKNOWN for an entry */
};

struct graph_reader {
	struct fl_text_reader text;
	u64 origin_ns; /* the first line's time */
	FL_VEC(struct fl_graph_task) first_on_cpu; /* known from each CPU's first switch */
	FL_VEC(struct fl_graph_task) on_cpu;
	struct fl_map by_tid;
	FL_VEC(struct graph_thread *) threads;
	size_t finished_threads;

	FL_VEC(struct graph_edge) edges; /* of the thread in text.task */
	size_t next_edge;
};

static struct graph_reader *graph_of(struct fl_reader *reader)
{
	return container_of(fl_text_reader_of(reader), struct graph_reader, text);
}

static size_t cpu_index(const struct fl_graph_line *line)
{
	return line->cpu >= 0 && line->cpu < MAX_CPUS ? line->cpu : 0;
}

static struct graph_thread *find_thread(struct graph_reader *graph,
					const struct fl_graph_line *line)
{
	struct fl_graph_task task = line->task;
	size_t cpu = cpu_index(line);
	struct graph_thread *thread;

	if (task.tid == FL_NO_ID && cpu < graph->on_cpu.count)
		task = graph->on_cpu.items[cpu];
	/* Idle tasks, which all have id 0, and unknown ones get an id below 0 for each CPU. */
	if (task.tid <= 0)
		task.tid = FL_NO_ID - (s32)cpu;
	thread = fl_map_get(&graph->by_tid, task.tid, 0);
	if (!thread) {
		thread = fl_calloc(1, sizeof(*thread));
		thread->task = fl_no_task;
		thread->task.tid = task.tid;
		fl_map_put(&graph->by_tid, task.tid, 0, thread);
		*fl_vec_push(&graph->threads) = thread;
	}
	if (fl_slice_size(task.comm))
		thread->task.comm = fl_text_intern(&graph->text, task.comm);
	return thread;
}

static struct graph_call *innermost(const struct graph_thread *thread)
{
	size_t depth = thread->running.count;

	return depth ? &thread->calls.items[thread->running.items[depth - 1]] : NULL;
}

static u64 length_of(const struct graph_call *call)
{
	return call->duration_ns == FL_UNKNOWN ? call->callees_ns : call->duration_ns;
}

static void end_innermost(struct graph_thread *thread, u64 duration_ns)
{
	struct graph_call *call = innermost(thread);
	struct graph_call *caller;

	/* Long durations are printed with fewer decimals, so callees can add up to more. */
	call->duration_ns = FL_MAX(duration_ns, call->callees_ns);
	thread->running.count--;
	caller = innermost(thread);
	if (caller)
		caller->callees_ns = fl_add_saturating(caller->callees_ns, length_of(call));
}

static void place_end(struct graph_reader *graph, struct graph_thread *thread)
{
	const struct graph_call *call = innermost(thread);

	thread->running.count--;
	if (call->duration_ns == FL_UNKNOWN)
		return;
	thread->now_ns = FL_MIN(fl_add_saturating(call->time_ns, call->duration_ns), INT64_MAX);
	*fl_vec_push(&graph->edges) = (struct graph_edge){ call->function, call->time_ns,
							   thread->now_ns };
}

static void place_start(struct graph_reader *graph, struct graph_thread *thread,
			struct graph_call *call)
{
	struct graph_call *caller = innermost(thread);
	u64 start_ns = call->time_ns == FL_UNKNOWN ? 0 : call->time_ns;

	if (caller && caller->duration_ns != FL_UNKNOWN) {
		/* Leave room for this call and for those after it. */
		start_ns = FL_MIN(start_ns,
				  caller->time_ns + caller->duration_ns - caller->callees_ns);
		caller->callees_ns -= length_of(call);
	}
	call->time_ns = thread->now_ns = FL_MAX(start_ns, thread->now_ns);
	*fl_vec_push(&thread->running) = call - thread->calls.items;
	*fl_vec_push(&graph->edges) = (struct graph_edge){ call->function, call->time_ns,
							   FL_UNKNOWN };
}

/* Turn the calls that @thread holds into edges. Those still running never get an end. */
static void place_calls(struct graph_reader *graph, struct graph_thread *thread)
{
	graph->text.task = thread->task;
	graph->edges.count = graph->next_edge = 0;
	thread->running.count = 0;
	fl_vec_for_each(call, &thread->calls) {
		while (innermost(thread) && innermost(thread)->indent >= call->indent)
			place_end(graph, thread);
		place_start(graph, thread, call);
	}
	while (innermost(thread))
		place_end(graph, thread);
	thread->calls.count = 0;
}

static struct graph_call call_of(struct graph_reader *graph, const struct fl_graph_line *line)
{
	struct fl_text_reader *text = &graph->text;
	struct fl_slice module = fl_slice_size(line->module) ? line->module : fl_slice_of("kernel");
	struct fl_slice name = fl_slice_size(line->name) ? line->name : fl_slice_of("[unknown]");
	struct graph_call call = {
		.function = fl_function_get(text->reader.recording.context,
					    fl_text_intern(text, name),
					    fl_text_intern(text, module), FL_FUNCTION_KERNEL),
		.time_ns = FL_UNKNOWN,
		.duration_ns = FL_UNKNOWN,
		.indent = line->indent,
	};

	if (line->time_ns != FL_UNKNOWN) {
		if (graph->origin_ns == FL_UNKNOWN)
			graph->origin_ns = line->time_ns;
		call.time_ns = FL_MAX(line->time_ns, graph->origin_ns) - graph->origin_ns;
	}
	return call;
}

/* For an exit whose entry came before the text began. It encloses the deeper calls before it. */
static void add_missing_entry(struct graph_thread *thread, struct graph_call call)
{
	size_t first = thread->calls.count, least_indent = SIZE_MAX;

	while (first && thread->calls.items[first - 1].indent > call.indent)
		first--;
	for (size_t i = first; i < thread->calls.count; i++) {
		const struct graph_call *callee = &thread->calls.items[i];

		if (callee->indent <= least_indent)
			call.callees_ns = fl_add_saturating(call.callees_ns, length_of(callee));
		least_indent = FL_MIN(least_indent, callee->indent);
	}
	if (innermost(thread))
		innermost(thread)->callees_ns -= FL_MIN(innermost(thread)->callees_ns,
							call.callees_ns);
	fl_vec_push(&thread->calls);
	memmove(&thread->calls.items[first + 1], &thread->calls.items[first],
		(thread->calls.count - 1 - first) * sizeof(call));
	thread->calls.items[first] = call;
	*fl_vec_push(&thread->running) = first;
}

static void take_call(struct graph_reader *graph, struct fl_graph_line *line)
{
	struct graph_thread *thread = find_thread(graph, line);
	bool is_exit = line->type == FL_GRAPH_EXIT;
	struct graph_call call;

	/* A web page has squeezed the blanks, so go by the braces. */
	if (line->indent < OUTERMOST_INDENT)
		line->indent = OUTERMOST_INDENT * FL_MAX(thread->running.count + !is_exit, 1);
	call = call_of(graph, line);
	/* Whatever is still running at this depth has lost its exit. */
	while (innermost(thread) && innermost(thread)->indent >= line->indent + is_exit)
		end_innermost(thread, FL_UNKNOWN);
	if (!is_exit) {
		*fl_vec_push(&thread->running) = thread->calls.count;
		*fl_vec_push(&thread->calls) = call;
	} else if (!innermost(thread) || innermost(thread)->indent != line->indent) {
		if (call.time_ns != FL_UNKNOWN)
			call.time_ns -= FL_MIN(call.time_ns, line->duration_ns);
		add_missing_entry(thread, call);
	}
	if (line->type == FL_GRAPH_ENTRY)
		return;
	end_innermost(thread, line->duration_ns);
	if (line->indent <= OUTERMOST_INDENT)
		place_calls(graph, thread);
}

static void switch_task(struct graph_reader *graph, const struct fl_graph_line *line)
{
	if (cpu_index(line) < graph->on_cpu.count)
		graph->on_cpu.items[cpu_index(line)] = line->next;
}

/* "CPU:1 [LOST 25 EVENTS]", or from trace-cmd "CPU:1 [25 EVENTS DROPPED]". */
static bool take_loss(struct fl_recording *recording, struct fl_slice text)
{
	u64 count = 1;

	if (!fl_take_literal(&text, "CPU:") || !fl_slice_search(text, "EVENTS"))
		return false;
	fl_take_word(&text);
	fl_take_literal(&text, " [");
	fl_take_literal(&text, "LOST ");
	fl_take_decimal(&text, &count);
	recording->lost_events = fl_add_saturating(recording->lost_events, count);
	return true;
}

/* What trace-cmd says of the file, and the other events that it lists among the calls. */
static bool is_trace_cmd_chatter(struct fl_slice text)
{
	return fl_slice_starts(text, "cpus=") || fl_slice_ends(text, " is empty") ||
	       (fl_slice_search(text, "] ") && fl_slice_search(text, ": ") &&
		!fl_slice_search(text, "funcgraph_"));
}

static void take_line(struct graph_reader *graph, struct fl_slice text)
{
	struct fl_graph_line line;

	if (!fl_slice_size(text) || *text.start == '#')
		return;
	if (!fl_parse_graph_line(text, &line)) {
		if (!take_loss(&graph->text.reader.recording, text) && !fl_is_remark(text) &&
		    !is_trace_cmd_chatter(text))
			fl_text_reject(&graph->text, text, "it is not a call");
	} else if (line.type == FL_GRAPH_SWITCH) {
		switch_task(graph, &line);
	} else if (line.type != FL_GRAPH_OTHER) {
		take_call(graph, &line);
	}
}

static enum fl_status graph_next(struct fl_reader *reader, const struct fl_event **event,
				 struct fl_error *err)
{
	struct graph_reader *graph = graph_of(reader);
	struct fl_text_reader *text = &graph->text;
	const struct graph_edge *edge;
	struct fl_slice line;

	while (graph->next_edge == graph->edges.count) {
		if (fl_text_line(text, &line))
			take_line(graph, line);
		else if (graph->finished_threads < graph->threads.count)
			place_calls(graph, graph->threads.items[graph->finished_threads++]);
		else
			return fl_text_end(text);
	}
	edge = &graph->edges.items[graph->next_edge++];
	text->event.type = edge->end_ns == FL_UNKNOWN ? FL_EVENT_CALL_ENTER : FL_EVENT_CALL_EXIT;
	text->event.time_ns = edge->end_ns == FL_UNKNOWN ? edge->start_ns : edge->end_ns;
	text->event.call = (struct fl_call_event){ edge->function, edge->start_ns };
	*event = &text->event;
	return FL_OK;
}

static void forget_threads(struct graph_reader *graph)
{
	fl_vec_for_each(thread, &graph->threads) {
		fl_vec_deinit(&(*thread)->calls);
		fl_vec_deinit(&(*thread)->running);
		free(*thread);
	}
	fl_vec_deinit(&graph->threads);
	fl_map_deinit(&graph->by_tid);
	fl_vec_deinit(&graph->on_cpu);
	fl_vec_deinit(&graph->edges);
	graph->finished_threads = graph->next_edge = 0;
}

static enum fl_status graph_start(struct fl_reader *reader, const struct fl_demand *demand,
				  struct fl_error *err)
{
	struct graph_reader *graph = graph_of(reader);

	forget_threads(graph);
	fl_vec_for_each(task, &graph->first_on_cpu)
		*fl_vec_push(&graph->on_cpu) = *task;
	graph->origin_ns = FL_UNKNOWN;
	return fl_text_start(reader, demand, err);
}

static void graph_destroy(struct fl_reader *reader)
{
	struct graph_reader *graph = graph_of(reader);

	forget_threads(graph);
	fl_vec_deinit(&graph->first_on_cpu);
	fl_text_deinit(&graph->text);
	free(graph);
}

/* Unless each line names its task, only a switch away from a task says that it was running. */
static void find_first_tasks(struct graph_reader *graph)
{
	struct fl_lines lines = graph->text.lines;
	struct fl_graph_line line;
	struct fl_slice text;

	while (fl_lines_next(&lines, &text)) {
		if (lines.binary || !fl_slice_search(text, " => ") ||
		    !fl_parse_graph_line(text, &line) || line.type != FL_GRAPH_SWITCH)
			continue;
		while (graph->first_on_cpu.count <= cpu_index(&line))
			fl_vec_push(&graph->first_on_cpu)->tid = FL_NO_ID;
		if (graph->first_on_cpu.items[cpu_index(&line)].tid == FL_NO_ID)
			graph->first_on_cpu.items[cpu_index(&line)] = line.task;
	}
}

struct graph_survey {
	bool heading;
	bool durations;
	bool times;
};

static struct graph_survey survey(const struct fl_source *source)
{
	struct graph_survey found = {};
	struct fl_graph_line line;
	struct fl_lines lines;
	struct fl_slice text;

	fl_lines_init(&lines, source);
	while (!found.durations && lines.number < FL_SNIFF_LINES && fl_lines_next(&lines, &text)) {
		found.heading |= fl_slice_is(text, "# tracer: function_graph");
		if (lines.binary || !fl_parse_graph_line(text, &line) ||
		    (line.type != FL_GRAPH_LEAF && line.type != FL_GRAPH_EXIT))
			continue;
		found.durations = line.duration_ns != FL_UNKNOWN;
		found.times = line.time_ns != FL_UNKNOWN;
	}
	return found;
}

static enum fl_status graph_create(const struct fl_source *source,
				   const struct fl_read_options *options, struct fl_reader **reader,
				   struct fl_error *err)
{
	static const struct fl_reader_ops ops = { graph_start, graph_next, graph_destroy };
	struct graph_survey found = survey(source);
	struct graph_reader *graph;

	if (!found.durations)
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s: this function_graph text has no call with a duration; check "
			       "that something was traced, and that funcgraph-duration is on",
			       source->name);
	graph = fl_calloc(1, sizeof(*graph));
	fl_text_init(&graph->text, &ops, source, "function_graph",
		     FL_HAS_CALLS | (found.times ? FL_HAS_TIME : 0));
	find_first_tasks(graph);
	*reader = &graph->text.reader;
	return FL_OK;
}

static bool graph_detect(const struct fl_source *source, const struct fl_read_options *options)
{
	struct graph_survey found = survey(source);

	return found.heading || found.durations;
}

const struct fl_format fl_function_graph_format = { .detect = graph_detect,
						    .create = graph_create };
