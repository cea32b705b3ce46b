/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The grammar of the lines that `perf script` prints. Its fields are optional and unquoted, and
 * names hold anything, so each is found from the field least likely to be mistaken.
 */
#ifndef FL_INPUT_TEXT_PERF_LINE_H
#define FL_INPUT_TEXT_PERF_LINE_H

#include "event/event.h"
#include "input/text/frames.h"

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

struct fl_perf_branch {
	enum fl_branch_kind kind;
	u32 flags;
	struct fl_printed_frame from;
	struct fl_printed_frame to;
};

/* Needs a time, or a thread and an event. */
bool fl_perf_parse_header(struct fl_slice line, struct fl_perf_line_head *header);
/* For text that has neither: whatever @line holds is taken for a header. */
void fl_perf_parse_bare_header(struct fl_slice line, struct fl_perf_line_head *header);
/* " instruction trace error ...". The message goes in @header->rest. */
bool fl_perf_parse_error(struct fl_slice line, struct fl_perf_line_head *header);

bool fl_perf_parse_location(struct fl_slice text, struct fl_printed_frame *location);
/* Remove a final " (DSO)" from @text, and give the DSO; empty if it has none. */
struct fl_slice fl_perf_take_dso(struct fl_slice *text);
/* The address that a page fault's sample says was accessed. */
bool fl_perf_parse_data_address(const struct fl_perf_line_head *header, u64 *address);
/* The frame that a sample without a call graph has at the end of its header. */
bool fl_perf_parse_only_frame(const struct fl_perf_line_head *header,
			      struct fl_printed_frame *location);
/* The REST of a branch's header. Without perf's flags field, kind and flags are both 0. */
bool fl_perf_parse_branch(struct fl_slice rest, struct fl_perf_branch *branch);

/* "cycles" of "cycles:upp", and "cpu/cycles" of "cpu/cycles/P". */
struct fl_slice fl_perf_event_type(struct fl_slice event);
/* A hybrid CPU has one event for each kind of core: "cycles" of the type "cpu_atom/cycles". */
struct fl_slice fl_perf_any_core(struct fl_slice type);
/* Whether events of @type are among the @wanted, which may name one kind of core or none. */
bool fl_perf_event_is(struct fl_slice type, const char *wanted);

#endif
