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
	struct fl_event blind;
	size_t end_chunk; /* the one after the last to be read */
	bool skipping; /* events have been passed over on purpose, and are not lost */
};

/* Loss and damage are added to @context->recording as they are met. */
void fl_ring_cursor_init(struct fl_ring_cursor *cursor, const struct fl_dump *dump,
			 const struct fl_dump_ring *ring, struct fl_page_context *context);
void fl_ring_cursor_deinit(struct fl_ring_cursor *cursor);

/*
 * Before the first event: read only the chunks that have times from @from to @until, in ticks. The
 * ring must have no pages overwritten, since those could not be told from the ones passed over.
 */
void fl_ring_cursor_limit(struct fl_ring_cursor *cursor, u64 from, u64 until);

/* Move to the next event. False at the end. */
bool fl_ring_cursor_advance(struct fl_ring_cursor *cursor);
/*
 * The same, for a caller that has itself had @status and @err from fl_page_next(). It may call that
 * only while cursor->event is the decoder's.
 */
bool fl_ring_cursor_settle(struct fl_ring_cursor *cursor, enum fl_status status,
			   const struct fl_error *err);

/* The bytes that it holds decoded. */
static inline size_t fl_ring_cursor_memory(const struct fl_ring_cursor *cursor)
{
	return cursor->store.decompressed.capacity + cursor->store.unpacked.capacity;
}

#endif
