/* SPDX-License-Identifier: GPL-2.0 */
/* A dump's description and notes, in the words that users see. */
#ifndef FL_DUMP_INFO_H
#define FL_DUMP_INFO_H

#include "dump/dump.h"
#include "event/reader.h"

/* Everything but the counters, the callback and what only a pass can count. */
void fl_dump_describe(const struct fl_dump *dump, struct fl_recording *recording);

/* The part of that which is known as soon as a recording starts. It has no name yet. */
void fl_info_describe(struct fl_context *context, const struct fl_info *info,
		      struct fl_recording *recording);

/* What made events go missing without being counted, or NULL. */
const char *fl_silencer(const struct fl_totals *totals);

/* Why the kretprobe was used though not asked for, or NULL. */
const char *fl_fallback_reason(const struct fl_info *info);

/* Add to the notes stream, which is a run of NAME=VALUE strings. */
void fl_note_add(struct fl_buf *notes, const char *name, const char *value);

#endif
