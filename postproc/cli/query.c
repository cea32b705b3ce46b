// SPDX-License-Identifier: GPL-2.0
#include "cli/query.h"

int fl_query_answer(struct fl_query *query, enum fl_status (*answer)(struct fl_query *query))
{
	enum fl_status status = fl_args_open(query->args, &query->inputs, &query->err);

	query->to = (struct fl_destination){ .out = stdout,
					     .format = query->args->format,
					     .show_hosts = query->inputs.readers.count > 1 };
	if (!status)
		status = fl_inputs_need_faults(&query->inputs, &query->err);
	if (!status)
		status = answer(query);
	fl_inputs_close(&query->inputs);
	return fl_exit_status(status, &query->err) ?: query->exit_status;
}

enum fl_status fl_query_run(struct fl_query *query, struct fl_sink *sink)
{
	enum fl_status status = fl_inputs_run(&query->inputs, &query->args->filter, sink,
					      &query->err);

	if (!status)
		fl_inputs_warn_of_loss(&query->inputs);
	return status;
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
