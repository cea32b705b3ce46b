// SPDX-License-Identifier: GPL-2.0
#include "analysis/overview/view.h"

#include "analysis/fields/common.h"

#define MAX_SLICES_GATHERED 12000
#define NUMBERS_A_CELL 4
#define NUMBERS_A_FRAME 6 /* with a share of its label */
#define NUMBERS_A_SLICE 3

struct limits {
	u32 rows;
	u32 mapped_files; /* the others' maps are left without rows */
	size_t offset_cells;
	size_t frames;
	size_t slices;
	u64 slowest_faults;
};

/* It keeps no slowest faults, as the summary has those. */
static const struct limits whole_limits = {
	.rows = ~0U,
	.mapped_files = ~0U,
	.offset_cells = 60000,
	.frames = 10000,
	.slices = 25000,
};
static const struct limits part_limits = {
	.rows = 15,
	.mapped_files = 10,
	.offset_cells = 3000,
	.frames = 1000,
	.slices = 3000,
	.slowest_faults = 5,
};

static const struct limits *limits_of(const struct fl_view *view)
{
	return view->breakdown ? &part_limits : &whole_limits;
}

struct fl_view *fl_view_create(const struct fl_breakdown *breakdown, const char *value)
{
	struct fl_view *view = fl_calloc(1, sizeof(*view));

	view->breakdown = breakdown;
	view->value = value;
	view->slowest_faults.limit = limits_of(view)->slowest_faults;
	return view;
}

void fl_view_add_profile(struct fl_view *view, const struct fl_profile_options *options,
			 const struct fl_unit *unit)
{
	fl_profile_init(&view->profiles[options->of], options, unit);
	view->profiled |= BIT(options->of);
}

static struct fl_offset_map *map_of(struct fl_view *view, u32 file)
{
	while (view->maps.count <= file)
		fl_vec_push(&view->maps);
	if (!view->maps.items[file])
		view->maps.items[file] = fl_calloc(1, sizeof(struct fl_offset_map));
	return view->maps.items[file];
}

static void add_work(struct fl_view *view, const struct fl_operation *fault, u32 slot)
{
	fl_subject_set_op(&view->subject, fault);
	for (const struct fl_field *field = fl_work_fields; field->key; field++) {
		u64 ns = field->type == FL_TYPE_DURATION ? field->get(&view->subject).number : 0;

		if (ns && ns != FL_UNKNOWN)
			fl_series_add(fl_series_of_row(&view->work, field - fl_work_fields), slot,
				      &(struct fl_interval){ .duration_ns = ns });
	}
}

/* There are dozens of views, so one that is this busy gives up following a range of time. */
static void limit_slices(const struct fl_view *view, struct fl_profile *profile)
{
	if (likely(profile->slices.count <= MAX_SLICES_GATHERED) || !view->breakdown)
		return;
	fl_map_deinit(&profile->slices);
	profile->options.slots = NULL;
}

static void add_fault(struct fl_view *view, const struct fl_operation *fault,
		      const struct fl_placement *placement)
{
	static const struct fl_op_work no_work;
	const struct fl_op_event *event = fault->event;
	u32 kind = placement->rows[FL_BY_KIND];

	if (kind != FL_NO_ROW && event->time.duration_ns != FL_UNKNOWN)
		fl_series_add_latency(fl_series_of_row(&view->lists[FL_BY_KIND], kind),
				      placement->slot, event->time.duration_ns);
	if (placement->file != FL_NO_FILE) {
		struct fl_offset_map *map = map_of(view, placement->file);

		if (placement->file < limits_of(view)->mapped_files)
			fl_offset_map_add_fault(map, placement->slot, &event->fault);
	}
	if (event->work && memcmp(event->work, &no_work, sizeof(no_work)))
		add_work(view, fault, placement->slot);
	fl_slowest_add(&view->slowest_faults, fault);
	for (enum fl_profile_of of = 0; of < FL_OF_DEFAULT; of++) {
		struct fl_sink *sink = &view->profiles[of].sink;

		if (!sink->operation)
			continue;
		sink->operation(sink, fault);
		limit_slices(view, &view->profiles[of]);
	}
}

void fl_view_add_op(struct fl_view *view, const struct fl_operation *op,
		    const struct fl_placement *placement)
{
	for (enum fl_breakdown_by by = 0; by < FL_BREAKDOWNS; by++)
		if (placement->rows[by] != FL_NO_ROW)
			fl_series_add(fl_series_of_row(&view->lists[by], placement->rows[by]),
				      placement->slot, &op->event->time);
	if (op->event->type == FL_OP_FAULT)
		add_fault(view, op, placement);
	else if (op->event->type == FL_OP_EXEC)
		view->failed_execs[placement->slot] += fl_op_failed(op->event);
}

void fl_view_add_wait(struct fl_view *view, const struct fl_wait *wait, u32 slot, u32 row)
{
	struct fl_sink *sink = &view->profiles[FL_OF_WAITS].sink;

	if (row != FL_NO_ROW)
		fl_series_add(fl_series_of_row(&view->lists[FL_BY_WAIT_REASON], row), slot,
			      &wait->event->time);
	sink->wait(sink, wait);
	limit_slices(view, &view->profiles[FL_OF_WAITS]);
}

void fl_view_add_fill(struct fl_view *view, const struct fl_fill_event *fill, u32 slot, u32 file)
{
	fl_offset_map_add_fill(map_of(view, file), slot, fill);
}

static size_t finish_lists(struct fl_view *view, const struct fl_breakdowns *breakdowns)
{
	size_t size = fl_series_list_size(&view->work);

	fl_vec_for_each(kind, &view->lists[FL_BY_KIND].rows)
		if (*kind)
			fl_histogram_merge(&view->fault_latency, &(*kind)->latency);
	for (enum fl_breakdown_by by = 0; by < FL_BREAKDOWNS; by++) {
		/* The page goes on showing all the rows of the table that a choice was made in. */
		if (view->breakdown == &breakdowns->by[by])
			fl_series_list_deinit(&view->lists[by]);
		else if (by != FL_BY_KIND)
			fl_series_list_fold(&view->lists[by], breakdowns->by[by].named,
					    limits_of(view)->rows);
		size += fl_series_list_size(&view->lists[by]);
	}
	return size;
}

/* Files are numbered from the costliest. Maps past the limit lose their rows. */
static size_t finish_maps(struct fl_view *view)
{
	size_t cells = 0;

	fl_vec_for_each(map, &view->maps) {
		if (*map && cells < limits_of(view)->offset_cells)
			cells += fl_offset_map_cells(*map);
		else if (*map)
			(*map)->rows = 0;
	}
	return cells * NUMBERS_A_CELL;
}

static size_t finish_flames(struct fl_view *view)
{
	size_t size = 0;

	for (enum fl_profile_of of = 0; of < FL_OF_DEFAULT; of++) {
		struct fl_sliced_flame *sliced = &view->flames[of];

		if (!(view->profiled & BIT(of)))
			continue;
		fl_sliced_flame_init(sliced, &view->profiles[of], limits_of(view)->frames,
				     limits_of(view)->slices);
		fl_profile_deinit(&view->profiles[of]);
		size += sliced->flame.frames.count * NUMBERS_A_FRAME +
			sliced->slices.count * NUMBERS_A_SLICE;
	}
	return size;
}

size_t fl_view_finish(struct fl_view *view, const struct fl_breakdowns *breakdowns)
{
	fl_slowest_sort(&view->slowest_faults);
	return finish_lists(view, breakdowns) + finish_maps(view) + finish_flames(view);
}

void fl_view_destroy(struct fl_view *view)
{
	for (enum fl_breakdown_by by = 0; by < FL_BREAKDOWNS; by++)
		fl_series_list_deinit(&view->lists[by]);
	fl_series_list_deinit(&view->work);
	fl_histogram_deinit(&view->fault_latency);
	fl_vec_for_each(map, &view->maps) {
		if (*map)
			fl_offset_map_deinit(*map);
		free(*map);
	}
	fl_vec_deinit(&view->maps);
	fl_slowest_deinit(&view->slowest_faults);
	fl_vec_deinit(&view->stories);
	for (enum fl_profile_of of = 0; of < FL_OF_DEFAULT; of++)
		fl_sliced_flame_deinit(&view->flames[of]);
	fl_subject_deinit(&view->subject);
	free(view);
}
