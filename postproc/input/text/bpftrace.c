// SPDX-License-Identifier: GPL-2.0
/*
 * bpftrace's maps: "@name[KEY, KEY]: VALUE". A stack is a key with a line for each frame, leaf
 * first. Several stacks in one entry are joined, and the other keys become the root.
 */
#include <ctype.h>

#include "base/buf.h"
#include "input/text/bpf_frames.h"

struct bpftrace_reader {
	struct fl_text_reader text;
	struct fl_slice map; /* the name of the one that is read, with its "@" */
	struct fl_buf keys;
};

static struct bpftrace_reader *bpftrace_of(struct fl_reader *reader)
{
	return container_of(fl_text_reader_of(reader), struct bpftrace_reader, text);
}

/* Take "@name[" from the front of @line, and give "@name". Empty if it is not there. */
static struct fl_slice take_map_name(struct fl_slice *line)
{
	struct fl_slice rest = fl_slice_trim(*line), name;

	fl_take_literal(&rest, "^C");
	name = (struct fl_slice){ rest.start, rest.start };
	if (!fl_take_literal(&rest, "@"))
		return name;
	while (isalnum((u8)fl_slice_first(rest)) || fl_slice_first(rest) == '_')
		rest.start++;
	if (!fl_take_literal(&rest, "["))
		return name;
	name.end = rest.start - 1;
	*line = rest;
	return name;
}

/* Take "]: VALUE" from the end of @line. */
static bool take_value(struct fl_slice *line, struct fl_slice *value)
{
	const char *bracket = fl_slice_find_last(*line, ']');

	if (!bracket)
		return false;
	*value = (struct fl_slice){ bracket + 1, line->end };
	if (!fl_take_literal(value, ":"))
		return false;
	fl_take_blanks(value);
	line->end = bracket;
	return true;
}

static void add_keys(struct fl_buf *keys, struct fl_slice text)
{
	while (fl_slice_size(text)) {
		const char *comma = fl_slice_search(text, ", ") ?: text.end;
		struct fl_slice key = fl_slice_trim((struct fl_slice){ text.start, comma });

		if (comma == text.end && fl_slice_last(key) == ',')
			key.end--;
		if (keys->size && fl_slice_size(key))
			fl_buf_add_byte(keys, ' ');
		fl_buf_add(keys, key.start, fl_slice_size(key));
		text.start = comma + (comma < text.end);
	}
}

/* Read the entry that starts with @line, whose map name has been taken. False if it is cut. */
static bool read_entry(struct bpftrace_reader *bpftrace, struct fl_slice line,
		       struct fl_slice *value)
{
	struct fl_text_reader *text = &bpftrace->text;

	text->frames.count = 0;
	bpftrace->keys.size = 0;
	for (bool first = true;; first = false) {
		struct fl_slice ahead = line;
		bool last = take_value(&line, value);

		if (!first && fl_slice_size(take_map_name(&ahead))) {
			fl_lines_unread(&text->lines, line);
			return false;
		}
		if (first || last || fl_slice_first(fl_slice_trim(line)) == ',')
			add_keys(&bpftrace->keys, line);
		else if (fl_slice_size(line))
			fl_add_bpf_frame(text, line);
		if (last)
			return true;
		if (!fl_text_line(text, &line))
			return false;
	}
}

static bool make_sample(struct bpftrace_reader *bpftrace, struct fl_slice value)
{
	struct fl_text_reader *text = &bpftrace->text;
	const char *keys = fl_buf_string(&bpftrace->keys);
	struct fl_slice digits = value;
	u64 weight;

	if (!fl_take_decimal(&digits, &weight) || fl_slice_size(digits)) {
		fl_text_reject(text, value, "its value is not a count or a sum");
		return false;
	}
	text->task.comm = *keys ? fl_text_intern(text, fl_slice_of(keys)) : NULL;
	return fl_text_sample(text, weight);
}

static bool is_chatter(struct fl_slice line)
{
	line = fl_slice_trim(line);
	return fl_is_bpf_banner(line) || fl_slice_starts(line, "Attaching ") ||
	       fl_slice_starts(line, "Attached ") ||
	       (fl_slice_first(line) == '@' && fl_slice_find(line, ':')); /* a map with no key */
}

static enum fl_status bpftrace_next(struct fl_reader *reader, const struct fl_event **event,
				    struct fl_error *err)
{
	struct bpftrace_reader *bpftrace = bpftrace_of(reader);
	struct fl_text_reader *text = &bpftrace->text;
	struct fl_slice line, value;

	*event = &text->event;
	while (fl_text_line(text, &line)) {
		struct fl_slice map = take_map_name(&line);

		if (!fl_slice_size(map)) {
			if (!is_chatter(line))
				fl_text_reject(text, line, "it is not part of a map");
		} else if (!read_entry(bpftrace, line, &value)) {
			fl_text_reject(text, map, "an entry has no value");
		} else if (!fl_slice_equal(map, bpftrace->map)) {
			fl_text_pass_over(text, map);
		} else if (make_sample(bpftrace, value)) {
			return FL_OK;
		}
	}
	return fl_text_end(text);
}

static void bpftrace_destroy(struct fl_reader *reader)
{
	fl_buf_deinit(&bpftrace_of(reader)->keys);
	fl_text_deinit(fl_text_reader_of(reader));
	free(bpftrace_of(reader));
}

/* The map called @wanted; without that, the first that has a stack, or else the first of all. */
static struct fl_slice choose_map(struct fl_text_reader *text, const char *wanted)
{
	struct fl_lines lines = text->lines;
	struct fl_slice line, value, first = {};

	while (fl_lines_next(&lines, &line)) {
		struct fl_slice map = lines.binary ? (struct fl_slice){} : take_map_name(&line);

		if (!fl_slice_size(map))
			continue;
		if (wanted ? fl_slice_is(map, wanted) : !take_value(&line, &value))
			return map;
		if (!wanted && !first.start)
			first = map;
		if (wanted)
			fl_text_pass_over(text, map);
	}
	return first;
}

static enum fl_status bpftrace_create(const struct fl_source *source,
				      const struct fl_read_options *options,
				      struct fl_reader **reader, struct fl_error *err)
{
	static const struct fl_reader_ops ops = { fl_text_start, bpftrace_next, bpftrace_destroy };
	struct bpftrace_reader *bpftrace = fl_calloc(1, sizeof(*bpftrace));
	struct fl_text_reader *text = &bpftrace->text;
	enum fl_status status = FL_OK;

	fl_text_init(text, &ops, source, "bpftrace stacks", FL_HAS_SAMPLES);
	text->chosen = options->event;
	bpftrace->map = choose_map(text, options->event);
	if (fl_slice_size(bpftrace->map))
		text->event_type = fl_text_intern(text, bpftrace->map);
	else
		status = fl_text_refuse_event(text, options->event, err);
	text->reader.uses = FL_USES_EVENT;
	return fl_text_finish_creating(text, status, options, reader, err);
}

/* A histogram's entry has no value on its line, and is refused by name elsewhere. */
static bool bpftrace_detect(const struct fl_source *source, const struct fl_read_options *options)
{
	struct fl_slice line, value;
	struct fl_lines lines;
	bool in_entry = false;

	fl_lines_init(&lines, source);
	while (lines.number < FL_SNIFF_LINES && fl_lines_next(&lines, &line)) {
		if (lines.binary)
			continue;
		in_entry |= fl_slice_size(take_map_name(&line));
		if (in_entry && take_value(&line, &value) && fl_slice_is_number(value))
			return true;
	}
	return false;
}

const struct fl_format fl_bpftrace_format = { .detect = bpftrace_detect,
					      .create = bpftrace_create };
