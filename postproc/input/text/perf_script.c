// SPDX-License-Identifier: GPL-2.0
#include "input/text/perf_script.h"

#include "base/text.h"

struct fl_perf_module {
	struct fl_slice dso; /* interned */
	const char *name; /* NULL if perf did not know it */
	u32 flags;
};

static void classify(struct fl_perf_module *module)
{
	struct fl_slice dso = module->dso;
	const char *slash = fl_slice_find_last(dso, '/');
	struct fl_slice file = { slash ? slash + 1 : dso.start, dso.end };

	module->name = dso.start;
	if (!fl_slice_size(dso) || fl_slice_is(dso, "[unknown]")) {
		module->name = NULL;
	} else if (fl_slice_starts(dso, "[kernel.") || fl_slice_starts(file, "vmlinux")) {
		module->name = fl_intern(FL_GLOBAL, "kernel");
		module->flags = FL_FUNCTION_KERNEL;
	} else if (fl_slice_ends(file, ".ko") || fl_slice_search(file, ".ko.")) {
		module->flags = FL_FUNCTION_KERNEL;
	} else if ((fl_slice_starts(file, "perf-") && fl_slice_ends(file, ".map")) ||
		   fl_slice_starts(file, "jitted-")) {
		module->flags = FL_FUNCTION_JIT;
	}
}

static const struct fl_perf_module *find_module(struct fl_perf_script *script, struct fl_slice dso)
{
	struct fl_perf_module *module;
	const char *name;

	for (size_t i = 0; i < ARRAY_SIZE(script->recent); i++) {
		if (script->recent[i] && fl_slice_equal(script->recent[i]->dso, dso))
			return script->recent[i];
	}
	name = fl_slice_intern(dso);
	module = fl_map_get(&script->modules, (uintptr_t)name, 0);
	if (!module) {
		module = fl_calloc(1, sizeof(*module));
		module->dso = fl_slice_of(name);
		classify(module);
		fl_map_put(&script->modules, (uintptr_t)name, 0, module);
	}
	script->recent[1] = script->recent[0];
	script->recent[0] = module;
	return module;
}

struct fl_frame fl_perf_frame(struct fl_perf_script *script,
			      const struct fl_perf_location *location)
{
	const struct fl_perf_module *module = find_module(script, location->dso);
	const char *module_name = module->name;
	struct fl_slice symbol = location->symbol;
	u64 offset = location->offset;
	u32 flags = module->flags;

	/* The vsyscall page is the only user code at a kernel address. */
	if (!flags && module_name && (s64)location->address < 0 &&
	    !fl_slice_is(module->dso, "[vsyscall]"))
		flags = FL_FUNCTION_KERNEL;
	if (!fl_slice_size(symbol) || fl_slice_is(symbol, "[unknown]")) {
		/* The file is then all that names the frame, so it stays as perf spelled it. */
		module_name = module_name ? module->dso.start : NULL;
		symbol = fl_slice_of("[unknown]");
		offset = FL_UNKNOWN;
		flags |= FL_FUNCTION_UNKNOWN;
	}
	return (struct fl_frame){ fl_function_get(FL_GLOBAL, fl_slice_intern(symbol), module_name,
						  flags),
				  location->address, offset };
}

void fl_perf_stamp(struct fl_perf_script *script, const struct fl_perf_line_head *header)
{
	struct fl_recording *recording = &script->text.reader.recording;
	struct fl_event *event = &script->text.event;
	struct fl_task *task = &script->text.task;

	task->pid = header->pid;
	task->tid = header->tid;
	task->comm = fl_slice_size(header->comm) ? fl_slice_intern(header->comm) : NULL;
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

static bool is_sideband(const struct fl_perf_line_head *header)
{
	return fl_slice_starts(header->event, "PERF_RECORD_") ||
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

void fl_perf_note_other(struct fl_perf_script *script, struct fl_slice type)
{
	for (size_t i = 0; i < script->other_count; i++) {
		if (fl_slice_is(type, script->others[i]))
			return;
	}
	if (script->other_count < FL_MAX_OTHER_EVENTS)
		script->others[script->other_count++] = fl_slice_intern(type);
	else
		script->more_others = true;
}

static const char *list_others(const struct fl_perf_script *script, struct fl_buf *list)
{
	for (size_t i = 0; i < script->other_count; i++)
		fl_buf_printf(list, "%s%s", i ? ", " : "",
			      *script->others[i] ? script->others[i] : "(unnamed)");
	fl_buf_add_string(list, script->more_others ? " and more" : "");
	return fl_buf_string(list);
}

enum fl_status fl_perf_end(struct fl_perf_script *script)
{
	struct fl_buf list = {};

	if (script->other_count && !script->chosen && !script->text.ended)
		fl_warn(FL_GLOBAL,
			"%s: reading only the %s events, and not %s; choose with --event",
			script->text.reader.recording.name, script->event_type,
			list_others(script, &list));
	fl_buf_deinit(&list);
	return fl_text_end(&script->text);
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
	struct fl_perf_module *module;

	script_start(reader, NULL, NULL);
	fl_map_for_each(module, &script->modules)
		free(module);
	fl_map_deinit(&script->modules);
	fl_text_deinit(&script->text);
	free(script);
}

/* What the first lines say of a text. */
struct survey {
	bool headers;
	bool frames; /* indented as perf does, or following a header */
	bool branches;
	bool branch_kinds;
	bool errors;
};

/* A word of hex digits can start any line. A file, or perf's own column, makes it a frame. */
static bool is_telling(const struct fl_perf_location *location, struct fl_slice text)
{
	return fl_slice_size(location->dso) ||
	       location->symbol.start - text.start >= (long)strlen("\tffffffff81000000 ");
}

static struct survey survey_text(const struct fl_source *source)
{
	struct fl_perf_location location;
	struct fl_perf_line_head header;
	struct fl_perf_branch branch;
	struct survey found = {};
	bool after_header = false;
	struct fl_lines lines;
	struct fl_slice line;

	fl_lines_init(&lines, source);
	for (int seen = 0; seen < FL_SNIFF_LINES && fl_lines_next(&lines, &line);) {
		if (!fl_slice_size(line) || fl_slice_starts(line, "# "))
			continue;
		seen++;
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
		after_header = false;
	}
	return found;
}

static bool script_detect(const struct fl_source *source, const struct fl_read_options *options)
{
	struct survey found = survey_text(source);

	return found.headers || found.frames || found.errors;
}

/* The comments of `perf script --header`. */
static void read_comment(struct fl_recording *recording, struct fl_slice line)
{
	if (fl_take_literal(&line, "# hostname : "))
		recording->host = fl_slice_intern(line);
	else if (fl_take_literal(&line, "# os release : "))
		recording->kernel = fl_slice_intern(line);
	else if (fl_take_literal(&line, "# cmdline : "))
		recording->command = fl_slice_intern(line);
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
		if (fl_slice_starts(line, "# ") || !fl_perf_parse_header(line, &header) ||
		    is_sideband(&header) || (header.time_ns == FL_UNKNOWN && fl_is_remark(line)))
			continue;
		type = fl_perf_event_type(header.event);
		if (script->chosen && !fl_slice_is(type, script->event_type)) {
			fl_perf_note_other(script, type);
			continue;
		}
		script->event_type = fl_slice_intern(type);
		if (header.time_ns != FL_UNKNOWN)
			recording->content |= FL_HAS_TIME;
		if (header.has_period && fl_slice_size(type))
			recording->sample_unit = script->event_type;
		return true;
	}
	return false;
}

static enum fl_status prepare_samples(struct fl_perf_script *script, const char *wanted,
				      struct fl_error *err)
{
	const char *name = script->text.reader.recording.name;
	struct fl_buf list = {};

	script->chosen = wanted;
	script->event_type = fl_slice_intern(fl_perf_event_type(fl_slice_of(wanted ?: "")));
	if ((script->bare && !wanted) || find_first_sample(script) || !wanted)
		return FL_OK;
	fl_fail(err, FL_E_UNSUPPORTED, "%s: has no %s events; --event can be: %s", name, wanted,
		script->other_count ? list_others(script, &list) : "nothing, as none is named");
	fl_buf_deinit(&list);
	return FL_E_UNSUPPORTED;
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
	bool branches = (found.branches || (found.errors && !found.headers)) &&
			(!options->event ||
			 fl_slice_starts(fl_slice_of(options->event), "branches"));
	enum fl_status status = FL_OK;
	struct fl_perf_script *script;

	if (branches && found.branches && !found.branch_kinds)
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s: its branches do not say which are calls; make it again with "
			       "`perf script --ns --itrace=be -F +flags`",
			       source->name);
	script = fl_calloc(1, sizeof(*script));
	script->bare = !found.headers;
	if (branches) {
		fl_text_init(&script->text, &branch_ops, source, "perf script branches",
			     FL_HAS_BRANCHES | FL_HAS_TIME);
		script->event_type = fl_intern(FL_GLOBAL, "branches");
		script->chosen = options->event;
	} else {
		fl_text_init(&script->text, &sample_ops, source, "perf script samples",
			     FL_HAS_SAMPLES);
		status = prepare_samples(script, options->event, err);
	}
	if (status)
		script_destroy(&script->text.reader);
	else
		*reader = &script->text.reader;
	return status;
}

const struct fl_format fl_perf_script_format = { script_detect, script_create };
