// SPDX-License-Identifier: GPL-2.0
/* From the keys that follow `--by` to an empty struct fl_groups and its sink. */
#include <assert.h>

#include "analysis/latency/groups.h"

static enum fl_status refuse_key(const struct fl_entity *entity, const char *name,
				 struct fl_error *err)
{
	struct fl_buf valid = {};

	fl_for_each_field(field, entity->fields) {
		if (!(field->flags & FL_FOR_PEOPLE))
			fl_buf_printf(&valid, "%s%s", valid.size ? ", " : "", field->key);
	}
	fl_fail(err, FL_E_USAGE, "'%s' is not one of %s", name, fl_buf_string(&valid));
	fl_buf_deinit(&valid);
	return FL_E_USAGE;
}

enum fl_status fl_groups_check_keys(const struct fl_entity *entity, const char *keys,
				    struct fl_error *err)
{
	enum fl_status status = FL_OK;
	char *copy = fl_strdup(keys);
	struct fl_key key;

	for (char *rest = copy; rest && !status;) {
		const char *name = strsep(&rest, ",");

		if (!fl_key_find(entity, name, &key))
			status = refuse_key(entity, name, err);
	}
	free(copy);
	return status;
}

static bool has_position(const struct fl_key_positions *list, size_t position)
{
	fl_vec_for_each(item, list)
		if (*item == position)
			return true;
	return false;
}

/* Several keys can name one field. It is kept once, and listed once in @list. */
static void add_field(struct fl_groups *groups, struct fl_key_positions *list,
		      const struct fl_key *key, const struct fl_field *field)
{
	bool identifies = list == &groups->leads && (!key->identify || !key->pick);
	size_t at = 0;

	while (at < groups->fields.count && groups->fields.items[at].field != field)
		at++;
	if (at == groups->fields.count)
		*fl_vec_push(&groups->fields) = (struct fl_key_field){
			.field = field,
			.pick = key->pick,
			.varies = !(field->flags & FL_FOR_PEOPLE),
		};
	if (identifies)
		groups->fields.items[at] = (struct fl_key_field){ .field = field };
	if (!has_position(list, at) &&
	    !(list == &groups->details && has_position(&groups->leads, at)))
		*fl_vec_push(list) = at;
	fl_sink_need_field(&groups->sink, field);
}

static void add_fields(struct fl_groups *groups, struct fl_key_positions *list,
		       const struct fl_key *key, const char *names)
{
	char *copy = names ? fl_strdup(names) : NULL;

	for (char *rest = copy; rest;) {
		const struct fl_field *field = fl_field_find(groups->entity, strsep(&rest, ","));

		assert(field);
		add_field(groups, list, key, field);
	}
	free(copy);
}

static struct fl_groups *groups_of(struct fl_sink *sink)
{
	return container_of(sink, struct fl_groups, sink);
}

static void take_op(struct fl_sink *sink, const struct fl_operation *op)
{
	fl_groups_add_op(groups_of(sink), op);
}

static void take_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	fl_groups_add_wait(groups_of(sink), wait);
}

static void take_costs(struct fl_sink *sink, const struct fl_costs *costs)
{
	fl_groups_add_costs(groups_of(sink), costs);
}

/* A long build has a great many processes, but only those alive need their buckets. */
static void freeze_process(struct fl_sink *sink, const struct fl_process *process)
{
	struct fl_group *group = fl_map_remove(&groups_of(sink)->by_identity,
					       process->origin.process, 0);

	if (group)
		fl_histogram_freeze(&group->latency);
}

static void connect_sink(struct fl_groups *groups, const char *keys)
{
	groups->sink.ops = groups->entity->ops;
	if (groups->entity->ops)
		groups->sink.settled = take_op;
	else if (groups->entity == &fl_wait_entity)
		groups->sink.wait = take_wait;
	else
		groups->sink.costs = take_costs;
	if (!strcmp(keys, "pid")) {
		groups->sink.process = freeze_process;
		groups->sink.needs_no_history = false;
	}
}

void fl_groups_init(struct fl_groups *groups, const struct fl_entity *entity, const char *keys)
{
	FL_VEC(struct fl_key) found = {};
	char *copy = fl_strdup(keys);

	*groups = (struct fl_groups){ .entity = entity, .subject.for_totals = true };
	/* The totals of the others include what went on inside them, or after them. */
	groups->sink.needs_no_history = entity == &fl_fault_entity || entity == &fl_wait_entity;
	for (char *rest = copy; rest;) {
		struct fl_key *key = fl_vec_push(&found);
		bool exists = fl_key_find(entity, strsep(&rest, ","), key);

		assert(exists);
		*fl_vec_push(&groups->keys) = (struct fl_group_key){
			key->identify, key->lead ? fl_field_find(entity, key->lead) : NULL
		};
		add_fields(groups, &groups->leads, key, key->lead);
	}
	fl_vec_for_each(key, &found) {
		add_fields(groups, &groups->details, key, key->details);
		add_fields(groups, &groups->shown, key, key->shown);
	}
	fl_vec_for_each(each, &groups->fields)
		groups->any_varies |= each->varies;
	connect_sink(groups, keys);
	fl_vec_deinit(&found);
	free(copy);
}
