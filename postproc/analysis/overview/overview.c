// SPDX-License-Identifier: GPL-2.0
#include "analysis/overview/overview.h"

#include "model/run.h"
#include "model/tee.h"

/* When things happened. A flight recording holds only the end of its time. */
struct time_span {
	struct fl_sink sink;
	u64 first_ns;
	u64 last_ns;
};

static void extend(struct time_span *span, u64 ns)
{
	span->first_ns = FL_MIN(span->first_ns, ns);
	span->last_ns = FL_MAX(span->last_ns, ns);
}

static void extend_by_op(struct fl_sink *sink, const struct fl_operation *op)
{
	extend(container_of(sink, struct time_span, sink), op->event->time.start_ns);
}

static void extend_by_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	extend(container_of(sink, struct time_span, sink), wait->event->time.start_ns);
}

static struct fl_slots choose_slots(const struct fl_overview *overview, struct time_span *span)
{
	const struct fl_filter *filter = overview->filter;

	for (size_t i = 0; i < overview->reader_count; i++) {
		const struct fl_recording *recording = &overview->readers[i]->recording;

		if (!recording->overwritten_events)
			extend(span, 0);
		if (recording->duration_ns != FL_UNKNOWN)
			extend(span, recording->duration_ns);
	}
	if (filter->until_ns)
		span->last_ns = FL_MIN(span->last_ns, filter->until_ns - 1);
	return fl_slots_covering(FL_MAX(FL_MIN(span->first_ns, span->last_ns), filter->from_ns),
				 span->last_ns);
}

static enum fl_status run(const struct fl_overview *overview, struct fl_sink *const *sinks,
			  size_t count, struct fl_error *err)
{
	enum fl_status status = FL_OK;
	struct fl_tee tee;

	fl_tee_init(&tee, sinks, count);
	for (size_t i = 0; i < overview->reader_count && !status; i++)
		status = fl_model_run(overview->readers[i], overview->filter, &tee.sink, err);
	return status;
}

static enum fl_status run_first_pass(struct fl_overview *overview, struct fl_slots *slots,
				     struct fl_error *err)
{
	struct time_span span = {
		.sink = { .operation = extend_by_op, .wait = extend_by_wait, .ops = FL_ALL_OPS },
		.first_ns = FL_UNKNOWN,
	};
	struct fl_sink *const sinks[] = {
		&overview->summary.sink,
		&overview->breakdowns.reads.sink,
		&overview->processes.tree.sink,
		&overview->stories.sink,
		&span.sink,
	};
	enum fl_status status = run(overview, sinks, ARRAY_SIZE(sinks), err);

	*slots = choose_slots(overview, &span);
	return status;
}

static void take_section(struct fl_sink *sink, const struct fl_section *section)
{
	struct fl_overview *overview = container_of(sink, struct fl_overview, section_sink);
	const struct fl_slots *slots = &overview->views.slots;
	u64 from_ns = FL_MAX(section->start_ns, slots->start_ns);
	u64 until_ns = FL_MIN(fl_add_saturating(section->start_ns, section->duration_ns),
			      slots->start_ns + slots->count * slots->width_ns);

	if (until_ns > from_ns && until_ns - from_ns >= slots->width_ns / 2)
		*fl_vec_push(&overview->sections) = (struct fl_section_span){
			.name = section->origin.section,
			.start_ns = from_ns,
			.duration_ns = until_ns - from_ns,
		};
}

static enum fl_status add_profiles(struct fl_overview *overview, enum fl_profile_of of,
				   struct fl_error *err)
{
	const struct fl_profile_options options = {
		.of = of,
		.split = FL_SPLIT_NONE,
		.slots = of == FL_OF_CALLS ? NULL : &overview->views.slots,
		.context = overview->readers[0]->recording.context,
	};
	bool of_operations = of != FL_OF_CPU && of != FL_OF_CALLS;
	struct fl_unit unit = {};
	bool possible = false;

	for (size_t i = 0; i < overview->reader_count; i++) {
		const struct fl_recording *recording = &overview->readers[i]->recording;
		enum fl_status status = fl_unit_include(&unit, recording, of, err);

		if (status)
			return status;
		possible |= fl_profile_possible(recording, of);
	}
	fl_vec_for_each(view, &overview->views.all)
		if (possible && (of_operations || !(*view)->breakdown))
			fl_view_add_profile(*view, &options, &unit);
	return FL_OK;
}

static enum fl_status run_second_pass(struct fl_overview *overview, struct fl_error *err)
{
	struct fl_view *whole = overview->views.all.items[0];
	struct fl_sink *const sinks[] = {
		&overview->views.sink,
		&whole->profiles[FL_OF_CPU].sink,
		&whole->profiles[FL_OF_CALLS].sink,
		&overview->processes.sink,
		&overview->stories.insides.sink,
		&overview->section_sink,
	};
	enum fl_status status = FL_OK;

	for (enum fl_profile_of of = 0; of < FL_OF_DEFAULT && !status; of++)
		status = add_profiles(overview, of, err);
	return status ?: run(overview, sinks, ARRAY_SIZE(sinks), err);
}

enum fl_status fl_overview_init(struct fl_overview *overview, struct fl_reader *const *readers,
				size_t count, const struct fl_filter *filter, struct fl_error *err)
{
	enum fl_status status;
	struct fl_slots slots;

	*overview = (struct fl_overview){
		.readers = readers,
		.reader_count = count,
		.filter = filter,
		/* Those of several recordings would lie over each other. */
		.section_sink.section = count == 1 ? take_section : NULL,
	};
	fl_summary_init(&overview->summary, FL_RANKED_STORIES);
	fl_breakdowns_init(&overview->breakdowns, &overview->summary);
	fl_shown_processes_init(&overview->processes);
	fl_told_stories_init(&overview->stories, &overview->summary);
	status = run_first_pass(overview, &slots, err);
	if (status)
		return status;

	fl_summary_update(&overview->summary);
	fl_breakdowns_choose_rows(&overview->breakdowns);
	fl_shown_processes_prepare(&overview->processes);
	fl_told_stories_rank(&overview->stories);
	fl_views_init(&overview->views, &overview->breakdowns, &slots);
	status = run_second_pass(overview, err);

	fl_views_finish(&overview->views);
	fl_told_stories_finish(&overview->stories, &overview->views);
	fl_vec_for_each(story, &overview->stories.all)
		fl_shown_processes_want(&overview->processes, &(*story)->op->origin);
	fl_shown_processes_choose(&overview->processes);
	return status;
}

void fl_overview_deinit(struct fl_overview *overview)
{
	fl_vec_deinit(&overview->sections);
	fl_told_stories_deinit(&overview->stories);
	fl_shown_processes_deinit(&overview->processes);
	fl_views_deinit(&overview->views);
	fl_breakdowns_deinit(&overview->breakdowns);
	fl_summary_deinit(&overview->summary);
}

size_t fl_overview_index_of(const struct fl_overview *overview,
			    const struct fl_recording *recording)
{
	size_t index = 0;

	while (&overview->readers[index]->recording != recording)
		index++;
	return index;
}
