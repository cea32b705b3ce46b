/* SPDX-License-Identifier: GPL-2.0 */
/* A field's value, for people and in JSON. table/csv.h has the third form. */
#ifndef FL_OUTPUT_VALUE_H
#define FL_OUTPUT_VALUE_H

#include "analysis/fields/field.h"
#include "analysis/latency/labels.h"
#include "output/json.h"

/* Append it as enum fl_type shows it, or "-". Text from a trace is not yet made visible. */
void fl_add_value(struct fl_buf *out, enum fl_type type, struct fl_value value);

/* Whether people expect it to be aligned right. */
bool fl_type_is_number(enum fl_type type);

/* Append the @how_many phases that took the most time, as in "teardown 52%, map 30%". */
void fl_add_main_phases(struct fl_buf *out, const u64 ns[FL_PHASE_COUNT], int how_many);

void fl_json_value(struct fl_json *json, const char *key, enum fl_type type, struct fl_value value);

/* Write the subject's fields as members of the object that is open. @tables ends in NULL. */
void fl_json_fields(struct fl_json *json, const struct fl_field *const *tables,
		    struct fl_subject *subject);

#endif
