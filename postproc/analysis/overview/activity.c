// SPDX-License-Identifier: GPL-2.0
#include "analysis/overview/activity.h"

#include <math.h>

#include "analysis/latency/labels.h"
#include "model/copy.h"

/* Series cost the HTML report up to 6 KB each. */
#define MAX_FILES 150
#define MAX_PROGRAMS 60
#define MAX_REASONS 30
#define MAX_EXEC_PATHS 40

static struct fl_activity *activity_of(struct fl_sink *sink)
{
	return container_of(sink, struct fl_activity, sink);
}

/* Gives the series that it counted in, or NULL if the input has changed since the summary. */
static struct fl_series *tally(struct fl_activity *activity, enum fl_series_of subject,
			       const char *name, u32 slot, u64 duration_ns, u64 blocked_ns)
{
	struct fl_series_list *list = &activity->lists[subject];
	struct fl_series *series = fl_map_get(&list->by_name, (uintptr_t)name, 0);
	struct fl_tally *sums;

	if (!series && !list->others)
		return NULL;
	series = series ?: &list->items[list->count - 1];
	sums = &series->slots[slot];
	sums->count++;
	if (duration_ns != FL_UNKNOWN) {
		sums->total_ns = fl_add_saturating(sums->total_ns, duration_ns);
		sums->blocked_ns += blocked_ns;
		sums->max_ns = FL_MAX(sums->max_ns, duration_ns);
	}
	return series;
}

static void keep_if_slowest(struct fl_operation **slowest, const struct fl_operation *fault)
{
	if (*slowest && (*slowest)->event->time.duration_ns >= fault->event->time.duration_ns)
		return;
	free(*slowest);
	*slowest = fl_operation_copy(fault);
}

static void take_fault(struct fl_sink *sink, const struct fl_operation *fault)
{
	struct fl_activity *activity = activity_of(sink);
	const struct fl_op_event *event = fault->event;
	u32 slot = fl_slot_of(&activity->slots, event->time.start_ns);
	u64 blocked_ns = event->time.blocked_ns;
	u64 ns = event->time.duration_ns;
	struct fl_series *kind;
	struct fl_series *file;

	kind = tally(activity, FL_SERIES_OF_KINDS, fl_kind_label(event->fault.kind), slot, ns,
		     blocked_ns);
	file = tally(activity, FL_SERIES_OF_FILES, fl_place_label(event), slot, ns, blocked_ns);
	tally(activity, FL_SERIES_OF_PROGRAMS, fl_program_label(fault->origin.task), slot, ns,
	      blocked_ns);
	if (file && file->group && event->fault.file && event->fault.offset != FL_UNKNOWN) {
		file->offsets = file->offsets ?: fl_offset_map_create();
		fl_offset_map_add(file->offsets, slot, event);
	}
	if (kind && ns != FL_UNKNOWN) {
		kind->latency[slot][(u32)(log2(ns ?: 1) * FL_BINS_PER_OCTAVE)]++;
		keep_if_slowest(&activity->slowest[slot], fault);
	}
}

static void take_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	struct fl_activity *activity = activity_of(sink);
	const struct fl_interval *time = &wait->event->time;

	tally(activity, FL_SERIES_OF_WAITS, wait->reason,
	      fl_slot_of(&activity->slots, time->start_ns), time->blocked_ns, time->blocked_ns);
}

static void take_exec(struct fl_sink *sink, const struct fl_operation *exec)
{
	struct fl_activity *activity = activity_of(sink);
	const struct fl_interval *time = &exec->event->time;
	u32 slot = fl_slot_of(&activity->slots, time->start_ns);

	tally(activity, FL_SERIES_OF_EXECS, fl_exec_label(exec->event), slot, time->duration_ns,
	      time->blocked_ns);
	activity->failed_execs[slot] += fl_exec_failed(exec->event);
}

static void list_init(struct fl_series_list *list, const struct fl_groups *groups, size_t limit)
{
	size_t named = groups->all.count > limit ? limit - 1 : groups->all.count;

	list->others = groups->all.count - named;
	list->count = named + !!list->others;
	list->items = fl_calloc(list->count, sizeof(*list->items));
	for (size_t i = 0; i < named; i++) {
		list->items[i].group = groups->all.items[i];
		fl_map_put(&list->by_name, (uintptr_t)list->items[i].group->name, 0,
			   &list->items[i]);
	}
}

void fl_activity_init(struct fl_activity *activity, const struct fl_summary *summary,
		      const struct fl_slots *slots)
{
	struct fl_series_list *kinds = &activity->lists[FL_SERIES_OF_KINDS];

	*activity = (struct fl_activity){
		.sink = { .fault = take_fault, .wait = take_wait, .exec = take_exec },
		.slots = *slots,
	};
	list_init(kinds, &summary->kinds, FL_KIND_COUNT);
	list_init(&activity->lists[FL_SERIES_OF_FILES], &summary->files, MAX_FILES);
	list_init(&activity->lists[FL_SERIES_OF_PROGRAMS], &summary->programs, MAX_PROGRAMS);
	list_init(&activity->lists[FL_SERIES_OF_WAITS], &summary->waits, MAX_REASONS);
	list_init(&activity->lists[FL_SERIES_OF_EXECS], &summary->exec_paths, MAX_EXEC_PATHS);
	for (size_t i = 0; i < kinds->count; i++)
		kinds->items[i].latency = fl_calloc(slots->count, sizeof(*kinds->items[i].latency));
}

void fl_activity_deinit(struct fl_activity *activity)
{
	for (size_t subject = 0; subject < FL_SERIES_OF_COUNT; subject++) {
		struct fl_series_list *list = &activity->lists[subject];

		for (size_t i = 0; i < list->count; i++) {
			free(list->items[i].offsets);
			free(list->items[i].latency);
		}
		free(list->items);
		fl_map_deinit(&list->by_name);
	}
	for (size_t slot = 0; slot < FL_MAX_SLOTS; slot++)
		free(activity->slowest[slot]);
}
