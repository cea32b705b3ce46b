/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's events in a dump, with whatever is missing between them counted. */
#ifndef FL_DUMP_RING_CURSOR_H
#define FL_DUMP_RING_CURSOR_H

#include "dump/dump.h"
#include "dump/page.h"

struct fl_ring_cursor {
	struct fl_event *event; /* the current one */
	struct fl_page_decoder decoder;

	const struct fl_dump *dump;
	const struct fl_dump_ring *ring;
	size_t next_chunk;
	struct fl_page_store store;
	struct fl_cursor pages;
	struct fl_page page;
	u64 written; /* the ring's two counts, as far as they are accounted for */
	u64 dropped;
	struct fl_event lost;
};

/* Loss and damage are added to @context->recording as they are met. */
void fl_ring_cursor_init(struct fl_ring_cursor *cursor, const struct fl_dump *dump,
			 const struct fl_dump_ring *ring, struct fl_page_context *context);
void fl_ring_cursor_deinit(struct fl_ring_cursor *cursor);

/* Move to the next event. False at the end. */
bool fl_ring_cursor_advance(struct fl_ring_cursor *cursor);
/* The same, for a caller that has itself had @status and @err from fl_page_next(). */
bool fl_ring_cursor_settle(struct fl_ring_cursor *cursor, enum fl_status status,
			   const struct fl_error *err);

/* The bytes that it holds decoded. */
static inline size_t fl_ring_cursor_memory(const struct fl_ring_cursor *cursor)
{
	return cursor->store.decompressed.capacity + cursor->store.unpacked.capacity;
}

#endif
