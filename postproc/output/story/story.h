/* SPDX-License-Identifier: GPL-2.0 */
/* The story of one operation: as text, as a JSON object, or as a CSV table of its steps. */
#ifndef FL_OUTPUT_STORY_STORY_H
#define FL_OUTPUT_STORY_STORY_H

#include "analysis/timeline/story.h"
#include "output/story/words.h"
#include "output/table/table.h"

/* @width is the columns that stacks are wrapped to, or 0 for a default. */
void fl_write_story_text(FILE *out, const struct fl_story *story, size_t width);
void fl_write_story_csv(FILE *out, const struct fl_story *story);
/* One object, under @key in an object, or with NULL in an array or alone. */
void fl_json_story(struct fl_json *json, const char *key, const struct fl_story *story);

#endif
