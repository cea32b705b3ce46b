/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Operations, waits or costs, added up by one key or several. Each falls in exactly one group,
 * whatever the keys. The groups can be read at any time, and added to afterwards.
 */
#ifndef FL_ANALYSIS_LATENCY_GROUPS_H
#define FL_ANALYSIS_LATENCY_GROUPS_H

#include "analysis/fields/field.h"
#include "analysis/latency/group.h"

/* A field that describes each group. */
struct fl_key_field {
	const struct fl_field *field;
	enum fl_pick pick;
	bool varies; /* the members of a group can differ in it */
};

/* Positions in the groups' @fields, and so in each group's values. */
struct fl_key_positions {
	size_t *items;
	size_t count;
	size_t capacity;
};

struct fl_group_key {
	struct fl_identity (*identify)(struct fl_subject *subject);
	const struct fl_field *lead;
};

/* All zeros is empty, and good only for fl_groups_keyed(). */
struct fl_groups {
	struct fl_sink sink; /* a pass of the model with this fills the groups */
	const struct fl_entity *entity;
	/* May be set after fl_groups_init(), to leave out the subjects that it refuses. */
	bool (*selects)(const struct fl_subject *subject);
	FL_VEC(struct fl_group *) all; /* in order of first sight, until sorted */

	FL_VEC(struct fl_key_field) fields;
	struct fl_key_positions leads; /* these three are as in struct fl_key */
	struct fl_key_positions details;
	struct fl_key_positions shown;

	/* Private. */
	FL_VEC(struct fl_group_key) keys;
	bool any_varies;
	struct fl_subject subject;
	struct fl_map by_identity;
	struct fl_map numbers; /* lets one word stand for an identity, to combine it with another */
	struct fl_map variants; /* the time of each combination of values, for FL_PICK_HEAVIEST */
	struct fl_arena storage;
};

/* Fails with FL_E_USAGE unless @keys, which has commas between them, are all @entity's. */
enum fl_status fl_groups_check_keys(const struct fl_entity *entity, const char *keys,
				    struct fl_error *err);

/* @keys must be good, as in "caller,why". The groups must not outlive the readers. */
void fl_groups_init(struct fl_groups *groups, const struct fl_entity *entity, const char *keys);
void fl_groups_deinit(struct fl_groups *groups);

/* For callers with a sink of their own. Each gives the group, or NULL if it was left out. */
struct fl_group *fl_groups_add_op(struct fl_groups *groups, const struct fl_operation *op);
struct fl_group *fl_groups_add_wait(struct fl_groups *groups, const struct fl_wait *wait);
void fl_groups_add_costs(struct fl_groups *groups, const struct fl_costs *costs);
/* Add @alike, whose members are the same as @op in every key and in what @selects looks at. */
void fl_groups_merge(struct fl_groups *groups, const struct fl_operation *op,
		     const struct fl_group *alike);

/* The group that it belongs in, or NULL if there is none yet. Nothing is added. */
const struct fl_group *fl_groups_find_op(struct fl_groups *groups, const struct fl_operation *op);
const struct fl_group *fl_groups_find_wait(struct fl_groups *groups, const struct fl_wait *wait);

/* For groups that have no entity: the one with the key (@a, @b), made as @name if need be. */
struct fl_group *fl_groups_keyed(struct fl_groups *groups, u64 a, u64 b, const char *name);

/* What @group has for one of its keys' fields, such as "caller_line". Unknown for any other. */
struct fl_value fl_group_value(const struct fl_groups *groups, const struct fl_group *group,
			       const char *key);

/* Most time first; then by count and name. */
void fl_groups_sort(struct fl_groups *groups);
u64 fl_groups_total_ns(const struct fl_groups *groups);
u64 fl_groups_estimated_ns(const struct fl_groups *groups);

#endif
