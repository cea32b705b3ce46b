/* SPDX-License-Identifier: GPL-2.0 */
/* What the readers of `perf script` samples and branches share. */
#ifndef FL_INPUT_TEXT_PERF_SCRIPT_H
#define FL_INPUT_TEXT_PERF_SCRIPT_H

#include "base/map.h"
#include "input/text/perf_line.h"
#include "input/text/text_reader.h"

struct fl_perf_script {
	struct fl_text_reader text;
	bool bare; /* headers have no time, and no thread and event together */
	bool call_graphs; /* lines of frames may follow a header */
	u64 origin_ns; /* the first line's time */
	struct fl_map threads; /* tid to struct fl_task, for errors, which give no name */
};

static inline struct fl_perf_script *fl_perf_script_of(struct fl_reader *reader)
{
	return container_of(fl_text_reader_of(reader), struct fl_perf_script, text);
}

/* The two next() functions. */
enum fl_status fl_perf_next_sample(struct fl_reader *reader, const struct fl_event **event,
				   struct fl_error *err);
enum fl_status fl_perf_next_branch(struct fl_reader *reader, const struct fl_event **event,
				   struct fl_error *err);

/* Set the event's task, CPU and time. */
void fl_perf_stamp(struct fl_perf_script *script, const struct fl_perf_line_head *header);
/* As fl_perf_parse_header(), but in bare text any line that is not a frame is a header. */
bool fl_perf_parse_sample_header(const struct fl_perf_script *script, struct fl_slice line,
				 struct fl_perf_line_head *header);

/* True for the lines of --show-task-events and the like. It counts what perf says it lost. */
bool fl_perf_sideband(struct fl_perf_script *script, const struct fl_perf_line_head *header);

#endif
