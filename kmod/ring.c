// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>
#include <linux/string.h>

#include "ring.h"

void fl_ring_init(struct fl_ring *ring, u32 cpu, void *pages, u32 page_count, u64 keep_from)
{
	*ring = (struct fl_ring){
		.pages = pages,
		.page_count = page_count,
		.cpu = cpu,
		.keep_from = keep_from,
	};
}

static struct fl_page *page_at(const struct fl_ring *ring, u64 sequence)
{
	return (struct fl_page *)(ring->pages + sequence % ring->page_count * FL_PAGE_SIZE);
}

void fl_ring_complete_page(struct fl_ring *ring, u64 now)
{
	struct fl_page *page;

	if (!ring->next)
		return;
	page = page_at(ring, ring->produced);
	page->size = ring->next - (u8 *)page;
	page->events = ring->written - page->written_before;
	page->last_time = now;
	WRITE_ONCE(ring->next, NULL);
	ring->limit = NULL;
	/* The page's contents come before the news that it is complete. */
	smp_store_release(&ring->produced, ring->produced + 1);
}

bool fl_ring_turn_page(struct fl_ring *ring, u64 now)
{
	struct fl_page *page;

	fl_ring_complete_page(ring, now);
	if (!READ_ONCE(ring->pages))
		return false;
	/* Pairs with fl_ring_consume(): the reader is done with a page before we reuse it. */
	if (ring->produced >= ring->page_count &&
	    ring->produced - ring->page_count >= smp_load_acquire(&ring->keep_from))
		return false;

	page = page_at(ring, ring->produced);
	WRITE_ONCE(page->sequence, ring->produced);
	/* Pairs with fl_ring_copy_page(): whoever sees any new byte also sees the new number. */
	smp_wmb();
	page->version = FL_FORMAT_VERSION;
	page->cpu = ring->cpu;
	page->written_before = ring->written;
	page->dropped_before = local_read(&ring->dropped);
	page->first_time = now;
	ring->next = (u8 *)(page + 1);
	ring->limit = (u8 *)page + FL_PAGE_SIZE;
	return true;
}

bool fl_ring_consume(struct fl_ring *ring, u64 sequence)
{
	if (sequence < ring->keep_from || sequence > fl_ring_produced(ring))
		return false;
	/* Pairs with the acquire in fl_ring_turn_page(). */
	smp_store_release(&ring->keep_from, sequence);
	return true;
}

u64 fl_ring_oldest(const struct fl_ring *ring)
{
	u64 produced = fl_ring_produced(ring);

	return produced - min_t(u64, produced, ring->page_count);
}

bool fl_ring_copy_page(const struct fl_ring *ring, u64 sequence, struct fl_page *copy)
{
	const struct fl_page *page = page_at(ring, sequence);

	memcpy(copy, page, clamp_t(size_t, READ_ONCE(page->size), sizeof(*page), FL_PAGE_SIZE));
	/* Pairs with the barrier in fl_ring_turn_page(). */
	smp_rmb();
	return READ_ONCE(page->sequence) == sequence;
}
