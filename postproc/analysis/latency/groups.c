// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/groups.h"

static u64 number_of(struct fl_groups *groups, struct fl_identity identity)
{
	void *number = fl_map_get(&groups->numbers, identity.major, identity.minor);

	if (!number) {
		number = fl_arena_alloc(&groups->storage, 1);
		fl_map_put(&groups->numbers, identity.major, identity.minor, number);
	}
	return (uintptr_t)number;
}

static const char *lasting(struct fl_groups *groups, const struct fl_field *field, const char *text)
{
	if (!text || !(field->flags & FL_FLEETING))
		return text;
	return fl_intern(groups->subject.origin->recording->context, text);
}

static struct fl_identity identify_value(struct fl_groups *groups, const struct fl_field *field,
					 struct fl_value value)
{
	/* A number is the address of a byte, so it is never the 0 or 1 of a plain value. */
	struct fl_identity identity = { 0, value.known };

	if (!value.known)
		return identity;
	if (fl_type_is_text(field->type)) {
		identity.major = (uintptr_t)lasting(groups, field, value.text);
	} else if (fl_type_is_list(field->type)) {
		for (u32 i = 0; i < value.count; i++) {
			identity.minor = number_of(groups, identity);
			identity.major = (uintptr_t)lasting(groups, field, value.names[i]);
		}
	} else if (field->type == FL_TYPE_PHASES) {
		for (int phase = 0; phase < FL_PHASE_COUNT; phase++)
			identity = (struct fl_identity){ value.phase_ns[phase],
							 number_of(groups, identity) };
	} else {
		identity.major = value.number;
	}
	return identity;
}

static struct fl_identity identify_field(struct fl_groups *groups, const struct fl_field *field)
{
	return identify_value(groups, field, field->get(&groups->subject));
}

static struct fl_identity identify_key(struct fl_groups *groups, const struct fl_group_key *key)
{
	return key->identify ? key->identify(&groups->subject) : identify_field(groups, key->lead);
}

static struct fl_identity identify(struct fl_groups *groups)
{
	struct fl_identity identity = identify_key(groups, groups->keys.items);

	for (size_t i = 1; i < groups->keys.count; i++) {
		identity.major = number_of(groups, identity);
		identity.minor = number_of(groups, identify_key(groups, &groups->keys.items[i]));
	}
	return identity;
}

/* The subject's value of @field, in a form that lasts as long as the groups. */
static struct fl_value keep_value(struct fl_groups *groups, const struct fl_field *field)
{
	struct fl_value value = field->get(&groups->subject);

	if (!value.known)
		return FL_NO_VALUE;
	if (fl_type_is_text(field->type)) {
		value.text = lasting(groups, field, value.text);
	} else if (fl_type_is_list(field->type)) {
		const char **names = fl_arena_alloc(&groups->storage,
						    (value.count + 1) * sizeof(*names));

		for (u32 i = 0; i < value.count; i++)
			names[i] = lasting(groups, field, value.names[i]);
		value.names = names;
	} else if (field->type == FL_TYPE_PHASES) {
		value.phase_ns = fl_arena_copy(&groups->storage, value.phase_ns,
					       FL_PHASE_COUNT * sizeof(*value.phase_ns));
	}
	return value;
}

static void name_group(const struct fl_groups *groups, struct fl_group *group)
{
	if (groups->leads.count) {
		size_t first = groups->leads.items[0];

		if (fl_type_is_text(groups->fields.items[first].field->type))
			group->name = group->values[first].text;
	}
}

static void retake_values(struct fl_groups *groups, struct fl_group *group, enum fl_pick pick)
{
	for (size_t i = 0; i < groups->fields.count; i++)
		if (groups->fields.items[i].pick == pick)
			group->values[i] = keep_value(groups, groups->fields.items[i].field);
	name_group(groups, group);
}

static void weigh_variant(struct fl_groups *groups, struct fl_group *group, u64 hash, u64 ns)
{
	u64 *total_ns = fl_map_get(&groups->variants, (uintptr_t)group, hash);
	bool was_heaviest;

	if (!total_ns) {
		total_ns = fl_arena_alloc(&groups->storage, sizeof(*total_ns));
		fl_map_put(&groups->variants, (uintptr_t)group, hash, total_ns);
	}
	was_heaviest = total_ns == group->heaviest_ns;
	*total_ns += ns;
	if (was_heaviest || (group->heaviest_ns && *total_ns <= *group->heaviest_ns))
		return;
	group->heaviest_ns = total_ns;
	retake_values(groups, group, FL_PICK_HEAVIEST);
}

/* The subject, which took @ns, has joined @group. See enum fl_pick. */
static void revise_values(struct fl_groups *groups, struct fl_group *group, u64 ns)
{
	const struct fl_task *task = groups->subject.origin->task;
	bool weigh = false, follow_main_thread = false;
	u64 variant = 0;

	for (size_t i = 0; i < groups->fields.count; i++) {
		const struct fl_key_field *each = &groups->fields.items[i];
		struct fl_identity found, kept;

		follow_main_thread |= each->pick == FL_PICK_MAIN_THREAD;
		if (!each->varies || each->pick == FL_PICK_MAIN_THREAD)
			continue;
		found = identify_field(groups, each->field);
		if (each->pick == FL_PICK_HEAVIEST) {
			variant = fl_hash_pair(variant + found.minor, found.major);
			weigh = true;
			continue;
		}
		kept = identify_value(groups, each->field, group->values[i]);
		if (found.major != kept.major || found.minor != kept.minor)
			group->values[i] = FL_NO_VALUE;
	}
	if (weigh)
		weigh_variant(groups, group, variant, ns);
	if (follow_main_thread && task->tid == task->pid)
		retake_values(groups, group, FL_PICK_MAIN_THREAD);
}

static struct fl_group *create_group(struct fl_groups *groups, struct fl_identity identity)
{
	struct fl_group *group = fl_arena_alloc(
		&groups->storage, sizeof(*group) + groups->fields.count * sizeof(*group->values));

	group->values = (struct fl_value *)(group + 1);
	for (size_t i = 0; i < groups->fields.count; i++)
		group->values[i] = keep_value(groups, groups->fields.items[i].field);
	name_group(groups, group);
	*fl_vec_push(&groups->all) = group;
	fl_map_put(&groups->by_identity, identity.major, identity.minor, group);
	return group;
}

/* The subject's group, for the caller to add @ns to; or NULL if the subject is left out. */
static struct fl_group *admit(struct fl_groups *groups, u64 ns)
{
	struct fl_identity identity;
	struct fl_group *group;

	if (groups->selects && !groups->selects(&groups->subject))
		return NULL;
	ns = ns == FL_UNKNOWN ? 0 : ns;
	identity = identify(groups);
	group = fl_map_get(&groups->by_identity, identity.major, identity.minor) ?:
			create_group(groups, identity);
	if (groups->subject.estimated)
		group->estimated_ns += ns;
	if (groups->any_varies)
		revise_values(groups, group, ns);
	fl_group_note_recording(group, groups->subject.origin->recording);
	return group;
}

struct fl_group *fl_groups_add_op(struct fl_groups *groups, const struct fl_operation *op)
{
	struct fl_group *group;

	fl_subject_set_op(&groups->subject, op);
	group = admit(groups, op->event->time.duration_ns);
	if (group)
		fl_group_add_op(group, op);
	return group;
}

struct fl_group *fl_groups_add_wait(struct fl_groups *groups, const struct fl_wait *wait)
{
	struct fl_group *group;

	fl_subject_set_wait(&groups->subject, wait);
	group = admit(groups, wait->event->time.duration_ns);
	if (group)
		fl_group_add_time(group, &wait->event->time);
	return group;
}

void fl_groups_add_costs(struct fl_groups *groups, const struct fl_costs *costs)
{
	struct fl_group *group;

	fl_subject_set_item(&groups->subject, &costs->origin, costs);
	group = admit(groups, costs->cpu_ns);
	if (group)
		fl_group_add_costs(group, costs);
}

void fl_groups_merge(struct fl_groups *groups, const struct fl_operation *op,
		     const struct fl_group *alike)
{
	struct fl_group *group;

	fl_subject_set_op(&groups->subject, op);
	group = admit(groups, alike->latency.total_ns);
	if (group)
		fl_group_merge(group, alike);
}

static const struct fl_group *find_subject(struct fl_groups *groups)
{
	struct fl_identity identity;

	if (groups->selects && !groups->selects(&groups->subject))
		return NULL;
	identity = identify(groups);
	return fl_map_get(&groups->by_identity, identity.major, identity.minor);
}

const struct fl_group *fl_groups_find_op(struct fl_groups *groups, const struct fl_operation *op)
{
	fl_subject_set_op(&groups->subject, op);
	return find_subject(groups);
}

const struct fl_group *fl_groups_find_wait(struct fl_groups *groups, const struct fl_wait *wait)
{
	fl_subject_set_wait(&groups->subject, wait);
	return find_subject(groups);
}

struct fl_group *fl_groups_keyed(struct fl_groups *groups, u64 a, u64 b, const char *name)
{
	struct fl_group *group = fl_map_get(&groups->by_identity, a, b);

	if (!group) {
		group = create_group(groups, (struct fl_identity){ a, b });
		group->name = name;
	}
	return group;
}

struct fl_value fl_group_value(const struct fl_groups *groups, const struct fl_group *group,
			       const char *key)
{
	for (size_t i = 0; i < groups->fields.count; i++)
		if (!strcmp(groups->fields.items[i].field->key, key))
			return group->values[i];
	return FL_NO_VALUE;
}

static int compare_groups(const void *a, const void *b)
{
	const struct fl_group *x = *(const struct fl_group *const *)a;
	const struct fl_group *y = *(const struct fl_group *const *)b;

	if (x->latency.total_ns != y->latency.total_ns)
		return FL_COMPARE(y->latency.total_ns, x->latency.total_ns);
	return FL_COMPARE(y->count, x->count) ?: strcmp(x->name ?: "", y->name ?: "");
}

void fl_groups_sort(struct fl_groups *groups)
{
	fl_vec_sort(&groups->all, compare_groups);
}

u64 fl_groups_total_ns(const struct fl_groups *groups)
{
	u64 total_ns = 0;

	fl_vec_for_each(group, &groups->all)
		total_ns = fl_add_saturating(total_ns, (*group)->latency.total_ns);
	return total_ns;
}

u64 fl_groups_estimated_ns(const struct fl_groups *groups)
{
	u64 estimated_ns = 0;

	fl_vec_for_each(group, &groups->all)
		estimated_ns = fl_add_saturating(estimated_ns, (*group)->estimated_ns);
	return estimated_ns;
}

void fl_groups_deinit(struct fl_groups *groups)
{
	fl_vec_for_each(group, &groups->all)
		fl_group_deinit(*group);
	fl_vec_deinit(&groups->all);
	fl_vec_deinit(&groups->fields);
	fl_vec_deinit(&groups->leads);
	fl_vec_deinit(&groups->details);
	fl_vec_deinit(&groups->shown);
	fl_vec_deinit(&groups->keys);
	fl_subject_deinit(&groups->subject);
	fl_map_deinit(&groups->by_identity);
	fl_map_deinit(&groups->numbers);
	fl_map_deinit(&groups->variants);
	fl_arena_deinit(&groups->storage);
}
