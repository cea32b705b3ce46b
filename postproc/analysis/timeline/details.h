/* SPDX-License-Identifier: GPL-2.0 */
/* What a timeline says of a row beyond its name and its times. */
#ifndef FL_ANALYSIS_TIMELINE_DETAILS_H
#define FL_ANALYSIS_TIMELINE_DETAILS_H

#include "analysis/fields/field.h"
#include "analysis/timeline/arguments.h"

/* Set @as_phrase, and zero the rest. */
struct fl_details {
	bool as_phrase; /* one line of text, for people; otherwise an argument for each field */
	struct fl_packer packer;
	struct fl_buf text;
	struct fl_subject subject;
	struct fl_map exported; /* by entity: those of its fields that become arguments */
};

/* Each packs the arguments of one row. */
void fl_describe_operation(struct fl_details *details, const struct fl_operation *op);
void fl_describe_wait(struct fl_details *details, const struct fl_wait *wait);
void fl_describe_section(struct fl_details *details, const struct fl_section *section);
/* Gives the moment's name; NULL unless it is a fork, an exit or a rename. */
const char *fl_describe_task_event(struct fl_details *details, const struct fl_event *event);

void fl_details_deinit(struct fl_details *details);

#endif
