/* SPDX-License-Identifier: GPL-2.0 */
/* What the readers of other tools' text share: lines, and the account of those they can't read. */
#ifndef FL_INPUT_TEXT_TEXT_READER_H
#define FL_INPUT_TEXT_TEXT_READER_H

#include "input/open.h"
#include "input/text/frames.h"

/* A stack of more frames than this is refused. */
#define FL_MAX_TEXT_DEPTH 1000000
/* How many lines, other than blank ones and comments, detection looks at. */
#define FL_SNIFF_LINES 1000

/* How many of the event types that are passed over get named. */
#define FL_MAX_OTHER_EVENTS 8

/* The rows of the table in formats.c. */
extern const struct fl_format fl_function_graph_format;
extern const struct fl_format fl_bpftrace_format;
extern const struct fl_format fl_bcc_format;
extern const struct fl_format fl_other_tools_format;
extern const struct fl_format fl_perf_script_format;
extern const struct fl_format fl_dtrace_format;
extern const struct fl_format fl_folded_format;

/* A position in a text. Copy it to look ahead. */
struct fl_lines {
	const struct fl_source *source;
	struct fl_slice rest;
	const char *checked; /* no NUL lies between the current line and here */
	const char *released;
	u64 number; /* of the latest line, from 1 */
	char newline;
	bool binary; /* the latest line holds a NUL, so it must not be parsed */
};

void fl_lines_init(struct fl_lines *lines, const struct fl_source *source);
void fl_lines_check(struct fl_lines *lines, struct fl_slice *line);

/* The next line, without its ending or the blanks before that. */
static inline bool fl_lines_next(struct fl_lines *lines, struct fl_slice *line)
{
	const char *newline = fl_slice_find(lines->rest, lines->newline);

	if (lines->rest.start == lines->rest.end)
		return false;
	*line = (struct fl_slice){ lines->rest.start, newline ?: lines->rest.end };
	lines->rest.start = newline ? newline + 1 : lines->rest.end;
	lines->number++;
	lines->binary = false;
	if (unlikely(line->end > lines->checked || *line->start == '\xef'))
		fl_lines_check(lines, line);
	while (fl_is_blank(fl_slice_last(*line)) || fl_slice_last(*line) == '\r')
		line->end--;
	return true;
}

/* Have the latest line, which is @line, come again. */
static inline void fl_lines_unread(struct fl_lines *lines, struct fl_slice line)
{
	lines->rest.start = line.start;
	lines->number--;
}

/* A "#" comment, or a shell's prompt and what was typed at it. */
bool fl_is_remark(struct fl_slice line);

struct fl_text_reader {
	struct fl_reader reader;
	struct fl_lines lines;
	struct fl_event event;
	struct fl_task task;
	FL_VEC(struct fl_frame) frames;
	struct fl_counter counters[2];
	u64 unreadable;
	bool ended;
	struct fl_frame_namer namer;

	/* For text that can hold several types of event, of which one is read. All are interned. */
	const char *event_type;
	bool chosen; /* by the user */
	const char *others[FL_MAX_OTHER_EVENTS];
	size_t other_count;
	bool more_others;
};

static inline struct fl_text_reader *fl_text_reader_of(struct fl_reader *reader)
{
	return container_of(reader, struct fl_text_reader, reader);
}

void fl_text_init(struct fl_text_reader *text, const struct fl_reader_ops *ops,
		  const struct fl_source *source, const char *format, u32 content);
/*
 * End the create() of a format that has addresses. If @status is FL_OK, heed the options for
 * names and set *@reader. After any failure, the reader is destroyed.
 */
enum fl_status fl_text_finish_creating(struct fl_text_reader *text, enum fl_status status,
				       const struct fl_read_options *options,
				       struct fl_reader **reader, struct fl_error *err);
void fl_text_deinit(struct fl_text_reader *text);
/* A start() for readers that have no state of their own. */
enum fl_status fl_text_start(struct fl_reader *reader, const struct fl_demand *demand,
			     struct fl_error *err);

static inline const char *fl_text_intern(struct fl_text_reader *text, struct fl_slice name)
{
	return fl_slice_intern(text->reader.recording.context, name);
}

/* Note an event type that is not the one being read. */
void fl_text_pass_over(struct fl_text_reader *text, struct fl_slice type);
/* Fail because there are no events of type @wanted, and name those that were passed over. */
enum fl_status fl_text_refuse_event(const struct fl_text_reader *text, const char *wanted,
				    struct fl_error *err);

/* Count the latest line as unreadable. @why is a phrase, and @what the text to show. */
void fl_text_reject(struct fl_text_reader *text, struct fl_slice what, const char *why);
/* Like fl_lines_next(), but it rejects and steps over lines that are not text. */
static inline bool fl_text_line(struct fl_text_reader *text, struct fl_slice *line)
{
	while (fl_lines_next(&text->lines, line)) {
		if (likely(!text->lines.binary))
			return true;
		fl_text_reject(text, *line, "it holds a NUL byte");
	}
	return false;
}

/* Frames past FL_MAX_TEXT_DEPTH are not kept, and fl_text_sample() then refuses the stack. */
static inline void fl_text_add_frame(struct fl_text_reader *text, const struct fl_frame *frame)
{
	if (likely(text->frames.count <= FL_MAX_TEXT_DEPTH))
		*fl_vec_push(&text->frames) = *frame;
}

/* Make the event a sample of the frames added since the last. False if it had to be rejected. */
bool fl_text_sample(struct fl_text_reader *text, u64 weight);
/* Warn of other event types and of unreadable lines, and return FL_END. */
enum fl_status fl_text_end(struct fl_text_reader *text);

/* A frame of folded or DTrace text: "function", or "module`function". */
const struct fl_function *fl_verbatim_function(struct fl_text_reader *text, struct fl_slice name,
					       u32 flags);

#endif
