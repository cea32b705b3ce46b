/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The arithmetic of one CPU's ring. It owns no memory and knows no hooks, so KUnit drives it.
 *
 * Only the ring's own CPU writes, with interrupts off, between fl_ring_enter() and
 * fl_ring_leave(). What can still nest is an NMI or an exception; that writer is turned away and
 * its event is counted as dropped. Readers on any CPU see complete pages only.
 */
#ifndef FL_RING_H
#define FL_RING_H

#include <linux/compiler.h>
#include <linux/limits.h>
#include <linux/types.h>
#include <asm/barrier.h>
#include <asm/local.h>
#include <faultline/records.h>

#define FL_RING_MAX_RECORD (FL_PAGE_SIZE - sizeof(struct fl_page))
#define FL_RING_KEEP_NONE U64_MAX

struct fl_ring {
	u8 *next; /* NULL, like @limit, while no page is open */
	u8 *limit;
	u64 written; /* events */
	bool busy;
	local_t dropped; /* the one field that a nested writer changes */

	u8 *pages;
	u32 page_count;
	u32 cpu;
	u64 produced; /* complete pages, and so the number of the open one */
	/*
	 * Pages from this number on are never written over. A streaming reader keeps it at its
	 * position; in overwrite mode it is FL_RING_KEEP_NONE.
	 */
	u64 keep_from;
};

/* @pages may be NULL, which makes a ring that drops everything until it is given some. */
void fl_ring_init(struct fl_ring *ring, u32 cpu, void *pages, u32 page_count, u64 keep_from);

/* For a caller that had interrupts on a moment ago, and so cannot be nested in a writer. */
static __always_inline void fl_ring_enter_outermost(struct fl_ring *ring)
{
	WRITE_ONCE(ring->busy, true);
	barrier();
}

static __always_inline bool fl_ring_enter(struct fl_ring *ring)
{
	if (unlikely(ring->busy))
		return false;
	fl_ring_enter_outermost(ring);
	return true;
}

static __always_inline void fl_ring_leave(struct fl_ring *ring)
{
	barrier();
	WRITE_ONCE(ring->busy, false);
}

static __always_inline bool fl_ring_fits(const struct fl_ring *ring, size_t size)
{
	return (uintptr_t)ring->next + size <= (uintptr_t)ring->limit;
}

/* Room for a context record, which must fit. */
static __always_inline void *fl_ring_take(struct fl_ring *ring, size_t size)
{
	void *record = ring->next;

	ring->next += size;
	return record;
}

/* Room for an event, which must fit. */
static __always_inline void *fl_ring_take_event(struct fl_ring *ring, size_t size)
{
	ring->written++;
	return fl_ring_take(ring, size);
}

/* The record that was last taken has proved to end at @end. */
static __always_inline void fl_ring_give_back(struct fl_ring *ring, void *end)
{
	ring->next = end;
}

/* Needs no fl_ring_enter(). */
static inline void fl_ring_drop(struct fl_ring *ring)
{
	local_inc(&ring->dropped);
}

/* Hand the open page, if there is one, to readers. */
void fl_ring_complete_page(struct fl_ring *ring, u64 now);
/* Complete the open page and open the next. False if the ring is full. */
bool fl_ring_turn_page(struct fl_ring *ring, u64 now);

/* The rest is for readers. */

static inline u64 fl_ring_produced(const struct fl_ring *ring)
{
	/* Pairs with the release in fl_ring_complete_page(). */
	return smp_load_acquire(&ring->produced);
}

/* Whether a streaming reader is a quarter of the ring behind. */
static inline bool fl_ring_wants_reader(const struct fl_ring *ring)
{
	return fl_ring_produced(ring) - READ_ONCE(ring->keep_from) >= ring->page_count / 4;
}

/*
 * Whether no page is open, and none has been since fl_ring_produced() gave @produced. If so, any
 * counts that the caller has read since then are those of the complete pages.
 */
static inline bool fl_ring_is_closed_at(const struct fl_ring *ring, u64 produced)
{
	/* The writer is busy from before it closes a page until after it has counted that. */
	smp_rmb();
	return !smp_load_acquire(&ring->next) && !smp_load_acquire(&ring->busy) &&
	       fl_ring_produced(ring) == produced;
}

/* Let pages before @sequence be written over. False if it goes back, or past the writer. */
bool fl_ring_consume(struct fl_ring *ring, u64 sequence);
/* The first page that fl_ring_copy_page() may be able to give. */
u64 fl_ring_oldest(const struct fl_ring *ring);
/* Copy a complete page to FL_PAGE_SIZE bytes at @copy. False if the writer has overtaken it. */
bool fl_ring_copy_page(const struct fl_ring *ring, u64 sequence, struct fl_page *copy);

#endif
