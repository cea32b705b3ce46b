/* SPDX-License-Identifier: GPL-2.0 */
/* The story of one fault or exec: as text, as a JSON object, or as a CSV table of its steps. */
#ifndef FL_OUTPUT_STORY_STORY_H
#define FL_OUTPUT_STORY_STORY_H

#include "analysis/timeline/story.h"
#include "output/table/table.h"

/* A clause: "the page was in the page cache". */
const char *fl_kind_meaning(enum fl_kind kind);

void fl_write_story_text(FILE *out, const struct fl_story *story);
void fl_write_story_json(FILE *out, const struct fl_story *story);
void fl_write_story_csv(FILE *out, const struct fl_story *story);

#endif
