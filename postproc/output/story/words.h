/* SPDX-License-Identifier: GPL-2.0 */
/* The sentences that stories are made of. */
#ifndef FL_OUTPUT_STORY_WORDS_H
#define FL_OUTPUT_STORY_WORDS_H

#include "analysis/timeline/story.h"
#include "base/buf.h"

/* Clauses, such as "the page was in the page cache". That of FL_WHY_UNKNOWN is NULL. */
const char *fl_kind_meaning(enum fl_kind kind);
const char *fl_why_meaning(enum fl_why why);
/* The kind's meaning, or a truer one for this fault. */
const char *fl_fault_meaning(const struct fl_fault_detail *fault);

/* "read", "page-lock", "userfaultfd" or "mmap-lock"; NULL if the recording does not say. */
const char *fl_retry_name(const struct fl_attempt_event *attempt);

/* A fault's file and offset, or its region. */
void fl_add_fault_place(struct fl_buf *out, const struct fl_op_event *fault);
/* What a step was, in one line. */
void fl_add_step_text(struct fl_buf *out, const struct fl_step *step);

#endif
