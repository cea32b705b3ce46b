// SPDX-License-Identifier: GPL-2.0
#include "cli/query.h"

#include "analysis/latency/reorder.h"

int fl_query(const struct fl_args *args, const char *things,
	     enum fl_status (*answer)(struct fl_query *query))
{
	struct fl_query query = { .args = args,
				  .things = things,
				  .to = { .out = stdout, .format = args->format } };
	enum fl_status status = fl_args_open(args, &query.inputs, &query.err);

	if (!status)
		status = fl_inputs_need_faults(&query.inputs, &query.err);
	query.to.show_hosts = query.inputs.readers.count > 1;
	if (!status)
		status = answer(&query);
	fl_inputs_close(&query.inputs);
	return fl_exit_status(status, &query.err);
}

enum fl_status fl_query_run(struct fl_query *query, struct fl_sink *sink)
{
	enum fl_status status = fl_inputs_run(&query->inputs, &query->args->filter, sink,
					      &query->err);

	if (!status)
		fl_inputs_warn_of_loss(&query->inputs);
	return status;
}

enum fl_status fl_query_list(struct fl_query *query, struct fl_listing *listing)
{
	struct fl_reorder by_start;
	enum fl_status status;

	fl_reorder_init(&by_start, &listing->sink);
	status = fl_inputs_run(&query->inputs, &query->args->filter, &by_start.sink, &query->err);
	fl_reorder_finish(&by_start);
	fl_rows_finish(&listing->rows);
	if (status)
		return status;
	/* After the rows, where it will be seen. */
	fflush(stdout);
	fl_inputs_warn_of_loss(&query->inputs);
	fl_query_note_if_empty(query, listing->rows.count);
	return FL_OK;
}

enum fl_status fl_query_groups(struct fl_query *query, struct fl_sink *sink,
			       struct fl_groups *groups, const struct fl_group_layout *layout,
			       u64 top)
{
	enum fl_status status = fl_query_run(query, sink);

	if (status)
		return status;
	fl_groups_sort(groups);
	query->to.limit = top;
	fl_write_groups(&query->to, layout, groups);
	fl_query_note_if_empty(query, groups->all.count);
	return FL_OK;
}

void fl_query_note_if_empty(const struct fl_query *query, u64 count)
{
	if (count || query->args->format != FL_FORMAT_TEXT)
		return;
	fflush(stdout);
	if (fl_filter_is_empty(&query->args->filter))
		fl_message("no %s were recorded", query->things);
	else
		fl_message("no %s match the filters", query->things);
}
