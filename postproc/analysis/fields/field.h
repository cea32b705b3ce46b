/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One table of fields for each entity. Lists, CSV, JSON, `--by`, the HTML report and the exports
 * all read these, so a new field is a getter and one row, at the end of its entity's table.
 */
#ifndef FL_ANALYSIS_FIELDS_FIELD_H
#define FL_ANALYSIS_FIELDS_FIELD_H

#include "analysis/fields/subject.h"

enum fl_field_flags {
	/* With none of these three, only CSV and JSON list it. */
	FL_SHOWN = BIT(0),
	FL_SHOWN_IF_ROOM = BIT(1), /* a narrow terminal leaves it out */
	FL_SHOWN_IF_AMPLE_ROOM = BIT(2), /* and leaves this out first */
	FL_LONG = BIT(3), /* a name whose middle can be cut to fit the terminal */
	FL_SPARSE = BIT(4), /* text leaves it out if every row has null or 0 */
	FL_FOR_PEOPLE = BIT(5), /* other fields put together: it is not in CSV or JSON */
	FL_FLEETING = BIT(6), /* its text is neither interned nor constant */
	FL_NEEDS_STACKS = BIT(7), /* set charge_stacks in the sink */
	FL_NEEDS_CAUSES = BIT(8), /* set find_causes in the sink */
	FL_COMMAND_LINE = BIT(9), /* as FL_LONG, but it needs more room to be of use */
	FL_NEEDS_HISTORY = BIT(10), /* leave needs_no_history unset in the sink */
};

#define FL_IN_TEXT (FL_SHOWN | FL_SHOWN_IF_ROOM | FL_SHOWN_IF_AMPLE_ROOM)

/* Lists, and fleeting text, last until the subject's next field is read. */
typedef struct fl_value fl_getter(struct fl_subject *subject);

/* A table of these ends with {}. */
struct fl_field {
	const char *key;
	const char *heading;
	enum fl_type type;
	fl_getter *get;
	u32 flags;
};

/* Subjects with equal identities are in one group. */
struct fl_identity {
	u64 major;
	u64 minor;
};

/* Which member of a group gives it the value of a field in which its members differ. */
enum fl_pick {
	FL_PICK_NONE, /* the value is null */
	FL_PICK_MAIN_THREAD, /* the latest by the main thread, or else the first */
	FL_PICK_HEAVIEST, /* the combination of values that has the most time */
};

/*
 * Any field can follow `--by`. A row here is for a key that is more than the field of its name.
 * The lists are of fields' keys, with commas between. A table of these ends with {}.
 */
struct fl_key {
	const char *name;
	const char *lead; /* the field that names a group; NULL if none does */
	const char *details; /* in CSV and JSON, after the group's figures; or NULL */
	const char *shown; /* in text, in place of @lead and @details */
	struct fl_identity (*identify)(struct fl_subject *subject); /* NULL to go by @lead */
	enum fl_pick pick;
};

struct fl_entity {
	const char *plural; /* "faults" */
	u32 ops; /* BIT(enum fl_op) of the operations that it describes; else 0 */
	/* Tables, some shared with other entities. These three lists end in NULL. */
	const struct fl_field *const *fields;
	const struct fl_key *const *keys;
	const struct fl_field *const *totals; /* of a group: see totals.h */
};

extern const struct fl_entity fl_fault_entity;
extern const struct fl_entity fl_exec_entity;
extern const struct fl_entity fl_op_entity; /* every other type of operation */
extern const struct fl_entity fl_wait_entity;
extern const struct fl_entity fl_cost_entity; /* the item is a struct fl_costs */
extern const struct fl_entity fl_process_entity; /* a struct fl_tree_node; it has only fields */

const struct fl_entity *fl_entity_of(enum fl_op type);

/* Visits each field of a list of tables, such as an entity's @fields. */
#define fl_for_each_field(field, tables)                                   \
	for (const struct fl_field *const *part = (tables); *part; part++) \
		for (const struct fl_field *field = *part; field->key; field++)

/* NULL if there is none. */
const struct fl_field *fl_field_find(const struct fl_entity *entity, const char *key);
/* What `--by @name` means. False if it means nothing. */
bool fl_key_find(const struct fl_entity *entity, const char *name, struct fl_key *key);

/* Ask the model for whatever @field needs. */
void fl_sink_need_field(struct fl_sink *sink, const struct fl_field *field);

#endif
