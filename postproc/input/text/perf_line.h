/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The grammar of the lines that `perf script` prints. Its fields are optional and unquoted, and
 * names hold anything, so each is found from the field least likely to be mistaken.
 */
#ifndef FL_INPUT_TEXT_PERF_LINE_H
#define FL_INPUT_TEXT_PERF_LINE_H

#include "event/event.h"
#include "input/text/slice.h"

/* "[COMM] [PID/]TID [[CPU]] [TIME:] [PERIOD] [EVENT:] REST". What is absent is empty or unknown. */
struct fl_perf_line_head {
	struct fl_slice comm;
	s32 pid;
	s32 tid;
	s32 cpu;
	u64 time_ns;
	u64 period; /* 1 if there is none */
	bool has_period;
	struct fl_slice event; /* without its colon */
	struct fl_slice rest; /* with the blanks before it */
};

/* "ADDRESS [SYMBOL[+0xOFFSET]] [(DSO)]" */
struct fl_perf_location {
	u64 address;
	u64 offset;
	struct fl_slice symbol;
	struct fl_slice dso;
};

struct fl_perf_branch {
	enum fl_branch_kind kind;
	u32 flags;
	struct fl_perf_location from;
	struct fl_perf_location to;
};

/* Needs a time, or a thread and an event. */
bool fl_perf_parse_header(struct fl_slice line, struct fl_perf_line_head *header);
/* For text that has neither: whatever @line holds is "[COMM] [[PID/]TID] [[CPU]]". */
void fl_perf_parse_bare_header(struct fl_slice line, struct fl_perf_line_head *header);
/* " instruction trace error ...". The message goes in @header->rest. */
bool fl_perf_parse_error(struct fl_slice line, struct fl_perf_line_head *header);

bool fl_perf_parse_location(struct fl_slice text, struct fl_perf_location *location);
/* The frame that a sample without a call graph has at the end of its header. */
bool fl_perf_parse_only_frame(const struct fl_perf_line_head *header,
			      struct fl_perf_location *location);
/* The REST of a branch's header. Without perf's flags field, kind and flags are both 0. */
bool fl_perf_parse_branch(struct fl_slice rest, struct fl_perf_branch *branch);

/* "cycles" of "cycles:upp", and "cpu/cycles" of "cpu/cycles/P". */
struct fl_slice fl_perf_event_type(struct fl_slice event);

#endif
