// SPDX-License-Identifier: GPL-2.0
#include "input/text/text_reader.h"

#include "base/text.h"

#define CHECK_AHEAD (128UL * 1024) /* stays in the cache until it is parsed */
#define RELEASE_BEHIND (8L * 1024 * 1024)
#define MAX_EXCERPT 100

void fl_lines_init(struct fl_lines *lines, const struct fl_source *source)
{
	const char *text = (const char *)source->data;
	struct fl_slice head = { text, text + FL_MIN(source->size, CHECK_AHEAD) };
	bool cr_only = !fl_slice_find(head, '\n') && fl_slice_find(head, '\r');

	*lines = (struct fl_lines){
		.source = source,
		.rest = { text, text + source->size },
		.checked = text,
		.released = text,
		.newline = cr_only ? '\r' : '\n',
	};
}

/* The slow part of fl_lines_next(). */
void fl_lines_check(struct fl_lines *lines, struct fl_slice *line)
{
	const char *data = (const char *)lines->source->data;

	/* On any line, since files get joined with cat. */
	fl_take_literal(line, "\xef\xbb\xbf");
	if (line->end > lines->checked) {
		struct fl_slice ahead = { line->end, lines->rest.end };

		ahead.end = ahead.start + FL_MIN(fl_slice_size(ahead), CHECK_AHEAD);
		lines->binary = fl_slice_find(*line, '\0');
		lines->checked = fl_slice_find(ahead, '\0') ?: ahead.end;
	}
	if (line->start - lines->released >= RELEASE_BEHIND) {
		fl_source_release(lines->source, lines->released - data,
				  line->start - lines->released);
		lines->released = line->start;
	}
}

static bool ends_as_prompt(struct fl_slice word)
{
	return fl_slice_ends(word, "$") || fl_slice_ends(word, "#") || fl_slice_ends(word, "%");
}

bool fl_is_remark(struct fl_slice line)
{
	struct fl_slice first = fl_take_word(&line), rest = line;
	struct fl_slice second = fl_take_word(&rest);
	const char *semicolon = fl_slice_find((struct fl_slice){ first.start, line.end }, ';');

	if (fl_slice_size(first) == 1)
		return ends_as_prompt(first) || fl_slice_is(first, ">");
	/* Folded frames can be called anything, but have no blank after their semicolons. */
	if (semicolon && semicolon + 1 < line.end && !fl_is_blank(semicolon[1]))
		return false;
	if (fl_slice_first(first) == '#')
		return true;
	/* "[user@host dir]$", "user@host dir %" */
	if (fl_slice_find(first, '@'))
		return ends_as_prompt(first) || ends_as_prompt(second) ||
		       fl_slice_is(fl_take_word(&rest), "%");
	/* "bash-5.2$" and "host#", but not "C#", nor a frame and its count. */
	return ends_as_prompt(first) && fl_slice_size(first) > 2 && !fl_slice_is_number(second);
}

void fl_text_init(struct fl_text_reader *text, const struct fl_reader_ops *ops,
		  const struct fl_source *source, const char *format, u32 content)
{
	text->reader.ops = ops;
	text->reader.recording = (struct fl_recording){
		.context = source->context,
		.name = source->name,
		.format = fl_intern(source->context, format),
		.content = content,
		.sample_unit = fl_intern(source->context, "samples"),
		.duration_ns = FL_UNKNOWN,
		.counters = text->counters,
		.counter_count = ARRAY_SIZE(text->counters),
	};
	text->namer.context = source->context;
	text->counters[0].name = "lines";
	text->counters[1].name = "unreadable lines";
	fl_lines_init(&text->lines, source);
}

enum fl_status fl_text_finish_creating(struct fl_text_reader *text, enum fl_status status,
				       const struct fl_read_options *options,
				       struct fl_reader **reader, struct fl_error *err)
{
	text->reader.uses |= FL_USES_KALLSYMS;
	status = status ?: fl_frame_namer_configure(&text->namer, options, err);
	if (status)
		text->reader.ops->destroy(&text->reader);
	else
		*reader = &text->reader;
	return status;
}

void fl_text_deinit(struct fl_text_reader *text)
{
	fl_frame_namer_deinit(&text->namer);
	fl_vec_deinit(&text->frames);
}

enum fl_status fl_text_start(struct fl_reader *reader, const struct fl_demand *demand,
			     struct fl_error *err)
{
	struct fl_text_reader *text = fl_text_reader_of(reader);

	fl_lines_init(&text->lines, text->lines.source);
	text->task = fl_no_task;
	text->event = (struct fl_event){
		.cpu = FL_NO_ID,
		.time_ns = FL_UNKNOWN,
		.recording = &reader->recording,
		.task = &text->task,
	};
	text->frames.count = 0;
	text->unreadable = 0;
	text->ended = false;
	reader->recording.damage = 0;
	reader->recording.lost_events = 0;
	return FL_OK;
}

void fl_text_reject(struct fl_text_reader *text, struct fl_slice what, const char *why)
{
	struct fl_recording *recording = &text->reader.recording;
	struct fl_buf excerpt = {};

	if (text->unreadable++)
		return;
	what = fl_slice_trim(what);
	fl_text_visible(&excerpt, what.start, FL_MIN(fl_slice_size(what), MAX_EXCERPT));
	fl_fail(&recording->first_damage, FL_E_CORRUPT, "%s: line %llu: %s%s%s%s", recording->name,
		text->lines.number, why, excerpt.size ? ": " : "", fl_buf_string(&excerpt),
		fl_slice_size(what) > MAX_EXCERPT ? "..." : "");
	fl_buf_deinit(&excerpt);
}

bool fl_text_sample(struct fl_text_reader *text, u64 weight)
{
	size_t depth = text->frames.count;

	text->frames.count = 0;
	if (depth > FL_MAX_TEXT_DEPTH) {
		char *why = fl_asprintf("the stack is deeper than the limit of %s frames",
					fl_format_count(FL_MAX_TEXT_DEPTH).text);

		fl_text_reject(text, fl_slice_of(""), why);
		free(why);
		return false;
	}
	text->event.type = FL_EVENT_SAMPLE;
	text->event.sample = (struct fl_sample_event){ { text->frames.items, depth }, weight };
	return true;
}

void fl_text_pass_over(struct fl_text_reader *text, struct fl_slice type)
{
	for (size_t i = 0; i < text->other_count; i++) {
		if (fl_slice_is(type, text->others[i]))
			return;
	}
	if (text->other_count < FL_MAX_OTHER_EVENTS)
		text->others[text->other_count++] = fl_text_intern(text, type);
	else
		text->more_others = true;
}

static const char *list_others(const struct fl_text_reader *text, struct fl_buf *list)
{
	for (size_t i = 0; i < text->other_count; i++)
		fl_buf_printf(list, "%s%s", i ? ", " : "",
			      *text->others[i] ? text->others[i] : "(unnamed)");
	fl_buf_add_string(list, text->more_others ? " and more" : "");
	return fl_buf_string(list);
}

enum fl_status fl_text_refuse_event(const struct fl_text_reader *text, const char *wanted,
				    struct fl_error *err)
{
	struct fl_buf list = {};

	fl_fail(err, FL_E_UNSUPPORTED, "%s: has no %s events; --event can be: %s",
		text->reader.recording.name, wanted ?: "readable",
		text->other_count ? list_others(text, &list) : "nothing, as none is named");
	fl_buf_deinit(&list);
	return FL_E_UNSUPPORTED;
}

static void warn_of_others(const struct fl_text_reader *text)
{
	const struct fl_recording *recording = &text->reader.recording;
	struct fl_buf list = {};

	fl_warn(recording->context,
		"%s: reading only the %s events, and not %s; choose with --event", recording->name,
		text->event_type, list_others(text, &list));
	fl_buf_deinit(&list);
}

enum fl_status fl_text_end(struct fl_text_reader *text)
{
	struct fl_recording *recording = &text->reader.recording;
	bool cut = text->lines.source->cut;

	if (text->ended)
		return FL_END;
	text->ended = true;
	if (text->other_count && !text->chosen)
		warn_of_others(text);
	text->counters[0].value = text->lines.number;
	text->counters[1].value = text->unreadable;
	recording->damage = text->unreadable + cut;
	if (text->unreadable)
		fl_warn(recording->context, "%s (%s unreadable line%s skipped)",
			recording->first_damage.text, fl_format_count(text->unreadable).text,
			text->unreadable > 1 ? "s" : "");
	else if (cut)
		fl_fail(&recording->first_damage, FL_E_CORRUPT,
			"%s: line %llu: the gzip data is cut short", recording->name,
			text->lines.number);
	return FL_END;
}

const struct fl_function *fl_verbatim_function(struct fl_text_reader *text, struct fl_slice name,
					       u32 flags)
{
	const char *tick = fl_slice_find(name, '`');
	const char *module = NULL;

	if (tick && tick > name.start && tick + 1 < name.end) {
		module = fl_text_intern(text, (struct fl_slice){ name.start, tick });
		name.start = tick + 1;
	}
	if (!fl_slice_size(name))
		name = fl_slice_of("[unknown]");
	return fl_function_get(text->reader.recording.context, fl_text_intern(text, name), module,
			       flags | FL_FUNCTION_VERBATIM);
}
