// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/nest.h"

#define NO_MARK (~(size_t)0)

struct cut {
	size_t mark;
	u64 time_ns;
};

struct fitting {
	struct fl_row_list *marks;
	size_t *parents; /* of each mark, or NO_MARK */
	FL_VEC(struct cut) cuts; /* in phases */
};

static int compare_marks(const void *left, const void *right)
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

	return FL_COMPARE(a->mark, b->mark) ?: FL_COMPARE(a->time_ns, b->time_ns);
}

/* Put callers before callees. Times could not, as many calls take no time at all. */
static void order_calls(struct fl_row_list *calls)
{
	struct fl_row *ordered = fl_calloc(calls->count + 1, sizeof(*ordered));
	FL_VEC(size_t) callers = {}; /* where each one's descendants begin */

	for (size_t i = calls->count; i--;) {
		size_t first = i - calls->items[i].depth;

		while (callers.count && callers.items[callers.count - 1] > i)
			callers.count--;
		/* What ended before it began comes first, and so do its callers. */
		ordered[first + callers.count] = calls->items[i];
		ordered[first + callers.count].depth = callers.count;
		*fl_vec_push(&callers) = first;
	}
	free(calls->items);
	*calls = (struct fl_row_list){ ordered, calls->count, calls->count };
	fl_vec_deinit(&callers);
}

static void order_marks(struct fl_row_list *marks)
{
	size_t kept = 0;

	fl_vec_sort(marks, compare_marks);
	fl_vec_for_each(mark, marks) {
		/* A preemption comes once with a fault, and again with the exec around that. */
		if (!kept || mark->type != FL_ROW_WAIT || mark->wait->wake ||
		    compare_marks(mark, &marks->items[kept - 1]))
			marks->items[kept++] = *mark;
	}
	marks->count = kept;
}

static void find_parents(struct fitting *fit)
{
	const struct fl_row *marks = fit->marks->items;

	fit->parents = fl_calloc(fit->marks->count, sizeof(*fit->parents));
	for (size_t i = 0; i < fit->marks->count; i++) {
		size_t parent = i ? i - 1 : NO_MARK;

		while (parent != NO_MARK && marks[parent].end_ns < marks[i].end_ns)
			parent = fit->parents[parent];
		fit->parents[i] = parent;
	}
}

/* The last mark to start before @time_ns. Any that holds that time is it or an ancestor. */
static size_t last_before(const struct fl_row_list *marks, u64 time_ns)
{
	size_t low = 0, high = marks->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (marks->items[middle].start_ns < time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? low - 1 : NO_MARK;
}

/* The outermost mark, phase or not, that has @edge_ns of @call inside it and the other outside. */
static size_t find_straddled(const struct fitting *fit, const struct fl_row *call, u64 edge_ns,
			     bool phase)
{
	size_t found = NO_MARK;

	for (size_t i = last_before(fit->marks, edge_ns); i != NO_MARK; i = fit->parents[i]) {
		const struct fl_row *mark = &fit->marks->items[i];

		if (mark->start_ns <= call->start_ns && call->end_ns <= mark->end_ns)
			break;
		if (edge_ns < mark->end_ns && (mark->type == FL_ROW_PHASE) == phase)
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
	const struct fl_row *marks = fit->marks->items;
	size_t mark;

	for (;;) {
		if ((mark = find_straddled(fit, call, call->start_ns, false)) != NO_MARK)
			cut_call(call, marks[mark].end_ns);
		else if ((mark = find_straddled(fit, call, call->end_ns, false)) != NO_MARK)
			cut_call(call, marks[mark].start_ns);
		else
			break;
	}
	for (int side = 0; side < 2; side++) {
		u64 edge_ns = side ? call->end_ns : call->start_ns;

		mark = find_straddled(fit, call, edge_ns, true);
		if (mark != NO_MARK)
			*fl_vec_push(&fit->cuts) = (struct cut){ mark, edge_ns };
	}
}

static void cut_phases(struct fitting *fit)
{
	fl_vec_sort(&fit->cuts, compare_cuts);
	fl_vec_for_each(cut, &fit->cuts) {
		struct fl_row *phase = &fit->marks->items[cut->mark];
		struct fl_row piece = *phase;

		if (cut->time_ns == phase->start_ns)
			continue;
		piece.end_ns = phase->start_ns = cut->time_ns;
		piece.open = false;
		*fl_vec_push(fit->marks) = piece;
	}
	fl_vec_sort(fit->marks, compare_marks);
}

static void fit_calls(struct fl_row_list *marks, struct fl_row_list *calls)
{
	struct fitting fit = { .marks = marks };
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

/* A mark goes before the calls that start with it, unless one of them outlasts it. */
static bool mark_is_next(const struct fl_row *mark, const struct fl_row *call,
			 const struct fl_row *calls_end)
{
	for (; call < calls_end && call->start_ns <= mark->start_ns; call++) {
		if (call->start_ns < mark->start_ns || call->end_ns > mark->end_ns)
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

static void merge(struct fl_row_list *out, const struct fl_row_list *marks,
		  const struct fl_row_list *calls)
{
	const struct fl_row *calls_end = calls->items + calls->count;
	const struct fl_row *call = calls->items;
	struct fl_row_list open = {}; /* calls keep the depth that they have among calls */
	size_t next_mark = 0;
	u64 now_ns = 0;

	fl_vec_reserve(out, marks->count + calls->count);
	while (next_mark < marks->count || call < calls_end) {
		bool take_mark = next_mark < marks->count &&
				 mark_is_next(&marks->items[next_mark], call, calls_end);
		struct fl_row row = take_mark ? marks->items[next_mark++] : *call++;

		while (open.count && !encloses(&open.items[open.count - 1], &row))
			now_ns = open.items[--open.count].end_ns;
		/* Only a damaged input can still overlap here, but viewers cannot take that. */
		row.start_ns = now_ns = FL_MAX(now_ns, row.start_ns);
		row.end_ns = FL_MAX(row.start_ns, row.end_ns);
		if (open.count)
			row.end_ns = FL_MIN(row.end_ns, open.items[open.count - 1].end_ns);
		*fl_vec_push(&open) = row;
		row.depth = open.count - 1;
		*fl_vec_push(out) = row;
	}
	fl_vec_deinit(&open);
}

void fl_nest_rows(struct fl_row_list *marks, struct fl_row_list *calls)
{
	struct fl_row_list merged = {};

	order_calls(calls);
	if (!marks->count) {
		fl_vec_deinit(marks);
		*marks = *calls;
		*calls = (struct fl_row_list){};
		return;
	}
	order_marks(marks);
	if (calls->count)
		fit_calls(marks, calls);
	merge(&merged, marks, calls);
	fl_vec_deinit(marks);
	fl_vec_deinit(calls);
	*marks = merged;
}
