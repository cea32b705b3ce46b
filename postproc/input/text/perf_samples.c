// SPDX-License-Identifier: GPL-2.0
/* `perf script` samples: a header line, and then a line a frame, leaf first. */
#include "input/text/perf_script.h"

/* What `-F +srcline` puts under a frame: "  file.c:12" or "  libc.so.6[1234]". */
static bool is_source_line(struct fl_slice line)
{
	const char *colon = fl_slice_find_last(line, ':');

	if (!fl_take_literal(&line, "  ") || fl_is_blank(fl_slice_first(line)))
		return false;
	if (fl_slice_ends(line, " (inlined)"))
		return true;
	return fl_slice_last(line) == ']' ||
	       (colon && fl_slice_is_number((struct fl_slice){ colon + 1, line.end }));
}

/* Names such as "dd" and "cc1" are hex too, so a line without a tab may well be the next header. */
static bool is_header(const struct fl_perf_script *script, struct fl_slice line)
{
	struct fl_perf_line_head header;

	if (*line.start == '\t')
		return false;
	if (script->bare)
		return !fl_is_blank(*line.start);
	return fl_perf_parse_header(line, &header) &&
	       (header.time_ns != FL_UNKNOWN || fl_slice_last(line) != ')' ||
		fl_slice_is(fl_perf_event_type(header.event), script->event_type));
}

/* perf prints "(inlined)" in place of the file, which is that of the next real frame. */
static void place_inlined_frames(struct fl_text_reader *text)
{
	const char *inlined = fl_intern(FL_GLOBAL, "inlined");
	const struct fl_function *host = NULL;

	for (size_t i = text->frames.count; i--;) {
		const struct fl_function **function = &text->frames.items[i].function;

		if ((*function)->module != inlined)
			host = *function;
		else if (host && text->frames.items[i].address == text->frames.items[i + 1].address)
			*function = fl_function_get(FL_GLOBAL, (*function)->name, host->module,
						    host->flags & ~FL_FUNCTION_UNKNOWN);
		else
			*function = fl_function_get(FL_GLOBAL, (*function)->name, NULL,
						    (*function)->flags);
	}
}

/* Read up to the next blank line or header. Unless @wanted, the frames are only stepped over. */
static void read_frames(struct fl_perf_script *script, bool wanted)
{
	struct fl_text_reader *text = &script->text;
	struct fl_perf_location location;
	bool any_inlined = false;
	struct fl_slice line;

	while (fl_text_line(text, &line)) {
		if (!fl_slice_size(line)) {
			/* Text that has been through a mailer or a web page may be double spaced.
			 */
			if (!script->bare)
				continue;
			break;
		}
		if (unlikely(is_header(script, line))) {
			fl_lines_unread(&text->lines, line);
			break;
		}
		if (likely(fl_perf_parse_location(line, &location)) &&
		    (*line.start == '\t' || fl_slice_size(location.dso) ||
		     (fl_is_blank(*line.start) && fl_slice_size(location.symbol)))) {
			if (wanted) {
				struct fl_frame frame = fl_perf_frame(script, &location);

				fl_text_add_frame(text, &frame);
				any_inlined |= fl_slice_is(location.dso, "inlined");
			}
		} else if (*line.start == '\t' && !is_source_line(line)) {
			fl_text_reject(text, line, "it is not a frame");
		} else if (!is_source_line(line)) {
			/* It may be a damaged header, whose frames must not join this stack. */
			fl_lines_unread(&text->lines, line);
			break;
		}
	}
	if (any_inlined)
		place_inlined_frames(text);
}

static bool read_header(struct fl_perf_script *script, struct fl_slice line,
			struct fl_perf_line_head *header)
{
	if (!fl_slice_size(line) || fl_slice_starts(line, "# "))
		return false;
	if (fl_perf_parse_header(line, header) &&
	    (header->time_ns != FL_UNKNOWN || !fl_is_remark(line)))
		return !fl_perf_sideband(script, header);
	if (fl_is_remark(line))
		return false;
	if (!script->bare) {
		fl_text_reject(&script->text, line, "it is not a sample's header");
		return false;
	}
	if (*line.start == '\t') {
		fl_lines_unread(&script->text.lines, line);
		line.end = line.start;
	}
	fl_perf_parse_bare_header(line, header);
	return true;
}

enum fl_status fl_perf_next_sample(struct fl_reader *reader, const struct fl_event **event,
				   struct fl_error *err)
{
	struct fl_perf_script *script = fl_perf_script_of(reader);
	struct fl_text_reader *text = &script->text;
	struct fl_perf_location location;
	struct fl_perf_line_head header;
	struct fl_slice line, type;

	*event = &text->event;
	while (fl_text_line(text, &line)) {
		if (!read_header(script, line, &header))
			continue;
		fl_perf_stamp(script, &header);
		type = fl_perf_event_type(header.event);
		if (!fl_slice_is(type, script->event_type)) {
			fl_perf_note_other(script, type);
			read_frames(script, false);
			continue;
		}
		read_frames(script, true);
		if (!text->frames.count && fl_perf_parse_only_frame(&header, &location)) {
			struct fl_frame frame = fl_perf_frame(script, &location);

			fl_text_add_frame(text, &frame);
		}
		if (fl_text_sample(text, header.period))
			return FL_OK;
	}
	return fl_perf_end(script);
}
