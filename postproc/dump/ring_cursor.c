// SPDX-License-Identifier: GPL-2.0
#include "dump/ring_cursor.h"

void fl_ring_cursor_init(struct fl_ring_cursor *cursor, const struct fl_dump *dump,
			 const struct fl_dump_ring *ring, struct fl_page_context *context)
{
	*cursor = (struct fl_ring_cursor){ .decoder.context = context,
					   .dump = dump,
					   .ring = ring,
					   .end_chunk = ring->chunks.count };
}

void fl_ring_cursor_limit(struct fl_ring_cursor *cursor, u64 from, u64 until)
{
	const struct fl_chunk_ref *chunks = cursor->ring->chunks.items;

	while (cursor->end_chunk && chunks[cursor->end_chunk - 1].header.first > until)
		cursor->end_chunk--;
	while (cursor->next_chunk < cursor->end_chunk &&
	       chunks[cursor->next_chunk].header.last < from)
		cursor->next_chunk++;
	cursor->skipping = cursor->next_chunk;
}

void fl_ring_cursor_deinit(struct fl_ring_cursor *cursor)
{
	fl_page_store_deinit(&cursor->store);
}

/* Make the difference between the ring's counts and ours the current event, if there is any. */
static bool catch_up(struct fl_ring_cursor *cursor, u64 written, u64 dropped, u64 time)
{
	struct fl_page_context *context = cursor->decoder.context;
	struct fl_recording *recording = context->recording;
	u64 unread = cursor->skipping ? 0 : written - FL_MIN(written, cursor->written);
	u64 newly_dropped = dropped - FL_MIN(dropped, cursor->dropped);
	u64 count = fl_add_saturating(unread, newly_dropped);

	cursor->skipping = false;
	cursor->written = FL_MAX(written, cursor->written);
	cursor->dropped = FL_MAX(dropped, cursor->dropped);
	if (!count)
		return false;
	recording->lost_events = fl_add_saturating(recording->lost_events, count);
	recording->dropped_events = fl_add_saturating(recording->dropped_events, newly_dropped);
	if ((cursor->dump->info.flags & FL_RECORD_OVERWRITE) && !recording->damage)
		recording->overwritten_events = fl_add_saturating(recording->overwritten_events,
								  unread);
	cursor->lost = (struct fl_event){
		.type = FL_EVENT_LOST,
		.cpu = (s32)cursor->ring->cpu,
		.time_ns = fl_ticks_to_ns(&context->clock, time),
		.recording = recording,
		.task = &fl_no_task,
		.lost.count = count,
	};
	cursor->event = &cursor->lost;
	/* Other CPUs' events in the meantime must be judged with the loss in mind. */
	if (context->types & BIT(FL_EVENT_BLIND)) {
		cursor->blind = cursor->lost;
		cursor->blind.type = FL_EVENT_BLIND;
		cursor->blind.time_ns = FL_MIN(cursor->decoder.event.time_ns, cursor->lost.time_ns);
		cursor->blind.blind.until_ns = cursor->lost.time_ns;
		cursor->event = &cursor->blind;
	}
	return true;
}

static enum fl_status load_chunk(struct fl_ring_cursor *cursor, struct fl_error *err)
{
	const fl_chunk_list *chunks = &cursor->ring->chunks;

	if (cursor->next_chunk) {
		const struct fl_chunk_ref *done = &chunks->items[cursor->next_chunk - 1];

		fl_source_release(cursor->dump->source, done->offset,
				  sizeof(done->header) + done->header.size);
	}
	if (cursor->next_chunk == cursor->end_chunk)
		return FL_END;
	return fl_dump_load_pages(cursor->dump, &chunks->items[cursor->next_chunk++],
				  &cursor->store, &cursor->pages, err);
}

static enum fl_status begin_page(struct fl_ring_cursor *cursor, struct fl_error *err)
{
	enum fl_status status = FL_OK;

	while (!status && !fl_cursor_left(&cursor->pages))
		status = load_chunk(cursor, err);
	status = status ?: fl_page_begin(&cursor->decoder, &cursor->pages, &cursor->page, err);
	if (!status &&
	    (cursor->page.cpu != cursor->ring->cpu ||
	     (cursor->ring->cpu != FL_NO_CPU && cursor->page.written_before < cursor->written)))
		status = fl_cursor_fail(&cursor->pages, err, FL_E_CORRUPT,
					"pages are repeated or out of order; skipped");
	if (status) {
		cursor->decoder.events_seen = 0;
		cursor->pages = (struct fl_cursor){};
		cursor->decoder.records = (struct fl_cursor){};
	}
	return status;
}

bool fl_ring_cursor_settle(struct fl_ring_cursor *cursor, enum fl_status status,
			   const struct fl_error *err)
{
	struct fl_recording *recording = cursor->decoder.context->recording;
	const struct fl_cpu_totals *totals = &cursor->ring->totals;
	const struct fl_page *page = &cursor->page;
	struct fl_error later;

	cursor->event = &cursor->decoder.event;
	for (; status; err = &later) {
		if (status != FL_END)
			fl_note_damage(recording, err);
		cursor->written += cursor->decoder.events_seen;
		cursor->decoder.events_seen = 0;

		status = begin_page(cursor, &later);
		if (status == FL_END) {
			fl_page_store_deinit(&cursor->store);
			cursor->skipping |= cursor->end_chunk < cursor->ring->chunks.count;
			return catch_up(cursor, totals->written, totals->dropped,
					cursor->dump->totals.end_time);
		}
		if (status)
			continue;
		if (page->cpu != FL_NO_CPU &&
		    catch_up(cursor, page->written_before, page->dropped_before, page->first_time))
			return true;
		status = fl_page_next(&cursor->decoder, &later);
	}
	return true;
}

bool fl_ring_cursor_advance(struct fl_ring_cursor *cursor)
{
	struct fl_error err;

	if (cursor->event == &cursor->blind) {
		cursor->event = &cursor->lost;
		return true;
	}
	return fl_ring_cursor_settle(cursor, fl_page_next(&cursor->decoder, &err), &err);
}
