// SPDX-License-Identifier: GPL-2.0
/* A page's framing, its context records, and the brief faults that lean on them. */
#include "dump/page.h"

#include "dump/fault_kind.h"
#include "dump/page_events.h"
#include "dump/user_records.h"

#define NS_PER_MS 1000000ULL

struct fl_tsc_clock fl_clock_of(const struct fl_info *info)
{
	return (struct fl_tsc_clock){
		.start = info->start_time,
		.mult = ((NS_PER_MS << 32) + info->ticks_per_ms / 2) / info->ticks_per_ms,
		.shift = 32,
	};
}

static u64 plain_ticks(const struct fl_tsc_clock *clock)
{
	return FL_MAX_NS / ((clock->mult >> 32) + 1);
}

enum fl_status fl_page_begin(struct fl_page_decoder *decoder, struct fl_cursor *pages,
			     struct fl_page *header, struct fl_error *err)
{
	static const struct fl_op_work no_work;

	if (!fl_cursor_read(pages, header) || header->version != FL_FORMAT_VERSION ||
	    header->size < sizeof(*header) ||
	    !fl_cursor_split(pages, header->size - sizeof(*header), &decoder->records))
		return fl_cursor_fail(pages, err, FL_E_CORRUPT, "a page's header is malformed");
	decoder->page_cpu = header->cpu;
	decoder->no_work = decoder->context->recording->content & FL_HAS_CAUSES ? &no_work : NULL;
	decoder->full_time = header->first_time;
	decoder->plain_ticks = plain_ticks(&decoder->context->clock);
	/* Finishing a dump takes the stacks out of a page, and leaves their count. */
	decoder->events_seen = header->reserved;
	decoder->stack_id = (struct fl_rec_stack_id){};
	decoder->has_task = false;
	for (int i = 0; i < FL_PLACES; i++)
		decoder->places[i].class.known = false;
	for (int i = 0; i < FL_CODES; i++)
		decoder->codes[i].class.known = false;
	decoder->event.recording = decoder->context->recording;
	decoder->event.task = &decoder->task;
	return FL_OK;
}

/* Most task records repeat the name in the one before. */
static const char *intern_comm(struct fl_page_decoder *decoder, const char comm[FL_COMM_SIZE])
{
	if (!decoder->comm || memcmp(decoder->comm_field, comm, FL_COMM_SIZE) != 0) {
		memcpy(decoder->comm_field, comm, FL_COMM_SIZE);
		decoder->comm = fl_page_name(decoder, comm, FL_COMM_SIZE);
	}
	return decoder->comm;
}

static const char *cgroup_of(struct fl_page_decoder *decoder, u32 id)
{
	if (id != decoder->cgroup_id || !decoder->cgroup) {
		const struct fl_file *entry = fl_page_file(decoder, id);

		decoder->cgroup_id = id;
		decoder->cgroup = entry ? entry->path : NULL;
	}
	return decoder->cgroup;
}

static inline bool read_task(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_rec_task record;
	struct fl_task_tail tail = {};
	u32 cpu;

	if (!fl_cursor_read(cur, &record))
		return false;
	if (fl_cursor_left(cur) >= sizeof(tail))
		fl_cursor_read(cur, &tail);
	decoder->task = (struct fl_task){
		.pid = record.pid,
		.tid = record.tid,
		.ppid = record.ppid,
		.birth = record.birth,
		.comm = intern_comm(decoder, record.comm),
		.exe = fl_page_file(decoder, record.exe),
		.cgroup = cgroup_of(decoder, tail.cgroup),
		.ns_pid = tail.ns_pid,
		.address_space = tail.address_space,
	};
	cpu = decoder->page_cpu == FL_NO_CPU ? record.cpu : decoder->page_cpu;
	decoder->event.cpu = cpu < FL_MAX_CPUS ? (s32)cpu : FL_NO_ID;
	decoder->has_task = true;
	decoder->task_was_shown = false;
	return true;
}

static struct fl_mapping_class class_of(struct fl_page_context *context, u8 flags)
{
	struct fl_mapping_class *class = &context->classes[flags];

	if (unlikely(!class->known)) {
		*class = (struct fl_mapping_class){ true, flags,
						    fl_fault_region(FL_FAULT_MAPPED, flags) };
		for (u32 access = 0; access < ARRAY_SIZE(class->kinds); access++)
			class->kinds[access] = fl_fault_kind(access, flags);
	}
	return *class;
}

static inline bool read_mapping(struct fl_page_decoder *decoder, struct fl_page_mapping *mapping,
				struct fl_cursor *cur)
{
	/* Read in place: loads that straddle the stores of a copy would stall. */
	const struct __attribute__((packed, may_alias)) {
		struct fl_rec_mapping record;
	} *bytes = fl_cursor_take(cur, sizeof(*bytes));
	u32 file_id;

	if (!bytes)
		return false;
	file_id = bytes->record.file;
	/* A file's mappings come one after another. */
	if (file_id && file_id != decoder->file_id) {
		decoder->file_id = file_id;
		decoder->file = fl_page_file(decoder, file_id);
	}
	mapping->class = class_of(decoder->context, bytes->record.head.flags);
	if (unlikely(fl_cursor_left(cur))) {
		struct fl_mapping_tail tail;

		fl_read_tail(cur, &tail);
		mapping->class.advice = tail.advice;
	}
	mapping->file = file_id ? decoder->file : NULL;
	mapping->base = bytes->record.base;
	mapping->offset = bytes->record.offset;
	return true;
}

static inline bool read_context(struct fl_page_decoder *decoder, u8 type, struct fl_cursor *cur)
{
	if (type < FL_REC_CODE)
		return read_mapping(decoder, &decoder->places[type - FL_REC_PLACE], cur);
	if (type < FL_REC_CODE + FL_CODES)
		return read_mapping(decoder, &decoder->codes[type - FL_REC_CODE], cur);
	if (type == FL_REC_STACK_ID) {
		decoder->after_stack = true;
		return fl_cursor_read(cur, &decoder->stack_id);
	}
	return type != FL_REC_TASK || read_task(decoder, cur);
}

static inline u16 brief_flags(const struct fl_page_decoder *decoder, u32 word, u8 mapping)
{
	static const u16 written[] = {
		[FL_BRIEF_WAS_FILE] = FL_WAS_FILE_PAGE,
		[FL_BRIEF_WAS_ZERO] = FL_WAS_ZERO_PAGE,
		[FL_BRIEF_COPIED] = FL_WAS_COPIED,
		[FL_BRIEF_REUSED] = FL_WAS_REUSED,
	};
	u16 flags = FL_WAS_HANDLED | (mapping & FL_MAP_SHARED ? FL_WAS_SHARED : 0);

	if (!(word & FL_FAULT_PRESENT))
		return flags;
	if ((word & FL_FAULT_WRITE) && decoder->no_work)
		flags |= written[FL_BRIEF_WRITE(word)];
	return flags | FL_WAS_PRESENT;
}

/* Set the fields that are the same for every brief fault. They stay until another event comes. */
static void begin_briefs(struct fl_page_decoder *decoder)
{
	struct fl_op_event *op = &decoder->event.op;

	decoder->holds_brief = true;
	decoder->event.type = FL_EVENT_FAULT;
	fl_begin_fault_event(op, 0);
	op->work = decoder->no_work;
	op->time.blocked_ns = 0;
	op->time.runnable_ns = 0;
	op->time.open = false;
	op->fault.retries = 0;
	op->fault.mode = FL_MODE_USER;
	op->fault.page_shift = decoder->no_work ? FL_SMALL_PAGE_SHIFT : 0;
}

/* The record is the one that has just been read. */
static FL_NOINLINE void attach_stack_to_brief(struct fl_page_decoder *decoder)
{
	const size_t size = sizeof(struct fl_rec_brief);

	if (decoder->context->user_stacks)
		fl_attach_user_stack(decoder->context->user_stacks, decoder->stack_id,
				     fl_cursor_over(decoder->records.next - size, size, NULL, 0),
				     decoder->full_time, &decoder->event);
	decoder->stack_id.id = 0;
	decoder->after_stack = false;
	decoder->holds_brief = false;
}

static inline enum fl_status read_brief(struct fl_page_decoder *decoder)
{
	const struct fl_tsc_clock *clock = &decoder->context->clock;
	struct fl_op_event *op = &decoder->event.op;
	struct fl_fault_detail *fault = &op->fault;
	const struct fl_page_mapping *place, *code;
	u32 in_place, in_code;
	struct fl_rec_brief brief;
	u64 start, end, start_ns, end_ns;

	if (!fl_cursor_read(&decoder->records, &brief))
		return FL_E_CORRUPT;
	place = &decoder->places[FL_BRIEF_PLACE(brief.word)];
	code = &decoder->codes[FL_BRIEF_CODE(brief.word)];
	if (unlikely(!(decoder->has_task & place->class.known & code->class.known)))
		return FL_E_CORRUPT;
	in_place = brief.address - (u32)place->base;
	in_code = brief.ip - (u32)code->base;
	end = fl_brief_end(&brief, decoder->full_time);
	start = end - FL_MIN(end, brief.word >> FL_BRIEF_DURATION_SHIFT);
	if (likely(start >= clock->start && end - clock->start < decoder->plain_ticks)) {
		start_ns = fl_scale_ticks(clock, start - clock->start);
		end_ns = fl_scale_ticks(clock, end - clock->start);
	} else {
		start_ns = fl_ticks_to_ns(clock, start);
		end_ns = fl_ticks_to_ns(clock, end);
	}

	if (unlikely(!decoder->holds_brief))
		begin_briefs(decoder);
	decoder->event.time_ns = end_ns;
	op->time.start_ns = start_ns;
	op->time.duration_ns = end_ns - start_ns;
	op->time.cpu_ns = end_ns - start_ns;
	fault->address = place->base + in_place;
	fault->ip = (struct fl_code){ code->base + in_code, code->file, code->offset + in_code };
	fault->file = place->file;
	fault->offset = place->class.flags & FL_MAP_FILE ? place->offset + in_place : FL_UNKNOWN;
	fault->last_attempt_ns = start_ns;
	fault->kind = place->class.kinds[brief.word & (FL_FAULT_PRESENT | FL_FAULT_WRITE)];
	fault->access = fl_access_of(brief.word);
	fault->region = place->class.region;
	fault->flags = brief_flags(decoder, brief.word, place->class.flags);
	fault->advice = place->class.advice;
	decoder->events_seen++;
	if (unlikely(decoder->after_stack))
		attach_stack_to_brief(decoder);
	return FL_OK;
}

/* Not a malformed one, which must be reported, nor one that may be all that shows its task. */
static inline bool can_skip_sample(const struct fl_page_decoder *decoder,
				   const struct fl_cursor *record)
{
	struct fl_rec_sample sample;

	return !(decoder->context->types & BIT(FL_EVENT_SAMPLE)) && decoder->task_was_shown &&
	       fl_cursor_peek(record, &sample) && sample.depth <= FL_MAX_STACK &&
	       sizeof(sample) + sample.depth * sizeof(s32) <= fl_cursor_left(record);
}

/* FL_END means that the record was no event, or not one that is known and wanted. */
static enum fl_status read_record(struct fl_page_decoder *decoder)
{
	struct fl_rec_instant start;
	enum fl_status status = FL_END;
	struct fl_cursor record;

	if (!fl_cursor_peek(&decoder->records, &start.head) || start.head.size < FL_RECORD_ALIGN ||
	    !fl_cursor_split(&decoder->records, start.head.size, &record))
		return FL_E_CORRUPT;
	if (start.head.type >= FL_REC_CONTEXT)
		return read_context(decoder, start.head.type, &record) ? FL_END : FL_E_CORRUPT;

	if (!decoder->has_task || !fl_cursor_peek(&record, &start))
		return FL_E_CORRUPT;
	decoder->full_time = start.time;
	if (start.head.type == FL_REC_SAMPLE && can_skip_sample(decoder, &record)) {
		decoder->context->latest_skipped = FL_MAX(decoder->context->latest_skipped,
							  start.time);
	} else {
		/* A cursor of its own, so that the one above can stay in registers. */
		struct fl_cursor event = fl_cursor_over(record.next, start.head.size, NULL, 0);

		decoder->holds_brief = false;
		decoder->event.time_ns = fl_ticks_to_ns(&decoder->context->clock, start.time);
		status = fl_decode_event(decoder, start.head.type, &event);
		decoder->task_was_shown |= status == FL_OK;
		if (status == FL_OK && decoder->context->user_stacks)
			fl_attach_user_stack(decoder->context->user_stacks, decoder->stack_id,
					     record, start.time, &decoder->event);
		decoder->after_stack |= start.head.type == FL_REC_USER_STACK;
	}
	/* A stack whose subject was skipped must not go to another. */
	decoder->stack_id.id = 0;
	decoder->events_seen += status != FL_E_CORRUPT;
	return status;
}

static enum fl_status give_up_page(struct fl_page_decoder *decoder, const u8 *record,
				   struct fl_error *err)
{
	decoder->records.last = record;
	decoder->records.next = decoder->records.end;
	return fl_cursor_fail(&decoder->records, err, FL_E_CORRUPT,
			      "a record of type %u is malformed; the rest of its page is skipped",
			      *record);
}

enum fl_status fl_page_next(struct fl_page_decoder *decoder, struct fl_error *err)
{
	while (fl_cursor_left(&decoder->records)) {
		const u8 *record = decoder->records.next;
		enum fl_status status = *record & FL_REC_BRIEF ? read_brief(decoder) :
								 read_record(decoder);

		if (likely(status == FL_OK))
			return FL_OK;
		if (unlikely(status == FL_E_CORRUPT))
			return give_up_page(decoder, record, err);
	}
	return FL_END;
}
