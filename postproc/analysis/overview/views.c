// SPDX-License-Identifier: GPL-2.0
#include "analysis/overview/views.h"

/* In all the views but the first. A number takes about four bytes. */
#define MAX_NUMBERS 400000

static struct fl_views *views_of(struct fl_sink *sink)
{
	return container_of(sink, struct fl_views, sink);
}

static u32 file_number(const struct fl_views *views, const char *path, u64 namesake)
{
	const u32 *number = fl_map_get(&views->file_numbers, (uintptr_t)path, namesake);

	return number ? *number : FL_NO_FILE;
}

static u32 number_of_file(const struct fl_views *views, const struct fl_file *file)
{
	return file && file->path ? file_number(views, file->path, file->namesake) : FL_NO_FILE;
}

static u64 namesake_of(const struct fl_groups *files, const struct fl_group *file)
{
	struct fl_value number = fl_group_value(files, file, "file_number");

	return number.known ? number.number - 1 : 0;
}

u32 fl_views_file_of_row(const struct fl_views *views, enum fl_breakdown_by by, u32 row)
{
	const struct fl_groups *groups = views->breakdowns->by[by].groups;

	if ((by != FL_BY_FILE && by != FL_BY_FILE_READ) || row >= views->breakdowns->by[by].named)
		return FL_NO_FILE;
	return file_number(views, groups->all.items[row]->name,
			   namesake_of(groups, groups->all.items[row]));
}

static void number_file(struct fl_views *views, enum fl_breakdown_by by, u32 row)
{
	const struct fl_breakdown *files = &views->breakdowns->by[by];
	u32 number = views->file_numbers.count;
	const struct fl_group *file;

	if (row >= files->named || fl_views_file_of_row(views, by, row) != FL_NO_FILE)
		return;
	file = files->groups->all.items[row];
	fl_map_put(&views->file_numbers, (uintptr_t)file->name, namesake_of(files->groups, file),
		   fl_arena_copy(&views->storage, &number, sizeof(number)));
}

/* Of the subject. NULL if its value has no view. */
static struct fl_view *view_by(struct fl_views *views, const struct fl_view_key *key,
			       const struct fl_field *field)
{
	struct fl_value value = field ? field->get(&views->subject) : FL_NO_VALUE;

	if (!value.known)
		return NULL;
	return fl_map_get(&views->by_value, (uintptr_t)key->breakdown, (uintptr_t)value.text);
}

size_t fl_views_holding(struct fl_views *views, const struct fl_operation *op,
			struct fl_view *holders[FL_BREAKDOWNS])
{
	size_t count = 0;

	holders[count++] = views->all.items[0];
	fl_subject_set_op(&views->subject, op);
	fl_vec_for_each(key, &views->keys) {
		struct fl_view *view = view_by(views, key, key->op_fields[op->event->type]);

		if (view)
			holders[count++] = view;
	}
	return count;
}

static void add_wait(struct fl_views *views, struct fl_view *view, const struct fl_wait *wait)
{
	fl_view_add_wait(view, wait, fl_slot_of(&views->slots, wait->event->time.start_ns),
			 fl_breakdown_row_of_wait(&views->breakdowns->by[FL_BY_WAIT_REASON], wait));
}

static void take_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	struct fl_views *views = views_of(sink);

	add_wait(views, views->all.items[0], wait);
	fl_subject_set_wait(&views->subject, wait);
	fl_vec_for_each(key, &views->keys) {
		struct fl_view *view = view_by(views, key, key->wait_field);

		if (view)
			add_wait(views, view, wait);
	}
}

/* Where a wait has no value of its own for a key, as with `why`, it goes with its fault. */
static void add_waits_of_fault(struct fl_views *views, const struct fl_operation *fault)
{
	fl_subject_set_op(&views->subject, fault);
	fl_vec_for_each(key, &views->keys) {
		struct fl_view *view = key->wait_field ?
					       NULL :
					       view_by(views, key, key->op_fields[FL_OP_FAULT]);

		for (u32 i = 0; view && i < fault->wait_count; i++)
			if (!fault->waits[i].event->preempted)
				add_wait(views, view, &fault->waits[i]);
	}
}

static void keep_if_slowest(struct fl_operation **slowest, const struct fl_operation *fault)
{
	u64 duration_ns = fault->event->time.duration_ns;

	if (duration_ns == FL_UNKNOWN ||
	    (*slowest && (*slowest)->event->time.duration_ns >= duration_ns))
		return;
	free(*slowest);
	*slowest = fl_operation_copy(fault);
}

static void take_operation(struct fl_sink *sink, const struct fl_operation *op)
{
	struct fl_views *views = views_of(sink);
	const struct fl_op_event *event = op->event;
	struct fl_placement placement = {
		.slot = fl_slot_of(&views->slots, event->time.start_ns),
		.file = FL_NO_FILE,
	};
	struct fl_view *holders[FL_BREAKDOWNS];

	for (enum fl_breakdown_by by = 0; by < FL_BREAKDOWNS; by++)
		placement.rows[by] = fl_breakdown_row_of_op(&views->breakdowns->by[by], op);
	if (event->type == FL_OP_FAULT) {
		if (event->fault.offset != FL_UNKNOWN)
			placement.file = number_of_file(views, event->fault.file);
		if (op->wait_count)
			add_waits_of_fault(views, op);
		keep_if_slowest(&views->slowest_of_slot[placement.slot], op);
	}
	for (size_t count = fl_views_holding(views, op, holders); count--;)
		fl_view_add_op(holders[count], op, &placement);
}

static void take_fill(struct fl_sink *sink, const struct fl_fill *fill)
{
	struct fl_views *views = views_of(sink);
	u32 file = number_of_file(views, fill->event->file);

	if (file != FL_NO_FILE)
		fl_view_add_fill(views->all.items[0], fill->event,
				 fl_slot_of(&views->slots, fill->time_ns), file);
}

static void add_key(struct fl_views *views, const struct fl_breakdown *breakdown)
{
	struct fl_view_key *key = fl_vec_push(&views->keys);

	key->breakdown = breakdown;
	key->wait_field = fl_field_find(&fl_wait_entity, breakdown->name);
	for (enum fl_op type = 0; type < FL_OP_COUNT; type++)
		key->op_fields[type] = fl_field_find(fl_entity_of(type), breakdown->name);
}

/* A value that every fault has would filter nothing. */
static bool is_worth_choosing(const struct fl_breakdown *breakdown)
{
	return breakdown->choosable && (breakdown->rows > 1 || breakdown->groups->selects);
}

static void add_view(struct fl_views *views, const struct fl_breakdown *breakdown, u32 row)
{
	const char *value = breakdown->groups->all.items[row]->name;
	struct fl_view *view;

	if (!value)
		return;
	view = *fl_vec_push(&views->all) = fl_view_create(breakdown, value);
	fl_map_put(&views->by_value, (uintptr_t)breakdown, (uintptr_t)value, view);
}

void fl_views_init(struct fl_views *views, struct fl_breakdowns *breakdowns,
		   const struct fl_slots *slots)
{
	u32 most_rows = 0;

	*views = (struct fl_views){
		.sink = { .operation = take_operation,
			  .wait = take_wait,
			  .fill = take_fill,
			  .ops = FL_ALL_OPS,
			  .charge_stacks = true,
			  .find_causes = true },
		.slots = *slots,
		.breakdowns = breakdowns,
		.subject.for_totals = true,
	};
	*fl_vec_push(&views->all) = fl_view_create(NULL, NULL);
	for (enum fl_breakdown_by by = 0; by < FL_BREAKDOWNS; by++) {
		most_rows = FL_MAX(most_rows, breakdowns->by[by].rows);
		if (is_worth_choosing(&breakdowns->by[by]))
			add_key(views, &breakdowns->by[by]);
	}
	/* Row by row, so that it is the cheapest of every table that a full page leaves out. */
	for (u32 row = 0; row < most_rows; row++) {
		number_file(views, FL_BY_FILE, row);
		number_file(views, FL_BY_FILE_READ, row);
		fl_vec_for_each(key, &views->keys)
			if (row < key->breakdown->choosable)
				add_view(views, key->breakdown, row);
	}
}

void fl_views_finish(struct fl_views *views)
{
	size_t room = MAX_NUMBERS;
	size_t kept = 0;

	fl_vec_for_each(item, &views->all) {
		struct fl_view *view = *item;
		size_t size = fl_view_finish(view, views->breakdowns);

		if (view->breakdown && size > room) {
			fl_map_remove(&views->by_value, (uintptr_t)view->breakdown,
				      (uintptr_t)view->value);
			fl_view_destroy(view);
			continue;
		}
		room -= view->breakdown ? size : 0;
		views->all.items[kept++] = view;
	}
	views->all.count = kept;
}

void fl_views_deinit(struct fl_views *views)
{
	fl_vec_for_each(view, &views->all)
		fl_view_destroy(*view);
	fl_vec_deinit(&views->all);
	for (u32 slot = 0; slot < FL_MAX_SLOTS; slot++)
		free(views->slowest_of_slot[slot]);
	fl_vec_deinit(&views->keys);
	fl_map_deinit(&views->by_value);
	fl_map_deinit(&views->file_numbers);
	fl_subject_deinit(&views->subject);
	fl_arena_deinit(&views->storage);
}
