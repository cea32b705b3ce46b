/* SPDX-License-Identifier: GPL-2.0 */
/* The pages of a snapshot that say what each task has open, and what else only it can tell. */
#ifndef FL_OPEN_PAGES_H
#define FL_OPEN_PAGES_H

#include "chunks.h"

/* As things were at @now. Call it under fl_recording_lock. Failure shows at the chunks' finish. */
void fl_open_pages_add(struct fl_chunks *chunks, u64 now);

#endif
