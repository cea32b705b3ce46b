// SPDX-License-Identifier: GPL-2.0
#include "output/profile/gprof.h"

#include <math.h>

#include "base/text.h"
#include "output/profile/weight.h"

struct page {
	FILE *out;
	const struct fl_callgraph *graph;
	struct fl_buf unit; /* "seconds", or what was counted where its time is not known */
	struct fl_buf name;
	double per_weight; /* of @unit */
	int decimals;
	int time_width;
	int count_width;
};

static int digits_in(double value)
{
	return snprintf(NULL, 0, "%.0f", value);
}

/* gprof's hundredths would round a page fault to nothing, so columns widen to suit the data. */
static void choose_columns(struct page *page, const struct fl_unit *unit)
{
	const char *name = unit->is_time || unit->hz ? "seconds" : unit->name;
	u64 most = 0;

	fl_text_visible(&page->unit, name, strlen(name));
	page->per_weight = unit->is_time ? 1e-9 : 1.0 / fl_unit_scale(unit) / (unit->hz ?: 1);
	page->decimals = unit->is_time ? 9 :
					 FL_MAX(2, unit->hz ? digits_in(unit->hz) + 1 :
							      (int)unit->decimals);
	page->time_width = digits_in(page->graph->total * page->per_weight) + 1 + page->decimals;
	page->time_width = FL_MAX(page->time_width, 8);
	fl_vec_for_each(routine, &page->graph->by_total)
		most = FL_MAX(most, FL_MAX((*routine)->from_outside, (*routine)->from_inside));
	page->count_width = FL_MAX(digits_in(most), 7);
}

static double percent_of(const struct page *page, u64 weight)
{
	return page->graph->total ? 100.0 * weight / page->graph->total : 0;
}

static void print_time(const struct page *page, u64 weight)
{
	fprintf(page->out, " %*.*f", page->time_width, page->decimals, weight * page->per_weight);
}

static const char *name_of(struct page *page, const struct fl_routine *routine)
{
	page->name.size = 0;
	fl_text_visible(&page->name, routine->name, strlen(routine->name));
	return fl_buf_string(&page->name);
}

/* The largest unit in which the dearest call is at least 1. */
static const char *choose_call_unit(const struct fl_callgraph *graph, double *ns)
{
	static const char *const units[] = { "ns/call", "us/call", "ms/call", "s/call" };
	double dearest = 0;
	size_t unit = 0;

	fl_vec_for_each(item, &graph->by_self)
		if ((*item)->from_outside)
			dearest = fmax(dearest, (double)((*item)->self + (*item)->children) /
							(*item)->from_outside);
	for (*ns = 1; unit + 1 < ARRAY_SIZE(units) && dearest >= *ns * 1000; *ns *= 1000)
		unit++;
	return units[unit];
}

static void print_flat_profile(struct page *page)
{
	const struct fl_callgraph *graph = page->graph;
	const char *unit = fl_buf_string(&page->unit);
	int width = page->time_width;
	u64 cumulative = 0;
	double call_ns;
	const char *per_call = choose_call_unit(graph, &call_ns);

	fprintf(page->out, "  %%   %*s %*s %*s %10s %10s\n", width + 1, "cumulative",
		width - (width < 9), "self", page->count_width + 1, "", "self", "total");
	fprintf(page->out, " time  %*s %*s %*s %10s %10s  name\n", width, unit, width, unit,
		page->count_width + 1, "calls", per_call, per_call);
	fl_vec_for_each(item, &graph->by_self) {
		const struct fl_routine *routine = *item;
		u64 calls = graph->has_calls ? routine->from_outside : 0;

		/* As in gprof, what neither ran nor is known to be called is only in the graph. */
		if (!routine->self && !calls)
			continue;
		cumulative = fl_add_saturating(cumulative, routine->self);
		fprintf(page->out, "%6.2f", percent_of(page, routine->self));
		print_time(page, cumulative);
		print_time(page, routine->self);
		if (calls)
			fprintf(page->out, " %*llu %10.3f %10.3f", page->count_width + 1, calls,
				routine->self / call_ns / calls,
				(routine->self + routine->children) / call_ns / calls);
		else
			fprintf(page->out, " %*s %10s %10s", page->count_width + 1, "", "", "");
		fprintf(page->out, "  %s\n", name_of(page, routine));
	}
}

static void print_name(struct page *page, const struct fl_routine *routine, bool indented)
{
	fputs(indented ? "     " : " ", page->out);
	if (routine->name)
		fputs(name_of(page, routine), page->out);
	else
		fprintf(page->out, "<cycle %u as a whole>", routine->cycle_number);
	if (routine->cycle)
		fprintf(page->out, " <cycle %u>", routine->cycle->cycle_number);
	fprintf(page->out, " [%u]\n", routine->index);
}

/* "COUNT", or with a @sign "COUNT/OTHER" or "COUNT+OTHER". */
static void print_counts(const struct page *page, u64 count, char sign, u64 other)
{
	fprintf(page->out, " %*llu", page->count_width, count);
	if (sign)
		fprintf(page->out, "%c%-*llu", sign, page->count_width, other);
	else
		fprintf(page->out, " %*s", page->count_width, "");
}

static void print_arc(struct page *page, const struct fl_arc *arc, const struct fl_routine *shown)
{
	const struct fl_routine *callee = arc->callee;

	fprintf(page->out, "%12s", "");
	if (arc->recursive) {
		fprintf(page->out, "%*s", 2 * (page->time_width + 1), "");
		print_counts(page, arc->count, 0, 0);
	} else {
		print_time(page, arc->self);
		print_time(page, arc->children);
		print_counts(page, arc->count, '/',
			     (callee->cycle ? callee->cycle : callee)->from_outside);
	}
	print_name(page, shown, true);
}

static void print_primary(struct page *page, const struct fl_routine *routine)
{
	char index[16];

	snprintf(index, sizeof(index), "[%u]", routine->index);
	fprintf(page->out, "%-6s %5.1f", index,
		percent_of(page, routine->self + routine->children));
	print_time(page, routine->self);
	print_time(page, routine->children);
	if (page->graph->has_calls)
		print_counts(page, routine->from_outside, routine->from_inside ? '+' : 0,
			     routine->from_inside);
	else
		fprintf(page->out, "%*s", 2 * (page->count_width + 1), "");
	print_name(page, routine, false);
}

static void print_entry(struct page *page, const struct fl_routine *routine)
{
	if (routine->name && !routine->callers.count)
		fprintf(page->out, "%*s<spontaneous>\n",
			17 + 2 * (page->time_width + page->count_width + 2), "");
	fl_vec_for_each(arc, &routine->callers)
		print_arc(page, *arc, (*arc)->caller);
	print_primary(page, routine);
	fl_vec_for_each(arc, &routine->callees)
		print_arc(page, *arc, (*arc)->callee);
	fl_vec_for_each(item, &routine->members) {
		const struct fl_routine *member = *item;

		fprintf(page->out, "%12s", "");
		print_time(page, member->self);
		print_time(page, member->children);
		print_counts(page, member->from_outside, member->from_inside ? '+' : 0,
			     member->from_inside);
		print_name(page, member, true);
	}
	fputs("-----------------------------------------------\n", page->out);
}

static void print_call_graph(struct page *page)
{
	fprintf(page->out, "\f\n\t\t\tCall graph\n\ngranularity: whole stacks, %.*f %s in all\n",
		page->decimals, page->graph->total * page->per_weight, fl_buf_string(&page->unit));
	/* gprof2dot drops an arc that has no count, and shares time out by the counts. */
	if (!page->graph->has_calls)
		fputs("No calls were counted. An arc's figure is the weight that passed along it.\n",
		      page->out);
	fprintf(page->out, "\nindex %% time %*s %*s %*s%*s name\n", page->time_width, "self",
		page->time_width, "children", page->count_width + 3, "called",
		page->count_width - 2, "");
	fl_vec_for_each(routine, &page->graph->by_total)
		print_entry(page, *routine);
}

static void print_index(struct page *page)
{
	fputs("\f\nIndex by function name\n\n", page->out);
	fl_vec_for_each(item, &page->graph->by_name) {
		const struct fl_routine *routine = *item;

		fprintf(page->out, "%*s[%u] ", FL_MAX(6 - digits_in(routine->index), 0), "",
			routine->index);
		if (routine->name)
			fprintf(page->out, "%s\n", name_of(page, routine));
		else
			fprintf(page->out, "<cycle %u>\n", routine->cycle_number);
	}
}

void fl_write_gprof(FILE *out, const struct fl_callgraph *graph, const struct fl_profile *profile)
{
	const struct fl_unit *unit = &profile->unit;
	struct fl_buf sampling = {};
	struct page page = { .out = out, .graph = graph };

	choose_columns(&page, unit);
	fputs("Flat profile:\n\n", out);
	fl_add_sampling(&sampling, profile);
	if (sampling.size)
		fprintf(out, "The total is measured; %s.\n", fl_buf_string(&sampling));
	else if (unit->hz)
		fprintf(out, "Each sample counts as %g seconds.\n", page.per_weight);
	else if (unit->is_time)
		fputs("Times are measured, not sampled.\n", out);
	else
		fprintf(out, "Time is counted in %s.\n", fl_buf_string(&page.unit));
	print_flat_profile(&page);
	print_call_graph(&page);
	print_index(&page);
	fl_buf_deinit(&sampling);
	fl_buf_deinit(&page.unit);
	fl_buf_deinit(&page.name);
}
