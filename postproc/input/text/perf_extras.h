/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fields of `perf script -F` that we have no use for: registers, branch stacks, instructions,
 * physical addresses, page sizes and source text. They must not end up in a name.
 */
#ifndef FL_INPUT_TEXT_PERF_EXTRAS_H
#define FL_INPUT_TEXT_PERF_EXTRAS_H

#include "input/text/slice.h"

/* @text without those that perf prints after a sample's last frame. */
struct fl_slice fl_perf_without_extras(struct fl_slice text);

/* Whether @line has nothing else. After a call graph, they get lines of their own. */
bool fl_perf_is_extra_line(struct fl_slice line);

#endif
