// SPDX-License-Identifier: GPL-2.0
/*
 * DTrace stack aggregations: frames, leaf first, and then a count. Text saved from a web page has
 * lost its line breaks, so a line is taken apart into items: each a frame, a count or a key.
 */
#include "base/buf.h"
#include "input/text/text_reader.h"

struct dtrace_reader {
	struct fl_text_reader text;
	struct fl_slice rest; /* of the current line */
};

/* DTrace indents a frame by 14 and an aggregation's other keys by 2. */
#define KEY_INDENT 2

static struct dtrace_reader *dtrace_of(struct fl_reader *reader)
{
	return container_of(fl_text_reader_of(reader), struct dtrace_reader, text);
}

static bool has_offset(struct fl_slice word)
{
	const char *end = word.end;

	fl_take_offset(&word);
	return word.end != end;
}

static bool is_address(struct fl_slice word)
{
	u64 address;

	return fl_take_literal(&word, "0x") && fl_take_hex(&word, &address) && !fl_slice_size(word);
}

static bool starts_frame(struct fl_slice word)
{
	return fl_slice_find(word, '`') || is_address(word);
}

/* Step over "CPU ID FUNCTION:NAME" and the row below it, which says what probe printed this. */
static void skip_probe_table(struct fl_slice *line)
{
	struct fl_slice ahead = *line;
	struct fl_slice probe;

	if (fl_slice_is(fl_take_word(&ahead), "CPU") && fl_slice_is(fl_take_word(&ahead), "ID") &&
	    fl_slice_is(fl_take_word(&ahead), "FUNCTION:NAME"))
		*line = ahead;
	ahead = *line;
	for (int column = 0; column < 2; column++) {
		if (!fl_slice_is_number(fl_take_word(&ahead)))
			return;
	}
	probe = fl_take_word(&ahead);
	if (fl_slice_find(probe, ':') && !starts_frame(probe) && !has_offset(probe))
		*line = ahead;
}

/* What is left of @line without the command that was typed and DTrace's own chatter. */
static struct fl_slice data_of(struct fl_slice line)
{
	struct fl_slice ahead = line, word;
	const char *matched = fl_slice_search(line, " matched ");

	if (matched && fl_slice_search((struct fl_slice){ line.start, matched }, "dtrace: ")) {
		line.start = matched;
		for (int i = 0; i < 3; i++) /* "matched 2 probes" */
			fl_take_word(&line);
	} else if (fl_is_remark(line)) {
		do {
			line = ahead;
			word = fl_take_word(&ahead);
		} while (fl_slice_size(word) && !fl_slice_is(word, "^C") &&
			 !(starts_frame(word) && has_offset(word)));
	}
	fl_take_blanks(&line);
	fl_take_literal(&line, "^C");
	skip_probe_table(&line);
	return fl_slice_trim(line);
}

/* A name can have blanks in it, and then runs on to its offset or to the end of the line. */
static struct fl_slice take_frame(struct fl_slice *rest)
{
	struct fl_slice frame = fl_take_word(rest);

	while (!has_offset(frame) && !is_address(frame)) {
		struct fl_slice ahead = *rest;
		struct fl_slice word = fl_take_word(&ahead);

		if (!fl_slice_size(word) || starts_frame(word) || fl_slice_is_number(word))
			break;
		frame.end = word.end;
		*rest = ahead;
	}
	return frame;
}

static void add_frame(struct fl_text_reader *text, struct fl_slice name)
{
	u64 offset = fl_take_offset(&name);

	fl_text_add_frame(text, &(struct fl_frame){ fl_verbatim_function(text, name, 0), FL_UNKNOWN,
						    offset });
}

/* Whether @line is several items, or a count. If not, take_line() has all of it. */
static bool has_items(struct fl_slice line)
{
	size_t words = 0, frames = 0, numbers = 0;
	struct fl_slice first = {}, word = {};

	for (struct fl_slice rest = line; frames < 2 && fl_slice_size(rest); words++) {
		word = fl_take_word(&rest);
		first = words ? first : word;
		frames += starts_frame(word) || (has_offset(word) && fl_slice_size(rest));
		numbers += fl_slice_is_number(word);
	}
	if (frames == 1 && !fl_slice_is_number(word))
		return fl_slice_is_number(first) || has_offset(first);
	return frames || numbers == words;
}

/* DTrace pads each key of a tuple to a wide column. */
static const char *join_keys(struct fl_text_reader *text, struct fl_slice line)
{
	struct fl_buf keys = {};
	const char *joined;

	while (fl_slice_size(line)) {
		struct fl_slice word = fl_take_word(&line);

		fl_buf_add_string(&keys, keys.size ? " " : "");
		fl_buf_add(&keys, word.start, fl_slice_size(word));
	}
	joined = fl_text_intern(text, fl_slice_of(fl_buf_string(&keys)));
	fl_buf_deinit(&keys);
	return joined;
}

/* A frame with any name at all, a key such as a program's name, or noise. */
static void take_line(struct dtrace_reader *dtrace, struct fl_slice line, size_t indent)
{
	struct fl_text_reader *text = &dtrace->text;

	if (indent > KEY_INDENT || starts_frame(line) || has_offset(line))
		add_frame(text, line);
	else if (indent && !text->task.comm)
		text->task.comm = join_keys(text, line);
	else
		fl_text_reject(text, line, "it is neither a frame nor a count");
}

/* True if the item completes a stack. */
static bool take_item(struct dtrace_reader *dtrace)
{
	struct fl_text_reader *text = &dtrace->text;
	struct fl_slice ahead = dtrace->rest;
	struct fl_slice word = fl_take_word(&ahead);
	u64 count;

	if (fl_slice_is_number(word)) {
		dtrace->rest = ahead;
		if (fl_take_decimal(&word, &count))
			return fl_text_sample(text, count);
		fl_text_reject(text, word, "the count is past the limit of 2^64 - 1");
		text->frames.count = 0;
		return false;
	}
	word = take_frame(&dtrace->rest);
	/* Only its place tells a key, which comes before the frames, from noise. */
	if (starts_frame(word) || has_offset(word))
		add_frame(text, word);
	else if (fl_slice_size(dtrace->rest) && !text->frames.count && !text->task.comm)
		text->task.comm = fl_text_intern(text, word);
	else if (!fl_is_remark(word))
		fl_text_reject(text, word, "it is neither a frame nor a count");
	return false;
}

static size_t indent_of(struct fl_slice line)
{
	if (fl_slice_first(line) == '\t')
		return KEY_INDENT + 1;
	return fl_slice_size(line) - fl_slice_size(fl_slice_trim(line));
}

static enum fl_status dtrace_next(struct fl_reader *reader, const struct fl_event **event,
				  struct fl_error *err)
{
	struct dtrace_reader *dtrace = dtrace_of(reader);
	struct fl_text_reader *text = &dtrace->text;
	struct fl_slice line, data;

	*event = &text->event;
	text->task.comm = NULL;
	for (;;) {
		while (fl_slice_size(dtrace->rest)) {
			if (take_item(dtrace))
				return FL_OK;
		}
		if (!fl_text_line(text, &line))
			break;
		data = data_of(line);
		if (has_items(data))
			dtrace->rest = data;
		else
			take_line(dtrace, data, indent_of(line));
	}
	if (text->frames.count)
		fl_text_reject(text, fl_slice_of(""), "the last stack has no count");
	text->frames.count = 0;
	return fl_text_end(text);
}

static enum fl_status dtrace_start(struct fl_reader *reader, const struct fl_demand *demand,
				   struct fl_error *err)
{
	dtrace_of(reader)->rest = (struct fl_slice){};
	return fl_text_start(reader, demand, err);
}

static void dtrace_destroy(struct fl_reader *reader)
{
	fl_text_deinit(fl_text_reader_of(reader));
	free(dtrace_of(reader));
}

static enum fl_status dtrace_create(const struct fl_source *source,
				    const struct fl_read_options *options,
				    struct fl_reader **reader, struct fl_error *err)
{
	static const struct fl_reader_ops ops = { dtrace_start, dtrace_next, dtrace_destroy };
	struct dtrace_reader *dtrace = fl_calloc(1, sizeof(*dtrace));

	fl_text_init(&dtrace->text, &ops, source, "DTrace stacks", FL_HAS_SAMPLES);
	*reader = &dtrace->text.reader;
	return FL_OK;
}

/* Folded text has module`function and counts too, but joins its frames with semicolons. */
static bool dtrace_detect(const struct fl_source *source, const struct fl_read_options *options)
{
	int frames = 0, counts = 0, folded = 0, seen = 0;
	struct fl_lines lines;
	struct fl_slice line;

	fl_lines_init(&lines, source);
	while (seen < FL_SNIFF_LINES && fl_lines_next(&lines, &line)) {
		int named = 0, placed = 0, numbers = 0, words = 0;
		struct fl_slice word = {};

		line = lines.binary ? fl_slice_of("binary") : data_of(line);
		for (struct fl_slice rest = line; placed < FL_SNIFF_LINES && fl_slice_size(rest);
		     words++) {
			word = fl_take_word(&rest);
			named += starts_frame(word) && !fl_slice_find(word, ';');
			placed += has_offset(word) && !fl_slice_find(word, ';');
			numbers += fl_slice_is_number(word);
		}
		seen += words > 0;
		if (fl_slice_is_number(word) && fl_slice_find(line, ';') && placed < 2) {
			folded++;
		} else if (placed || (named && (named > 1 || !numbers))) {
			frames += FL_MAX(named, placed);
			counts += numbers;
		} else {
			counts += words == 1 && numbers;
		}
	}
	return frames > folded && (counts || frames >= FL_SNIFF_LINES);
}

const struct fl_format fl_dtrace_format = { .detect = dtrace_detect, .create = dtrace_create };
