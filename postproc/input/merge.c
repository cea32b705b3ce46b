// SPDX-License-Identifier: GPL-2.0
#include "input/merge.h"

#include "base/text.h"
#include "input/clock_check.h"
#include "input/dump_reader.h"
#include "input/pt_reader.h"

struct side {
	struct fl_reader *reader;
	const struct fl_event *event; /* its next, or NULL if that has to be fetched */
	bool ended;
};

struct merge {
	struct fl_reader reader;
	struct side dump;
	struct side trace;
	struct fl_demand demand;
	bool checks_clocks;
	bool finished;
	struct fl_clock_check clocks;
	struct fl_counter_list counters;
};

static struct fl_location locate(struct fl_recording *recording, const struct fl_code *code)
{
	struct merge *merge = container_of(recording, struct merge, reader.recording);

	return fl_locate(&merge->dump.reader->recording, code);
}

static const struct fl_named_stack *name_stack(struct fl_recording *recording,
					       const struct fl_user_stack *stack)
{
	struct merge *merge = container_of(recording, struct merge, reader.recording);

	return fl_name_stack(&merge->dump.reader->recording, stack);
}

static void describe(struct merge *merge)
{
	const struct fl_recording *dump = &merge->dump.reader->recording;
	const struct fl_recording *trace = &merge->trace.reader->recording;
	struct fl_recording *both = &merge->reader.recording;

	*both = *dump;
	both->content |= trace->content;
	both->locate = locate;
	both->name_stack = name_stack;
	both->damage += trace->damage;
	if (!dump->damage)
		both->first_damage = trace->first_damage;
}

static void add_counters(struct merge *merge, const struct fl_recording *recording)
{
	for (size_t i = 0; i < recording->counter_count; i++)
		*fl_vec_push(&merge->counters) = recording->counters[i];
}

static void finish(struct merge *merge)
{
	struct fl_recording *both = &merge->reader.recording;

	if (merge->finished)
		return;
	merge->finished = true;
	describe(merge);
	merge->counters.count = 0;
	add_counters(merge, &merge->dump.reader->recording);
	add_counters(merge, &merge->trace.reader->recording);
	if (merge->checks_clocks)
		fl_clock_check_report(&merge->clocks, both, &merge->counters);
	both->counters = merge->counters.items;
	both->counter_count = merge->counters.count;
}

static enum fl_status start_side(struct side *side, const struct fl_demand *demand,
				 struct fl_error *err)
{
	*side = (struct side){ .reader = side->reader };
	return side->reader->ops->start(side->reader, demand, err);
}

static enum fl_status start(struct fl_reader *reader, const struct fl_demand *demand,
			    struct fl_error *err)
{
	struct merge *merge = container_of(reader, struct merge, reader);
	enum fl_status status;

	merge->demand = *demand;
	merge->checks_clocks = demand->types & BIT(FL_EVENT_BRANCH);
	if (merge->checks_clocks)
		merge->demand.types |= BIT(FL_EVENT_FAULT);
	merge->finished = false;
	fl_clock_check_deinit(&merge->clocks);
	merge->clocks.demand = demand;
	status = start_side(&merge->dump, &merge->demand, err) ?:
			 start_side(&merge->trace, demand, err);
	describe(merge);
	return status;
}

static inline enum fl_status fill(struct side *side, struct fl_error *err)
{
	enum fl_status status;

	if (side->event || side->ended)
		return FL_OK;
	status = side->reader->ops->next(side->reader, &side->event, err);
	if (status) {
		side->event = NULL;
		side->ended = true;
	}
	return status == FL_END ? FL_OK : status;
}

static enum fl_status next(struct fl_reader *reader, const struct fl_event **event,
			   struct fl_error *err)
{
	struct merge *merge = container_of(reader, struct merge, reader);
	enum fl_status status = fill(&merge->dump, err) ?: fill(&merge->trace, err);
	const struct fl_event *ours = merge->dump.event, *branch = merge->trace.event;
	struct side *first;

	if (status)
		return status;
	if (!ours && !branch) {
		finish(merge);
		return FL_END;
	}
	/* A fault arrives at its end, so it goes after the branches that share that time. */
	first = !ours || (branch && branch->time_ns <= ours->time_ns) ? &merge->trace :
									&merge->dump;
	*event = first->event;
	first->event = NULL;
	if (merge->checks_clocks)
		fl_clock_check_feed(&merge->clocks, *event, merge->trace.ended);
	return FL_OK;
}

static void destroy(struct fl_reader *reader)
{
	struct merge *merge = container_of(reader, struct merge, reader);

	merge->trace.reader->ops->destroy(merge->trace.reader);
	merge->dump.reader->ops->destroy(merge->dump.reader);
	fl_clock_check_deinit(&merge->clocks);
	fl_vec_deinit(&merge->counters);
	free(merge);
}

static const struct fl_reader_ops ops = { start, next, destroy };

/* A dump that was cut short knows its length only once it has been read. */
static u64 duration_of(struct fl_reader *dump)
{
	static const struct fl_demand nothing;
	const struct fl_totals *totals = &fl_reader_dump(dump)->totals;
	const struct fl_event *event;
	struct fl_error ignored;
	enum fl_status status;

	if (totals->size)
		return fl_tsc_to_ns(&dump->recording.tsc, totals->end_time);
	for (status = dump->ops->start(dump, &nothing, &ignored); !status;)
		status = dump->ops->next(dump, &event, &ignored);
	return dump->recording.duration_ns;
}

static enum fl_status check_overlap(struct fl_reader *dump, const struct fl_reader *trace,
				    struct fl_error *why)
{
	const struct fl_tsc_clock *clock = &dump->recording.tsc;
	u64 first, last, duration_ns = duration_of(dump);

	fl_pt_reader_extent(trace, &first, &last);
	if (last < clock->start) {
		const struct fl_tsc_clock from_end = { last, clock->mult, clock->shift };

		return fl_fail(
			why, FL_E_UNSUPPORTED,
			"they do not overlap in time: the trace ends %s before the dump begins",
			fl_format_duration(fl_tsc_to_ns(&from_end, clock->start)).text);
	}
	if (fl_tsc_to_ns(clock, first) > duration_ns)
		return fl_fail(
			why, FL_E_UNSUPPORTED,
			"they do not overlap in time: the trace begins %s after the dump ends",
			fl_format_duration(fl_tsc_to_ns(clock, first) - duration_ns).text);
	return FL_OK;
}

static enum fl_status check_match(struct fl_reader *dump, const struct fl_reader *trace,
				  struct fl_error *why)
{
	const struct fl_recording *ours = &dump->recording, *theirs = &trace->recording;

	if (ours->content & FL_HAS_BRANCHES)
		return fl_fail(why, FL_E_UNSUPPORTED, "the dump has a PT trace already");
	if (ours->host && theirs->host && ours->host != theirs->host)
		return fl_fail(why, FL_E_UNSUPPORTED, "they are from different hosts, %s and %s",
			       ours->host, theirs->host);
	if (ours->stext && theirs->stext && ours->stext != theirs->stext)
		return fl_fail(why, FL_E_UNSUPPORTED,
			       "they are from different boots: _stext is at 0x%llx and at 0x%llx",
			       ours->stext, theirs->stext);
	if (!ours->tsc.mult)
		return fl_fail(why, FL_E_UNSUPPORTED,
			       "the dump's clock is not the TSC, which that kernel did not trust");
	if (!theirs->tsc.mult)
		return fl_fail(why, FL_E_UNSUPPORTED,
			       "the trace has no TSC timestamps; record it with intel_pt/tsc=1/");
	return check_overlap(dump, trace, why);
}

struct fl_reader *fl_merge(struct fl_reader *dump, struct fl_reader *trace)
{
	struct merge *merge = fl_calloc(1, sizeof(*merge));

	trace->recording.tsc = dump->recording.tsc;
	merge->reader.ops = &ops;
	merge->reader.uses = dump->uses | trace->uses;
	merge->dump.reader = dump;
	merge->trace.reader = trace;
	describe(merge);
	return &merge->reader;
}

/* FL_END if there is no dump. Of several refusals, the first is reported. */
static enum fl_status merge_into_dump(struct fl_inputs *inputs, struct fl_reader *trace,
				      struct fl_error *err)
{
	enum fl_status status = FL_END;
	struct fl_error why;

	fl_vec_for_each(reader, &inputs->readers) {
		if (!((*reader)->recording.content & FL_HAS_FAULTS))
			continue;
		if (!check_match(*reader, trace, &why)) {
			*reader = fl_merge(*reader, trace);
			return FL_OK;
		}
		if (status == FL_END)
			status = fl_fail(err, FL_E_UNSUPPORTED, "cannot merge %s and %s: %s",
					 (*reader)->recording.name, trace->recording.name,
					 why.text);
	}
	return status;
}

enum fl_status fl_merge_inputs(struct fl_inputs *inputs, struct fl_error *err)
{
	for (size_t i = 0; i < inputs->readers.count;) {
		struct fl_reader **reader = &inputs->readers.items[i];
		u64 first, last;
		enum fl_status status = fl_pt_reader_extent(*reader, &first, &last) ?
						merge_into_dump(inputs, *reader, err) :
						FL_END;

		if (status == FL_END)
			i++;
		else if (status)
			return status;
		else
			memmove(reader, reader + 1,
				(--inputs->readers.count - i) * sizeof(struct fl_reader *));
	}
	return FL_OK;
}
