// SPDX-License-Identifier: GPL-2.0
/* `perf script --itrace=be`: a line for each branch, and for each hole in the trace. */
#include "input/text/perf_extras.h"
#include "input/text/perf_script.h"

static void remember_thread(struct fl_perf_script *script)
{
	const struct fl_task *task = &script->text.task;
	struct fl_task *known = fl_map_get(&script->threads, task->tid, 0);

	if (!known) {
		known = fl_calloc(1, sizeof(*known));
		fl_map_put(&script->threads, task->tid, 0, known);
	}
	*known = *task;
}

static void make_gap(struct fl_perf_script *script, const struct fl_perf_line_head *header)
{
	const struct fl_task *known = fl_map_get(&script->threads, header->tid, 0);
	struct fl_text_reader *text = &script->text;

	fl_perf_stamp(script, header);
	/* Errors have a pid and no name, whatever fields the branches were printed with. */
	if (known)
		text->task = *known;
	text->event.type = FL_EVENT_GAP;
	text->event.gap.message = fl_text_intern(text, header->rest);
}

/* Events that come with a PT trace, and that nobody expects in a timeline. */
static bool is_bookkeeping(struct fl_slice type)
{
	static const char *const names[] = { "cbr",  "mwait",	"pwre", "exstop",
					     "pwrx", "ptwrite", "evt",	"iflag" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (fl_slice_is(type, names[i]))
			return true;
	}
	return false;
}

/* False if the line gives no event. Events of other types do give one, which only tells time. */
static bool make_branch(struct fl_perf_script *script, struct fl_slice line,
			const struct fl_perf_line_head *header)
{
	struct fl_slice type = fl_perf_event_type(header->event);
	struct fl_text_reader *text = &script->text;
	struct fl_perf_branch branch = {};

	if (fl_perf_sideband(script, header) || fl_slice_is(type, "psb"))
		return false;
	if (fl_slice_size(type) && !fl_slice_is(type, "branches")) {
		if (!is_bookkeeping(type))
			fl_text_pass_over(&script->text, type);
		branch.from.symbol = branch.from.dso = fl_slice_of("");
		branch.to = branch.from;
	} else if (!fl_perf_parse_branch(header->rest, &branch) ||
		   (!branch.kind && !branch.flags)) {
		fl_text_reject(text, line, "it is not a branch of a known kind");
		return false;
	}
	fl_perf_stamp(script, header);
	remember_thread(script);
	text->event.type = FL_EVENT_BRANCH;
	text->event.branch =
		(struct fl_branch_event){ branch.kind, branch.flags,
					  fl_name_frame(&script->text.namer, &branch.from),
					  fl_name_frame(&script->text.namer, &branch.to) };
	return true;
}

enum fl_status fl_perf_next_branch(struct fl_reader *reader, const struct fl_event **event,
				   struct fl_error *err)
{
	struct fl_perf_script *script = fl_perf_script_of(reader);
	struct fl_text_reader *text = &script->text;
	struct fl_printed_frame location;
	struct fl_perf_line_head header;
	struct fl_slice line;

	*event = &text->event;
	while (fl_text_line(text, &line)) {
		if (!fl_slice_size(line) || fl_slice_starts(line, "# "))
			continue;
		if (fl_perf_parse_error(line, &header)) {
			make_gap(script, &header);
			return FL_OK;
		}
		if (fl_perf_parse_header(line, &header)) {
			if (make_branch(script, line, &header))
				return FL_OK;
		} else if (!fl_is_remark(line) && !fl_perf_is_extra_line(line) &&
			   !(script->text.other_count && *line.start == '\t' &&
			     fl_perf_parse_location(line, &location))) {
			fl_text_reject(text, line, "it is not a branch");
		}
	}
	return fl_text_end(text);
}
