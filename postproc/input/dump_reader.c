// SPDX-License-Identifier: GPL-2.0
#include "input/dump_reader.h"

#include "base/heap.h"
#include "dump/info.h"
#include "dump/ring_cursor.h"
#include "event/leaves.h"
#include "input/dump_names.h"
#include "input/kernel_stacks.h"

/* The recorder sizes its chunks so that all CPUs together need a small part of this. */
#define MAX_DECODED_BYTES (640ULL << 20)

enum counter { MADE, DROPPED, OVERWRITTEN, MISSED, FILES, COUNTER_COUNT };

struct dump_reader {
	struct fl_reader reader;
	struct fl_dump dump;
	struct fl_dump_names names;
	struct fl_page_context context;
	struct fl_kernel_namer namer;
	struct fl_leaves leaves;
	u32 named_types; /* the events whose kernel code is wanted */
	struct fl_counter counters[COUNTER_COUNT];

	struct fl_ring_cursor *cursors; /* one a ring */
	struct fl_heap heap; /* the cursors that have an event, by its time */
	struct fl_ring_cursor *given; /* the heap's top, once its event has been given; or NULL */
	u64 others_ns; /* no other cursor has an event before this */
	struct fl_error damage;
	bool open_has_begun;
	u64 time_ns;
};

static struct dump_reader *from_reader(const struct fl_reader *reader)
{
	return container_of(reader, struct dump_reader, reader);
}

static struct fl_frame kernel_frame(struct fl_kernel_namer *namer, u64 address)
{
	return fl_dump_kernel_frame(&container_of(namer, struct dump_reader, namer)->names,
				    address);
}

static struct fl_location locate(struct fl_recording *recording, const struct fl_code *code)
{
	return fl_dump_locate(&container_of(recording, struct dump_reader, reader.recording)->names,
			      code);
}

static const struct fl_named_stack *name_stack(struct fl_recording *recording,
					       const struct fl_user_stack *stack)
{
	return fl_dump_stacks_name(
		&container_of(recording, struct dump_reader, reader.recording)->names.user, stack);
}

static void close_cursors(struct dump_reader *self)
{
	for (size_t i = 0; i < self->dump.rings.count; i++)
		fl_ring_cursor_deinit(&self->cursors[i]);
	self->heap.entries.count = 0;
}

static enum fl_status check_memory(const struct dump_reader *self, struct fl_error *err)
{
	u64 bytes = 0;

	for (size_t i = 0; i < self->dump.rings.count; i++)
		bytes += fl_ring_cursor_memory(&self->cursors[i]);
	if (bytes <= MAX_DECODED_BYTES)
		return FL_OK;
	return fl_fail(err, FL_E_LIMIT,
		       "%s: its %zu CPUs have chunks of over %llu MiB between them",
		       self->dump.source->name, self->dump.rings.count, MAX_DECODED_BYTES >> 20);
}

static void enter_heap(struct dump_reader *self, size_t index)
{
	struct fl_ring_cursor *cursor = &self->cursors[index];

	if (fl_ring_cursor_advance(cursor))
		fl_heap_push(&self->heap, cursor->event->time_ns, index, cursor);
}

/* Set the counts of loss and damage to what is known before any page is read. */
static void begin_account(struct dump_reader *self, const struct fl_demand *demand)
{
	struct fl_recording *recording = &self->reader.recording;
	const struct fl_dump *dump = &self->dump;

	recording->lost_events = dump->totals.missed;
	recording->dropped_events = 0;
	recording->overwritten_events = 0;
	recording->damage = 0;
	fl_vec_for_each(what, &dump->damage)
		fl_note_damage(recording, what);
	recording->damage = dump->damage_count;
	if (demand->types & BIT(FL_EVENT_BRANCH) || demand->exhaustive)
		fl_dump_check_traces(dump, recording);
	if (dump->totals.flags & FL_TOTALS_CLOCK_FAILED)
		fl_warn(recording->context,
			"%s: the kernel stopped trusting the TSC during the recording, so times "
			"may be wrong; record again",
			recording->name);
	if (recording->silenced)
		fl_warn(recording->context, "%s: %s, so events are missing that no count includes",
			recording->name, recording->silenced);
}

static enum fl_status start(struct fl_reader *reader, const struct fl_demand *demand,
			    struct fl_error *err)
{
	struct dump_reader *self = from_reader(reader);
	const struct fl_dump *dump = &self->dump;
	u64 from, until;
	bool limited = fl_dump_span_of(dump, &demand->range, &from, &until);

	if (fl_source_wake(dump->source, err))
		return FL_E_SYSTEM;
	close_cursors(self);
	self->context.types = demand->types;
	self->context.user_stacks = fl_dump_stacks_table(&self->names.user);
	self->named_types = FL_KERNEL_CODE_EVENTS & demand->types;
	self->given = NULL;
	self->open_has_begun = false;
	self->time_ns = 0;
	begin_account(self, demand);

	for (size_t i = 0; i < dump->rings.count; i++) {
		fl_ring_cursor_init(&self->cursors[i], dump, dump->rings.items[i], &self->context);
		if (dump->rings.items[i]->cpu == FL_NO_CPU)
			continue;
		if (limited)
			fl_ring_cursor_limit(&self->cursors[i], from, until);
		enter_heap(self, i);
		if (i % 64 == 63 && check_memory(self, err))
			return FL_E_LIMIT;
	}
	return FL_OK;
}

/*
 * A thread that is renamed while it runs on another CPU is not described again in that page.
 * Its own renames are spread too, since a cursor that is ahead may have been given an older name.
 */
static FL_NOINLINE void spread_rename(struct dump_reader *self, const struct fl_event *event)
{
	for (size_t i = 0; i < self->dump.rings.count; i++) {
		struct fl_task *task = &self->cursors[i].decoder.task;

		if (task != event->task && task->tid == event->rename.tid &&
		    task->birth == event->task->birth)
			task->comm = event->rename.comm;
	}
}

/* Between passes. The reader of a PT trace goes to the dump's chunks in its own time. */
static void park(const struct dump_reader *self)
{
	if (!self->dump.streams[FL_STREAM_PERF_DATA].count)
		fl_source_park(self->dump.source);
}

static enum fl_status finish(struct dump_reader *self)
{
	struct fl_recording *recording = &self->reader.recording;
	u64 end = FL_MAX(self->dump.totals.end_time, self->context.latest_skipped);

	recording->duration_ns = FL_MAX(self->time_ns, fl_ticks_to_ns(&self->context.clock, end));
	self->counters[OVERWRITTEN].value = recording->overwritten_events;
	park(self);
	return FL_END;
}

static inline enum fl_status give(struct dump_reader *self, struct fl_event *chosen,
				  const struct fl_event **event)
{
	/* A time is read just before its record is written, and another record can come between. */
	self->time_ns = FL_MAX(self->time_ns, chosen->time_ns);
	chosen->time_ns = self->time_ns;
	if (unlikely(self->named_types & BIT(chosen->type)))
		fl_name_kernel_code(&self->namer, &self->given->decoder);
	*event = chosen;
	return FL_OK;
}

static inline enum fl_status give_earliest(struct dump_reader *self, const struct fl_event **event)
{
	struct fl_ring_cursor *cursor = self->given = self->heap.entries.items[0].value;

	self->others_ns = fl_heap_second_key(&self->heap);
	if (unlikely(cursor->event->type == FL_EVENT_RENAME))
		spread_rename(self, cursor->event);
	return give(self, cursor->event, event);
}

/* @status is what the page of the cursor that was given last has just said, if it was asked. */
static FL_NOINLINE enum fl_status choose_cursor(struct dump_reader *self, enum fl_status status,
						const struct fl_event **event, struct fl_error *err)
{
	size_t ring_count = self->dump.rings.count;
	struct fl_ring_cursor *cursor = self->given;

	self->given = NULL;
	if (cursor) {
		size_t chunk = cursor->next_chunk;

		if (cursor->event == &cursor->decoder.event ?
			    fl_ring_cursor_settle(cursor, status, &self->damage) :
			    fl_ring_cursor_advance(cursor)) {
			fl_heap_top(&self->heap)->key = cursor->event->time_ns;
			fl_heap_settle(&self->heap);
		} else {
			fl_heap_pop(&self->heap);
		}
		if (cursor->next_chunk != chunk && check_memory(self, err))
			return FL_E_LIMIT;
	}
	if (!self->heap.entries.count) {
		if (!self->open_has_begun && ring_count &&
		    self->dump.rings.items[ring_count - 1]->cpu == FL_NO_CPU)
			enter_heap(self, ring_count - 1);
		self->open_has_begun = true;
		if (!self->heap.entries.count)
			return finish(self);
	}
	return give_earliest(self, event);
}

/* Mostly the page that gave the last event has another. */
static enum fl_status next(struct fl_reader *reader, const struct fl_event **event,
			   struct fl_error *err)
{
	struct dump_reader *self = from_reader(reader);
	struct fl_page_decoder *decoder;
	enum fl_status status;

	if (unlikely(!self->given || self->given->event != &self->given->decoder.event))
		return choose_cursor(self, FL_END, event, err);
	decoder = &self->given->decoder;
	status = fl_page_next(decoder, &self->damage);
	if (unlikely(status))
		return choose_cursor(self, status, event, err);
	if (decoder->event.time_ns < self->others_ns &&
	    likely(decoder->event.type != FL_EVENT_RENAME))
		return give(self, &decoder->event, event);
	self->heap.entries.items[0].key = decoder->event.time_ns;
	fl_heap_settle(&self->heap);
	return give_earliest(self, event);
}

static void destroy(struct fl_reader *reader)
{
	struct dump_reader *self = from_reader(reader);

	if (self->cursors)
		close_cursors(self);
	free(self->cursors);
	fl_leaves_deinit(&self->leaves);
	fl_heap_deinit(&self->heap);
	fl_dump_names_deinit(&self->names);
	fl_dump_deinit(&self->dump);
	free(self);
}

static const struct fl_reader_ops ops = { start, next, destroy };

const struct fl_dump *fl_reader_dump(const struct fl_reader *reader)
{
	return reader->ops == &ops ? &from_reader(reader)->dump : NULL;
}

static void set_counters(struct dump_reader *self)
{
	const struct fl_totals *totals = &self->dump.totals;
	struct fl_counter *counters = self->counters;

	counters[MADE] = (struct fl_counter){ "events_made", totals->missed };
	counters[DROPPED] = (struct fl_counter){ "events_dropped", 0 };
	counters[OVERWRITTEN] = (struct fl_counter){ "events_overwritten", 0 };
	counters[MISSED] = (struct fl_counter){ "events_missed", totals->missed };
	counters[FILES] = (struct fl_counter){
		"files", self->dump.files.count - self->dump.file_maker.cgroup_count
	};
	fl_vec_for_each(ring, &self->dump.rings) {
		counters[MADE].value += (*ring)->totals.written + (*ring)->totals.dropped;
		counters[DROPPED].value += (*ring)->totals.dropped;
	}
	self->reader.recording.counters = counters;
	/* A dump that was cut off lacks the module's totals. */
	self->reader.recording.counter_count = totals->size ? COUNTER_COUNT : 0;
}

static enum fl_status create(const struct fl_source *source, const struct fl_read_options *options,
			     struct fl_reader **reader, struct fl_error *err)
{
	struct dump_reader *self = fl_calloc(1, sizeof(*self));
	enum fl_status status = fl_dump_init(&self->dump, source, err);

	status = status ?: fl_dump_names_init(&self->names, &self->dump, options, err);
	if (status) {
		destroy(&self->reader);
		return status;
	}
	self->reader.ops = &ops;
	fl_dump_describe(&self->dump, &self->reader.recording);
	self->reader.recording.locate = locate;
	self->reader.recording.name_stack = name_stack;
	self->reader.recording.leaves = &self->leaves;
	self->reader.uses = FL_USES_SYMFS |
			    (self->dump.streams[FL_STREAM_KERNEL_SYMBOLS].count ? 0 :
										  FL_USES_KALLSYMS);
	set_counters(self);
	self->context = (struct fl_page_context){
		.recording = &self->reader.recording,
		.clock = fl_clock_of(&self->dump.info),
		.files = &self->dump.files,
	};
	fl_kernel_namer_init(&self->namer, source->context, kernel_frame);
	self->cursors = fl_calloc(self->dump.rings.count, sizeof(*self->cursors));
	park(self);
	*reader = &self->reader;
	return FL_OK;
}

static bool detect(const struct fl_source *source, const struct fl_read_options *options)
{
	return fl_is_dump(source);
}

const struct fl_format fl_format_dump = { detect, create };
