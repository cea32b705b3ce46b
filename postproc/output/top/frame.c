// SPDX-License-Identifier: GPL-2.0
#include "output/top/frame.h"

#include "analysis/timeline/phrases.h"
#include "base/text.h"
#include "model/callers.h"
#include "output/story/story.h"
#include "output/top/printed.h"

#define MAX_STORY_STEPS 200

/* Move @text into the frame. */
static size_t keep_visibly(struct fl_top_frame *frame, struct fl_buf *text)
{
	const size_t offset = frame->texts.size;

	fl_text_visible(&frame->texts, fl_buf_string(text), text->size);
	fl_buf_add_byte(&frame->texts, '\0');
	fl_buf_deinit(text);
	return offset;
}

static struct fl_top_row row_of(const struct fl_group *group)
{
	const struct fl_percentiles usual = fl_histogram_percentiles(&group->latency);

	return (struct fl_top_row){ group->count, group->latency.total_ns, usual.p99_ns,
				    usual.max_ns };
}

static size_t keep_name(struct fl_top_frame *frame, const struct fl_groups *groups,
			const struct fl_group *group)
{
	struct fl_buf name = {};

	fl_add_group_name(&name, groups, group);
	return keep_visibly(frame, &name);
}

static struct fl_top_table add_table(struct fl_top_frame *frame, const struct fl_groups *groups)
{
	const struct fl_top_table table = { frame->rows.count, groups->all.count,
					    fl_groups_estimated_ns(groups) };

	fl_vec_for_each(group, &groups->all) {
		struct fl_top_row *row = fl_vec_push(&frame->rows);

		*row = row_of(*group);
		row->name = keep_name(frame, groups, *group);
	}
	return table;
}

static void add_period(struct fl_top_frame *frame, const struct fl_board *board,
		       enum fl_top_period period)
{
	struct fl_top_figures *figures = &frame->moment.periods[period];
	struct fl_group others;

	figures->duration_ns = frame->moment.now_ns -
			       (period == FL_TOP_INTERVAL ? board->interval_start_ns : 0);
	fl_board_other_ops(board, period, &others);
	figures->totals[FL_TOP_ALL_FAULTS] = row_of(&board->summaries[period].faults);
	figures->totals[FL_TOP_ALL_EXECS] = row_of(&board->summaries[period].execs);
	figures->totals[FL_TOP_ALL_OTHERS] = row_of(&others);
	fl_group_deinit(&others);
	for (int grouping = 0; grouping < FL_TOP_GROUPINGS; grouping++)
		figures->tables[grouping] = add_table(frame,
						      fl_board_groups(board, period, grouping));
}

/* The story has the whole path. */
static void describe_fault(struct fl_buf *out, const struct fl_operation *fault)
{
	const struct fl_location *caller = fl_exact_caller(fault);

	fl_buf_printf(out, "%s fault in %s", fl_kind_name(fault->event->fault.kind),
		      basename(fl_place_label(fault->event)));
	if (caller) {
		fl_buf_add_string(out, ", from ");
		fl_add_function_name(out, caller->frame.function);
	}
}

static void describe_call(struct fl_buf *out, const struct fl_op_event *call, bool with_type)
{
	if (with_type)
		fl_buf_printf(out, "%s: ", fl_op_name(call->type));
	if (fl_op_has_failed(call)) {
		fl_add_value(out, FL_TYPE_RESULT, fl_integer_value(call->result));
		fl_buf_add_string(out, " for ");
	}
	if (call->type != FL_OP_EXEC)
		fl_add_subject(out, call);
	else if (call->exec.argv_size)
		fl_add_command_line(out, &call->exec);
	else
		fl_buf_add_string(out, call->exec.path ?: "[unknown]");
}

static size_t keep_description(struct fl_top_frame *frame, const struct fl_operation *op,
			       bool with_type)
{
	struct fl_buf what = {};

	if (op->event->type == FL_OP_FAULT)
		describe_fault(&what, op);
	else
		describe_call(&what, op->event, with_type);
	return keep_visibly(frame, &what);
}

static size_t keep_story(struct fl_top_frame *frame, struct fl_board *board,
			 const struct fl_recent_op *item, size_t width)
{
	const struct fl_group *peers = fl_board_peers(board, item->op);
	const size_t offset = frame->texts.size;
	struct fl_story story;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		fl_out_of_memory();
	fl_story_init(&story, item->op);
	if (peers)
		fl_story_compare(&story, peers);
	fl_story_abridge(&story, MAX_STORY_STEPS, 0);
	fl_write_story_text(out, &story, width);
	fl_story_deinit(&story);
	if (item->starting)
		fputs("\nIts start-up is not over, so the faults in that are not counted yet.\n",
		      out);
	if (fclose(out))
		fl_out_of_memory();
	fl_buf_add(&frame->texts, text, size + 1);
	free(text);
	return offset;
}

static void add_list(struct fl_top_frame *frame, struct fl_board *board, enum fl_top_list list,
		     size_t width)
{
	struct fl_top_entries *entries = &frame->moment.lists[list];

	entries->count = fl_recent_count(&board->lists[list]);
	for (u32 i = 0; i < entries->count; i++) {
		const struct fl_recent_op *item = fl_recent_at(&board->lists[list], i);
		const struct fl_operation *op = item->op;
		struct fl_top_entry *entry = &entries->items[i];
		struct fl_buf comm = {};

		fl_buf_add_string(&comm, op->origin.task->comm ?: "-");
		entry->start_ns = op->event->time.start_ns;
		entry->duration_ns = op->event->time.duration_ns;
		entry->pid = op->origin.task->pid;
		entry->comm = keep_visibly(frame, &comm);
		entry->what = keep_description(frame, op, list == FL_TOP_SLOW);
		entry->story = keep_story(frame, board, item, width);
	}
}

void fl_write_top_frame(FILE *out, struct fl_board *board, const struct fl_recording *recording,
			size_t width)
{
	struct fl_top_frame frame = { .moment = { .now_ns = recording->duration_ns,
						  .lost_events = recording->lost_events,
						  .slow_ns = board->slow_ns } };

	for (int period = 0; period < FL_TOP_PERIODS; period++)
		add_period(&frame, board, period);
	for (int list = 0; list < FL_TOP_LISTS; list++)
		add_list(&frame, board, list, width);
	frame.moment.row_count = frame.rows.count;
	fwrite(&frame.moment, sizeof(frame.moment), 1, out);
	fl_vec_for_each(row, &frame.rows)
		fwrite(row, sizeof(*row), 1, out);
	fwrite(fl_buf_string(&frame.texts), 1, frame.texts.size, out);
	fl_top_frame_deinit(&frame);
}

bool fl_top_frame_read(struct fl_top_frame *frame, struct fl_cursor bytes)
{
	struct fl_top_moment moment;
	struct fl_cursor rows;
	struct fl_top_row row;

	if (!fl_cursor_read(&bytes, &moment) ||
	    !fl_cursor_split(&bytes, moment.row_count * sizeof(row), &rows))
		return false;
	frame->moment = moment;
	frame->rows.count = frame->texts.size = 0;
	while (fl_cursor_read(&rows, &row))
		*fl_vec_push(&frame->rows) = row;
	fl_buf_add(&frame->texts, bytes.next, fl_cursor_left(&bytes));
	return true;
}

void fl_top_frame_deinit(struct fl_top_frame *frame)
{
	fl_vec_deinit(&frame->rows);
	fl_buf_deinit(&frame->texts);
}
