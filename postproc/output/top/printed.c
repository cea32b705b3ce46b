// SPDX-License-Identifier: GPL-2.0
#include "output/top/printed.h"

#include "analysis/fields/totals.h"
#include "output/prose.h"
#include "output/table/group_table.h"

/* Those that the screen has. JSON has every field. */
#define TEXT_FIELDS "total_ns,percent,count,p99_ns,max_ns"
#define FIGURES_FORMAT "%7s %6s %11s %8s  "
#define FIGURES_WIDTH 37
#define LEAST_NAME_WIDTH 20

struct period {
	u64 start_ns;
	u64 duration_ns;
	u64 lost_events;
	const struct fl_groups *groups;
	struct total {
		const char *key;
		const char *label;
		const struct fl_group *group;
	} totals[3];
};

static void write_json(FILE *out, const struct period *period, const struct fl_top_choice *choice)
{
	struct fl_json json = { .out = out };

	fl_json_begin_object(&json, NULL);
	fl_json_uint(&json, "start_ns", period->start_ns);
	fl_json_uint(&json, "duration_ns", period->duration_ns);
	fl_json_uint(&json, "lost_events", period->lost_events);
	for (size_t i = 0; i < ARRAY_SIZE(period->totals); i++) {
		fl_json_begin_object(&json, period->totals[i].key);
		fl_json_totals(&json, (const struct fl_field *[]){ fl_figure_fields, NULL },
			       period->totals[i].group);
		fl_json_end_object(&json);
	}
	fl_write_groups(&(struct fl_destination){ .format = FL_FORMAT_JSON,
						  .json = &json,
						  .key = "groups",
						  .limit = choice->limit },
			period->groups);
	fl_json_end_object(&json);
}

static void write_total(FILE *out, const struct total *total, u64 duration_ns)
{
	const struct fl_histogram *latency = &total->group->latency;
	const u64 count = total->group->count, rate = fl_per_second(count, duration_ns);

	if (count)
		fl_print_line(out, FL_PLAIN, "%-8s %s (%s a second), taking %s; p99 %s",
			      total->label, fl_format_count(count).text,
			      rate ? fl_format_count(rate).text : "<1",
			      fl_format_duration(latency->total_ns).text,
			      fl_format_duration(fl_histogram_percentiles(latency).p99_ns).text);
}

void fl_add_group_name(struct fl_buf *out, const struct fl_groups *groups,
		       const struct fl_group *group)
{
	const size_t start = out->size;

	fl_vec_for_each(at, &groups->shown) {
		if (!group->values[*at].known)
			continue;
		fl_buf_add_string(out, out->size > start ? "  " : "");
		fl_add_value(out, groups->fields.items[*at].field->type, group->values[*at]);
	}
	if (out->size == start)
		fl_buf_add_string(out, "[unknown]");
}

/* The usual table asks its stream for the width, and this stream is not yet the terminal. */
static void write_fitted_groups(FILE *out, const struct fl_groups *groups,
				const struct fl_top_choice *choice)
{
	const size_t room = FL_MAX(choice->width, FIGURES_WIDTH + LEAST_NAME_WIDTH) - FIGURES_WIDTH;
	const size_t count = FL_MIN(groups->all.count, choice->limit);
	const u64 whole_ns = fl_groups_total_ns(groups);

	fprintf(out, FIGURES_FORMAT "%s", "TOTAL", "SHARE", "COUNT", "P99",
		groups->fields.items[groups->shown.items[0]].field->heading);
	if (count < groups->all.count)
		fprintf(out, " (%zu of %s)", count, fl_format_count(groups->all.count).text);
	fputc('\n', out);
	for (size_t i = 0; i < count; i++) {
		const struct fl_group *group = groups->all.items[i];
		struct fl_buf name = {}, visible = {};

		fl_add_group_name(&name, groups, group);
		fl_text_visible(&visible, fl_buf_string(&name), name.size);
		name.size = 0;
		fl_text_fit(&name, fl_buf_string(&visible), room);
		fprintf(out, FIGURES_FORMAT "%s\n",
			fl_format_duration(group->latency.total_ns).text,
			fl_format_share(group->latency.total_ns, whole_ns).text,
			fl_format_count(group->count).text,
			fl_format_duration(fl_histogram_percentiles(&group->latency).p99_ns).text,
			fl_buf_string(&name));
		fl_buf_deinit(&name);
		fl_buf_deinit(&visible);
	}
}

static void write_text(FILE *out, const struct period *period, const struct fl_top_choice *choice)
{
	const u64 estimated_ns = fl_groups_estimated_ns(period->groups);

	fprintf(out, "From %.3f s to %.3f s", (double)period->start_ns / FL_NS_PER_SEC,
		(double)(period->start_ns + period->duration_ns) / FL_NS_PER_SEC);
	if (period->lost_events)
		fprintf(out, "; %s events lost so far", fl_format_count(period->lost_events).text);
	fputs(period->groups->all.count ? "\n" : "\nFaults   none\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(period->totals); i++)
		write_total(out, &period->totals[i], period->duration_ns);
	if (period->groups->all.count && choice->width)
		write_fitted_groups(out, period->groups, choice);
	else if (period->groups->all.count)
		fl_write_groups(&(struct fl_destination){ .out = out,
							  .limit = choice->limit,
							  .only = TEXT_FIELDS },
				period->groups);
	if (estimated_ns)
		fprintf(out, "An estimate: %s of this time was shared out by sampled stacks.\n",
			fl_format_share(estimated_ns, fl_groups_total_ns(period->groups)).text);
	fputc('\n', out);
}

void fl_write_top(FILE *out, const struct fl_board *board, const struct fl_recording *recording,
		  const struct fl_top_choice *choice)
{
	const u64 start_ns = choice->period == FL_TOP_INTERVAL ? board->interval_start_ns : 0;
	const struct fl_summary *summary = &board->summaries[choice->period];
	struct fl_group others;
	const struct period period = {
		.start_ns = start_ns,
		.duration_ns = recording->duration_ns - start_ns,
		.lost_events = recording->lost_events,
		.groups = fl_board_groups(board, choice->period, choice->grouping),
		.totals = { { "faults", "Faults", &summary->faults },
			    { "execs", "Execs", &summary->execs },
			    { "ops", "Others", &others } },
	};

	fl_board_other_ops(board, choice->period, &others);
	if (choice->format == FL_FORMAT_JSON)
		write_json(out, &period, choice);
	else
		write_text(out, &period, choice);
	fl_group_deinit(&others);
}
