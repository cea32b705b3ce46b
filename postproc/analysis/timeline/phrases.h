/* SPDX-License-Identifier: GPL-2.0 */
/* Operations in a few words, as both a timeline's rows and a story's lines give them. */
#ifndef FL_ANALYSIS_TIMELINE_PHRASES_H
#define FL_ANALYSIS_TIMELINE_PHRASES_H

#include "base/buf.h"
#include "model/model.h"

/* What it acted on, as in "2.00 MiB at 0x7f3a00000000, rw-". Nothing if that is not known. */
void fl_add_subject(struct fl_buf *out, const struct fl_op_event *op);

/* Whether it ended in an error, whose negative number is its result. */
bool fl_op_has_failed(const struct fl_op_event *op);

/* An exec's arguments, quoted as a shell would need them, and then "..." if they were cut. */
void fl_add_command_line(struct fl_buf *out, const struct fl_exec_detail *exec);

/* "MADV_DONTNEED", or "advice 99". */
void fl_add_advice(struct fl_buf *out, u32 advice);

/* The function's name; with no symbol, its file and offset. */
void fl_add_function_name(struct fl_buf *out, const struct fl_function *function);

#endif
