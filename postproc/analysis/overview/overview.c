// SPDX-License-Identifier: GPL-2.0
#include "analysis/overview/overview.h"

#include "model/run.h"
#include "model/tee.h"

#define RANKED_STORIES 20
#define STEPS_A_STORY 12
#define CALLS_A_STORY 200
#define MAX_PROCESSES 1000

/* When things happened. A flight recording holds only the end of its time. */
struct extent {
	struct fl_sink sink;
	u64 first_ns;
	u64 last_ns;
};

static void extend(struct fl_sink *sink, u64 ns)
{
	struct extent *extent = container_of(sink, struct extent, sink);

	extent->first_ns = FL_MIN(extent->first_ns, ns);
	extent->last_ns = FL_MAX(extent->last_ns, ns);
}

static void extend_by_fault(struct fl_sink *sink, const struct fl_operation *fault)
{
	extend(sink, fault->event->time.start_ns);
}

static void extend_by_exec(struct fl_sink *sink, const struct fl_operation *exec)
{
	extend(sink, exec->event->time.start_ns);
}

static void extend_by_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	extend(sink, wait->event->time.start_ns);
}

static struct fl_slots choose_slots(const struct fl_overview *overview, struct extent *extent,
				    const struct fl_filter *filter)
{
	for (size_t i = 0; i < overview->reader_count; i++) {
		const struct fl_recording *recording = &overview->readers[i]->recording;

		if (!recording->overwritten_events)
			extend(&extent->sink, 0);
		if (recording->duration_ns != FL_UNKNOWN)
			extend(&extent->sink, recording->duration_ns);
	}
	if (filter->until_ns)
		extent->last_ns = FL_MIN(extent->last_ns, filter->until_ns - 1);
	return fl_slots_covering(FL_MAX(FL_MIN(extent->first_ns, extent->last_ns), filter->from_ns),
				 extent->last_ns);
}

static enum fl_status run(const struct fl_overview *overview, const struct fl_filter *filter,
			  struct fl_sink *const *sinks, size_t count, struct fl_error *err)
{
	enum fl_status status = FL_OK;
	struct fl_tee tee;

	fl_tee_init(&tee, sinks, count);
	for (size_t i = 0; i < overview->reader_count && !status; i++)
		status = fl_model_run(overview->readers[i], filter, &tee.sink, err);
	return status;
}

static enum fl_status read_by_slot(struct fl_overview *overview, const struct fl_filter *filter,
				   struct fl_error *err)
{
	struct fl_sink *sinks[FL_OF_DEFAULT + 1] = { [FL_OF_DEFAULT] = &overview->activity.sink };
	struct fl_profile profiles[FL_OF_DEFAULT];
	enum fl_status status = FL_OK;

	for (enum fl_profile_of of = 0; of < FL_OF_DEFAULT; of++) {
		const struct fl_profile_options options = {
			.of = of,
			.split = FL_SPLIT_NONE,
			.slots = of == FL_OF_CALLS ? NULL : &overview->activity.slots,
		};
		struct fl_unit unit = {};

		for (size_t i = 0; i < overview->reader_count && !status; i++)
			status = fl_unit_include(&unit, &overview->readers[i]->recording, of, err);
		fl_profile_init(&profiles[of], &options, &unit);
		sinks[of] = &profiles[of].sink;
	}
	status = status ?: run(overview, filter, sinks, ARRAY_SIZE(sinks), err);
	for (enum fl_profile_of of = 0; of < FL_OF_DEFAULT; of++) {
		fl_sliced_flame_init(&overview->flames[of], &profiles[of]);
		fl_profile_deinit(&profiles[of]);
	}
	return status;
}

static u64 cost_of(const struct fl_tree_node *node)
{
	return fl_add_saturating(node->total.faults.total_ns, node->total.exec_ns);
}

/* A parent's cost includes its children's, so whoever is chosen has their ancestors chosen. */
static void choose_processes(struct fl_overview *overview)
{
	struct fl_heap costliest = {};
	u64 too_cheap = 0;

	fl_vec_for_each(node, &overview->processes.nodes) {
		fl_heap_push(&costliest, cost_of(*node), 0, *node);
		if (costliest.entries.count > MAX_PROCESSES) {
			u64 cost = cost_of(fl_heap_pop(&costliest));

			too_cheap = FL_MAX(too_cheap, cost);
		}
	}
	fl_heap_deinit(&costliest);
	fl_vec_for_each(node, &overview->processes.nodes)
		if (overview->processes.nodes.count <= MAX_PROCESSES || cost_of(*node) > too_cheap)
			*fl_vec_push(&overview->costliest) = *node;
}

static enum fl_status tell_stories(struct fl_overview *overview, struct fl_error *err)
{
	const struct fl_activity *activity = &overview->activity;
	const struct fl_summary *summary = &overview->summary;
	bool told[FL_MAX_SLOTS] = {};

	for (size_t i = 0; i < fl_slowest_count(&summary->slowest_faults); i++) {
		struct fl_story *story = fl_vec_push(&overview->stories);
		enum fl_status status;

		fl_story_init_fault(story, summary, i);
		told[fl_slot_of(&activity->slots, story->time->start_ns)] = true;
		status = fl_story_look_inside(story, err);
		if (status)
			return status;
	}
	for (u32 slot = 0; slot < activity->slots.count; slot++)
		if (activity->slowest[slot] && !told[slot])
			fl_story_init_unranked(fl_vec_push(&overview->stories), summary,
					       activity->slowest[slot]);
	fl_vec_for_each(story, &overview->stories)
		fl_story_abridge(story, STEPS_A_STORY, CALLS_A_STORY);
	return FL_OK;
}

enum fl_status fl_overview_init(struct fl_overview *overview, struct fl_reader *const *readers,
				size_t count, const struct fl_filter *filter, struct fl_error *err)
{
	struct extent extent = {
		.sink = { .fault = extend_by_fault,
			  .exec = extend_by_exec,
			  .wait = extend_by_wait },
		.first_ns = FL_UNKNOWN,
	};
	struct fl_sink *const sinks[] = { &overview->summary.sink, &overview->processes.sink,
					  &extent.sink };
	enum fl_status status;
	struct fl_slots slots;

	*overview = (struct fl_overview){ .readers = readers, .reader_count = count };
	fl_summary_init(&overview->summary, RANKED_STORIES);
	fl_process_tree_init(&overview->processes);
	status = run(overview, filter, sinks, ARRAY_SIZE(sinks), err);
	if (status)
		return status;
	fl_summary_finish(&overview->summary);
	fl_process_tree_finish(&overview->processes);
	choose_processes(overview);

	slots = choose_slots(overview, &extent, filter);
	fl_activity_init(&overview->activity, &overview->summary, &slots);
	return read_by_slot(overview, filter, err) ?: tell_stories(overview, err);
}

void fl_overview_deinit(struct fl_overview *overview)
{
	fl_vec_for_each(story, &overview->stories)
		fl_story_deinit(story);
	fl_vec_deinit(&overview->stories);
	for (enum fl_profile_of of = 0; of < FL_OF_DEFAULT; of++)
		fl_sliced_flame_deinit(&overview->flames[of]);
	fl_vec_deinit(&overview->costliest);
	fl_process_tree_deinit(&overview->processes);
	fl_activity_deinit(&overview->activity);
	fl_summary_deinit(&overview->summary);
}
