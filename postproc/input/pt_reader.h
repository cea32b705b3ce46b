/* SPDX-License-Identifier: GPL-2.0 */
/* Intel PT, from a perf.data or raw, as branches and gaps. */
#ifndef FL_INPUT_PT_READER_H
#define FL_INPUT_PT_READER_H

#include "input/open.h"

struct fl_pt_saved;

extern const struct fl_format fl_format_perf_data;
extern const struct fl_format fl_format_raw_pt;

/* For the perf.data that a dump carries. What @saved points at is copied. */
enum fl_status fl_pt_reader_create(const struct fl_source *source, const struct fl_pt_saved *saved,
				   const struct fl_read_options *options, struct fl_reader **reader,
				   struct fl_error *err);

bool fl_is_pt_reader(const struct fl_reader *reader);
/*
 * The TSCs that a PT reader's trace lies between; *@last may be UINT64_MAX. To put the trace on
 * another clock, change its recording's @tsc before a pass.
 */
void fl_pt_reader_extent(const struct fl_reader *reader, u64 *first, u64 *last);

#endif
