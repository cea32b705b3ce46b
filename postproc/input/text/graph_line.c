// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel:  [TIME |] [CPU)] [COMM-TID |] [FLAGS |] [[MARK] DURATION us] |  FUNCTION
 * trace-cmd:   COMM-TID [CPU] [FLAGS] TIME: funcgraph_entry: [[MARK] DURATION us] |  FUNCTION
 */
#include "input/text/graph_line.h"

#define NS_PER_US 1000

static bool parse_id(struct fl_slice word, s32 *id)
{
	u64 value;

	if (!fl_take_decimal(&word, &value) || fl_slice_size(word) || value > INT32_MAX)
		return false;
	*id = (s32)value;
	return true;
}

static bool parse_task(struct fl_slice text, struct fl_graph_task *task)
{
	const char *dash;

	text = fl_slice_trim(text);
	dash = fl_slice_find_last(text, '-');
	if (!dash || !parse_id((struct fl_slice){ dash + 1, text.end }, &task->tid))
		return false;
	task->comm = (struct fl_slice){ text.start, dash };
	/* ftrace's word for a name that it did not keep. */
	if (fl_slice_is(task->comm, "<...>"))
		task->comm.end = task->comm.start;
	return true;
}

static void take_cpu(struct fl_slice *column, struct fl_graph_line *line)
{
	struct fl_slice rest = *column, word = fl_take_word(&rest);

	if (fl_slice_last(word) == ')' &&
	    parse_id((struct fl_slice){ word.start, word.end - 1 }, &line->cpu))
		*column = rest;
}

/* Take "DURATION us" from the end of @column. */
static void take_duration(struct fl_slice *column, struct fl_graph_line *line)
{
	struct fl_slice rest = *column;

	if (fl_slice_is(fl_take_last_word(&rest), "us") &&
	    fl_parse_scaled(fl_take_last_word(&rest), NS_PER_US, &line->duration_ns))
		*column = rest;
}

static bool parse_trace_cmd_column(struct fl_slice column, struct fl_graph_line *line)
{
	const char *event = fl_slice_search(column, ": funcgraph_e");
	struct fl_slice before = { column.start, event }, cpu;

	if (!event || !fl_parse_scaled(fl_take_last_word(&before), FL_NS_PER_SEC, &line->time_ns))
		return false;
	cpu = fl_take_last_word(&before);
	if (fl_slice_first(cpu) != '[')
		cpu = fl_take_last_word(&before);
	if (!fl_take_literal(&cpu, "[") || fl_slice_last(cpu) != ']' ||
	    !parse_id((struct fl_slice){ cpu.start, cpu.end - 1 }, &line->cpu))
		return false;
	take_duration(&column, line);
	return parse_task(before, &line->task);
}

static void parse_column(struct fl_slice column, struct fl_graph_line *line)
{
	if (parse_trace_cmd_column(column, line))
		return;
	/* A time since the trace began has "us" too, but the duration comes later and wins. */
	line->duration_ns = FL_UNKNOWN;
	take_cpu(&column, line);
	take_duration(&column, line);
	if (!parse_task(column, &line->task) && fl_slice_find(column, '.'))
		fl_parse_scaled(fl_slice_trim(column), FL_NS_PER_SEC, &line->time_ns);
}

/* "name" or "name [module]". */
static void set_function(struct fl_graph_line *line, struct fl_slice text)
{
	line->name = fl_take_word(&text);
	text = fl_take_word(&text);
	if (fl_slice_last(text) == ']' && fl_take_literal(&text, "["))
		line->module = (struct fl_slice){ text.start, text.end - 1 };
}

static bool parse_function(struct fl_slice text, struct fl_graph_line *line)
{
	const char *start = text.start, *comment, *bracket;

	fl_take_blanks(&text);
	line->indent = text.start - start;
	if (fl_take_literal(&text, "}")) {
		line->type = FL_GRAPH_EXIT;
		fl_take_blanks(&text);
		if (fl_take_literal(&text, "/* "))
			set_function(line, text);
		return true;
	}
	comment = fl_slice_search(text, "/*");
	text = fl_slice_trim_end((struct fl_slice){ text.start, comment ?: text.end });
	bracket = fl_slice_find(text, '(');
	if (!fl_slice_size(text))
		return true;
	if (!bracket || bracket == text.start)
		return false;
	set_function(line, (struct fl_slice){ text.start, bracket });
	line->type = fl_slice_ends(text, ") {") ? FL_GRAPH_ENTRY : FL_GRAPH_LEAF;
	return line->type == FL_GRAPH_ENTRY || fl_slice_ends(text, ");");
}

static bool parse_switch(struct fl_slice text, struct fl_graph_line *line)
{
	const char *arrow = fl_slice_search(text, " => ");
	struct fl_slice before = { text.start, arrow };

	if (!arrow)
		return fl_slice_starts(fl_slice_trim(text), "----------");
	line->type = FL_GRAPH_SWITCH;
	take_cpu(&before, line);
	return parse_task(before, &line->task) &&
	       parse_task((struct fl_slice){ arrow + strlen(" => "), text.end }, &line->next);
}

bool fl_parse_graph_line(struct fl_slice text, struct fl_graph_line *line)
{
	/* A comment holds an event's own text, which can have bars in it. */
	struct fl_slice columns = { text.start, fl_slice_search(text, "/*") ?: text.end };
	const char *bar;

	*line = (struct fl_graph_line){
		.type = FL_GRAPH_OTHER,
		.cpu = FL_NO_ID,
		.task.tid = FL_NO_ID,
		.time_ns = FL_UNKNOWN,
		.duration_ns = FL_UNKNOWN,
	};
	if (!fl_slice_find(columns, '|'))
		return parse_switch(text, line);
	for (; (bar = fl_slice_find(columns, '|')); columns.start = bar + 1)
		parse_column((struct fl_slice){ columns.start, bar }, line);
	return parse_function((struct fl_slice){ columns.start, text.end }, line);
}
