/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Intel PT, from a perf.data or raw, as branches and gaps. In a build without libipt,
 * perf_without_pt.c stands in for pt_reader.c.
 */
#ifndef FL_INPUT_PT_READER_H
#define FL_INPUT_PT_READER_H

#include "input/open.h"
#include "perfdata/data.h"

/* Raw PT from a ring begins anywhere, but a sync point comes soon. */
#define FL_RAW_PT_SYNC_WITHIN (256U << 10)

#define FL_PT_USES \
	(FL_USES_SYMFS | FL_USES_KALLSYMS | FL_USES_IMAGE | FL_USES_THREADS | FL_USES_LIBIPT_ONLY)

extern const struct fl_format fl_format_raw_pt;

/* It takes @data over, even if it fails. What @saved points at is copied. */
enum fl_status fl_pt_reader_create(struct fl_perf_data *data, const struct fl_perf_saved *saved,
				   const struct fl_read_options *options, struct fl_reader **reader,
				   struct fl_error *err);

/*
 * Whether @reader is one of these. If so, its trace lies between the TSCs *@first and *@last, which
 * may be UINT64_MAX. To put the trace on another clock, change its recording's @tsc before a pass.
 */
bool fl_pt_reader_extent(const struct fl_reader *reader, u64 *first, u64 *last);

#endif
