// SPDX-License-Identifier: GPL-2.0
#include "analysis/top/board.h"

const char *const fl_top_grouping_names[] = { "program", "cgroup", "file", "kind",
					      "why",	 "caller", NULL };

static struct fl_board *board_of(struct fl_sink *sink)
{
	return container_of(sink, struct fl_board, sink);
}

static void remember(struct fl_recent_ops *recent, const struct fl_operation *op)
{
	struct fl_recent_op *item = &recent->items[recent->added++ % FL_RECENT_MAX];

	free(item->op);
	*item = (struct fl_recent_op){ fl_operation_copy(op), op->event->type == FL_OP_EXEC };
}

/* An exec counts as it ends. A program that then sleeps would hold it back for as long. */
static void take_op(struct fl_sink *sink, const struct fl_operation *op)
{
	const u64 duration_ns = op->event->time.duration_ns;
	struct fl_board *board = board_of(sink);

	for (int period = 0; period < FL_TOP_PERIODS; period++)
		board->summaries[period].sink.settled(&board->summaries[period].sink, op);
	if (unlikely(duration_ns >= board->slow_ns && duration_ns != FL_UNKNOWN))
		remember(&board->lists[FL_TOP_SLOW], op);
	if (unlikely(op->event->type == FL_OP_EXEC))
		remember(&board->lists[FL_TOP_EXECS], op);
}

static void add_startup(struct fl_recent_ops *recent, const struct fl_operation *exec)
{
	for (u32 i = 0; i < fl_recent_count(recent); i++) {
		struct fl_recent_op *item = &recent->items[i];

		if (!item->starting || item->op->origin.process != exec->origin.process ||
		    item->op->event->time.start_ns != exec->event->time.start_ns)
			continue;
		free(item->op);
		*item = (struct fl_recent_op){ .op = fl_operation_copy(exec) };
	}
}

static void take_settled(struct fl_sink *sink, const struct fl_operation *op)
{
	if (likely(op->event->type != FL_OP_EXEC))
		return;
	for (int list = 0; list < FL_TOP_LISTS; list++)
		add_startup(&board_of(sink)->lists[list], op);
}

void fl_board_init(struct fl_board *board, u64 slow_ns)
{
	*board = (struct fl_board){
		.sink = { .operation = take_op,
			  .settled = take_settled,
			  .ops = FL_ALL_OPS,
			  .charge_stacks = true,
			  .find_causes = true },
		.slow_ns = slow_ns,
	};
	for (int period = 0; period < FL_TOP_PERIODS; period++)
		fl_summary_init(&board->summaries[period], 0);
}

void fl_board_deinit(struct fl_board *board)
{
	for (int period = 0; period < FL_TOP_PERIODS; period++)
		fl_summary_deinit(&board->summaries[period]);
	for (int list = 0; list < FL_TOP_LISTS; list++)
		for (u32 i = 0; i < FL_RECENT_MAX; i++)
			free(board->lists[list].items[i].op);
}

void fl_board_update(struct fl_board *board)
{
	for (int period = 0; period < FL_TOP_PERIODS; period++)
		fl_summary_update(&board->summaries[period]);
}

void fl_board_begin_interval(struct fl_board *board, u64 start_ns)
{
	fl_summary_deinit(&board->summaries[FL_TOP_INTERVAL]);
	fl_summary_init(&board->summaries[FL_TOP_INTERVAL], 0);
	board->interval_start_ns = start_ns;
}

const struct fl_groups *fl_board_groups(const struct fl_board *board, enum fl_top_period period,
					enum fl_top_grouping grouping)
{
	const struct fl_summary *summary = &board->summaries[period];
	const struct fl_groups *const all[FL_TOP_GROUPINGS] = {
		[FL_TOP_PROGRAM] = &summary->programs, [FL_TOP_CGROUP] = &summary->cgroups,
		[FL_TOP_FILE] = &summary->files,       [FL_TOP_KIND] = &summary->kinds,
		[FL_TOP_WHY] = &summary->whys,	       [FL_TOP_CALLER] = &summary->callers,
	};

	return all[grouping];
}

void fl_board_other_ops(const struct fl_board *board, enum fl_top_period period,
			struct fl_group *total)
{
	*total = (struct fl_group){};
	fl_vec_for_each(group, &board->summaries[period].ops.all)
		fl_group_merge(total, *group);
}

const struct fl_group *fl_board_peers(struct fl_board *board, const struct fl_operation *op)
{
	struct fl_summary *whole = &board->summaries[FL_TOP_WHOLE_RUN];

	if (op->event->type == FL_OP_FAULT)
		return whole->by_kind[op->event->fault.kind];
	return fl_groups_find_op(op->event->type == FL_OP_EXEC ? &whole->exec_paths : &whole->ops,
				 op);
}
