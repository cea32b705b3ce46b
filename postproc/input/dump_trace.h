/* SPDX-License-Identifier: GPL-2.0 */
/* The PT trace that `record --pt` stores in a dump. */
#ifndef FL_INPUT_DUMP_TRACE_H
#define FL_INPUT_DUMP_TRACE_H

#include "event/reader.h"

/*
 * If @reader is of a dump that has a trace, a reader of both that takes it over; or else @reader.
 * The trace can be far larger than the rest, so it is unpacked only when a pass wants branches.
 */
struct fl_reader *fl_with_dump_trace(struct fl_reader *reader,
				     const struct fl_read_options *options);

#endif
