// SPDX-License-Identifier: GPL-2.0
/* The views, in the flat arrays that series.js, offsets.js and flames.js in web/ describe. */
#include "analysis/fields/common.h"
#include "output/html/html.h"
#include "output/profile/flame.h"
#include "output/value.h"

/* As text output shows the group: its name, and then perhaps where in the source that is. */
static void add_labels(struct fl_json *json, const struct fl_groups *groups,
		       const struct fl_group *group)
{
	struct fl_buf label = {};

	fl_json_begin_array(json, "labels");
	fl_vec_for_each(position, &groups->shown) {
		struct fl_value value = group->values[*position];

		label.size = 0;
		fl_add_value(&label, groups->fields.items[*position].field->type, value);
		fl_json_string(json, NULL, value.known ? fl_buf_string(&label) : NULL);
	}
	fl_json_end_array(json);
	fl_buf_deinit(&label);
}

static void add_rows(struct fl_json *json, const struct fl_views *views, enum fl_breakdown_by by)
{
	const struct fl_breakdown *breakdown = &views->breakdowns->by[by];

	fl_json_begin_object(json, breakdown->name);
	fl_json_uint(json, "others", breakdown->groups->all.count - breakdown->named);
	fl_json_bool(json, "estimated", fl_groups_estimated_ns(breakdown->groups));
	fl_json_begin_array(json, "rows");
	for (u32 row = 0; row < breakdown->named; row++) {
		const struct fl_group *group = breakdown->groups->all.items[row];
		u32 file = fl_views_file_of_row(views, by, row);

		fl_json_begin_object(json, NULL);
		fl_json_string(json, "name", group->name);
		add_labels(json, breakdown->groups, group);
		if (file != FL_NO_FILE)
			fl_json_uint(json, "file", file);
		fl_json_end_object(json);
	}
	fl_json_end_array(json);
	fl_json_end_object(json);
}

static void add_work_rows(struct fl_json *json)
{
	fl_json_begin_object(json, "work");
	fl_json_begin_array(json, "rows");
	for (const struct fl_field *field = fl_work_fields; field->key; field++) {
		fl_json_begin_object(json, NULL);
		fl_json_string(json, "name", field->key);
		fl_json_end_object(json);
	}
	fl_json_end_array(json);
	fl_json_end_object(json);
}

static void add_tallies(struct fl_json *json, const struct fl_series *series)
{
	fl_json_begin_array(json, "tallies");
	for (u32 slot = 0; slot < FL_MAX_SLOTS; slot++) {
		const struct fl_slot_tally *tally = &series->slots[slot];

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

static void add_percentiles(struct fl_json *json, const struct fl_histogram *latency)
{
	fl_json_uint(json, "p50", fl_histogram_percentile(latency, 50));
	fl_json_uint(json, "p99", fl_histogram_percentile(latency, 99));
}

static void add_latency(struct fl_json *json, const struct fl_series *series)
{
	add_percentiles(json, &series->latency);
	fl_json_begin_array(json, "latency");
	for (u32 slot = 0; slot < FL_MAX_SLOTS; slot++) {
		const struct fl_slot_bins *bins = &series->bins[slot];

		if (!bins->count)
			continue;
		fl_json_begin_array(json, NULL);
		fl_json_uint(json, NULL, slot);
		fl_json_uint(json, NULL, bins->first);
		for (u32 i = 0; i < bins->count; i++)
			fl_json_uint(json, NULL, bins->counts[i]);
		fl_json_end_array(json);
	}
	fl_json_end_array(json);
}

static void add_series(struct fl_json *json, const struct fl_series *series, u64 row)
{
	if (!series)
		return;
	fl_json_begin_object(json, NULL);
	fl_json_uint(json, "row", row);
	add_tallies(json, series);
	if (series->bins)
		add_latency(json, series);
	fl_json_end_object(json);
}

static void add_list(struct fl_json *json, const char *key, const struct fl_series_list *list)
{
	fl_json_begin_array(json, key);
	for (size_t row = 0; row < list->rows.count; row++)
		add_series(json, list->rows.items[row], row);
	add_series(json, list->folded, FL_UNKNOWN);
	fl_json_end_array(json);
}

static void add_offsets(struct fl_json *json, const struct fl_offset_map *map)
{
	u32 previous = 0;

	fl_json_begin_object(json, NULL);
	fl_json_uint(json, "rowBytes", fl_offset_row_bytes(map));
	fl_json_uint(json, "rows", map->rows);
	fl_json_uint(json, "size", map->file_size);
	fl_json_begin_array(json, "cells");
	for (u32 index = 0; index < FL_MAX_SLOTS * map->rows; index++) {
		const struct fl_offset_cell *column = map->columns[index / map->rows];
		const struct fl_offset_cell *cell = column ? &column[index % map->rows] : NULL;

		if (!cell || (!cell->faults && !cell->read_bytes))
			continue;
		fl_json_uint(json, NULL, index - previous);
		fl_json_uint(json, NULL, cell->faults);
		fl_json_uint(json, NULL, cell->misses);
		fl_json_uint(json, NULL, cell->read_bytes);
		previous = index;
	}
	fl_json_end_array(json);
	fl_json_end_object(json);
}

static void add_flame(struct fl_json *json, const char *key, const struct fl_sliced_flame *sliced)
{
	if (!sliced->flame.frames.count) {
		fl_json_null(json, key);
		return;
	}
	fl_json_begin_object(json, key);
	fl_flame_to_json(json, &sliced->flame, &sliced->unit);
	fl_json_bool(json, "slicesMerged", sliced->slices_merged);
	fl_json_begin_array(json, "slices");
	fl_vec_for_each(slice, &sliced->slices) {
		fl_json_uint(json, NULL, slice->frame);
		fl_json_uint(json, NULL, slice->slot);
		fl_json_uint(json, NULL, slice->weight);
	}
	fl_json_end_array(json);
	fl_json_end_object(json);
}

static void add_view(struct fl_json *json, const struct fl_views *views, const struct fl_view *view)
{
	fl_json_begin_object(json, NULL);
	fl_json_string(json, "key", view->breakdown ? view->breakdown->name : NULL);
	fl_json_string(json, "value", view->value);
	add_percentiles(json, &view->fault_latency);

	fl_json_begin_object(json, "series");
	for (enum fl_breakdown_by by = 0; by < FL_BREAKDOWNS; by++)
		add_list(json, views->breakdowns->by[by].name, &view->lists[by]);
	add_list(json, "work", &view->work);
	fl_json_end_object(json);

	fl_json_begin_array(json, "failedExecs");
	for (u32 slot = 0; slot < views->slots.count; slot++)
		fl_json_uint(json, NULL, view->failed_execs[slot]);
	fl_json_end_array(json);

	fl_json_begin_array(json, "offsets");
	fl_vec_for_each(map, &view->maps) {
		if (*map)
			add_offsets(json, *map);
		else
			fl_json_null(json, NULL);
	}
	fl_json_end_array(json);

	fl_json_begin_object(json, "flames");
	for (enum fl_profile_of of = 0; of < FL_OF_DEFAULT; of++)
		if (view->profiled & BIT(of))
			add_flame(json, fl_profile_names[of], &view->flames[of]);
	fl_json_end_object(json);

	fl_json_uint(json, "slowestKept", view->slowest_faults.limit);
	fl_json_begin_array(json, "stories");
	fl_vec_for_each(story, &view->stories)
		fl_json_uint(json, NULL, *story);
	fl_json_end_array(json);
	fl_json_end_object(json);
}

void fl_html_add_views(struct fl_json *json, const struct fl_views *views)
{
	fl_json_begin_object(json, "slots");
	fl_json_uint(json, "start", views->slots.start_ns);
	fl_json_uint(json, "width", views->slots.width_ns);
	fl_json_uint(json, "count", views->slots.count);
	fl_json_end_object(json);
	fl_json_uint(json, "binsPerOctave", FL_BINS_PER_OCTAVE);

	fl_json_begin_object(json, "breakdowns");
	for (enum fl_breakdown_by by = 0; by < FL_BREAKDOWNS; by++)
		add_rows(json, views, by);
	add_work_rows(json);
	fl_json_end_object(json);

	fl_json_begin_array(json, "views");
	fl_vec_for_each(view, &views->all)
		add_view(json, views, *view);
	fl_json_end_array(json);
}
