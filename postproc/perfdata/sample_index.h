/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where each sample's record lies, in order of time. perf writes one CPU's buffer after another, so
 * the file's order is not that. Compressed samples are inflated once, into a temporary file.
 */
#ifndef FL_PERFDATA_SAMPLE_INDEX_H
#define FL_PERFDATA_SAMPLE_INDEX_H

#include <stdio.h>

#include "base/alloc.h"
#include "perfdata/records.h"

#define FL_PERF_MAX_PARTS UINT16_MAX

struct fl_perf_sample_place {
	u64 time;
	u64 offset : 48; /* of the record's header */
	u64 part : 16;
};

/* All zeros is empty. */
struct fl_perf_sample_index {
	FL_VEC(struct fl_perf_sample_place) places;
	FL_VEC(const struct fl_source *)
	parts; /* the files that hold them; the first is @inflated */
	struct fl_source inflated;
	FILE *inflating;
	int error; /* an errno, from writing @inflating */
	u64 resident; /* bytes read since the files' pages were last released */
};

/* The records added from now on lie in @source, which outlives @index. */
void fl_perf_index_begin_part(struct fl_perf_sample_index *index, const struct fl_source *source);
void fl_perf_index_add(struct fl_perf_sample_index *index, const struct fl_perf_record *record,
		       u64 time);
/* Call it once, after the last record. @name is for the message. */
enum fl_status fl_perf_index_finish(struct fl_perf_sample_index *index, const char *name,
				    struct fl_error *err);
void fl_perf_index_deinit(struct fl_perf_sample_index *index);

/* The record at @index->places.items[@number]. Its bytes last as long as @index. */
struct fl_perf_record fl_perf_index_record(struct fl_perf_sample_index *index, size_t number);

#endif
