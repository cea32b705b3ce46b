/* SPDX-License-Identifier: GPL-2.0 */
/* Notes whose names are put together, for the files that gather settings. */
#ifndef FL_RECORD_NOTES_H
#define FL_RECORD_NOTES_H

#include "base/buf.h"

/* Each adds nothing if its value is NULL, or FL_UNKNOWN. @fmt gives the name. */
void fl_note_text(struct fl_buf *notes, const char *value, const char *fmt, ...) FL_PRINTF(3, 4);
void fl_note_number(struct fl_buf *notes, u64 value, const char *fmt, ...) FL_PRINTF(3, 4);

/* How much a counter rose, or FL_UNKNOWN. */
static inline u64 fl_rise(u64 first, u64 last)
{
	return last == FL_UNKNOWN || first > last ? FL_UNKNOWN : last - first;
}

#endif
