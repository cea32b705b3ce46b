/* SPDX-License-Identifier: GPL-2.0 */
/* A finished timeline, for people and for trace viewers. */
#ifndef FL_OUTPUT_STORY_TIMELINE_H
#define FL_OUTPUT_STORY_TIMELINE_H

#include "analysis/timeline/walk.h"
#include "output/table/table.h"

/* A line for each row, or with @events for each beginning and end. Thread by thread. */
enum fl_status fl_write_timeline(FILE *out, enum fl_table_format format,
				 struct fl_timeline *timeline, bool events, struct fl_error *err);

/* The timeline was made for export. All three fail only if its temporary file does. */
enum fl_status fl_write_perfetto(FILE *out, struct fl_timeline *timeline, struct fl_error *err);
enum fl_status fl_write_chrome(FILE *out, struct fl_timeline *timeline, struct fl_error *err);

/* Append what a viewer should call @thread, or its process. Where an id is made up, it says so. */
void fl_add_view_name(struct fl_buf *out, const struct fl_timeline_thread *thread, bool process);

#endif
