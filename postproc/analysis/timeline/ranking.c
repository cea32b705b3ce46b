// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/ranking.h"

#include "model/copy.h"

/* Up to this rank, keeping that many copies saves a pass. */
#define MAX_KEPT 1000

static struct fl_ranking *ranking_of(struct fl_sink *sink)
{
	return container_of(sink, struct fl_ranking, sink);
}

static struct fl_group *peers_of(struct fl_ranking *ranking, const struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;
	struct fl_context *context = op->origin.recording->context;
	const char *name;

	/* Each name has one address, being a constant or interned. */
	if (event->type == FL_OP_FAULT)
		name = fl_kind_name(event->fault.kind);
	else if (event->type == FL_OP_EXEC)
		name = fl_intern(context, event->exec.path ?: "[unknown]");
	else
		name = fl_op_name(event->type);
	return fl_groups_keyed(&ranking->peers, (uintptr_t)name, event->type, name);
}

static void count_operation(struct fl_sink *sink, const struct fl_operation *op)
{
	struct fl_ranking *ranking = ranking_of(sink);
	u64 duration_ns = op->event->time.duration_ns;

	ranking->count++;
	fl_group_add(peers_of(ranking, op), &op->origin, &op->event->time);
	if (duration_ns == FL_UNKNOWN)
		return;
	/* The longest must sort first, and the rank carries its place in the pass. */
	if (ranking->rank > MAX_KEPT)
		fl_spill_add(&ranking->spill, &ranking->durations,
			     &(struct fl_spill_key){ .to = duration_ns, .rank = ranking->timed },
			     NULL, 0);
	else if (fl_slowest_wants(&ranking->slowest, duration_ns))
		fl_slowest_admit(&ranking->slowest, duration_ns, fl_operation_copy(op));
	ranking->timed++;
}

static void pick_operation(struct fl_sink *sink, const struct fl_operation *op)
{
	struct fl_ranking *ranking = ranking_of(sink);

	if (op->event->time.duration_ns != FL_UNKNOWN && !ranking->to_skip--)
		ranking->found = fl_operation_copy(op);
}

static void ask_for_details(struct fl_sink *sink)
{
	sink->charge_stacks = true;
	sink->find_causes = sink->ops & BIT(FL_OP_FAULT);
}

void fl_ranking_init(struct fl_ranking *ranking, u32 ops, u64 rank)
{
	*ranking = (struct fl_ranking){
		.sink = { .settled = count_operation, .ops = ops },
		.rank = rank,
		.slowest.limit = rank,
	};
	if (rank <= MAX_KEPT)
		ask_for_details(&ranking->sink);
}

enum fl_status fl_ranking_choose(struct fl_ranking *ranking, bool *again, struct fl_error *err)
{
	struct fl_lane_reader reader;

	*again = false;
	if (ranking->timed < ranking->rank)
		return FL_OK;
	if (ranking->rank <= MAX_KEPT) {
		fl_slowest_sort(&ranking->slowest);
		ranking->found =
			fl_operation_copy(fl_slowest_at(&ranking->slowest, ranking->rank - 1));
		return FL_OK;
	}
	fl_lane_reader_init(&reader, &ranking->spill, &ranking->durations);
	for (u64 rank = 0; rank < ranking->rank && fl_lane_next(&reader); rank++)
		ranking->to_skip = reader.key.rank;
	fl_lane_reader_deinit(&reader);
	ranking->sink.settled = pick_operation;
	ask_for_details(&ranking->sink);
	*again = true;
	return fl_spill_check(&ranking->spill, err);
}

void fl_ranking_story(struct fl_ranking *ranking, struct fl_story *story)
{
	fl_story_init(story, ranking->found);
	story->rank = ranking->rank;
	story->ranked_among_all = ranking->sink.ops == FL_ALL_OPS;
	story->out_of = ranking->count;
	fl_story_compare(story, peers_of(ranking, ranking->found));
}

void fl_ranking_deinit(struct fl_ranking *ranking)
{
	free(ranking->found);
	fl_groups_deinit(&ranking->peers);
	fl_slowest_deinit(&ranking->slowest);
	fl_spill_deinit(&ranking->spill);
}
