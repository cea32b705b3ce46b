/* SPDX-License-Identifier: GPL-2.0 */
/* Events as the reader gave them, one a row. */
#ifndef FL_OUTPUT_TABLE_EVENT_TABLE_H
#define FL_OUTPUT_TABLE_EVENT_TABLE_H

#include "output/table/rows.h"

struct fl_event_table {
	struct fl_rows rows;
	struct fl_field *fields[FL_EVENT_TYPE_COUNT];
	struct fl_buf detail;
};

void fl_event_table_begin(struct fl_event_table *table, const struct fl_destination *to);
void fl_event_table_add(struct fl_event_table *table, const struct fl_event *event);
void fl_event_table_finish(struct fl_event_table *table);

#endif
