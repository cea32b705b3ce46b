// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/nest.h"

#define NO_INTERVAL (~(size_t)0)

struct cut {
	size_t interval;
	u64 time_ns;
};

struct fitting {
	struct fl_row_list *intervals;
	size_t *parents; /* of each interval, or NO_INTERVAL */
	FL_VEC(struct cut) cuts; /* in phases */
};

static int compare_intervals(const void *left, const void *right)
{
	const struct fl_row *a = left, *b = right;

	return FL_COMPARE(a->start_ns, b->start_ns)	?:
		       FL_COMPARE(b->end_ns, a->end_ns) ?:
							  FL_COMPARE(a->type, b->type);
}

/* Only for calls that were cut: the rest are in order, and their depths settle what ties. */
static int compare_calls(const void *left, const void *right)
{
	const struct fl_row *a = left, *b = right;

	return FL_COMPARE(a->start_ns, b->start_ns)	?:
		       FL_COMPARE(b->end_ns, a->end_ns) ?:
							  FL_COMPARE(a->depth, b->depth);
}

static int compare_cuts(const void *left, const void *right)
{
	const struct cut *a = left, *b = right;

	return FL_COMPARE(a->interval, b->interval) ?: FL_COMPARE(a->time_ns, b->time_ns);
}

static void find_parents(struct fitting *fit)
{
	const struct fl_row *intervals = fit->intervals->items;

	fit->parents = fl_calloc(fit->intervals->count, sizeof(*fit->parents));
	for (size_t i = 0; i < fit->intervals->count; i++) {
		size_t parent = i ? i - 1 : NO_INTERVAL;

		while (parent != NO_INTERVAL && intervals[parent].end_ns < intervals[i].end_ns)
			parent = fit->parents[parent];
		fit->parents[i] = parent;
	}
}

/* The last interval to start before @time_ns. Any that holds that time is it or an ancestor. */
static size_t last_before(const struct fl_row_list *intervals, u64 time_ns)
{
	size_t low = 0, high = intervals->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (intervals->items[middle].start_ns < time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? low - 1 : NO_INTERVAL;
}

/* The outermost interval, phase or not, that has @edge_ns of @call inside it and the other outside.
 */
static size_t find_straddled(const struct fitting *fit, const struct fl_row *call, u64 edge_ns,
			     bool phase)
{
	size_t found = NO_INTERVAL;

	for (size_t i = last_before(fit->intervals, edge_ns); i != NO_INTERVAL;
	     i = fit->parents[i]) {
		const struct fl_row *interval = &fit->intervals->items[i];

		if (interval->start_ns <= call->start_ns && call->end_ns <= interval->end_ns)
			break;
		if (edge_ns < interval->end_ns && (interval->type == FL_ROW_PHASE) == phase)
			found = i;
	}
	return found;
}

static void cut_call(struct fl_row *call, u64 edge_ns)
{
	if (edge_ns - call->start_ns >= call->end_ns - edge_ns)
		call->end_ns = edge_ns;
	else
		call->start_ns = edge_ns;
}

static void fit_call(struct fitting *fit, struct fl_row *call)
{
	const struct fl_row *intervals = fit->intervals->items;
	size_t interval;

	for (;;) {
		if ((interval = find_straddled(fit, call, call->start_ns, false)) != NO_INTERVAL)
			cut_call(call, intervals[interval].end_ns);
		else if ((interval = find_straddled(fit, call, call->end_ns, false)) != NO_INTERVAL)
			cut_call(call, intervals[interval].start_ns);
		else
			break;
	}
	for (int side = 0; side < 2; side++) {
		u64 edge_ns = side ? call->end_ns : call->start_ns;

		interval = find_straddled(fit, call, edge_ns, true);
		if (interval != NO_INTERVAL)
			*fl_vec_push(&fit->cuts) = (struct cut){ interval, edge_ns };
	}
}

static void cut_phases(struct fitting *fit)
{
	fl_vec_sort(&fit->cuts, compare_cuts);
	fl_vec_for_each(cut, &fit->cuts) {
		struct fl_row *phase = &fit->intervals->items[cut->interval];
		struct fl_row piece = *phase;

		if (cut->time_ns == phase->start_ns)
			continue;
		piece.end_ns = phase->start_ns = cut->time_ns;
		piece.open = false;
		*fl_vec_push(fit->intervals) = piece;
	}
	fl_vec_sort(fit->intervals, compare_intervals);
}

static void fit_calls(struct fl_row_list *intervals, struct fl_row_list *calls)
{
	struct fitting fit = { .intervals = intervals };
	bool in_order = true;

	find_parents(&fit);
	fl_vec_for_each(call, calls) {
		fit_call(&fit, call);
		in_order &= call == calls->items || call[-1].start_ns <= call->start_ns;
	}
	if (!in_order)
		fl_vec_sort(calls, compare_calls);
	cut_phases(&fit);
	fl_vec_deinit(&fit.cuts);
	free(fit.parents);
}

/* A interval goes before the calls that start with it, unless one of them outlasts it. */
static bool interval_is_next(const struct fl_row *interval, const struct fl_row_list *calls,
			     size_t next)
{
	for (; next < calls->count && calls->items[next].start_ns <= interval->start_ns; next++) {
		const struct fl_row *call = &calls->items[next];

		if (call->start_ns < interval->start_ns || call->end_ns > interval->end_ns)
			return false;
	}
	return true;
}

static bool encloses(const struct fl_row *outer, const struct fl_row *row)
{
	if (outer->type == FL_ROW_CALL && row->type == FL_ROW_CALL && outer->depth >= row->depth)
		return false;
	return row->end_ns <= outer->end_ns || row->start_ns < outer->end_ns;
}

void fl_nest_add(struct fl_nest *nest, struct fl_row *row)
{
	struct fl_row_list *open = &nest->open;

	while (open->count && !encloses(&open->items[open->count - 1], row))
		nest->now_ns = open->items[--open->count].end_ns;
	/* Only a damaged input can still overlap here, but viewers cannot take that. */
	row->start_ns = nest->now_ns = FL_MAX(nest->now_ns, row->start_ns);
	row->end_ns = FL_MAX(row->start_ns, row->end_ns);
	if (open->count)
		row->end_ns = FL_MIN(row->end_ns, open->items[open->count - 1].end_ns);
	/* There, a call keeps the depth that it has among calls. */
	*fl_vec_push(open) = *row;
	row->depth = open->count - 1;
	nest->emit(nest, row);
}

void fl_nest_add_together(struct fl_nest *nest, struct fl_row_list *intervals,
			  struct fl_row_list *calls)
{
	size_t interval = 0, call = 0;

	if (intervals->count && calls->count)
		fit_calls(intervals, calls);
	while (interval < intervals->count || call < calls->count) {
		if (interval < intervals->count &&
		    interval_is_next(&intervals->items[interval], calls, call))
			fl_nest_add(nest, &intervals->items[interval++]);
		else
			fl_nest_add(nest, &calls->items[call++]);
	}
}

void fl_nest_deinit(struct fl_nest *nest)
{
	fl_vec_deinit(&nest->open);
}
