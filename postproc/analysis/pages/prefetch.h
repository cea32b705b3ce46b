/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a page set's ranges into the page cache. The paths come from a dump, which can come from
 * anyone, so only regular files are ever opened, and only for reading.
 */
#ifndef FL_ANALYSIS_PAGES_PREFETCH_H
#define FL_ANALYSIS_PAGES_PREFETCH_H

#include "analysis/pages/page_set.h"

enum fl_prefetch_outcome {
	FL_PREFETCH_READ,
	FL_PREFETCH_GONE,
	FL_PREFETCH_CHANGED, /* its size or its time of change is not the dump's */
	FL_PREFETCH_NOT_REGULAR,
	FL_PREFETCH_NOT_STORED, /* it has no blocks, as in /proc and /sys */
	FL_PREFETCH_FAILED,
};

struct fl_prefetched_file {
	const struct fl_file_pages *pages;
	enum fl_prefetch_outcome outcome;
	int error; /* the errno of FL_PREFETCH_FAILED */
	u64 bytes; /* that are now cached, whether or not they were before */
};

struct fl_prefetch {
	FL_VEC(struct fl_prefetched_file) files; /* those with ranges, in the set's order */
	size_t files_read;
	u64 bytes;
	u64 duration_ns;
};

/* Returns when the pages are cached. @set is finished, and must outlive @prefetch. */
void fl_prefetch_run(struct fl_context *context, struct fl_prefetch *prefetch,
		     const struct fl_page_set *set);
void fl_prefetch_deinit(struct fl_prefetch *prefetch);

#endif
