// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/walk.h"

#include "analysis/timeline/nest.h"
#include "base/heap.h"

/* A thread's intervals or its calls, with the next one at hand. */
struct row_source {
	const struct fl_row_codec *codec;
	struct fl_lane_reader lane;
	struct fl_row row;
	bool ended;
	FL_VEC(u64) callers; /* the numbers of the current call's callers */
};

/* Rows that overlap each other, held so that calls and intervals can be fitted together. */
struct stretch {
	struct fl_row_list intervals;
	struct fl_row_list calls;
	struct fl_buf arguments; /* of the intervals, one after another */
	u64 end_ns;
};

/* A copy of a row whose end is still to come. */
struct open_row {
	const struct fl_timeline_thread *thread;
	struct fl_row row;
	u8 arguments[];
};

/* Has a visitor see the ends between the beginnings. */
struct edges {
	struct fl_timeline_visitor *visitor;
	struct fl_heap open; /* by end, and then by end_order() */
};

struct thread_walk {
	struct fl_nest nest;
	const struct fl_timeline_thread *thread;
	struct edges edges;
};

struct resorting {
	struct fl_timeline_visitor visitor;
	struct fl_timeline *timeline;
	u64 rank;
};

static u64 take_number(struct fl_cursor *bytes)
{
	u64 number = 0;

	fl_cursor_varint(bytes, &number);
	return number;
}

static void next_interval(struct row_source *source)
{
	const struct fl_row last = source->row;
	struct fl_row *row = &source->row;

	/* A preemption comes once with a fault, and again with the operation around that. */
	do {
		source->ended = !fl_lane_next(&source->lane);
		if (source->ended)
			return;
		fl_row_decode(source->codec, &source->lane.payload, row);
		row->start_ns = source->lane.key.from;
		row->end_ns = source->lane.key.to;
	} while (row->type == FL_ROW_WAIT && !row->wake && last.type == FL_ROW_WAIT &&
		 row->start_ns == last.start_ns && row->end_ns == last.end_ns);
}

static void next_call(struct row_source *source)
{
	struct fl_row *row = &source->row;
	u64 number;

	source->ended = !fl_lane_next(&source->lane);
	if (source->ended)
		return;
	row->start_ns = take_number(&source->lane.payload);
	row->end_ns = row->start_ns + take_number(&source->lane.payload);
	fl_row_decode(source->codec, &source->lane.payload, row);
	/* A caller completes after its callees, and so has a higher number. */
	number = source->lane.key.to;
	while (source->callers.count && source->callers.items[source->callers.count - 1] < number)
		source->callers.count--;
	row->depth = source->callers.count;
	*fl_vec_push(&source->callers) = number;
}

static bool joins(const struct stretch *stretch, const struct row_source *source)
{
	return !source->ended && source->row.start_ns <= stretch->end_ns;
}

static void gather_stretch(struct stretch *stretch, struct row_source *intervals,
			   struct row_source *calls)
{
	const u8 *arguments;

	stretch->intervals.count = stretch->calls.count = stretch->arguments.size = 0;
	stretch->end_ns = FL_MIN(intervals->row.start_ns, calls->row.start_ns);
	for (;;) {
		if (joins(stretch, intervals)) {
			*fl_vec_push(&stretch->intervals) = intervals->row;
			fl_buf_add(&stretch->arguments, intervals->row.arguments,
				   intervals->row.arguments_size);
			stretch->end_ns = FL_MAX(stretch->end_ns, intervals->row.end_ns);
			next_interval(intervals);
		} else if (joins(stretch, calls)) {
			*fl_vec_push(&stretch->calls) = calls->row;
			stretch->end_ns = FL_MAX(stretch->end_ns, calls->row.end_ns);
			next_call(calls);
		} else {
			break;
		}
	}
	arguments = fl_buf_reserve(&stretch->arguments, 0) - stretch->arguments.size;
	fl_vec_for_each(row, &stretch->intervals) {
		row->arguments = arguments;
		arguments += row->arguments_size;
	}
}

static void nest_rows(struct fl_nest *nest, struct row_source *intervals, struct row_source *calls)
{
	struct stretch stretch = {};
	struct fl_row row;

	next_interval(intervals);
	next_call(calls);
	while (!intervals->ended && !calls->ended) {
		gather_stretch(&stretch, intervals, calls);
		fl_nest_add_together(nest, &stretch.intervals, &stretch.calls);
	}
	for (; !intervals->ended; next_interval(intervals)) {
		row = intervals->row;
		fl_nest_add(nest, &row);
	}
	for (; !calls->ended; next_call(calls))
		fl_nest_add(nest, &calls->row);
	fl_vec_deinit(&stretch.intervals);
	fl_vec_deinit(&stretch.calls);
	fl_buf_deinit(&stretch.arguments);
}

/* Of rows that end together, an earlier thread's come first, and within a thread the inner. */
static u64 end_order(u64 thread_rank, u32 depth)
{
	return thread_rank << 32 | (u32)~depth;
}

/* End the rows that are over by @time_ns, up to and including those of order @order. */
static void end_rows(struct edges *edges, u64 time_ns, u64 order)
{
	const struct fl_heap_entry *top;

	while ((top = fl_heap_top(&edges->open)) &&
	       (top->key < time_ns || (top->key == time_ns && top->tiebreak <= order))) {
		struct open_row *open = fl_heap_pop(&edges->open);

		edges->visitor->end(edges->visitor, open->thread, &open->row);
		free(open);
	}
}

static void begin_row(struct edges *edges, const struct fl_timeline_thread *thread, u64 rank,
		      const struct fl_row *row)
{
	struct open_row *open;

	end_rows(edges, row->start_ns, end_order(rank, row->depth));
	edges->visitor->begin(edges->visitor, thread, row);
	if (!edges->visitor->end || fl_row_is_moment(row))
		return;
	open = fl_malloc(sizeof(*open) + row->arguments_size);
	open->thread = thread;
	open->row = *row;
	open->row.arguments = memcpy(open->arguments, row->arguments, row->arguments_size);
	fl_heap_push(&edges->open, row->end_ns, end_order(rank, row->depth), open);
}

static void finish_edges(struct edges *edges)
{
	end_rows(edges, UINT64_MAX, UINT64_MAX);
	fl_heap_deinit(&edges->open);
}

static void visit_nested(struct fl_nest *nest, const struct fl_row *row)
{
	struct thread_walk *walk = container_of(nest, struct thread_walk, nest);

	begin_row(&walk->edges, walk->thread, 0, row);
}

enum fl_status fl_walk_thread(struct fl_timeline *timeline, const struct fl_timeline_thread *thread,
			      struct fl_timeline_visitor *visitor, struct fl_error *err)
{
	struct thread_walk walk = { { .emit = visit_nested }, thread, { .visitor = visitor } };
	struct row_source intervals = { .codec = &timeline->codec };
	struct row_source calls = { .codec = &timeline->codec };

	fl_lane_reader_init(&intervals.lane, &timeline->spill, &thread->intervals);
	fl_lane_reader_init(&calls.lane, &timeline->spill, &thread->calls);
	nest_rows(&walk.nest, &intervals, &calls);
	finish_edges(&walk.edges);
	fl_nest_deinit(&walk.nest);
	fl_lane_reader_deinit(&intervals.lane);
	fl_lane_reader_deinit(&calls.lane);
	fl_vec_deinit(&calls.callers);
	return fl_spill_check(&timeline->spill, err);
}

static void resort_row(struct fl_timeline_visitor *visitor, const struct fl_timeline_thread *thread,
		       const struct fl_row *row)
{
	struct resorting *resorting = container_of(visitor, struct resorting, visitor);

	fl_timeline_add_by_time(resorting->timeline, thread, row, resorting->rank);
}

enum fl_status fl_walk_timeline(struct fl_timeline *timeline, struct fl_timeline_visitor *visitor,
				struct fl_error *err)
{
	struct resorting resorting = { { .begin = resort_row }, timeline };
	struct edges edges = { .visitor = visitor };
	struct fl_lane_reader lane;
	struct fl_row row;

	/* Moments have rank 0, and so come before any row that starts or ends with them. */
	fl_vec_for_each(thread, &timeline->threads.in_order) {
		resorting.rank++;
		if (fl_walk_thread(timeline, *thread, &resorting.visitor, err))
			return fl_spill_check(&timeline->spill, err);
	}
	fl_lane_reader_init(&lane, &timeline->spill, &timeline->by_time);
	while (fl_lane_next(&lane)) {
		u64 thread = take_number(&lane.payload);

		row.start_ns = lane.key.from;
		row.end_ns = row.start_ns + take_number(&lane.payload);
		fl_row_decode(&timeline->codec, &lane.payload, &row);
		begin_row(&edges, timeline->threads.by_number.items[thread], lane.key.rank, &row);
	}
	finish_edges(&edges);
	fl_lane_reader_deinit(&lane);
	return fl_spill_check(&timeline->spill, err);
}

struct fl_row_arguments fl_arguments_of(const struct fl_timeline *timeline,
					const struct fl_row *row)
{
	return (struct fl_row_arguments){
		.packer = &timeline->details.packer,
		.row = row,
		.packed = fl_cursor_over(row->arguments, row->arguments_size, NULL, 0),
	};
}

static bool next_field(struct fl_row_arguments *arguments)
{
	const struct fl_row *row = arguments->row;
	const struct fl_argument fields[] = {
		{ "module", FL_ARG_NAME, .text = row->module },
		{ "inferred", FL_ARG_TRUE, row->inferred },
		{ "open", FL_ARG_TRUE, row->open },
		{ "end_not_seen", FL_ARG_TRUE, row->endless },
	};

	while (arguments->next_field < ARRAY_SIZE(fields)) {
		arguments->current = fields[arguments->next_field++];
		if (arguments->current.text || arguments->current.number)
			return true;
	}
	return false;
}

bool fl_next_argument(struct fl_row_arguments *arguments)
{
	return fl_unpack_argument(arguments->packer, &arguments->packed, &arguments->current) ||
	       next_field(arguments);
}

const char *fl_row_phrase(const struct fl_timeline *timeline, const struct fl_row *row)
{
	struct fl_row_arguments arguments = fl_arguments_of(timeline, row);

	return fl_unpack_argument(arguments.packer, &arguments.packed, &arguments.current) ?
		       arguments.current.text :
		       NULL;
}
