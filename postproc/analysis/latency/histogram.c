// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/histogram.h"

#include <math.h>

#include "base/alloc.h"

#define LEAST_LIST_ROOM 8

static FL_NOINLINE u64 *make_row(struct fl_histogram *histogram, u32 index)
{
	if (!histogram->rows)
		histogram->rows = fl_calloc(FL_HISTOGRAM_ROWS, sizeof(*histogram->rows));
	if (!histogram->rows[index])
		histogram->rows[index] = fl_calloc(FL_BUCKETS_PER_ROW, sizeof(u64));
	return histogram->rows[index];
}

/* @list is not empty. */
static void count_list(struct fl_histogram *histogram, const u16 *list, size_t count)
{
	u64 **rows;

	make_row(histogram, list[0] / FL_BUCKETS_PER_ROW);
	rows = histogram->rows;
	for (const u16 *bucket = list; bucket < list + count; bucket++) {
		size_t index = *bucket / FL_BUCKETS_PER_ROW, column = *bucket % FL_BUCKETS_PER_ROW;

		(rows[index] ?: make_row(histogram, index))[column]++;
	}
}

static u64 count_in_rows(const struct fl_histogram *histogram, u32 bucket)
{
	const u64 *row = histogram->rows ? histogram->rows[bucket / FL_BUCKETS_PER_ROW] : NULL;

	return row ? row[bucket % FL_BUCKETS_PER_ROW] : 0;
}

void fl_histogram_make_room(struct fl_histogram *histogram)
{
	if (histogram->room < FL_HISTOGRAM_LIST_MAX) {
		histogram->room = histogram->room ? histogram->room * 2 : LEAST_LIST_ROOM;
		histogram->list = fl_realloc(histogram->list, histogram->room, sizeof(u16));
		return;
	}
	count_list(histogram, histogram->list, histogram->listed);
	histogram->listed = 0;
}

static struct fl_bucket describe(const struct fl_histogram *histogram, u32 index, u64 count)
{
	u32 shift = FL_MAX(index / FL_BUCKETS_PER_ROW, 1) - 1;
	u64 from_ns = (u64)(index - shift * FL_BUCKETS_PER_ROW) << shift;
	u64 middle_ns = from_ns + (1ULL << shift) / 2;

	middle_ns = FL_MAX(middle_ns, histogram->min_ns);
	return (struct fl_bucket){ from_ns, FL_MIN(middle_ns, histogram->max_ns), count };
}

/* Two passes of a radix sort, a bucket's column and then its row: qsort() is far slower. */
static void sort_list(u16 *sorted, const u16 *list, size_t count)
{
	u16 by_column[FL_HISTOGRAM_LIST_MAX];

	for (int shift = 0; shift <= FL_BUCKET_BITS; shift += FL_BUCKET_BITS) {
		const u16 *from = shift ? by_column : list;
		u16 *to = shift ? sorted : by_column;
		u16 next[FL_BUCKETS_PER_ROW + 1] = {};

		for (size_t i = 0; i < count; i++)
			next[(from[i] >> shift) % FL_BUCKETS_PER_ROW + 1]++;
		for (size_t digit = 1; digit < FL_BUCKETS_PER_ROW; digit++)
			next[digit] += next[digit - 1];
		for (size_t i = 0; i < count; i++)
			to[next[(from[i] >> shift) % FL_BUCKETS_PER_ROW]++] = from[i];
	}
}

void fl_histogram_visit(const struct fl_histogram *histogram,
			bool (*visit)(void *context, const struct fl_bucket *bucket), void *context)
{
	u16 sorted[FL_HISTOGRAM_LIST_MAX];
	u32 index = fl_bucket_of(histogram->min_ns);
	u32 next = 0;

	sort_list(sorted, histogram->list, histogram->listed);
	for (u64 seen = 0; seen < histogram->count; index++) {
		struct fl_bucket bucket;
		u64 count = count_in_rows(histogram, index);

		for (; next < histogram->listed && sorted[next] == index; next++)
			count++;
		if (!count)
			continue;
		seen += count;
		bucket = describe(histogram, index, count);
		if (!visit(context, &bucket))
			return;
	}
}

void fl_histogram_merge(struct fl_histogram *to, const struct fl_histogram *from)
{
	if (!from->count)
		return;
	to->min_ns = to->count ? FL_MIN(to->min_ns, from->min_ns) : from->min_ns;
	to->max_ns = FL_MAX(to->max_ns, from->max_ns);
	to->total_ns = fl_add_saturating(to->total_ns, from->total_ns);
	to->count += from->count;
	if (to->listed + from->listed > FL_HISTOGRAM_LIST_MAX) {
		count_list(to, from->list, from->listed);
	} else if (from->listed) {
		while (to->room < to->listed + from->listed)
			fl_histogram_make_room(to);
		memcpy(to->list + to->listed, from->list, from->listed * sizeof(*from->list));
		to->listed += from->listed;
	}
	for (u32 index = 0; from->rows && index < FL_HISTOGRAM_ROWS; index++) {
		const u64 *restrict counts = from->rows[index];
		u64 *restrict sums = counts ? make_row(to, index) : NULL;

		for (u32 column = 0; counts && column < FL_BUCKETS_PER_ROW; column++)
			sums[column] += counts[column];
	}
}

static void free_buckets(struct fl_histogram *histogram)
{
	if (histogram->frozen)
		return;
	free(histogram->list);
	for (int i = 0; histogram->rows && i < FL_HISTOGRAM_ROWS; i++)
		free(histogram->rows[i]);
	free(histogram->rows);
}

void fl_histogram_deinit(struct fl_histogram *histogram)
{
	free_buckets(histogram);
	*histogram = (struct fl_histogram){};
}

void fl_histogram_freeze(struct fl_histogram *histogram)
{
	struct fl_percentiles usual = fl_histogram_percentiles(histogram);

	free_buckets(histogram);
	histogram->usual = usual;
	histogram->frozen = true;
}

/* Replaces each of a rising list of ranks, which count from 1, by the value there. */
struct rank_search {
	u64 *next;
	u64 *end;
	u64 seen;
	const struct fl_histogram *histogram;
};

static bool find_ranks(void *context, const struct fl_bucket *bucket)
{
	struct rank_search *search = context;
	const struct fl_histogram *histogram = search->histogram;

	search->seen += bucket->count;
	for (; search->next < search->end && *search->next <= search->seen; search->next++)
		*search->next = *search->next == histogram->count ? histogram->max_ns :
				*search->next == 1		  ? histogram->min_ns :
								    bucket->middle_ns;
	return search->next < search->end;
}

static void find_percentiles(const struct fl_histogram *histogram, const double *percents, u64 *ns,
			     size_t count)
{
	struct rank_search search = { ns, ns + count, 0, histogram };

	for (size_t i = 0; i < count; i++) {
		u64 rank = ceil(percents[i] * histogram->count / 100);

		ns[i] = histogram->count ? FL_MIN(FL_MAX(rank, 1), histogram->count) : FL_UNKNOWN;
	}
	fl_histogram_visit(histogram, find_ranks, &search);
}

u64 fl_histogram_percentile(const struct fl_histogram *histogram, double percent)
{
	u64 ns;

	find_percentiles(histogram, &percent, &ns, 1);
	return ns;
}

struct fl_percentiles fl_histogram_percentiles(const struct fl_histogram *histogram)
{
	static const double percents[] = { 50, 90, 99, 100 };
	u64 ns[ARRAY_SIZE(percents)];

	if (histogram->frozen)
		return histogram->usual;
	find_percentiles(histogram, percents, ns, ARRAY_SIZE(percents));
	return (struct fl_percentiles){ ns[0], ns[1], ns[2], ns[3] };
}

static u32 octave_of(u64 ns)
{
	return 63 - __builtin_clzll(ns | 1);
}

struct binning {
	struct fl_bin *bins;
	u32 first_octave;
	u32 octaves_per_bin;
	double total_ns;
};

static bool add_to_bin(void *context, const struct fl_bucket *bucket)
{
	struct binning *binning = context;
	u32 index = (octave_of(bucket->from_ns) - binning->first_octave) / binning->octaves_per_bin;
	double ns = (double)bucket->middle_ns * bucket->count;

	binning->bins[index].count += bucket->count;
	binning->bins[index].time_percent += ns;
	binning->total_ns += ns;
	return true;
}

size_t fl_histogram_bins(const struct fl_histogram *histogram, struct fl_bin *bins, size_t limit)
{
	u32 first = octave_of(histogram->min_ns);
	u32 octaves = octave_of(histogram->max_ns) - first + 1;
	struct binning binning = { bins, first, (octaves + limit - 1) / limit, 0 };
	size_t count = 0;

	if (!histogram->count)
		return 0;
	for (u32 from = first; from < first + octaves; from += binning.octaves_per_bin) {
		u32 until = from + binning.octaves_per_bin;

		bins[count++] = (struct fl_bin){ .from_ns = from ? 1ULL << from : 0,
						 .until_ns = until < 64 ? 1ULL << until : ~0ULL };
	}
	fl_histogram_visit(histogram, add_to_bin, &binning);
	for (size_t i = 0; i < count && binning.total_ns > 0; i++)
		bins[i].time_percent *= 100 / binning.total_ns;
	return count;
}
