// SPDX-License-Identifier: GPL-2.0
#include "analysis/overview/series.h"

#include <math.h>

#define NUMBERS_A_TALLY 5

struct fl_series *fl_series_of_row(struct fl_series_list *list, u32 row)
{
	while (unlikely(list->rows.count <= row))
		fl_vec_push(&list->rows);
	if (unlikely(!list->rows.items[row]))
		list->rows.items[row] = fl_calloc(1, sizeof(struct fl_series));
	return list->rows.items[row];
}

static void add_tally(struct fl_series *series, u32 slot, const struct fl_slot_tally *more)
{
	struct fl_slot_tally *tally = &series->slots[slot];

	tally->count += more->count;
	tally->total_ns = fl_add_saturating(tally->total_ns, more->total_ns);
	tally->blocked_ns += more->blocked_ns;
	tally->max_ns = FL_MAX(tally->max_ns, more->max_ns);
	series->total_ns = fl_add_saturating(series->total_ns, more->total_ns);
}

void fl_series_add(struct fl_series *series, u32 slot, const struct fl_interval *time)
{
	struct fl_slot_tally one = { .count = 1 };

	if (time->duration_ns != FL_UNKNOWN) {
		one.total_ns = one.max_ns = time->duration_ns;
		one.blocked_ns = time->blocked_ns;
	}
	add_tally(series, slot, &one);
}

static void widen(struct fl_slot_bins *bins, u32 bin)
{
	u32 first = bins->count ? FL_MIN(bins->first, bin) : bin;
	u32 end = FL_MAX(bins->first + bins->count, bin + 1);
	u64 *counts = fl_calloc(end - first, sizeof(*counts));

	for (u32 i = 0; i < bins->count; i++)
		counts[bins->first - first + i] = bins->counts[i];
	free(bins->counts);
	*bins = (struct fl_slot_bins){ first, end - first, counts };
}

void fl_series_add_latency(struct fl_series *series, u32 slot, u64 duration_ns)
{
	u32 bin = log2(duration_ns ?: 1) * FL_BINS_PER_OCTAVE;
	struct fl_slot_bins *bins;

	if (unlikely(!series->bins))
		series->bins = fl_calloc(FL_MAX_SLOTS, sizeof(*series->bins));
	bins = &series->bins[slot];
	if (unlikely(bin < bins->first || bin >= bins->first + bins->count))
		widen(bins, bin);
	bins->counts[bin - bins->first]++;
	fl_histogram_add(&series->latency, duration_ns);
}

static void destroy_series(struct fl_series *series)
{
	if (!series)
		return;
	for (u32 slot = 0; series->bins && slot < FL_MAX_SLOTS; slot++)
		free(series->bins[slot].counts);
	free(series->bins);
	fl_histogram_deinit(&series->latency);
	free(series);
}

static void fold_row(struct fl_series_list *list, struct fl_series **row)
{
	list->folded = list->folded ?: fl_calloc(1, sizeof(*list->folded));
	for (u32 slot = 0; slot < FL_MAX_SLOTS; slot++)
		add_tally(list->folded, slot, &(*row)->slots[slot]);
	destroy_series(*row);
	*row = NULL;
}

static struct fl_series **cheapest_row(struct fl_series_list *list)
{
	struct fl_series **cheapest = NULL;

	fl_vec_for_each(row, &list->rows)
		if (*row && (!cheapest || (*row)->total_ns <= (*cheapest)->total_ns))
			cheapest = row;
	return cheapest;
}

void fl_series_list_fold(struct fl_series_list *list, u32 named, u32 most)
{
	u32 kept = 0;

	for (u32 row = 0; row < list->rows.count; row++) {
		if (list->rows.items[row] && row >= named)
			fold_row(list, &list->rows.items[row]);
		kept += !!list->rows.items[row];
	}
	for (; kept > most; kept--)
		fold_row(list, cheapest_row(list));
}

static size_t series_size(const struct fl_series *series)
{
	size_t size = 0;

	for (u32 slot = 0; series && slot < FL_MAX_SLOTS; slot++) {
		size += series->slots[slot].count ? NUMBERS_A_TALLY : 0;
		size += series->bins ? series->bins[slot].count : 0;
	}
	return size;
}

size_t fl_series_list_size(const struct fl_series_list *list)
{
	size_t size = series_size(list->folded);

	fl_vec_for_each(row, &list->rows)
		size += series_size(*row);
	return size;
}

void fl_series_list_deinit(struct fl_series_list *list)
{
	fl_vec_for_each(row, &list->rows)
		destroy_series(*row);
	destroy_series(list->folded);
	fl_vec_deinit(&list->rows);
}
