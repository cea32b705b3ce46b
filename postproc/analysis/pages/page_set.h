/* SPDX-License-Identifier: GPL-2.0 */
/* Which pages of which files a job used, and which were read from disk for it. */
#ifndef FL_ANALYSIS_PAGES_PAGE_SET_H
#define FL_ANALYSIS_PAGES_PAGE_SET_H

#include "analysis/pages/extents.h"
#include "base/map.h"
#include "model/model.h"

/* The kernel's default: a read fault also maps the cached pages in this aligned window. */
#define FL_FAULT_AROUND_BYTES 65536ULL

/* Each is a whole number of pages. */
struct fl_page_totals {
	u64 touched_bytes; /* faulted on, or asked for by a read */
	u64 read_bytes; /* brought from disk */
	u64 unseen_bytes; /* read, but not touched */
	u64 unused_bytes; /* the part of @unseen_bytes that fault-around cannot have mapped */
	u64 common_bytes; /* touched in every dump */
	u64 prefetch_bytes;
};

/* One version of one file: with another size or time of change, a path is another file. */
struct fl_file_pages {
	const struct fl_file *file; /* as it was first seen; it has a path */
	u64 first_ns;
	u32 dumps; /* in how many it was touched */
	struct fl_page_totals totals;
	struct fl_extents touched;
	struct fl_extents read;
	struct fl_extents prefetch; /* what the job may have used: the ranges worth reading ahead */

	/* Private. */
	const struct fl_recording *dump; /* the latest that touched it */
	struct fl_extents touched_in_dump;
	struct fl_extents common;
	struct fl_extents mapped_if_read;
};

/* One of a file's @prefetch ranges. */
struct fl_page_range {
	const struct fl_file_pages *pages;
	struct fl_extent extent;
	u64 touched_bytes;
	u64 read_bytes;
};

/* Read it only after fl_page_set_finish(). */
struct fl_page_set {
	struct fl_sink sink;
	FL_VEC(struct fl_file_pages *) files; /* in order of first use, as are the next two */
	FL_VEC(struct fl_page_range) ranges;
	FL_VEC(const char *) slow_paths; /* absolute; their look-up or listing had to wait */
	FL_VEC(struct fl_file_pages *)
	largest; /* @files again: most read first, then most touched */
	struct fl_page_totals totals;
	u32 dumps;
	bool knows_reads; /* every dump records what was read from disk */

	/* Private. */
	struct fl_map by_version;
	struct fl_map known_paths;
};

/* Then run each of @readers, which must outlive @set, into @set->sink. */
void fl_page_set_init(struct fl_page_set *set, struct fl_reader *const *readers, size_t count);
void fl_page_set_finish(struct fl_page_set *set);
void fl_page_set_deinit(struct fl_page_set *set);

#endif
