// SPDX-License-Identifier: GPL-2.0
#include "pt/pass.h"

#include "base/heap.h"
#include "pt/naming.h"
#include "pt/pool.h"
#include "pt/runners.h"
#include "pt/tally.h"

#define RELEASE_STEP (1U << 20)
#define PREFETCH_AHEAD 6

/* How far the pass has come in one stream. */
struct cursor {
	const struct fl_pt_stream *stream;
	struct fl_pt_ticket *ticket; /* the slice being read, or the next */
	struct fl_pt_ticket *tickets_end;
	bool reading;
	const struct fl_pt_slice *expected; /* the slice that would follow with none skipped */
	const struct fl_pt_step *step;
	const struct fl_pt_step *steps_end;
	u64 time; /* a TSC, or instructions; it never falls */
	u64 base; /* added to a step's time */
	u64 ceiling;
	u64 released;

	struct fl_pt_runner *runner;
	const struct fl_perf_space *space;
	size_t turn;
	bool in_hole; /* since @turn, some of the stream was not decoded */
};

struct fl_pt_pass {
	struct fl_pt_trace *trace;
	const struct fl_demand *demand;
	struct fl_tsc_clock clock;
	FL_VEC(struct fl_pt_ticket) tickets;
	struct cursor *cursors;
	struct fl_heap waiting; /* the cursors, but for @current, by time */
	struct cursor *current;
	u64 horizon; /* @current may run until this time */
	u64 latest;
	u64 wanted_bytes;
	bool ended;

	struct fl_pt_pool *pool;
	struct fl_pt_runners runners;
	struct fl_pt_tally tally;
	struct fl_event event;
	const struct fl_pt_step *follower; /* the step after @event's, or NULL */
	struct fl_pt_naming naming;
};

static bool is_wanted(const struct fl_pt_pass *pass, const struct fl_pt_stream *stream,
		      size_t index)
{
	u64 begin = stream->slices.items[index].tsc, end = fl_pt_slice_end_tsc(stream, index);

	if (!pass->trace->timed)
		return true;
	return end >= pass->clock.start &&
	       fl_demand_meets(pass->demand, fl_tsc_to_ns(&pass->clock, begin),
			       fl_tsc_to_ns(&pass->clock, end));
}

static void wait_for_turn(struct fl_pt_pass *pass, struct cursor *cursor, u64 time)
{
	fl_heap_push(&pass->waiting, pass->trace->timed ? time : 0, cursor - pass->cursors, cursor);
}

static void plan(struct fl_pt_pass *pass)
{
	const struct fl_pt_trace *trace = pass->trace;
	size_t slices = 1;

	fl_vec_for_each(stream, &trace->streams)
		slices += stream->slices.count;
	fl_vec_reserve(&pass->tickets, slices);
	pass->cursors = fl_calloc(trace->streams.count + 1, sizeof(*pass->cursors));
	fl_vec_for_each(stream, &trace->streams) {
		struct cursor *cursor = &pass->cursors[stream - trace->streams.items];

		cursor->stream = stream;
		cursor->expected = stream->slices.items;
		cursor->ticket = pass->tickets.items + pass->tickets.count;
		fl_vec_for_each(slice, &stream->slices) {
			if (!is_wanted(pass, stream, slice - stream->slices.items))
				continue;
			*fl_vec_push(&pass->tickets) = (struct fl_pt_ticket){ .stream = stream,
									      .slice = slice };
			pass->wanted_bytes += slice->end - slice->begin;
		}
		cursor->tickets_end = pass->tickets.items + pass->tickets.count;
		if (cursor->ticket < cursor->tickets_end)
			wait_for_turn(pass, cursor, cursor->ticket->slice->tsc);
		else if (!stream->slices.count && stream->after)
			fl_pt_tally_break(&pass->tally, stream->after);
	}
}

struct fl_pt_pass *fl_pt_pass_create(struct fl_pt_code *code, const struct fl_demand *demand)
{
	struct fl_pt_pass *pass = fl_calloc(1, sizeof(*pass));
	struct fl_pt_trace *trace = code->trace;

	pass->trace = trace;
	pass->demand = demand;
	pass->clock = trace->timed ? trace->recording->tsc : (struct fl_tsc_clock){ .mult = 1 };
	pass->runners.trace = trace;
	pass->tally.code = code;
	fl_pt_naming_init(&pass->naming, code);
	pass->event.recording = trace->recording;
	if (!(demand->types & (BIT(FL_EVENT_BRANCH) | BIT(FL_EVENT_GAP))))
		return pass;
	if (demand->exhaustive)
		fl_pt_tally_packets(&pass->tally);
	plan(pass);
	pass->pool = fl_pt_pool_create(code, pass->tickets.items, pass->tickets.count,
				       trace->options->threads);
	return pass;
}

void fl_pt_pass_destroy(struct fl_pt_pass *pass)
{
	if (!pass)
		return;
	fl_pt_pool_destroy(pass->pool);
	fl_pt_runners_deinit(&pass->runners);
	fl_pt_naming_deinit(&pass->naming);
	fl_pt_tally_deinit(&pass->tally);
	fl_heap_deinit(&pass->waiting);
	fl_vec_deinit(&pass->tickets);
	free(pass->cursors);
	free(pass);
}

static struct fl_pt_runner *runner_of(struct fl_pt_pass *pass, const struct cursor *cursor,
				      size_t turn)
{
	return fl_pt_runner_get(&pass->runners, &cursor->stream->schedule->turns.items[turn],
				cursor->stream->cpu);
}

static void take_turn(struct fl_pt_pass *pass, struct cursor *cursor, const struct fl_pt_step *step)
{
	if (step->type == FL_PT_STEP_LIKELY_TURN && step->turn != cursor->turn && cursor->runner &&
	    !cursor->in_hole)
		return;
	/* Whoever ran in the hole has a stack that we no longer know. */
	for (size_t turn = cursor->turn; cursor->in_hole && turn <= step->turn; turn++) {
		struct fl_pt_runner *runner = runner_of(pass, cursor, turn);

		runner->stale = runner->seen;
	}
	cursor->in_hole = false;
	cursor->turn = step->turn;
	cursor->space = step->space;
	cursor->runner = runner_of(pass, cursor, step->turn);
	cursor->runner->task.exe = step->space && step->space->exe ? &step->space->exe->file : NULL;
}

static struct fl_event *begin_event(struct fl_pt_pass *pass, const struct cursor *cursor,
				    enum fl_event_type type)
{
	struct fl_event *event = &pass->event;

	/* Many branches share a time. */
	if (cursor->time > pass->latest) {
		pass->latest = cursor->time;
		event->time_ns = fl_tsc_to_ns(&pass->clock, pass->latest);
	}
	event->type = type;
	event->cpu = cursor->stream->cpu;
	event->task = &cursor->runner->task;
	return event;
}

static const struct fl_event *gap(struct fl_pt_pass *pass, struct cursor *cursor,
				  const char *message)
{
	struct fl_pt_runner *runner = cursor->runner;

	pass->follower = NULL;
	runner->seen = runner->stale = false;
	begin_event(pass, cursor, FL_EVENT_GAP)->gap.message = message;
	return &pass->event;
}

/*
 * A branch leaves the function that the one before it entered, which @event still holds. Only
 * assembly that runs on into the next symbol says otherwise, and no stack depends on that.
 */
static inline void name_source(struct fl_pt_pass *pass, const struct cursor *cursor,
			       const struct fl_pt_step *step, struct fl_branch_event *event)
{
	u64 start = event->to.address - event->to.offset;

	if (likely(step == pass->follower && !step->flags && event->to.offset != FL_UNKNOWN &&
		   step->from >= start))
		event->from = (struct fl_frame){ event->to.function, step->from,
						 step->from - start };
	else
		event->from = *fl_pt_name(&pass->naming, cursor->space, step->from);
}

static inline const struct fl_event *branch(struct fl_pt_pass *pass, struct cursor *cursor,
					    const struct fl_pt_step *step)
{
	struct fl_branch_event *event = &begin_event(pass, cursor, FL_EVENT_BRANCH)->branch;
	struct fl_pt_runner *runner = cursor->runner;

	if (cursor->steps_end - step > PREFETCH_AHEAD)
		__builtin_prefetch(fl_pt_name_slot(&pass->naming, step[PREFETCH_AHEAD].to));
	pass->tally.branches++;
	event->kind = step->kind;
	event->flags = step->flags | (runner->after_exec ? FL_AFTER_EXEC : 0);
	name_source(pass, cursor, step, event);
	event->to = *fl_pt_name(&pass->naming, cursor->space, step->to);
	pass->follower = step->flags || pass->demand->exhaustive ? NULL : step + 1;
	runner->after_exec = false;
	runner->seen = true;
	return &pass->event;
}

static inline u64 time_of(const struct cursor *cursor, const struct fl_pt_step *step)
{
	u64 time = FL_MIN(cursor->base + step->tsc, cursor->ceiling);

	return FL_MAX(time, cursor->time);
}

/* Take the cursor's next step, unless an event has to come before it. Gives an event, or NULL. */
static inline const struct fl_event *take_step(struct fl_pt_pass *pass, struct cursor *cursor)
{
	const struct fl_pt_step *step = cursor->step++;
	struct fl_pt_runner *runner = cursor->runner;

	if (unlikely(step->type == FL_PT_STEP_TURN || step->type == FL_PT_STEP_LIKELY_TURN)) {
		take_turn(pass, cursor, step);
		return NULL;
	}
	if (unlikely(cursor->time < pass->clock.start))
		return NULL;
	if (unlikely(cursor->time >= runner->next_change))
		fl_pt_runner_advance(runner, cursor->time);
	if (unlikely(step->type == FL_PT_STEP_GAP)) {
		cursor->in_hole = true;
		return gap(pass, cursor,
			   fl_pt_tally_gap(&pass->tally, cursor->stream, cursor->space, step));
	}
	if (unlikely(runner->stale)) {
		cursor->step--;
		return gap(pass, cursor, NULL);
	}
	return branch(pass, cursor, step);
}

static void begin_slice(struct fl_pt_pass *pass, struct cursor *cursor)
{
	const struct fl_pt_slice *slice = cursor->ticket->slice;
	const struct fl_pt_stream *stream = cursor->stream;
	bool is_last = slice == stream->slices.items + stream->slices.count - 1;

	cursor->reading = true;
	cursor->in_hole |= cursor->runner && slice != cursor->expected;
	cursor->expected = slice + 1;
	cursor->base = pass->trace->timed ? 0 : FL_MAX(cursor->time, pass->latest);
	cursor->time = FL_MAX(cursor->time, slice->tsc);
	/* A corrupt time within a slice must not carry over to the next. */
	cursor->ceiling = !is_last && slice[1].tsc > slice->tsc ? slice[1].tsc : INT64_MAX;
	if (slice->before && slice == stream->slices.items)
		fl_pt_tally_break(&pass->tally, slice->before);
}

/* Returns the break that follows it. */
static enum fl_pt_break end_slice(struct fl_pt_pass *pass, struct cursor *cursor)
{
	const struct fl_pt_slice *slice = cursor->ticket++->slice;
	const struct fl_pt_stream *stream = cursor->stream;
	bool is_last = slice == stream->slices.items + stream->slices.count - 1;

	cursor->reading = false;
	if (slice->end - cursor->released > RELEASE_STEP) {
		fl_pt_stream_release(stream, pass->trace->data->source, cursor->released,
				     slice->end);
		cursor->released = slice->end;
	}
	pass->tally.decoded_bytes += slice->end - slice->begin;
	fl_progress(pass->trace->recording->context, "%s: decoding Intel PT, %llu%%",
		    pass->trace->recording->name,
		    100 * pass->tally.decoded_bytes / pass->wanted_bytes);
	return is_last ? stream->after : slice[1].before;
}

/* Find the current cursor more steps, or set it aside. Gives an event, or NULL. */
static const struct fl_event *refill(struct fl_pt_pass *pass, struct cursor *cursor)
{
	struct fl_pt_steps *steps;
	enum fl_pt_break after;

	pass->follower = NULL;
	if (!cursor->reading)
		begin_slice(pass, cursor);
	steps = fl_pt_pool_take(pass->pool, cursor->ticket);
	if (steps) {
		pass->tally.libipt_bytes += steps->libipt_bytes;
		if (!pass->demand->exhaustive)
			fl_pt_drop_inner_jumps(&pass->naming, cursor->space, steps);
		cursor->step = steps->items;
		cursor->steps_end = steps->items + steps->count;
		return NULL;
	}
	after = end_slice(pass, cursor);
	pass->current = NULL;
	if (cursor->ticket < cursor->tickets_end)
		wait_for_turn(pass, cursor, cursor->ticket->slice->tsc);
	if (!after || cursor->time < pass->clock.start)
		return NULL;
	cursor->in_hole = true;
	return gap(pass, cursor, fl_pt_tally_break(&pass->tally, after));
}

static void end_pass(struct fl_pt_pass *pass)
{
	const struct fl_pt_trace *trace = pass->trace;
	u64 end = pass->latest;

	if (pass->ended)
		return;
	pass->ended = true;
	fl_vec_for_each(stream, &trace->streams) {
		if (stream->slices.count)
			end = FL_MAX(end, stream->slices.items[stream->slices.count - 1].tsc);
	}
	trace->recording->duration_ns = fl_tsc_to_ns(&pass->clock, end);
	fl_progress_clear(pass->trace->recording->context);
	if (pass->pool)
		fl_pt_tally_publish(&pass->tally);
}

static bool choose_cursor(struct fl_pt_pass *pass)
{
	const struct fl_heap_entry *rival;

	if (!fl_heap_top(&pass->waiting))
		return false;
	pass->current = fl_heap_pop(&pass->waiting);
	rival = fl_heap_top(&pass->waiting);
	pass->horizon = rival && pass->trace->timed ? rival->key : UINT64_MAX;
	return true;
}

const struct fl_event *fl_pt_pass_next(struct fl_pt_pass *pass)
{
	const struct fl_event *event = NULL;

	while (!event) {
		struct cursor *cursor = pass->current;

		if (unlikely(!cursor)) {
			if (choose_cursor(pass))
				continue;
			end_pass(pass);
			break;
		}
		if (unlikely(cursor->step == cursor->steps_end)) {
			event = refill(pass, cursor);
			continue;
		}
		cursor->time = time_of(cursor, cursor->step);
		if (unlikely(cursor->time > pass->horizon)) {
			wait_for_turn(pass, cursor, cursor->time);
			pass->current = NULL;
			continue;
		}
		event = take_step(pass, cursor);
	}
	return event;
}
