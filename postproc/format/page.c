// SPDX-License-Identifier: GPL-2.0
/* A page's framing, its context records, and the brief faults that lean on them. */
#include "format/page.h"

#include "base/intern.h"
#include "format/fault_kind.h"
#include "format/page_events.h"

#define NS_PER_MS 1000000ULL

struct fl_tsc_clock fl_clock_of(const struct fl_info *info)
{
	return (struct fl_tsc_clock){
		.start = info->start_time,
		.mult = ((NS_PER_MS << 32) + info->ticks_per_ms / 2) / info->ticks_per_ms,
		.shift = 32,
	};
}

enum fl_status fl_page_begin(struct fl_page_decoder *decoder, struct fl_cursor *pages,
			     struct fl_page *header, struct fl_error *err)
{
	if (!fl_cursor_read(pages, header) || header->version != FL_FORMAT_VERSION ||
	    header->size < sizeof(*header) ||
	    !fl_cursor_split(pages, header->size - sizeof(*header), &decoder->records))
		return fl_cursor_fail(pages, err, FL_E_CORRUPT, "a page's header is malformed");
	decoder->page_cpu = header->cpu;
	decoder->full_time = header->first_time;
	decoder->events_seen = 0;
	decoder->has_task = false;
	for (int i = 0; i < FL_PLACES; i++)
		decoder->places[i].known = false;
	for (int i = 0; i < FL_CODES; i++)
		decoder->codes[i].known = false;
	decoder->event.recording = decoder->context->recording;
	decoder->event.task = &decoder->task;
	return FL_OK;
}

static bool read_task(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_rec_task record;
	u32 cpu;

	if (!fl_cursor_read(cur, &record))
		return false;
	decoder->task = (struct fl_task){
		.pid = record.pid,
		.tid = record.tid,
		.ppid = record.ppid,
		.birth = record.birth,
		.comm = fl_intern_field(record.comm, sizeof(record.comm)),
		.exe = fl_page_file(decoder, record.exe),
	};
	cpu = decoder->page_cpu == FL_NO_CPU ? record.cpu : decoder->page_cpu;
	decoder->event.cpu = cpu < FL_MAX_CPUS ? (s32)cpu : FL_NO_ID;
	decoder->has_task = true;
	return true;
}

static bool read_mapping(struct fl_page_decoder *decoder, struct fl_page_mapping *mapping,
			 struct fl_cursor *cur)
{
	struct fl_rec_mapping record;

	if (!fl_cursor_read(cur, &record))
		return false;
	if (!mapping->known || mapping->flags != record.head.flags) {
		mapping->flags = record.head.flags;
		mapping->region = fl_fault_region(FL_FAULT_MAPPED, mapping->flags);
		for (u32 access = 0; access < ARRAY_SIZE(mapping->kinds); access++)
			mapping->kinds[access] = fl_fault_kind(access, mapping->flags);
	}
	mapping->known = true;
	mapping->file = fl_page_file(decoder, record.file);
	mapping->base = record.base;
	mapping->offset = record.offset;
	return true;
}

static bool read_context(struct fl_page_decoder *decoder, u8 type, struct fl_cursor *cur)
{
	if (type < FL_REC_PLACE + FL_PLACES)
		return read_mapping(decoder, &decoder->places[type - FL_REC_PLACE], cur);
	if (type < FL_REC_CODE + FL_CODES)
		return read_mapping(decoder, &decoder->codes[type - FL_REC_CODE], cur);
	return type != FL_REC_TASK || read_task(decoder, cur);
}

static inline bool read_brief(struct fl_page_decoder *decoder)
{
	const struct fl_tsc_clock *clock = &decoder->context->clock;
	struct fl_fault_event *fault = &decoder->event.fault;
	const struct fl_page_mapping *place, *code;
	u32 in_place, in_code;
	struct fl_rec_brief brief;
	u64 end, start_ns, end_ns;

	if (!fl_cursor_read(&decoder->records, &brief))
		return false;
	place = &decoder->places[FL_BRIEF_PLACE(brief.word)];
	code = &decoder->codes[FL_BRIEF_CODE(brief.word)];
	if (unlikely(!decoder->has_task || !place->known || !code->known))
		return false;
	in_place = brief.address - (u32)place->base;
	in_code = brief.ip - (u32)code->base;
	end = decoder->full_time + (s32)(brief.end - (u32)decoder->full_time);
	end_ns = fl_ticks_to_ns(clock, end);
	start_ns = fl_ticks_to_ns(clock, end - FL_MIN(end, brief.word >> FL_BRIEF_DURATION_SHIFT));

	decoder->event.type = FL_EVENT_FAULT;
	decoder->event.time_ns = end_ns;
	fault->time.start_ns = start_ns;
	fault->time.duration_ns = end_ns - start_ns;
	fault->time.cpu_ns = end_ns - start_ns;
	fault->time.blocked_ns = 0;
	fault->time.runnable_ns = 0;
	fault->time.open = false;
	fault->address = place->base + in_place;
	fault->ip = (struct fl_code){ code->base + in_code, code->file, code->offset + in_code };
	fault->file = place->file;
	fault->offset = place->flags & FL_MAP_FILE ? place->offset + in_place : FL_UNKNOWN;
	fault->last_attempt_ns = start_ns;
	fault->retries = 0;
	fault->kind = place->kinds[brief.word & (FL_FAULT_PRESENT | FL_FAULT_WRITE)];
	fault->mode = FL_MODE_USER;
	fault->access = fl_access_of(brief.word);
	fault->region = place->region;
	fault->inside = 0;
	return true;
}

/* FL_END means that the record was no event, or not one that we know. */
static enum fl_status read_record(struct fl_page_decoder *decoder)
{
	struct fl_cursor peek = decoder->records;
	struct fl_rec_instant start;
	struct fl_cursor record;

	if (!fl_cursor_read(&peek, &start.head) || start.head.size < FL_RECORD_ALIGN ||
	    !fl_cursor_split(&decoder->records, start.head.size, &record))
		return FL_E_CORRUPT;
	if (start.head.type >= FL_REC_CONTEXT)
		return read_context(decoder, start.head.type, &record) ? FL_END : FL_E_CORRUPT;

	peek = record;
	if (!decoder->has_task || !fl_cursor_read(&peek, &start))
		return FL_E_CORRUPT;
	decoder->full_time = start.time;
	decoder->event.time_ns = fl_ticks_to_ns(&decoder->context->clock, start.time);
	decoder->events_seen++;
	return fl_decode_event(decoder, start.head.type, &record);
}

enum fl_status fl_page_next(struct fl_page_decoder *decoder, struct fl_error *err)
{
	struct fl_cursor *records = &decoder->records;
	enum fl_status status = FL_END;

	while (status == FL_END && fl_cursor_left(records)) {
		u32 seen = decoder->events_seen;
		const u8 *record = records->next;

		if (likely(*record & FL_REC_BRIEF)) {
			status = read_brief(decoder) ? FL_OK : FL_E_CORRUPT;
			decoder->events_seen++;
		} else {
			status = read_record(decoder);
		}
		if (unlikely(status == FL_E_CORRUPT)) {
			decoder->events_seen = seen;
			records->last = record;
			records->next = records->end;
			fl_cursor_fail(
				records, err, status,
				"a record of type %u is malformed; the rest of its page is skipped",
				*record);
		}
	}
	return status;
}
