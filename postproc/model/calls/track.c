// SPDX-License-Identifier: GPL-2.0
#include "model/calls/track.h"

#include "model/calls/spans.h"

static struct fl_open_call *newest(const struct fl_call_track *track)
{
	return &track->open.items[track->open.count - 1];
}

static void link_node(struct fl_call_track *track, u32 parent, const struct fl_function *function,
		      u32 node)
{
	track->nodes.items[node].function = function;
	track->nodes.items[node].parent = parent;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds pointers only */
	fl_map_put(&track->children, parent, function->id, (void *)((uintptr_t)node + 1));
}

static u32 add_node(struct fl_call_track *track)
{
	fl_vec_push(&track->nodes);
	return track->nodes.count - 1;
}

static u32 find_child(struct fl_call_track *track, u32 parent, const struct fl_function *function)
{
	uintptr_t known = (uintptr_t)fl_map_get(&track->children, parent, function->id);
	u32 node;

	if (likely(known))
		return known - 1;
	node = add_node(track);
	link_node(track, parent, function, node);
	return node;
}

static void report_totals(struct fl_call_track *track)
{
	struct fl_call_output *output = track->output;

	fl_vec_for_each(node, &track->nodes) {
		struct fl_call_total total = { track->origin, {}, node->calls, node->self_ns };

		if (!node->ran)
			continue;
		output->path.count = 0;
		for (const struct fl_call_node *step = node; step->function;
		     step = &track->nodes.items[step->parent])
			*fl_vec_push(&output->path) = (struct fl_frame){ step->function, FL_UNKNOWN,
									 FL_UNKNOWN };
		total.stack = (struct fl_stack){ output->path.items, output->path.count };
		output->sink->call_total(output->sink, &total);
		node->ran = false;
		node->calls = 0;
		node->self_ns = 0;
	}
}

void fl_call_track_settle(struct fl_call_track *track)
{
	if (track->open.count > 1)
		return;
	report_totals(track);
	fl_map_clear(&track->children);
	track->nodes.count = 0;
	track->open.items[0].node = add_node(track);
	track->tree_first_span = track->spans;
	track->reroots = 0;
}

void fl_call_track_rename(struct fl_call_track *track, const struct fl_origin *origin)
{
	report_totals(track);
	track->task = *origin->task;
	track->origin = *origin;
	track->origin.task = &track->task;
}

void fl_call_track_init(struct fl_call_track *track, struct fl_call_output *output,
			const struct fl_origin *origin)
{
	*track = (struct fl_call_track){ .output = output };
	fl_call_track_rename(track, origin);
	fl_vec_push(&track->open)->node = add_node(track);
}

void fl_call_track_deinit(struct fl_call_track *track)
{
	report_totals(track);
	fl_map_deinit(&track->children);
	fl_vec_deinit(&track->nodes);
	fl_vec_deinit(&track->open);
}

static u64 advance(struct fl_call_track *track, u64 time_ns)
{
	track->now_ns = FL_MAX(track->now_ns, time_ns);
	return track->now_ns;
}

/* NULL if the call is too deep to show. */
static struct fl_open_call *open_call(struct fl_call_track *track,
				      const struct fl_function *function)
{
	struct fl_open_call *call;

	if (unlikely(track->open.count > FL_MAX_CALL_DEPTH)) {
		track->output->too_deep = true;
		track->excess++;
		return NULL;
	}
	call = fl_vec_push(&track->open);
	call->function = function;
	return call;
}

void fl_call_track_begin(struct fl_call_track *track, const struct fl_function *function,
			 u64 time_ns, bool inferred)
{
	struct fl_open_call *call = open_call(track, function);

	if (!call)
		return;
	call->start_ns = advance(track, time_ns);
	call->first_span = track->spans;
	call->inferred = inferred;
	call->counts = !inferred || !track->had_gap;
	if (track->output->sink->call_total)
		call->node = find_child(track, call[-1].node, function);
}

static void report_span(struct fl_call_track *track, const struct fl_open_call *call, bool open)
{
	struct fl_sink *sink = track->output->sink;

	if (sink->span)
		sink->span(sink, &(struct fl_span){
					 .origin = track->origin,
					 .function = call->function,
					 .start_ns = call->start_ns,
					 .duration_ns = track->now_ns - call->start_ns,
					 .descendants = track->spans - call->first_span,
					 .inferred = call->inferred,
					 .open = open,
				 });
	track->spans++;
}

void fl_call_track_end(struct fl_call_track *track, u64 time_ns, bool open)
{
	struct fl_open_call *call = newest(track);
	u64 duration_ns = advance(track, time_ns) - call->start_ns;

	if (unlikely(track->excess)) {
		track->excess--;
		return;
	}
	track->open.count--;
	if (duration_ns < track->output->min_duration_ns)
		return;
	call[-1].callee_ns += duration_ns;
	if (track->output->sink->call_total) {
		track->nodes.items[call->node].ran = true;
		track->nodes.items[call->node].calls += call->counts;
		track->nodes.items[call->node].self_ns += duration_ns - call->callee_ns;
	}
	report_span(track, call, open);
}

void fl_call_track_instant(struct fl_call_track *track, const struct fl_function *function,
			   u64 time_ns)
{
	struct fl_open_call instant = { .function = function,
					.start_ns = advance(track, time_ns),
					.first_span = track->spans };

	if (!track->output->min_duration_ns)
		report_span(track, &instant, false);
}

struct fl_call_mark fl_call_track_mark(struct fl_call_track *track, u64 time_ns)
{
	return (struct fl_call_mark){ advance(track, time_ns), track->spans,
				      newest(track)->callee_ns };
}

/* The root becomes @function, below a new root: every path so far gains that caller. */
static u32 reroot(struct fl_call_track *track, const struct fl_function *function)
{
	u32 old_root = track->open.items[0].node;

	track->open.items[0].node = add_node(track);
	link_node(track, track->open.items[0].node, function, old_root);
	track->reroots++;
	return old_root;
}

void fl_call_track_adopt(struct fl_call_track *track, const struct fl_function *function,
			 const struct fl_call_mark *mark)
{
	struct fl_open_call *call;

	if (track->reroots >= FL_MAX_CALL_DEPTH) {
		track->output->too_deep = true;
		fl_call_track_settle(track);
	}
	call = open_call(track, function);
	if (!call)
		return;
	call->start_ns = mark->time_ns;
	call->first_span = mark->spans;
	call->inferred = true;
	call->counts = !track->had_gap;
	call->callee_ns = call[-1].callee_ns - mark->callee_ns;
	call[-1].callee_ns = mark->callee_ns;
	if (!track->output->sink->call_total)
		return;
	/* Where the tree holds more than what is adopted, that part keeps the paths it had. */
	if (track->open.count == 2 && mark->spans <= track->tree_first_span)
		call->node = reroot(track, function);
	else
		call->node = find_child(track, call[-1].node, function);
}
