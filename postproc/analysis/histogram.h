/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Durations, in buckets a 64th of a power of two wide, so that a percentile is within 0.8%.
 * A histogram starts as a list of two bytes a value, since most groups of a fine grouping are
 * small, and then takes half a kilobyte for each power of two in use: 30 KB at the very most.
 */
#ifndef FL_ANALYSIS_HISTOGRAM_H
#define FL_ANALYSIS_HISTOGRAM_H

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
	bool frozen;
	union {
		u16 *list; /* each value's bucket, while @count <= FL_HISTOGRAM_LIST_MAX */
		u64 **rows; /* counts by bucket; a row is NULL until it is needed */
		struct fl_percentiles usual; /* once frozen */
	};
};

static inline u32 fl_bucket_of(u64 ns)
{
	u32 shift = 63 - FL_BUCKET_BITS - __builtin_clzll(ns | FL_BUCKETS_PER_ROW);

	return shift * FL_BUCKETS_PER_ROW + (ns >> shift);
}

/* Counts @count more values in @bucket. The caller sees to the total and the extremes. */
void fl_histogram_add_to_bucket(struct fl_histogram *histogram, u32 bucket, u64 count);

/* FL_UNKNOWN is left out. */
static inline void fl_histogram_add(struct fl_histogram *histogram, u64 ns)
{
	u32 bucket = fl_bucket_of(ns);
	u64 *row;

	if (unlikely(ns == FL_UNKNOWN))
		return;
	if (unlikely(ns < histogram->min_ns || !histogram->count))
		histogram->min_ns = ns;
	histogram->max_ns = FL_MAX(histogram->max_ns, ns);
	histogram->total_ns = fl_add_saturating(histogram->total_ns, ns);
	row = histogram->count > FL_HISTOGRAM_LIST_MAX ?
		      histogram->rows[bucket / FL_BUCKETS_PER_ROW] :
		      NULL;
	if (likely(row)) {
		row[bucket % FL_BUCKETS_PER_ROW]++;
		histogram->count++;
	} else {
		fl_histogram_add_to_bucket(histogram, bucket, 1);
	}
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
