// SPDX-License-Identifier: GPL-2.0
/* `perf script` samples: a header line, and then a line a frame, leaf first. */
#include "input/text/perf_extras.h"
#include "input/text/perf_script.h"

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
		fl_perf_event_is(fl_perf_event_type(header.event), script->text.event_type));
}

/* perf prints "(inlined)" in place of the file, which is that of the next real frame. */
static void place_inlined_frames(struct fl_text_reader *text)
{
	struct fl_context *context = text->reader.recording.context;
	const char *inlined = fl_intern(context, "inlined");
	const struct fl_function *host = NULL;

	for (size_t i = text->frames.count; i--;) {
		const struct fl_function **function = &text->frames.items[i].function;

		if ((*function)->module != inlined)
			host = *function;
		else if (host && text->frames.items[i].address == text->frames.items[i + 1].address)
			*function = fl_function_get(context, (*function)->name, host->module,
						    host->flags & ~FL_FUNCTION_UNKNOWN);
		else
			*function = fl_function_get(context, (*function)->name, NULL,
						    (*function)->flags);
	}
}

static bool is_frame(struct fl_slice line, struct fl_printed_frame *frame)
{
	if (!fl_perf_parse_location(line, frame))
		return false;
	if (likely(fl_slice_size(frame->dso)))
		return true;
	return (*line.start == '\t' || (*line.start == ' ' && fl_slice_size(frame->symbol))) &&
	       !fl_perf_is_extra_line(line);
}

/* Read up to the next blank line or header. Unless @wanted, the frames are only stepped over. */
static void read_frames(struct fl_perf_script *script, bool wanted)
{
	struct fl_text_reader *text = &script->text;
	struct fl_printed_frame location;
	bool any_inlined = false;
	struct fl_slice line;

	while (script->call_graphs && fl_text_line(text, &line)) {
		/* Text that has been through a mailer or a web page may be double spaced. */
		if (!fl_slice_size(line) && !script->bare)
			continue;
		if (!fl_slice_size(line))
			break;
		if (unlikely(is_header(script, line))) {
			fl_lines_unread(&text->lines, line);
			break;
		}
		if (likely(is_frame(line, &location))) {
			if (wanted) {
				struct fl_frame frame = fl_name_frame(&text->namer, &location);

				fl_text_add_frame(text, &frame);
				any_inlined |= fl_slice_is(location.dso, "inlined");
			}
		} else if (fl_perf_is_extra_line(line)) {
			/* The fields after a call graph take the place of its blank line. */
			if (script->bare && !fl_slice_size(fl_perf_without_extras(line)))
				break;
		} else if (*line.start == '\t') {
			fl_text_reject(text, line, "it is not a frame");
		} else {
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
	if (fl_perf_parse_sample_header(script, line, header) &&
	    (header->time_ns != FL_UNKNOWN || !fl_is_remark(line)))
		return !fl_perf_sideband(script, header);
	if (fl_is_remark(line) || fl_perf_is_extra_line(line))
		return false;
	if (!script->bare || !script->call_graphs) {
		fl_text_reject(&script->text, line, "it is not a sample's header");
		return false;
	}
	/* A frame: no field of the header was asked for. */
	fl_lines_unread(&script->text.lines, line);
	fl_perf_parse_bare_header((struct fl_slice){ line.start, line.start }, header);
	return true;
}

enum fl_status fl_perf_next_sample(struct fl_reader *reader, const struct fl_event **event,
				   struct fl_error *err)
{
	struct fl_perf_script *script = fl_perf_script_of(reader);
	struct fl_text_reader *text = &script->text;
	struct fl_printed_frame location;
	struct fl_perf_line_head header;
	struct fl_slice line, type;

	*event = &text->event;
	while (fl_text_line(text, &line)) {
		if (!read_header(script, line, &header))
			continue;
		fl_perf_stamp(script, &header);
		type = fl_perf_event_type(header.event);
		if (!fl_perf_event_is(type, script->text.event_type)) {
			fl_text_pass_over(&script->text, type);
			read_frames(script, false);
			continue;
		}
		read_frames(script, true);
		if (!text->frames.count && fl_perf_parse_only_frame(&header, &location)) {
			struct fl_frame frame = fl_name_frame(&script->text.namer, &location);

			fl_text_add_frame(text, &frame);
		}
		if (fl_text_sample(text, header.period)) {
			struct fl_sample_event *sample = &text->event.sample;

			sample->has_address = fl_perf_parse_data_address(&header, &sample->address);
			return FL_OK;
		}
	}
	return fl_text_end(text);
}
