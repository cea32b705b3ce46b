// SPDX-License-Identifier: GPL-2.0
#include "input/perf_sample_reader.h"

#include "input/perf_stacks.h"
#include "input/text/perf_line.h"

struct sample_reader {
	struct fl_reader reader;
	struct fl_perf_data *data;
	struct fl_perf_stacks stacks;
	struct fl_map chosen; /* the struct fl_perf_events that are read, by their address */

	size_t next; /* in the index */
	struct fl_map counts; /* the latest of each counter, as u64s, by its id */
	struct fl_arena count_storage;
	u64 yielded;
	struct fl_counter counters[2];
	struct fl_task task;
	struct fl_event event;
};

static struct sample_reader *self_of(struct fl_reader *reader)
{
	return container_of(reader, struct sample_reader, reader);
}

static bool is_chosen(const struct sample_reader *self, const struct fl_perf_event *event)
{
	return fl_map_get(&self->chosen, (uintptr_t)event, 0);
}

/* How far the counter @id has come since its last sample. */
static u64 advance_count(struct sample_reader *self, u64 id, u64 count)
{
	u64 *latest = fl_map_get(&self->counts, id, 0), before;

	if (!latest) {
		latest = fl_arena_alloc(&self->count_storage, sizeof(*latest));
		fl_map_put(&self->counts, id, 0, latest);
	}
	before = *latest;
	*latest = count;
	return count > before ? count - before : 0;
}

/* Returns false if @sample says nothing of the chosen events. */
static bool weigh(struct sample_reader *self, struct fl_perf_sample *sample, u64 *weight)
{
	u64 id, count;

	if (!(sample->event->attr.read_format & PERF_FORMAT_ID) ||
	    !fl_cursor_left(&sample->counts)) {
		*weight = sample->period;
		return is_chosen(self, sample->event);
	}
	for (*weight = 0; fl_perf_next_count(sample, &id, &count);) {
		if (is_chosen(self, fl_map_get(&self->data->attrs.by_id, id, 0)))
			*weight = fl_add_saturating(*weight, advance_count(self, id, count));
	}
	return *weight;
}

/* The page fault tracepoints have the address and the instruction among their arguments. */
static bool read_fault_tracepoint(struct fl_perf_sample *sample)
{
	const char *prefix = "exceptions:page_fault_";
	struct {
		u64 common, address, ip;
	} raw;

	if (!fl_cursor_peek(&sample->raw, &raw) ||
	    strncmp(sample->event->name, prefix, strlen(prefix)) != 0)
		return false;
	sample->origin.address = raw.address;
	sample->ip = raw.ip;
	sample->misc = fl_perf_is_kernel(raw.ip) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	return true;
}

static bool is_fault(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

static void describe_task(struct sample_reader *self, const struct fl_perf_origin *origin,
			  const struct fl_perf_space *space)
{
	const struct fl_perf_thread *thread = fl_perf_thread_of(&self->data->sideband, origin->tid);
	const struct fl_perf_name *name = thread ? fl_perf_name_at(thread, origin->time) : NULL;

	self->task = (struct fl_task){ .pid = origin->pid,
				       .tid = origin->tid,
				       .ppid = name ? name->ppid : FL_NO_ID,
				       .comm = name ? name->comm : NULL,
				       .exe = space && space->exe ? &space->exe->file : NULL };
	/* No record names the idle task. */
	if (!origin->tid)
		self->task.comm = fl_intern(self->reader.recording.context, "swapper");
}

static void describe_sample(struct sample_reader *self, struct fl_perf_sample *sample, u64 weight)
{
	const struct fl_perf_origin *origin = &sample->origin;
	const struct fl_perf_data *data = self->data;
	const struct fl_perf_space *space = fl_perf_space_at(&data->sideband, origin->pid,
							     origin->time);
	struct fl_event *event = &self->event;
	/* With -d, perf also asks for an address of events that have none, and gets 0. */
	bool has_address = read_fault_tracepoint(sample) || origin->address ||
			   ((sample->event->attr.sample_type & PERF_SAMPLE_ADDR) &&
			    is_fault(&sample->event->attr));

	describe_task(self, origin, space);
	event->cpu = origin->cpu;
	event->time_ns = self->reader.recording.content & FL_HAS_TIME ?
				 origin->time - data->samples.places.items[0].time :
				 FL_UNKNOWN;
	event->sample = (struct fl_sample_event){
		.weight = weight,
		.user = (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER,
		.idle = !origin->tid,
		.has_address = has_address,
		.address = origin->address,
	};
	fl_perf_stacks_read(&self->stacks, sample, space, &event->sample);
}

static enum fl_status next(struct fl_reader *reader, const struct fl_event **event,
			   struct fl_error *err)
{
	struct sample_reader *self = self_of(reader);
	struct fl_perf_data *data = self->data;

	while (self->next < data->samples.places.count) {
		struct fl_perf_record record = fl_perf_index_record(&data->samples, self->next++);
		struct fl_perf_sample sample;
		u64 weight;

		if (!fl_perf_read_sample(&data->attrs, record.misc, record.body, &sample) ||
		    !weigh(self, &sample, &weight))
			continue;
		describe_sample(self, &sample, weight);
		self->yielded++;
		*event = &self->event;
		return FL_OK;
	}
	self->counters[0] = (struct fl_counter){ "samples", self->yielded };
	self->counters[1] = (struct fl_counter){ "cut_stacks", self->stacks.cut_count };
	reader->recording.counters = self->counters;
	reader->recording.counter_count = ARRAY_SIZE(self->counters);
	return FL_END;
}

static enum fl_status start(struct fl_reader *reader, const struct fl_demand *demand,
			    struct fl_error *err)
{
	struct sample_reader *self = self_of(reader);

	self->next = self->yielded = self->stacks.cut_count = 0;
	fl_map_clear(&self->counts);
	fl_arena_deinit(&self->count_storage);
	return FL_OK;
}

static void destroy(struct fl_reader *reader)
{
	struct sample_reader *self = self_of(reader);

	fl_perf_stacks_deinit(&self->stacks);
	fl_map_deinit(&self->chosen);
	fl_map_deinit(&self->counts);
	fl_arena_deinit(&self->count_storage);
	fl_perf_data_destroy(self->data);
	free(self);
}

static const struct fl_reader_ops ops = { start, next, destroy };

static const struct fl_named_stack *name_stack(struct fl_recording *recording,
					       const struct fl_user_stack *stack)
{
	struct sample_reader *self = container_of(recording, struct sample_reader,
						  reader.recording);

	return fl_stack_namer_name(&self->stacks.namer, stack);
}

static const char *intern_slice(struct fl_context *context, struct fl_slice text)
{
	return fl_intern_bytes(context, text.start, fl_slice_size(text));
}

static struct fl_slice type_of(const char *name)
{
	return fl_perf_event_type(fl_slice_of(name));
}

/* "cycles" for "cycles:u", and for each kind of core's own event. The result is interned. */
static const char *unit_of(struct fl_context *context, const struct fl_perf_event *event)
{
	return intern_slice(context, fl_perf_any_core(type_of(event->name)));
}

/*
 * Of the events that have samples, choose those of the @wanted type, or with NULL of the first
 * one's. The rest are named in @others. Returns the first that is chosen, or NULL.
 */
static const struct fl_perf_event *choose(struct sample_reader *self, const char *wanted,
					  struct fl_buf *others)
{
	struct fl_context *context = self->reader.recording.context;
	const struct fl_perf_event *first = NULL;
	struct fl_map listed = {};

	fl_vec_for_each(each, &self->data->attrs.events) {
		const char *unit = unit_of(context, *each);

		if (!(*each)->samples)
			continue;
		wanted = wanted ?: unit;
		if (fl_perf_event_is(type_of((*each)->name), wanted)) {
			fl_map_put(&self->chosen, (uintptr_t)*each, 0, *each);
			first = first ?: *each;
			self->reader.uses |= (*each)->attr.exclude_kernel ? 0 : FL_USES_KALLSYMS;
		} else if (!fl_map_get(&listed, (uintptr_t)unit, 0)) {
			fl_map_put(&listed, (uintptr_t)unit, 0, *each);
			fl_buf_printf(others, "%s%s", others->size ? ", " : "", unit);
		}
	}
	fl_map_deinit(&listed);
	return first;
}

static void describe_recording(struct sample_reader *self, const struct fl_perf_event *event)
{
	struct fl_recording *recording = &self->reader.recording;
	const struct fl_perf_data *data = self->data;
	const struct fl_perf_sample_place *places = data->samples.places.items;

	recording->content = FL_HAS_SAMPLES;
	if (event->attr.sample_type & PERF_SAMPLE_TIME) {
		recording->content |= FL_HAS_TIME;
		recording->duration_ns = places[data->samples.places.count - 1].time -
					 places[0].time;
	}
	recording->sample_unit = unit_of(recording->context, event);
	recording->lost_events = FL_MAX(data->lost_records, data->lost_samples);
	recording->name_stack = name_stack;
	self->event = (struct fl_event){ .type = FL_EVENT_SAMPLE,
					 .recording = recording,
					 .task = &self->task };
}

static enum fl_status choose_event(struct sample_reader *self, const char *wanted,
				   struct fl_error *err)
{
	const struct fl_recording *recording = &self->reader.recording;
	struct fl_context *context = recording->context;
	struct fl_buf others = {};
	const struct fl_perf_event *event =
		choose(self, wanted ? intern_slice(context, type_of(wanted)) : NULL, &others);
	enum fl_status status = FL_OK;

	if (event)
		describe_recording(self, event);
	else
		status = fl_fail(err, FL_E_UNSUPPORTED, "%s: has no %s events; --event can be: %s",
				 recording->name, wanted, fl_buf_string(&others));
	if (others.size && !wanted)
		fl_warn(context, "%s: reading only the %s events, and not %s; choose with --event",
			recording->name, recording->sample_unit, fl_buf_string(&others));
	fl_buf_deinit(&others);
	return status;
}

static enum fl_status refuse_empty(const struct fl_perf_data *data, struct fl_error *err)
{
	const char *name = data->source->name;

	if (data->recording.damage)
		return fl_fail(err, FL_E_CORRUPT, "%s: no sample or trace is left in what is whole",
			       name);
	if (data->aux.info.type)
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s: its hardware trace is not Intel PT; pipe it in: "
			       "perf script | faultline COMMAND -",
			       name);
	return fl_fail(err, FL_E_UNSUPPORTED,
		       "%s: has no samples; record for longer, or more often with -F or -c", name);
}

enum fl_status fl_perf_sample_reader_create(struct fl_perf_data *data,
					    const struct fl_read_options *options,
					    struct fl_reader **reader, struct fl_error *err)
{
	static const struct fl_perf_clock nanoseconds = { .mult = 1 };
	struct sample_reader *self = fl_calloc(1, sizeof(*self));
	enum fl_status status;

	self->reader = (struct fl_reader){ .ops = &ops,
					   .recording = data->recording,
					   .uses = FL_USES_SYMFS | FL_USES_EVENT };
	self->data = data;
	fl_perf_sideband_settle(&data->sideband, &nanoseconds);
	status = data->samples.places.count ? choose_event(self, options->event, err) :
					      refuse_empty(data, err);
	if (!status)
		status = fl_perf_stacks_init(&self->stacks, data, options, err);
	if (status)
		destroy(&self->reader);
	else
		*reader = &self->reader;
	return status;
}
