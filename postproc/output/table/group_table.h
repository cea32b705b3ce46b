/* SPDX-License-Identifier: GPL-2.0 */
/* Groups as a table. In text their figures come first, so that long names don't hide them. */
#ifndef FL_OUTPUT_TABLE_GROUP_TABLE_H
#define FL_OUTPUT_TABLE_GROUP_TABLE_H

#include "analysis/latency/groups.h"
#include "output/table/rows.h"

/* @groups have been sorted. */
void fl_write_groups(const struct fl_destination *to, const struct fl_groups *groups);

/* Write a group's totals, without a share, as members of the object that is open. */
void fl_json_totals(struct fl_json *json, const struct fl_field *const *tables,
		    const struct fl_group *group);

#endif
