// SPDX-License-Identifier: GPL-2.0
#include "fuzz.h"
#include "../unit/timeline_rows.h"

#include "analysis/latency/summary.h"
#include "base/context.h"
#include "model/run.h"
#include "model/tee.h"
#include "output/profile/stacks.h"
#include "output/story/timeline.h"

/* A few bytes of PT can stand for a long loop, which is no finding but would waste the run. */
#define MAX_EVENTS 20000

/* Counts what a reader yields, and ends it early. */
struct limited_reader {
	struct fl_reader_ops ops;
	const struct fl_reader_ops *real;
	u64 events;
};

struct balance {
	struct fl_sink sink;
	u64 calls;
	u64 self_ns;
};

struct fl_read_options fuzz_options(void)
{
	const char *symfs = getenv("FUZZ_SYMFS");

	require(symfs);
	/* perf's cache of binaries is looked for under this. */
	setenv("HOME", symfs, true);
	return (struct fl_read_options){ .symfs = symfs, .threads = 1 };
}

static enum fl_status limited_next(struct fl_reader *reader, const struct fl_event **event,
				   struct fl_error *err)
{
	struct limited_reader *limit = container_of(reader->ops, struct limited_reader, ops);
	enum fl_status status;

	if (limit->events == MAX_EVENTS)
		return FL_END;
	status = limit->real->next(reader, event, err);
	if (!status) {
		require((*event)->task && (*event)->type < FL_EVENT_TYPE_COUNT);
		limit->events++;
	}
	return status;
}

static void add_total(struct fl_sink *sink, const struct fl_call_total *total)
{
	struct balance *balance = container_of(sink, struct balance, sink);

	require(total->stack.depth);
	balance->calls += total->calls;
	balance->self_ns += total->self_ns;
}

/* Gives the time in the outermost rows. */
static u64 check_nesting(const struct fl_row_list *rows)
{
	FL_VEC(const struct fl_row *) open = {};
	u64 now_ns = 0, outermost_ns = 0;

	fl_vec_for_each(row, rows) {
		require(row->depth <= open.count);
		while (open.count > row->depth)
			now_ns = open.items[--open.count]->end_ns;
		require(now_ns <= row->start_ns && row->start_ns <= row->end_ns);
		require(!open.count || row->end_ns <= open.items[open.count - 1]->end_ns);
		now_ns = row->start_ns;
		*fl_vec_push(&open) = row;
		outermost_ns += row->depth ? 0 : row->end_ns - row->start_ns;
	}
	fl_vec_deinit(&open);
	return outermost_ns;
}

static FILE *nowhere(void)
{
	static FILE *file;

	if (!file)
		file = fopen("/dev/null", "w");
	require(file);
	return file;
}

static void run_timeline(struct fl_reader *reader, unsigned int variant)
{
	static const struct fl_filter slow = { .min_duration_ns = 100 };
	const struct fl_filter *filter = variant % 7 ? NULL : &slow;
	u32 content = reader->recording.content;
	struct balance balance = { .sink.call_total = add_total };
	const struct fl_timeline_options options = { .for_export = variant % 4 < 2,
						     .keep_thunks = variant % 5 == 0,
						     .filter = filter };
	u64 outermost_ns = 0;
	struct fl_timeline timeline;
	struct fl_summary summary;
	struct fl_sink *sinks[] = { &timeline.sink, &summary.sink, &balance.sink };
	struct fl_error err;
	struct fl_tee tee;

	fl_timeline_init(&timeline, &options);
	fl_summary_init(&summary, 3);
	fl_tee_init(&tee, sinks, content & (FL_HAS_BRANCHES | FL_HAS_CALLS) ? 3 : 2);
	fl_model_run(reader, filter, &tee.sink, &err);
	fl_summary_update(&summary);
	require(!fl_timeline_finish(&timeline, &err));

	for (size_t i = 0; i < timeline.threads.in_order.count; i++)
		outermost_ns += check_nesting(rows_of(&timeline, i));
	/* Without faults to cut calls at, the timeline and the profile must hold the same time. */
	if (content & FL_HAS_BRANCHES && !(content & FL_HAS_FAULTS))
		require(outermost_ns == balance.self_ns && balance.calls <= timeline.row_count);
	/* The writers cost more than the parsers, so each input gets one, and only a short one. */
	if (timeline.row_count < 100) {
		if (variant % 4 == 0)
			fl_write_perfetto(nowhere(), &timeline, &err);
		else if (variant % 4 == 1)
			fl_write_chrome(nowhere(), &timeline, &err);
		else
			fl_write_timeline(nowhere(), variant % 3, &timeline, variant % 4 == 2,
					  &err);
	}
	fl_summary_deinit(&summary);
	fl_timeline_deinit(&timeline);
}

static void run_profile(struct fl_reader *reader, unsigned int variant)
{
	struct fl_profile_options options = { .of = variant % FL_OF_DEFAULT,
					      .split = FL_SPLIT_NONE,
					      .context = reader->recording.context };
	struct fl_profile profile;
	struct fl_unit unit = {};
	struct fl_error err;

	if (!fl_profile_possible(&reader->recording, options.of))
		options.of = FL_OF_CPU;
	if (!fl_profile_possible(&reader->recording, options.of) ||
	    fl_unit_include(&unit, &reader->recording, options.of, &err))
		return;
	fl_profile_init(&profile, &options, &unit);
	fl_model_run(reader, NULL, &profile.sink, &err);
	fl_calltree_sum(&profile.tree);
	fl_write_folded(nowhere(), &profile, 0);
	fl_profile_deinit(&profile);
}

static void read_source(const struct fl_format *format, const struct fl_source *source,
			const struct fl_read_options *options)
{
	struct limited_reader limit = {};
	struct fl_error err = {};
	struct fl_reader *reader;

	if (format ? format->create(source, options, &reader, &err) :
		     fl_reader_create(source, options, &reader, &err)) {
		require(strstr(err.text, source->name));
		return;
	}
	limit.real = reader->ops;
	limit.ops = *reader->ops;
	limit.ops.next = limited_next;
	reader->ops = &limit.ops;
	run_timeline(reader, source->size);
	limit.events = 0;
	run_profile(reader, source->size / 4);
	reader->ops = limit.real;
	reader->ops->destroy(reader);
}

void fuzz_input(const struct fl_format *format, const u8 *data, size_t size,
		const struct fl_read_options *options)
{
	struct fl_context context = {};

	/* A path that climbs could lead out of the symfs. */
	if (!size || (options->symfs && memmem(data, size, "../", 3)))
		return;
	read_source(format,
		    &(struct fl_source){ &context, fl_intern(&context, "input"), data, size },
		    options);
	fl_context_deinit(&context);
}
