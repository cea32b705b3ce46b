// SPDX-License-Identifier: GPL-2.0
#include "analysis/overview/stories.h"

#define RANKED_OF_OTHER_TYPES 3
#define STEPS_A_STORY 16
#define CALLS_A_STORY 200

static void take_operation(struct fl_sink *sink, const struct fl_operation *op)
{
	struct fl_told_stories *stories = container_of(sink, struct fl_told_stories, sink);

	fl_slowest_add(&stories->slowest_ops[op->event->type], op);
}

void fl_told_stories_init(struct fl_told_stories *stories, struct fl_summary *summary)
{
	*stories = (struct fl_told_stories){
		.sink = { .operation = take_operation,
			  .ops = fl_op_entity.ops,
			  .charge_stacks = true },
		.summary = summary,
	};
	for (enum fl_op type = 0; type < FL_OP_COUNT; type++)
		stories->slowest_ops[type].limit = RANKED_OF_OTHER_TYPES;
}

static struct fl_story *tell(struct fl_told_stories *stories, const struct fl_operation *op)
{
	struct fl_story *story = *fl_vec_push(&stories->all) = fl_malloc(sizeof(*story));
	struct fl_summary *summary = stories->summary;
	const struct fl_group *peers =
		fl_groups_find_op(op->event->type == FL_OP_FAULT ? &summary->kinds :
				  op->event->type == FL_OP_EXEC	 ? &summary->exec_paths :
								   &summary->ops,
				  op);

	fl_story_init(story, op);
	if (peers)
		fl_story_compare(story, peers);
	return story;
}

static void tell_ranked(struct fl_told_stories *stories, struct fl_slowest *slowest)
{
	fl_slowest_sort(slowest);
	for (size_t i = 0; i < fl_slowest_count(slowest); i++) {
		struct fl_story *story = tell(stories, fl_slowest_at(slowest, i));

		story->rank = i + 1;
		fl_insides_add(&stories->insides, story);
	}
}

void fl_told_stories_rank(struct fl_told_stories *stories)
{
	fl_insides_init(&stories->insides, STEPS_A_STORY);
	tell_ranked(stories, &stories->summary->slowest_faults);
	tell_ranked(stories, &stories->summary->slowest_execs);
	for (enum fl_op type = 0; type < FL_OP_COUNT; type++)
		tell_ranked(stories, &stories->slowest_ops[type]);
}

/* Copies from two passes have nothing in common by address. */
static bool is_same(const struct fl_operation *a, const struct fl_operation *b)
{
	return a->origin.recording == b->origin.recording &&
	       a->origin.task->tid == b->origin.task->tid && a->event->type == b->event->type &&
	       a->event->time.start_ns == b->event->time.start_ns;
}

static void tell_once(struct fl_told_stories *stories, const struct fl_operation *op)
{
	fl_vec_for_each(story, &stories->all)
		if (is_same((*story)->op, op))
			return;
	tell(stories, op);
}

void fl_told_stories_finish(struct fl_told_stories *stories, struct fl_views *views)
{
	fl_insides_finish(&stories->insides);
	for (u32 slot = 0; slot < FL_MAX_SLOTS; slot++)
		if (views->slowest_of_slot[slot])
			tell_once(stories, views->slowest_of_slot[slot]);
	fl_vec_for_each(view, &views->all)
		for (size_t i = 0; i < fl_slowest_count(&(*view)->slowest_faults); i++)
			tell_once(stories, fl_slowest_at(&(*view)->slowest_faults, i));

	for (u32 i = 0; i < stories->all.count; i++) {
		struct fl_story *story = stories->all.items[i];
		struct fl_view *holders[FL_BREAKDOWNS];

		fl_story_abridge(story, STEPS_A_STORY, CALLS_A_STORY);
		for (size_t count = fl_views_holding(views, story->op, holders); count--;)
			*fl_vec_push(&holders[count]->stories) = i;
	}
}

void fl_told_stories_deinit(struct fl_told_stories *stories)
{
	fl_vec_for_each(story, &stories->all) {
		fl_story_deinit(*story);
		free(*story);
	}
	fl_vec_deinit(&stories->all);
	for (enum fl_op type = 0; type < FL_OP_COUNT; type++)
		fl_slowest_deinit(&stories->slowest_ops[type]);
}
