// SPDX-License-Identifier: GPL-2.0
/* The series over time, in the flat arrays that web/series.js and web/offsets.js describe. */
#include "output/html/html.h"
#include "output/markup.h"

/* Over all offset maps. Files come costliest first, and those past it go without a map. */
#define MAX_OFFSET_CELLS 100000

struct writer {
	struct fl_json *json;
	u32 slots;
	u64 offset_cells;
};

static void add_tallies(struct writer *writer, const struct fl_series *series)
{
	struct fl_json *json = writer->json;

	fl_json_begin_array(json, "tallies");
	for (u32 slot = 0; slot < writer->slots; slot++) {
		const struct fl_tally *tally = &series->slots[slot];

		if (!tally->count)
			continue;
		fl_json_uint(json, NULL, slot);
		fl_json_uint(json, NULL, tally->count);
		fl_json_uint(json, NULL, tally->total_ns);
		fl_json_uint(json, NULL, tally->blocked_ns);
		fl_json_uint(json, NULL, tally->max_ns);
	}
	fl_json_end_array(json);
}

static void add_latency(struct writer *writer, const struct fl_series *series)
{
	struct fl_json *json = writer->json;

	fl_json_uint(json, "p50", fl_histogram_percentile(&series->group->latency, 50));
	fl_json_uint(json, "p99", fl_histogram_percentile(&series->group->latency, 99));
	fl_json_begin_array(json, "latency");
	for (u32 slot = 0; slot < writer->slots; slot++) {
		const u64 *bins = series->latency[slot];
		u32 end = FL_LATENCY_BINS;
		u32 bin = 0;

		while (end && !bins[end - 1])
			end--;
		while (bin < end && !bins[bin])
			bin++;
		fl_json_begin_array(json, NULL);
		fl_json_uint(json, NULL, bin);
		for (; bin < end; bin++)
			fl_json_uint(json, NULL, bins[bin]);
		fl_json_end_array(json);
	}
	fl_json_end_array(json);
}

static void add_offsets(struct writer *writer, const struct fl_offset_map *map)
{
	struct fl_json *json = writer->json;
	u32 previous = 0;

	if (writer->offset_cells >= MAX_OFFSET_CELLS) {
		fl_json_null(json, "offsets");
		return;
	}
	fl_json_begin_object(json, "offsets");
	fl_json_uint(json, "rowBytes", 1ULL << map->row_shift);
	fl_json_uint(json, "rows", map->rows);
	fl_json_uint(json, "size", map->file_size);
	fl_json_begin_array(json, "cells");
	for (u32 index = 0; index < writer->slots * map->rows; index++) {
		const struct fl_offset_cell *cell =
			&map->cells[index / map->rows][index % map->rows];

		if (!cell->faults)
			continue;
		fl_json_uint(json, NULL, index - previous);
		fl_json_uint(json, NULL, cell->faults);
		fl_json_uint(json, NULL, cell->reads);
		previous = index;
		writer->offset_cells++;
	}
	fl_json_end_array(json);
	fl_json_end_object(json);
}

static void add_list(struct writer *writer, const char *key, const struct fl_series_list *list)
{
	struct fl_json *json = writer->json;

	fl_json_begin_array(json, key);
	for (const struct fl_series *series = list->items; series < list->items + list->count;
	     series++) {
		fl_json_begin_object(json, NULL);
		if (series->group)
			fl_json_visible(json, "name", series->group->name);
		else
			fl_json_uint(json, "others", list->others);
		add_tallies(writer, series);
		if (series->group && series->latency)
			add_latency(writer, series);
		if (series->offsets)
			add_offsets(writer, series->offsets);
		fl_json_end_object(json);
	}
	fl_json_end_array(json);
}

void fl_html_add_activity(struct fl_json *json, const struct fl_activity *activity)
{
	static const char *const keys[FL_SERIES_OF_COUNT] = {
		[FL_SERIES_OF_KINDS] = "kinds",	      [FL_SERIES_OF_FILES] = "files",
		[FL_SERIES_OF_PROGRAMS] = "programs", [FL_SERIES_OF_WAITS] = "waits",
		[FL_SERIES_OF_EXECS] = "execs",
	};
	struct writer writer = { json, activity->slots.count };

	fl_json_begin_object(json, "slots");
	fl_json_uint(json, "start", activity->slots.start_ns);
	fl_json_uint(json, "width", activity->slots.width_ns);
	fl_json_uint(json, "count", activity->slots.count);
	fl_json_end_object(json);
	fl_json_uint(json, "binsPerOctave", FL_BINS_PER_OCTAVE);
	fl_json_begin_array(json, "failedExecs");
	for (u32 slot = 0; slot < writer.slots; slot++)
		fl_json_uint(json, NULL, activity->failed_execs[slot]);
	fl_json_end_array(json);
	fl_json_begin_object(json, "series");
	for (size_t subject = 0; subject < FL_SERIES_OF_COUNT; subject++)
		add_list(&writer, keys[subject], &activity->lists[subject]);
	fl_json_end_object(json);
}
