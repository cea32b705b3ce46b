// SPDX-License-Identifier: GPL-2.0
#include "analysis/fields/field.h"

const struct fl_entity *fl_entity_of(enum fl_op type)
{
	if (type == FL_OP_FAULT)
		return &fl_fault_entity;
	return type == FL_OP_EXEC ? &fl_exec_entity : &fl_op_entity;
}

const struct fl_field *fl_field_find(const struct fl_entity *entity, const char *key)
{
	fl_for_each_field(field, entity->fields) {
		if (!strcmp(field->key, key))
			return field;
	}
	return NULL;
}

bool fl_key_find(const struct fl_entity *entity, const char *name, struct fl_key *key)
{
	const struct fl_field *field = fl_field_find(entity, name);

	for (const struct fl_key *const *table = entity->keys; *table; table++) {
		for (const struct fl_key *special = *table; special->name; special++) {
			/* A shared table can have keys for fields that this entity lacks. */
			if (field && !strcmp(special->name, name)) {
				*key = *special;
				return true;
			}
		}
	}
	if (!field || (field->flags & FL_FOR_PEOPLE))
		return false;
	*key = (struct fl_key){ .name = field->key, .lead = field->key, .shown = field->key };
	return true;
}

void fl_sink_need_field(struct fl_sink *sink, const struct fl_field *field)
{
	sink->charge_stacks |= field->flags & FL_NEEDS_STACKS;
	sink->find_causes |= field->flags & FL_NEEDS_CAUSES;
	sink->needs_no_history &= !(field->flags & FL_NEEDS_HISTORY);
}
