// SPDX-License-Identifier: GPL-2.0
#include "input/text/perf_script.h"

#include "input/text/perf_extras.h"

void fl_perf_stamp(struct fl_perf_script *script, const struct fl_perf_line_head *header)
{
	struct fl_recording *recording = &script->text.reader.recording;
	struct fl_event *event = &script->text.event;
	struct fl_task *task = &script->text.task;

	task->pid = header->pid;
	task->tid = header->tid;
	task->comm = fl_slice_size(header->comm) ? fl_text_intern(&script->text, header->comm) :
						   NULL;
	event->cpu = header->cpu;
	event->time_ns = FL_UNKNOWN;
	if (header->time_ns == FL_UNKNOWN)
		return;
	if (script->origin_ns == FL_UNKNOWN) {
		script->origin_ns = header->time_ns;
		recording->duration_ns = 0;
	}
	event->time_ns = FL_MAX(header->time_ns, script->origin_ns) - script->origin_ns;
	recording->duration_ns = FL_MAX(recording->duration_ns, event->time_ns);
}

bool fl_perf_parse_sample_header(const struct fl_perf_script *script, struct fl_slice line,
				 struct fl_perf_line_head *header)
{
	if (fl_perf_parse_header(line, header))
		return true;
	if (!script->bare || !fl_slice_size(line) || *line.start == '\t' ||
	    fl_perf_is_extra_line(line))
		return false;
	fl_perf_parse_bare_header(line, header);
	return true;
}

static bool is_sideband(const struct fl_perf_line_head *header)
{
	return fl_slice_starts(header->event, "PERF_RECORD_") ||
	       fl_slice_is(header->event, "metric") ||
	       fl_slice_starts(fl_slice_trim(header->rest), "PERF_RECORD_");
}

bool fl_perf_sideband(struct fl_perf_script *script, const struct fl_perf_line_head *header)
{
	struct fl_recording *recording = &script->text.reader.recording;
	struct fl_slice rest = fl_slice_trim(header->rest);
	u64 lost;

	if (likely(!is_sideband(header)))
		return false;
	if (fl_take_literal(&rest, "PERF_RECORD_LOST lost ") && fl_take_decimal(&rest, &lost))
		recording->lost_events = fl_add_saturating(recording->lost_events, lost);
	return true;
}

static enum fl_status script_start(struct fl_reader *reader, const struct fl_demand *demand,
				   struct fl_error *err)
{
	struct fl_perf_script *script = fl_perf_script_of(reader);
	struct fl_task *thread;

	fl_map_for_each(thread, &script->threads)
		free(thread);
	fl_map_deinit(&script->threads);
	script->origin_ns = FL_UNKNOWN;
	return fl_text_start(reader, demand, err);
}

static void script_destroy(struct fl_reader *reader)
{
	struct fl_perf_script *script = fl_perf_script_of(reader);

	script_start(reader, NULL, NULL);
	fl_text_deinit(&script->text);
	free(script);
}

#define PADDED_NAME_WIDTH 16

/* What the first lines say of a text. */
struct survey {
	bool headers;
	bool frames; /* indented as perf does, or following a header */
	bool branches;
	bool branch_kinds;
	bool errors;
	bool bare_branches; /* with neither a time nor an event */
	int bare_lines; /* that are a whole sample, with neither of those */
	int lines;
};

/* A word of hex digits can start any line. A file, or perf's own column, makes it a frame. */
static bool is_telling(const struct fl_printed_frame *location, struct fl_slice text)
{
	return fl_slice_size(location->dso) ||
	       location->symbol.start - text.start >= (long)strlen("\tffffffff81000000 ");
}

/* perf pads a name to 16 columns, unless a call graph follows. */
static bool has_padded_name(struct fl_slice line, const struct fl_perf_line_head *header)
{
	return *line.start == ' ' && fl_slice_size(header->comm) &&
	       header->comm.end - line.start == PADDED_NAME_WIDTH;
}

static void survey_bare_line(struct survey *found, struct fl_slice line)
{
	struct fl_printed_frame location;
	struct fl_perf_line_head header;
	struct fl_perf_branch branch;

	if (fl_perf_is_extra_line(line)) {
		found->lines--;
		return;
	}
	fl_perf_parse_bare_header(line, &header);
	found->bare_branches |= fl_perf_parse_branch(header.rest, &branch);
	if (has_padded_name(line, &header))
		found->bare_lines += header.tid != FL_NO_ID || fl_slice_size(header.rest) ||
				     fl_slice_size(header.event);
	else if (*line.start != '\t' && fl_perf_parse_only_frame(&header, &location))
		found->bare_lines += fl_slice_size(location.symbol) &&
				     is_telling(&location, header.rest);
}

static struct survey survey_text(const struct fl_source *source)
{
	struct fl_printed_frame location;
	struct fl_perf_line_head header;
	struct fl_perf_branch branch;
	struct survey found = {};
	bool after_header = false;
	struct fl_lines lines;
	struct fl_slice line;

	fl_lines_init(&lines, source);
	while (found.lines < FL_SNIFF_LINES && fl_lines_next(&lines, &line)) {
		if (!fl_slice_size(line) || fl_slice_starts(line, "# "))
			continue;
		found.lines++;
		if (lines.binary)
			continue;
		if (fl_perf_parse_error(line, &header)) {
			found.errors = true;
		} else if (fl_perf_parse_header(line, &header)) {
			bool is_branch = fl_perf_parse_branch(header.rest, &branch);
			bool complete = header.time_ns != FL_UNKNOWN && header.tid != FL_NO_ID &&
					fl_slice_size(header.event);

			found.branches |= is_branch;
			found.branch_kinds |= is_branch && (branch.kind || branch.flags);
			/* A frame or a branch must bear out a header, as much else looks like one.
			 */
			found.headers |= is_branch ||
					 (complete && !fl_slice_find(header.comm, ';')) ||
					 (fl_perf_parse_only_frame(&header, &location) &&
					  is_telling(&location, header.rest));
			after_header = true;
			continue;
		} else if (fl_perf_parse_location(line, &location) &&
			   fl_slice_size(location.symbol)) {
			bool tabbed = *line.start == '\t';

			found.headers |= after_header && (tabbed || fl_slice_size(location.dso));
			found.frames |= tabbed && is_telling(&location, line);
		}
		survey_bare_line(&found, line);
		after_header = false;
	}
	return found;
}

static bool script_detect(const struct fl_source *source, const struct fl_read_options *options)
{
	struct survey found = survey_text(source);

	return found.headers || found.frames || found.errors || found.bare_lines > found.lines / 2;
}

/* Samples of other events can fill the first lines, before the trace starts. */
static void seek_branches(struct survey *found, const struct fl_source *source)
{
	struct fl_perf_line_head header;
	struct fl_perf_branch branch;
	struct fl_lines lines;
	struct fl_slice line;

	fl_lines_init(&lines, source);
	while (!found->branch_kinds && fl_lines_next(&lines, &line)) {
		if (!lines.binary && fl_slice_search(line, " => ") &&
		    fl_perf_parse_header(line, &header) &&
		    fl_perf_parse_branch(header.rest, &branch)) {
			found->branches = true;
			found->branch_kinds = branch.kind || branch.flags;
		}
	}
}

/* The comments of `perf script --header`. */
static void read_comment(struct fl_recording *recording, struct fl_slice line)
{
	if (fl_take_literal(&line, "# hostname : "))
		recording->host = fl_slice_intern(recording->context, line);
	else if (fl_take_literal(&line, "# os release : "))
		recording->kernel = fl_slice_intern(recording->context, line);
	else if (fl_take_literal(&line, "# cmdline : "))
		recording->command = fl_slice_intern(recording->context, line);
}

/* Find the first sample of the wanted type, or of any, which tells what the samples have. */
static bool find_first_sample(struct fl_perf_script *script)
{
	struct fl_recording *recording = &script->text.reader.recording;
	struct fl_lines lines = script->text.lines;
	struct fl_perf_line_head header;
	struct fl_slice line, type;

	while (fl_lines_next(&lines, &line)) {
		if (lines.binary)
			continue;
		read_comment(recording, line);
		if (fl_slice_starts(line, "# ") ||
		    !fl_perf_parse_sample_header(script, line, &header) || is_sideband(&header) ||
		    (header.time_ns == FL_UNKNOWN && fl_is_remark(line)))
			continue;
		type = fl_perf_event_type(header.event);
		if (script->text.chosen && !fl_perf_event_is(type, script->text.event_type)) {
			fl_text_pass_over(&script->text, type);
			continue;
		}
		if (!script->text.chosen)
			script->text.event_type = fl_text_intern(&script->text,
								 fl_perf_any_core(type));
		if (header.time_ns != FL_UNKNOWN)
			recording->content |= FL_HAS_TIME;
		if (header.has_period && fl_slice_size(type))
			recording->sample_unit = script->text.event_type;
		return true;
	}
	return false;
}

static enum fl_status prepare_samples(struct fl_perf_script *script, const char *wanted,
				      struct fl_error *err)
{
	script->text.event_type = fl_text_intern(&script->text,
						 fl_perf_event_type(fl_slice_of(wanted ?: "")));
	if (find_first_sample(script) || !wanted)
		return FL_OK;
	return fl_text_refuse_event(&script->text, wanted, err);
}

static bool holds_branches(struct survey *found, const struct fl_source *source, const char *event)
{
	if (event && !fl_slice_starts(fl_slice_of(event), "branches"))
		return false;
	/* A profile with call graphs is not searched to its end unless the user asks. */
	if (!found->branches && (event || !found->frames))
		seek_branches(found, source);
	return found->branches || found->bare_branches || (found->errors && !found->headers);
}

static enum fl_status script_create(const struct fl_source *source,
				    const struct fl_read_options *options,
				    struct fl_reader **reader, struct fl_error *err)
{
	static const struct fl_reader_ops sample_ops = { script_start, fl_perf_next_sample,
							 script_destroy };
	static const struct fl_reader_ops branch_ops = { script_start, fl_perf_next_branch,
							 script_destroy };
	struct survey found = survey_text(source);
	bool branches = holds_branches(&found, source, options->event);
	enum fl_status status = FL_OK;
	struct fl_perf_script *script;

	if (branches && (found.branches || found.bare_branches) && !found.branch_kinds)
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s: its branches %s; make it again with "
			       "`perf script --ns --itrace=be -F +flags`",
			       source->name,
			       found.branches ? "do not say which are calls" : "have no times");
	script = fl_calloc(1, sizeof(*script));
	script->bare = !found.headers;
	script->call_graphs = found.headers || found.frames;
	script->text.chosen = options->event;
	if (branches) {
		fl_text_init(&script->text, &branch_ops, source, "perf script branches",
			     FL_HAS_BRANCHES | FL_HAS_TIME);
		script->text.event_type = fl_intern(source->context, "branches");
	} else {
		fl_text_init(&script->text, &sample_ops, source, "perf script samples",
			     FL_HAS_SAMPLES);
		status = prepare_samples(script, options->event, err);
	}
	script->text.reader.uses = FL_USES_EVENT;
	return fl_text_finish_creating(&script->text, status, options, reader, err);
}

const struct fl_format fl_perf_script_format = { .detect = script_detect, .create = script_create };
