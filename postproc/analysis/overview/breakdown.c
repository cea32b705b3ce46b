// SPDX-License-Identifier: GPL-2.0
#include "analysis/overview/breakdown.h"

/* A row costs the page up to 6 KB. */
static const struct {
	const char *name;
	u32 max_rows;
	u32 max_views;
} limits[FL_BREAKDOWNS] = {
	[FL_BY_KIND] = { "kind", FL_KIND_COUNT },
	[FL_BY_FILE] = { "file", 150 },
	[FL_BY_EXE] = { "exe", 60 },
	[FL_BY_CALLER] = { "caller", 60, 30 },
	[FL_BY_WHY] = { "why", FL_WHY_COUNT, FL_WHY_COUNT },
	[FL_BY_DROPPER] = { "dropped_by", 20, 5 },
	[FL_BY_SECTION] = { "section", 30, 10 },
	[FL_BY_CGROUP] = { "cgroup", 30, 10 },
	[FL_BY_EXEC_PATH] = { "path", 40 },
	[FL_BY_OP] = { "op", FL_OP_COUNT },
	[FL_BY_FILE_READ] = { "read", 60 },
	[FL_BY_WAIT_REASON] = { "reason", 30 },
};

static bool was_given_back(const struct fl_subject *subject)
{
	return subject->op->drop;
}

static bool is_read(const struct fl_subject *subject)
{
	return subject->event->type == FL_OP_READ;
}

void fl_breakdowns_init(struct fl_breakdowns *breakdowns, struct fl_summary *summary)
{
	struct fl_groups *const groups[FL_BREAKDOWNS] = {
		[FL_BY_KIND] = &summary->kinds,
		[FL_BY_FILE] = &summary->files,
		[FL_BY_EXE] = &summary->programs,
		[FL_BY_CALLER] = &breakdowns->callers,
		[FL_BY_WHY] = &summary->whys,
		[FL_BY_DROPPER] = &breakdowns->droppers,
		[FL_BY_SECTION] = &summary->sections,
		[FL_BY_CGROUP] = &summary->cgroups,
		[FL_BY_EXEC_PATH] = &summary->exec_paths,
		[FL_BY_OP] = &summary->ops,
		[FL_BY_FILE_READ] = &breakdowns->reads,
		[FL_BY_WAIT_REASON] = &summary->waits,
	};

	for (enum fl_breakdown_by by = 0; by < FL_BREAKDOWNS; by++)
		breakdowns->by[by] = (struct fl_breakdown){ limits[by].name, groups[by] };
	fl_groups_init(&breakdowns->callers, &fl_fault_entity, "caller");
	fl_summary_attach(summary, &breakdowns->callers);
	fl_groups_init(&breakdowns->droppers, &fl_fault_entity, "dropped_by");
	breakdowns->droppers.selects = was_given_back;
	fl_summary_attach(summary, &breakdowns->droppers);
	fl_groups_init(&breakdowns->reads, &fl_op_entity, "file");
	breakdowns->reads.selects = is_read;
}

void fl_breakdowns_choose_rows(struct fl_breakdowns *breakdowns)
{
	fl_groups_sort(&breakdowns->reads);
	for (enum fl_breakdown_by by = 0; by < FL_BREAKDOWNS; by++) {
		struct fl_breakdown *breakdown = &breakdowns->by[by];
		struct fl_group **groups = breakdown->groups->all.items;
		size_t count = breakdown->groups->all.count;

		breakdown->rows = FL_MIN(count, limits[by].max_rows);
		breakdown->named = breakdown->rows - (count > breakdown->rows);
		breakdown->choosable = FL_MIN(breakdown->named, limits[by].max_views);
		for (u32 row = 0; row < breakdown->named; row++)
			fl_map_put(&breakdown->row_of_group, (uintptr_t)groups[row], 0,
				   &groups[row]);
	}
}

void fl_breakdowns_deinit(struct fl_breakdowns *breakdowns)
{
	for (enum fl_breakdown_by by = 0; by < FL_BREAKDOWNS; by++)
		fl_map_deinit(&breakdowns->by[by].row_of_group);
	fl_groups_deinit(&breakdowns->callers);
	fl_groups_deinit(&breakdowns->droppers);
	fl_groups_deinit(&breakdowns->reads);
}

static u32 row_of_group(const struct fl_breakdown *breakdown, const struct fl_group *group)
{
	struct fl_group **place;

	if (!group)
		return FL_NO_ROW;
	place = fl_map_get(&breakdown->row_of_group, (uintptr_t)group, 0);
	return place ? (u32)(place - breakdown->groups->all.items) : breakdown->named;
}

u32 fl_breakdown_row_of_op(struct fl_breakdown *breakdown, const struct fl_operation *op)
{
	if (!(breakdown->groups->entity->ops & BIT(op->event->type)))
		return FL_NO_ROW;
	return row_of_group(breakdown, fl_groups_find_op(breakdown->groups, op));
}

u32 fl_breakdown_row_of_wait(struct fl_breakdown *breakdown, const struct fl_wait *wait)
{
	return row_of_group(breakdown, fl_groups_find_wait(breakdown->groups, wait));
}
