/* SPDX-License-Identifier: GPL-2.0 */
/* Events as the reader gave them, one a row. */
#ifndef FL_OUTPUT_TABLE_EVENT_TABLE_H
#define FL_OUTPUT_TABLE_EVENT_TABLE_H

#include "output/table/rows.h"

void fl_event_rows_begin(struct fl_rows *rows, const struct fl_destination *to);
void fl_event_row(struct fl_rows *rows, const struct fl_event *event);

#endif
