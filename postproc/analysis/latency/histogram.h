/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Durations, in buckets a 64th of a power of two wide, so that a percentile is within 0.8%.
 *
 * New values go on a list, at two bytes each. Most groups of a fine grouping never need more, and
 * appending touches one cache line where counting would touch many. A full list is emptied into
 * counts, which take half a kilobyte for each power of two in use: 30 KB at the very most.
 */
#ifndef FL_ANALYSIS_LATENCY_HISTOGRAM_H
#define FL_ANALYSIS_LATENCY_HISTOGRAM_H

#include "base/types.h"

#define FL_BUCKET_BITS 6
#define FL_BUCKETS_PER_ROW (1 << FL_BUCKET_BITS)
#define FL_HISTOGRAM_ROWS (64 - FL_BUCKET_BITS + 1)
#define FL_HISTOGRAM_LIST_MAX 1024

/* The usual figures. Those of an empty histogram are FL_UNKNOWN. */
struct fl_percentiles {
	u64 p50_ns;
	u64 p90_ns;
	u64 p99_ns;
	u64 max_ns;
};

/* All zeros is empty. The count, total and extremes are exact. */
struct fl_histogram {
	u64 count;
	u64 total_ns;
	u64 min_ns;
	u64 max_ns;
	u16 listed;
	u16 room; /* in @list */
	bool frozen;
	union {
		struct {
			u16 *list; /* each value's bucket */
			u64 **rows; /* counts by bucket; it and each row are NULL until needed */
		};
		struct fl_percentiles usual; /* once frozen */
	};
};

static inline u32 fl_bucket_of(u64 ns)
{
	u32 shift = 63 - FL_BUCKET_BITS - __builtin_clzll(ns | FL_BUCKETS_PER_ROW);

	return shift * FL_BUCKETS_PER_ROW + (ns >> shift);
}

void fl_histogram_make_room(struct fl_histogram *histogram);

/* @ns is known, and @bucket is fl_bucket_of() it. */
static inline void fl_histogram_add_known(struct fl_histogram *histogram, u64 ns, u32 bucket)
{
	if (unlikely(histogram->listed == histogram->room))
		fl_histogram_make_room(histogram);
	if (unlikely(!histogram->count++ || ns < histogram->min_ns))
		histogram->min_ns = ns;
	if (unlikely(ns > histogram->max_ns))
		histogram->max_ns = ns;
	if (unlikely(__builtin_add_overflow(histogram->total_ns, ns, &histogram->total_ns)))
		histogram->total_ns = ~0ULL;
	histogram->list[histogram->listed++] = bucket;
}

/* FL_UNKNOWN is left out. */
static inline void fl_histogram_add(struct fl_histogram *histogram, u64 ns)
{
	if (likely(ns != FL_UNKNOWN))
		fl_histogram_add_known(histogram, ns, fl_bucket_of(ns));
}

/* The result is what adding each of @from's values would have given. */
void fl_histogram_merge(struct fl_histogram *to, const struct fl_histogram *from);
void fl_histogram_deinit(struct fl_histogram *histogram);

/* By nearest rank. FL_UNKNOWN if the histogram is empty. */
u64 fl_histogram_percentile(const struct fl_histogram *histogram, double percent);

struct fl_bucket {
	u64 from_ns;
	u64 middle_ns; /* what stands for its values */
	u64 count;
};

/* Visits the buckets that are not empty, shortest durations first, until @visit returns false. */
void fl_histogram_visit(const struct fl_histogram *histogram,
			bool (*visit)(void *context, const struct fl_bucket *bucket),
			void *context);

struct fl_bin {
	u64 from_ns;
	u64 until_ns; /* exclusive */
	u64 count; /* exact */
	double time_percent; /* its share of the total, within 1% */
};

/*
 * Cover the values with at most @limit bins, each as few powers of two wide as that allows.
 * Returns how many.
 */
size_t fl_histogram_bins(const struct fl_histogram *histogram, struct fl_bin *bins, size_t limit);

struct fl_percentiles fl_histogram_percentiles(const struct fl_histogram *histogram);

/* Free the buckets. What is left is good only for fl_histogram_percentiles(), and its totals. */
void fl_histogram_freeze(struct fl_histogram *histogram);

#endif
