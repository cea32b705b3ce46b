// SPDX-License-Identifier: GPL-2.0
/*
 * The stacks of bcc's profile, offcputime and stackcount: frames, leaf first; the task, as
 * "-  COMM (PID)" or "COMM [PID]"; and then the count, on a line of its own.
 */
#include "input/text/bpf_frames.h"

static bool parse_task(struct fl_slice line, struct fl_slice *comm, s32 *pid)
{
	struct fl_slice id = fl_take_last_word(&line);
	char close = fl_slice_first(id) == '(' ? ')' : ']';
	u64 number;

	fl_take_blanks(&line);
	if (fl_take_literal(&id, "(") ? !fl_take_literal(&line, "- ") : !fl_take_literal(&id, "["))
		return false;
	if (!fl_take_decimal(&id, &number) || number > INT32_MAX || fl_slice_size(id) != 1 ||
	    *id.start != close)
		return false;
	*comm = fl_without_bytes_quotes(fl_slice_trim(line));
	*pid = (s32)number;
	return true;
}

/* True if @line, which has no blanks around it, completes a stack. */
static bool take_line(struct fl_text_reader *text, struct fl_slice line)
{
	struct fl_slice comm;
	u64 count;

	if (fl_slice_is_number(line)) {
		if (fl_take_decimal(&line, &count))
			return fl_text_sample(text, count);
		fl_text_reject(text, line, "the count is past the limit of 2^64 - 1");
		text->frames.count = 0;
	} else if (parse_task(line, &comm, &text->task.pid)) {
		text->task.comm = fl_slice_size(comm) ? fl_text_intern(text, comm) : NULL;
	} else if (!fl_slice_is(line, "--")) { /* between the kernel's frames and the user's */
		fl_add_bpf_frame(text, line);
	}
	return false;
}

static enum fl_status bcc_next(struct fl_reader *reader, const struct fl_event **event,
			       struct fl_error *err)
{
	struct fl_text_reader *text = fl_text_reader_of(reader);
	struct fl_slice line;

	*event = &text->event;
	text->task = fl_no_task;
	while (fl_text_line(text, &line)) {
		bool indented = fl_is_blank(fl_slice_first(line));

		if (!fl_slice_size(line) || (!indented && fl_is_bpf_banner(line)))
			continue;
		if (!indented)
			fl_text_reject(text, line, "it is neither a frame nor a count");
		else if (take_line(text, fl_slice_trim(line)))
			return FL_OK;
	}
	if (text->frames.count)
		fl_text_reject(text, fl_slice_of(""), "the last stack has no count");
	text->frames.count = 0;
	return fl_text_end(text);
}

static void bcc_destroy(struct fl_reader *reader)
{
	fl_text_deinit(fl_text_reader_of(reader));
	free(fl_text_reader_of(reader));
}

struct bcc_survey {
	bool stacks;
	bool off_cpu;
};

/* A count must follow a task, or else follow a frame in text that has a tool's banner. */
static struct bcc_survey survey(const struct fl_source *source)
{
	bool banner = false, after_task = false, after_frame = false;
	struct bcc_survey found = {};
	struct fl_slice line, comm;
	struct fl_lines lines;
	s32 pid;

	fl_lines_init(&lines, source);
	while (!found.stacks && lines.number < FL_SNIFF_LINES && fl_lines_next(&lines, &line)) {
		if (lines.binary || !fl_slice_size(line))
			continue;
		banner |= fl_slice_starts(line, "Tracing ") &&
			  fl_slice_search(line, " functions for \"");
		found.off_cpu |= fl_slice_starts(line, "Tracing off-CPU time (us)");
		found.stacks = fl_slice_is_number(fl_slice_trim(line)) &&
			       (after_task || (after_frame && banner));
		after_task = parse_task(line, &comm, &pid);
		after_frame = fl_is_blank(*line.start);
	}
	return found;
}

static enum fl_status bcc_create(const struct fl_source *source,
				 const struct fl_read_options *options, struct fl_reader **reader,
				 struct fl_error *err)
{
	static const struct fl_reader_ops ops = { fl_text_start, bcc_next, bcc_destroy };
	struct fl_text_reader *text = fl_calloc(1, sizeof(*text));

	fl_text_init(text, &ops, source, "bcc stacks", FL_HAS_SAMPLES);
	if (survey(source).off_cpu)
		text->reader.recording.sample_unit = fl_text_intern(text, fl_slice_of("us"));
	return fl_text_finish_creating(text, FL_OK, options, reader, err);
}

static bool bcc_detect(const struct fl_source *source, const struct fl_read_options *options)
{
	return survey(source).stacks;
}

const struct fl_format fl_bcc_format = { .detect = bcc_detect, .create = bcc_create };
