/* SPDX-License-Identifier: GPL-2.0 */
/* Adds to stories what happened inside them: nested operations, calls and CPU samples. */
#ifndef FL_ANALYSIS_TIMELINE_INSIDE_H
#define FL_ANALYSIS_TIMELINE_INSIDE_H

#include "analysis/timeline/story.h"

/* A sink that serves any number of stories, from any inputs, in one pass. */
struct fl_insides {
	struct fl_sink sink; /* it has no callback that these stories do not need */
	size_t max_steps;
	struct fl_map threads; /* by recording and tid */
	FL_VEC(struct fl_watch *) watches;
};

/* A story that gathers more than @max_steps keeps the longest, as with fl_story_abridge(). */
void fl_insides_init(struct fl_insides *insides, size_t max_steps);
/* Before the pass. @story must not move until fl_insides_finish(). */
void fl_insides_add(struct fl_insides *insides, struct fl_story *story);
/* After the pass, whatever came of it: complete the stories, and free the rest. */
void fl_insides_finish(struct fl_insides *insides);

/*
 * All of that for one story, with a pass of its own. PT is decoded for the story's stretch alone,
 * and an operation that can hold nothing costs no pass at all.
 */
enum fl_status fl_look_inside(struct fl_story *story, size_t max_steps, struct fl_error *err);

#endif
