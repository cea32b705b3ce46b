/* SPDX-License-Identifier: GPL-2.0 */
/* What the readers of `perf script` samples and branches share. */
#ifndef FL_INPUT_TEXT_PERF_SCRIPT_H
#define FL_INPUT_TEXT_PERF_SCRIPT_H

#include "base/map.h"
#include "input/text/perf_line.h"
#include "input/text/text_reader.h"

#define FL_MAX_OTHER_EVENTS 8

struct fl_perf_script {
	struct fl_text_reader text;
	const char *event_type; /* interned: the one that is read */
	bool chosen; /* by the user */
	bool bare; /* headers have neither a time nor an event */
	const char *others[FL_MAX_OTHER_EVENTS]; /* event types that were passed over */
	size_t other_count;
	bool more_others;
	u64 origin_ns; /* the first line's time */

	struct fl_map modules; /* interned DSO to what is known of it */
	const struct fl_perf_module *recent[2];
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
struct fl_frame fl_perf_frame(struct fl_perf_script *script,
			      const struct fl_perf_location *location);

/* True for the lines of --show-task-events and the like. It counts what perf says it lost. */
bool fl_perf_sideband(struct fl_perf_script *script, const struct fl_perf_line_head *header);
void fl_perf_note_other(struct fl_perf_script *script, struct fl_slice type);
/* Warn of other event types and unreadable lines, and return FL_END. */
enum fl_status fl_perf_end(struct fl_perf_script *script);

#endif
