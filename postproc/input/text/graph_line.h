/* SPDX-License-Identifier: GPL-2.0 */
/* The grammar of a line of ftrace's function_graph text, as the kernel or trace-cmd prints it. */
#ifndef FL_INPUT_TEXT_GRAPH_LINE_H
#define FL_INPUT_TEXT_GRAPH_LINE_H

#include "event/names.h"
#include "input/text/slice.h"

enum fl_graph_line_type {
	FL_GRAPH_ENTRY, /* "name() {" */
	FL_GRAPH_LEAF, /* "name();" */
	FL_GRAPH_EXIT, /* "}", and perhaps its name in a comment */
	FL_GRAPH_SWITCH, /* "task => next" */
	FL_GRAPH_OTHER, /* a comment, an interrupt's arrow, or the rule around a switch */
};

struct fl_graph_task {
	struct fl_slice comm;
	s32 tid; /* or FL_NO_ID */
};

/* What the line does not have is empty, FL_NO_ID or FL_UNKNOWN. */
struct fl_graph_line {
	enum fl_graph_line_type type;
	s32 cpu;
	struct fl_graph_task task;
	struct fl_graph_task next; /* of a switch */
	u64 time_ns;
	u64 duration_ns;
	size_t indent; /* blanks before the function: two, and two more for each caller */
	struct fl_slice name;
	struct fl_slice module;
};

bool fl_parse_graph_line(struct fl_slice text, struct fl_graph_line *line);

#endif
