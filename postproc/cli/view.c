// SPDX-License-Identifier: GPL-2.0
#include "cli/view.h"

#include "analysis/latency/reorder.h"
#include "output/table/group_table.h"

static const struct fl_view_options *view_of(const struct fl_query *query)
{
	return query->data;
}

static u32 ops_of(const struct fl_view_options *view)
{
	return view->ops ?: view->entity->ops;
}

struct listing {
	struct fl_sink sink;
	struct fl_rows rows;
	bool only_open;
};

static void list_op(struct fl_sink *sink, const struct fl_operation *op)
{
	struct listing *listing = container_of(sink, struct listing, sink);

	if (!listing->only_open || op->event->time.open)
		fl_rows_add_op(&listing->rows, op);
}

static void list_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	fl_rows_add_wait(&container_of(sink, struct listing, sink)->rows, wait);
}

static enum fl_status show_list(struct fl_query *query)
{
	const struct fl_view_options *view = view_of(query);
	struct listing listing = { .sink.ops = ops_of(view), .only_open = view->only_open };
	struct fl_reorder by_start;
	enum fl_status status;

	if (listing.sink.ops)
		listing.sink.settled = list_op;
	else
		listing.sink.wait = list_wait;
	fl_rows_begin_list(&listing.rows, &query->to, view->entity);
	fl_vec_for_each(field, &listing.rows.fields)
		fl_sink_need_field(&listing.sink, field);
	fl_reorder_init(&by_start, &listing.sink);
	fl_messages_make_way(query->args->context);
	status = fl_inputs_run(&query->inputs, &query->args->filter, &by_start.sink, &query->err);
	fl_reorder_finish(&by_start);
	fl_rows_finish(&listing.rows);
	if (status)
		return status;
	/* After the rows, where it will be seen. */
	fflush(stdout);
	fl_inputs_warn_of_loss(&query->inputs);
	fl_query_note_if_empty(query, listing.rows.count);
	return FL_OK;
}

struct ranking {
	struct fl_sink sink;
	struct fl_slowest slowest;
};

static void rank_op(struct fl_sink *sink, const struct fl_operation *op)
{
	fl_slowest_add(&container_of(sink, struct ranking, sink)->slowest, op);
}

static enum fl_status show_slowest(struct fl_query *query)
{
	const struct fl_view_options *view = view_of(query);
	struct ranking ranking = { .sink = { .settled = rank_op, .ops = ops_of(view) },
				   .slowest.limit = view->slowest };
	enum fl_status status;

	fl_for_each_field(field, view->entity->fields) {
		fl_sink_need_field(&ranking.sink, field);
	}
	status = fl_query_run(query, &ranking.sink);
	if (!status) {
		fl_slowest_sort(&ranking.slowest);
		fl_write_slowest(&query->to, view->entity, &ranking.slowest);
		fl_query_note_if_empty(query, fl_slowest_count(&ranking.slowest));
	}
	fl_slowest_deinit(&ranking.slowest);
	return status;
}

static void note_estimates(const struct fl_query *query, const struct fl_groups *groups)
{
	u64 estimated_ns = fl_groups_estimated_ns(groups);

	if (!estimated_ns || query->args->format != FL_FORMAT_TEXT)
		return;
	fflush(stdout);
	fl_message("an estimate: %.0f%% of this time was shared out by sampled stacks",
		   fl_percent_of(estimated_ns, fl_groups_total_ns(groups)));
}

static enum fl_status show_groups(struct fl_query *query)
{
	const struct fl_view_options *view = view_of(query);
	struct fl_groups groups;
	enum fl_status status;

	fl_groups_init(&groups, view->entity, view->keys ?: view->default_keys);
	groups.sink.ops = ops_of(view);
	status = fl_query_run(query, &groups.sink);
	if (!status) {
		fl_groups_sort(&groups);
		query->to.limit = view->top;
		fl_write_groups(&query->to, &groups);
		note_estimates(query, &groups);
		fl_query_note_if_empty(query, groups.all.count);
	}
	fl_groups_deinit(&groups);
	return status;
}

int fl_view_choices(const struct fl_view_options *view)
{
	return (view->keys || view->top) + (view->list || view->only_open) + !!view->slowest;
}

int fl_view_run(const struct fl_args *args, const struct fl_view_options *view)
{
	struct fl_query query = { .args = args, .data = view };
	char things[32];

	if (view->keys && fl_groups_check_keys(view->entity, view->keys, &query.err))
		return fl_usage_error("--by: %s", query.err.text);
	snprintf(things, sizeof(things), "%s%s", view->only_open ? "open " : "",
		 view->entity->plural);
	query.things = things;
	if (view->list || view->only_open)
		return fl_query_answer(&query, show_list);
	return fl_query_answer(&query, view->slowest ? show_slowest : show_groups);
}
