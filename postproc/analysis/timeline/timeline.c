// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/timeline.h"

static struct fl_timeline *timeline_of(struct fl_sink *sink)
{
	return container_of(sink, struct fl_timeline, sink);
}

/* "PREFIX: NAME", interned. Both are interned or constant. */
static const char *title(const struct fl_origin *origin, const char *prefix, const char *name)
{
	struct fl_context *context = origin->recording->context;
	const char **known = fl_cached(context, prefix, (uintptr_t)name, sizeof(*known));

	if (unlikely(!*known)) {
		char *joined = fl_asprintf("%s: %s", prefix, name);

		*known = fl_intern(context, joined);
		free(joined);
	}
	return *known;
}

/* It takes the arguments that have been packed since the last row. */
static struct fl_row make_row(struct fl_timeline *timeline, const struct fl_origin *origin,
			      enum fl_row_type type, const struct fl_interval *time)
{
	struct fl_buf *packed = &timeline->details.packer.packed;
	bool endless = time->duration_ns == FL_UNKNOWN;
	struct fl_row row = {
		.start_ns = time->start_ns,
		.end_ns = fl_add_saturating(time->start_ns, endless ? 0 : time->duration_ns),
		.cgroup = origin->task->cgroup,
		.section = origin->section,
		.arguments = packed->data,
		.arguments_size = packed->size,
		.type = type,
		.open = time->open,
		.endless = endless,
	};

	packed->size = 0;
	return row;
}

/* Add @row, after whatever has been put in timeline->record. */
static void add_to_lane(struct fl_timeline *timeline, struct fl_lane *lane,
			const struct fl_spill_key *key, const struct fl_row *row)
{
	fl_row_encode(&timeline->codec, &timeline->record, row);
	fl_spill_add(&timeline->spill, lane, key, timeline->record.data, timeline->record.size);
	timeline->record.size = 0;
}

static void add_interval(struct fl_timeline *timeline, struct fl_timeline_thread *thread,
			 const struct fl_row *row)
{
	thread->first_ns = FL_MIN(thread->first_ns, row->start_ns);
	timeline->row_count += !thread->holds_sections;
	add_to_lane(timeline, &thread->intervals,
		    &(struct fl_spill_key){ row->start_ns, row->end_ns, row->type }, row);
}

void fl_timeline_add_by_time(struct fl_timeline *timeline, const struct fl_timeline_thread *thread,
			     const struct fl_row *row, u64 rank)
{
	fl_buf_add_varint(&timeline->record, thread->number);
	fl_buf_add_varint(&timeline->record, row->end_ns - row->start_ns);
	add_to_lane(timeline, &timeline->by_time,
		    &(struct fl_spill_key){ row->start_ns, row->start_ns, rank }, row);
}

/* Gives the wake's number, or 0 if there was none. */
static u64 add_wake(struct fl_timeline *timeline, const struct fl_timeline_thread *woken,
		    const struct fl_wait_event *event)
{
	const struct fl_task task = { .pid = event->waker_pid,
				      .tid = event->waker_tid,
				      .comm = event->waker_comm };
	const struct fl_origin origin = { .recording = woken->recording, .task = &task };
	const struct fl_timeline_thread *waker;
	struct fl_row row;

	/* The task that an interrupt happened to land on had no part in the wake-up. */
	if (event->preempted || event->woken_by_interrupt || task.tid <= 0 ||
	    event->time.blocked_ns == FL_UNKNOWN)
		return 0;
	waker = fl_timeline_thread(&timeline->threads, &origin);
	timeline->wake_count++;
	if (!timeline->options.for_export)
		return timeline->wake_count;
	fl_pack_signed(&timeline->details.packer, "woken_tid", woken->tid);
	row = make_row(timeline, &origin, FL_ROW_WAKE,
		       &(struct fl_interval){ event->time.start_ns + event->time.blocked_ns });
	row.name = row.category = "wake";
	row.wake = timeline->wake_count;
	row.woken = woken->number;
	fl_timeline_add_by_time(timeline, waker, &row, 0);
	return row.wake;
}

static void take_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	struct fl_timeline *timeline = timeline_of(sink);
	struct fl_timeline_thread *thread = fl_timeline_thread(&timeline->threads, &wait->origin);
	u64 wake = add_wake(timeline, thread, wait->event);
	struct fl_row row;

	fl_describe_wait(&timeline->details, wait);
	row = make_row(timeline, &wait->origin, FL_ROW_WAIT, &wait->event->time);
	row.category = "wait";
	row.name = title(&wait->origin, row.category,
			 wait->event->preempted ? "preempted" : wait->reason);
	row.wake = wake;
	add_interval(timeline, thread, &row);
}

static void add_phase(struct fl_timeline *timeline, struct fl_timeline_thread *thread,
		      const struct fl_origin *origin, const char *name,
		      const struct fl_interval *time)
{
	struct fl_row row = make_row(timeline, origin, FL_ROW_PHASE, time);

	row.category = "phase";
	row.name = title(origin, row.category, name);
	add_interval(timeline, thread, &row);
}

static void add_phases(struct fl_timeline *timeline, struct fl_timeline_thread *thread,
		       const struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;

	for (u32 i = 0; i < event->phase_count; i++) {
		const struct fl_interval time = {
			.start_ns = event->phases[i].start_ns,
			.duration_ns = event->phases[i].duration_ns,
			.open = event->time.open && i + 1 == event->phase_count,
		};

		add_phase(timeline, thread, &op->origin, fl_phase_name(event->phases[i].phase),
			  &time);
	}
	if (event->type == FL_OP_EXEC && op->loader_ns && op->loader_ns != FL_UNKNOWN)
		add_phase(timeline, thread, &op->origin, "loader",
			  &(struct fl_interval){ event->time.start_ns + event->time.duration_ns,
						 op->loader_ns });
}

static const char *operation_title(const struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;
	const char *type = fl_op_name(event->type);

	if (event->type == FL_OP_FAULT)
		return title(&op->origin, type, fl_kind_name(event->fault.kind));
	if (event->type == FL_OP_EXEC)
		return title(&op->origin, type,
			     fl_intern(op->origin.recording->context,
				       event->exec.path ?: "[unknown]"));
	return type;
}

static void add_operation(struct fl_timeline *timeline, struct fl_timeline_thread *thread,
			  const struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;
	struct fl_row row;

	fl_describe_operation(&timeline->details, op);
	row = make_row(timeline, &op->origin,
		       event->type == FL_OP_FAULT ? FL_ROW_FAULT : FL_ROW_OPERATION, &event->time);
	row.category = fl_op_name(event->type);
	row.name = operation_title(op);
	add_interval(timeline, thread, &row);
	add_phases(timeline, thread, op);
}

static void take_ended(struct fl_sink *sink, const struct fl_operation *op)
{
	struct fl_timeline *timeline = timeline_of(sink);
	struct fl_timeline_thread *thread = fl_timeline_thread(&timeline->threads, &op->origin);

	if (op->event->type != FL_OP_EXEC)
		add_operation(timeline, thread, op);
	/* The model passes these only with what they held up, which for a nested fault is twice. */
	for (u32 i = 0; i < op->wait_count; i++)
		if (op->waits[i].event->preempted)
			take_wait(sink, &op->waits[i]);
}

/* An exec waits for its loader's time. By then its thread may have another name, which stays. */
static void take_settled(struct fl_sink *sink, const struct fl_operation *op)
{
	struct fl_timeline *timeline = timeline_of(sink);
	struct fl_origin origin;
	struct fl_task nameless;

	if (op->event->type != FL_OP_EXEC)
		return;
	nameless = *op->origin.task;
	nameless.comm = NULL;
	origin = op->origin;
	origin.task = &nameless;
	add_operation(timeline, fl_timeline_thread(&timeline->threads, &origin), op);
}

/* Times could not put callers before callees, as many calls take no time at all. Numbers do. */
static void take_span(struct fl_sink *sink, const struct fl_span *span)
{
	struct fl_timeline *timeline = timeline_of(sink);
	struct fl_timeline_thread *thread = fl_timeline_thread(&timeline->threads, &span->origin);
	const struct fl_interval time = { span->start_ns, span->duration_ns, .open = span->open };
	struct fl_row row = make_row(timeline, &span->origin, FL_ROW_CALL, &time);
	u64 number = thread->calls.count;

	row.name = span->function->name;
	row.category = span->function->flags & FL_FUNCTION_LABEL ? "gap" : "call";
	row.module = span->function->module;
	row.inferred = span->inferred;
	thread->first_ns = FL_MIN(thread->first_ns, row.start_ns);
	timeline->row_count++;
	fl_buf_add_varint(&timeline->record, row.start_ns);
	fl_buf_add_varint(&timeline->record, row.end_ns - row.start_ns);
	add_to_lane(timeline, &thread->calls,
		    &(struct fl_spill_key){ number - FL_MIN(span->descendants, number), number },
		    &row);
}

static bool section_is_wanted(const struct fl_filter *filter, const struct fl_section *section)
{
	if (!filter)
		return true;
	if (!fl_filter_section(filter, section->origin.section))
		return false;
	return fl_add_saturating(section->start_ns, section->duration_ns) >= filter->from_ns &&
	       (!filter->until_ns || section->start_ns < filter->until_ns);
}

static void take_section(struct fl_sink *sink, const struct fl_section *section)
{
	struct fl_timeline *timeline = timeline_of(sink);
	const struct fl_origin *origin = &section->origin;
	struct fl_row row;

	if (!section_is_wanted(timeline->options.filter, section))
		return;
	fl_describe_section(&timeline->details, section);
	row = make_row(timeline, origin, FL_ROW_SECTION,
		       &(struct fl_interval){ section->start_ns, section->duration_ns });
	row.category = "section";
	row.name = title(origin, row.category, origin->section);
	add_interval(timeline, fl_timeline_sections(&timeline->threads, origin->recording), &row);
}

static void take_task_event(struct fl_sink *sink, const struct fl_event *event)
{
	struct fl_timeline *timeline = timeline_of(sink);
	struct fl_task task = *event->task;
	const struct fl_origin origin = { .recording = timeline->input ?: event->recording,
					  .task = &task };
	const char *name = fl_describe_task_event(&timeline->details, event);
	struct fl_row row;

	if (!name)
		return;
	if (event->type == FL_EVENT_RENAME) {
		if (task.pid != event->rename.pid)
			task = (struct fl_task){ .pid = event->rename.pid };
		task.tid = event->rename.tid;
		task.comm = event->rename.comm;
	}
	row = make_row(timeline, &origin, FL_ROW_TASK, &(struct fl_interval){ event->time_ns });
	row.category = "task";
	row.name = name;
	fl_timeline_add_by_time(timeline, fl_timeline_thread(&timeline->threads, &origin), &row, 0);
}

void fl_timeline_init(struct fl_timeline *timeline, const struct fl_timeline_options *options)
{
	const struct fl_filter *filter = options->filter;
	bool only_faults = filter && (filter->kinds || filter->whys || filter->modes);

	*timeline = (struct fl_timeline){
		.sink = {
			.operation = take_ended,
			.settled = take_settled,
			.wait = take_wait,
			.span = take_span,
			.section = take_section,
			.event = options->for_export ? take_task_event : NULL,
			.event_types = BIT(FL_EVENT_FORK) | BIT(FL_EVENT_EXIT) | BIT(FL_EVENT_RENAME),
			.ops = only_faults ? BIT(FL_OP_FAULT) : FL_ALL_OPS,
			.charge_stacks = true,
			.find_causes = true,
			.keep_thunks = options->keep_thunks,
			.spans_from_samples = true,
		},
		.options = *options,
		.details.as_phrase = !options->for_export,
	};
}

enum fl_status fl_timeline_finish(struct fl_timeline *timeline, struct fl_error *err)
{
	fl_timeline_threads_finish(&timeline->threads);
	if (timeline->options.for_export)
		fl_assign_view_ids(&timeline->threads);
	return fl_spill_check(&timeline->spill, err);
}

void fl_timeline_deinit(struct fl_timeline *timeline)
{
	fl_timeline_threads_deinit(&timeline->threads);
	fl_details_deinit(&timeline->details);
	fl_row_codec_deinit(&timeline->codec);
	fl_buf_deinit(&timeline->record);
	fl_spill_deinit(&timeline->spill);
}
